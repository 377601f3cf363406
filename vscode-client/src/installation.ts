import { commands, type LogOutputChannel, window, workspace } from "vscode";
import type { Discovery } from "./discovery";

const HOW_TO_INSTALL =
  'With Python 3.11 or newer, run "pipx install ." or "pip install ." in a clone of the tfls ' +
  "repository (it is not on PyPI).";
const WHILE_UNTRUSTED = "Programs inside this workspace are skipped until you trust it.";

export async function explainMissingServer(
  failure: Exclude<Discovery, { kind: "found" }>,
  log: LogOutputChannel,
): Promise<void> {
  const sentences =
    failure.kind === "missing"
      ? ["The tfls server was not found.", HOW_TO_INSTALL, "Or set tfls.serverCommand to its path."]
      : [`The setting tfls.serverCommand does not work: ${failure.reason}.`, HOW_TO_INSTALL];
  if (!workspace.isTrusted) sentences.push(WHILE_UNTRUSTED);
  const message = sentences.join(" ");

  if (failure.kind === "missing") for (const reason of failure.reasons) log.info(reason);
  log.error(message);

  switch (await window.showErrorMessage(message, "Try Again", "Open Setting", "Show Log")) {
    case "Try Again":
      return commands.executeCommand("tfls.restart");
    case "Open Setting":
      return commands.executeCommand("workbench.action.openSettings", "tfls.serverCommand");
    case "Show Log":
      return log.show();
  }
}
