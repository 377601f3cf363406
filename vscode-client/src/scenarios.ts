import { commands, Disposable, StatusBarAlignment, ViewColumn, window, workspace } from "vscode";
import { isServed } from "./documents";
import type { Server } from "./server";

interface Scenario {
  name: string;
  description: string;
}

const CHOOSE = "tfls.chooseScenario";

export function registerScenarios(server: Server): Disposable {
  const item = window.createStatusBarItem("scenario", StatusBarAlignment.Right, 99);
  item.name = "tfls scenario";
  item.command = CHOOSE;
  let latestRefresh = 0;

  async function refresh(): Promise<void> {
    const turn = ++latestRefresh;
    const uri = activeUri();
    const current = uri && (await server.ask<Scenario>("tfls/scenario", { uri }).catch(() => null));
    if (turn !== latestRefresh) return;
    if (!current) return item.hide();
    item.text = `$(beaker) ${withoutIcons(current.name)}`;
    item.tooltip = "The inputs for which hover shows values. Click to choose others.";
    item.show();
  }

  async function choose(): Promise<void> {
    const uri = activeUri();
    if (!uri) return void window.showInformationMessage("Open a Terraform file first.");
    const choices = server.ask<Scenario[]>("tfls/scenarios", { uri }).then((offered) =>
      (offered ?? []).map(({ name, description }) => ({
        name,
        label: withoutIcons(name),
        description: withoutIcons(description),
      })),
    );
    const chosen = await window.showQuickPick(choices, { title: "Show values for" });
    if (chosen) await server.ask("tfls/chooseScenario", { uri, name: chosen.name });
    await refresh();
  }

  return Disposable.from(
    item,
    commands.registerCommand(CHOOSE, choose),
    commands.registerCommand("tfls.openWholeValue", () => openWholeValue(server)),
    server.onDidChangeState(refresh),
    window.onDidChangeActiveTextEditor(refresh),
    workspace.onDidSaveTextDocument(refresh),
    workspace.onDidChangeConfiguration(async (event) => {
      if (!event.affectsConfiguration("tfls.scenario")) return;
      await server.sendSettings();
      await refresh();
    }),
  );
}

async function openWholeValue(server: Server): Promise<void> {
  const uri = activeUri();
  const cursor = window.activeTextEditor?.selection.active;
  const position = { line: cursor?.line, character: cursor?.character };
  const content =
    uri && (await server.ask<string>("tfls/wholeValue", { textDocument: { uri }, position }));
  if (!content) return void window.showInformationMessage("There is no value at the cursor.");
  // As plain text, since what stands for an unknown part is no Terraform, and would be underlined.
  const document = await workspace.openTextDocument({ content, language: "plaintext" });
  await window.showTextDocument(document, { viewColumn: ViewColumn.Beside, preview: true });
}

function activeUri(): string | undefined {
  const document = window.activeTextEditor?.document;
  return document && isServed(document) ? document.uri.toString() : undefined;
}

// In a label, `$(name)` draws an icon.
function withoutIcons(text: string): string {
  return text.replaceAll("$(", "\\$(");
}
