import { commands, type Diagnostic, Uri } from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import { withoutBackticks } from "./wording";

export const SHOW_RULE = "tfls.showRule";

export function showRule(page: string): Thenable<unknown> {
  return commands.executeCommand("markdown.showPreviewToSide", Uri.parse(page));
}

// VS Code shows these texts as they are, and would open a rule's page in place of the file.
export const middleware: Middleware = {
  handleDiagnostics: (uri, diagnostics, next) => next(uri, diagnostics.map(presented)),

  async provideCodeActions(document, range, context, token, next) {
    const actions = await next(document, range, context, token);
    for (const action of actions ?? []) {
      action.title = withoutBackticks(action.title);
      if ("disabled" in action && action.disabled) {
        action.disabled = { reason: withoutBackticks(action.disabled.reason) };
      }
      if ("diagnostics" in action) action.diagnostics?.forEach(presented);
    }
    return actions;
  },

  prepareRename: (document, position, token, next) => reworded(next(document, position, token)),

  provideRenameEdits: (document, position, name, token, next) =>
    reworded(next(document, position, name, token)),
};

function presented(diagnostic: Diagnostic): Diagnostic {
  diagnostic.message = withoutBackticks(diagnostic.message);
  for (const related of diagnostic.relatedInformation ?? []) {
    related.message = withoutBackticks(related.message);
  }
  if (typeof diagnostic.code === "object") {
    const query = JSON.stringify([diagnostic.code.target.toString()]);
    diagnostic.code.target = Uri.from({ scheme: "command", path: SHOW_RULE, query });
  }
  return diagnostic;
}

async function reworded<Answer>(answer: Answer): Promise<Awaited<Answer>> {
  try {
    return await answer;
  } catch (error) {
    if (error instanceof Error) error.message = withoutBackticks(error.message);
    throw error;
  }
}
