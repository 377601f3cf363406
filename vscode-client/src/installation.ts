import {
  type Disposable,
  type Event,
  type LogOutputChannel,
  ProgressLocation,
  window,
  workspace,
} from "vscode";
import type { Discovery } from "./discovery";

const HOW_TO_INSTALL =
  'With Python 3.11 or newer, run "pipx install ." or "pip install ." in a clone of the tfls ' +
  "repository (it is not on PyPI).";
const HOW_TO_CORRECT = "Correct it, or empty it to have the server looked for on PATH.";
const WHILE_UNTRUSTED = "Programs inside this workspace are skipped until you trust it.";

const ACTIONS = [
  "[Try again](command:tfls.restart)",
  `[Open the setting](command:workbench.action.openSettings?${encodeURIComponent('"tfls.serverCommand"')})`,
  "[Show the log](command:tfls.showLog)",
];

export function explainMissingServer(
  failure: Exclude<Discovery, { kind: "found" }>,
  log: LogOutputChannel,
  onRetry: Event<void>,
): void {
  const sentences =
    failure.kind === "missing"
      ? ["The tfls server was not found.", HOW_TO_INSTALL, "Or set tfls.serverCommand to its path."]
      : [`The setting tfls.serverCommand does not work: ${failure.reason}.`, HOW_TO_CORRECT];
  if (!workspace.isTrusted) sentences.push(WHILE_UNTRUSTED);
  const message = sentences.join(" ");

  if (failure.kind === "missing") for (const reason of failure.reasons) log.info(reason);
  log.error(message);

  // A progress notification is the only kind that an extension can take back once it is untrue.
  const title = `${message.replaceAll("](", "] (")} ${ACTIONS.join(" · ")}`;
  const options = { location: ProgressLocation.Notification, title, cancellable: true };
  void window.withProgress(options, async (progress, dismissal) => {
    progress.report({ increment: 100 });
    const listeners: Disposable[] = [];
    await new Promise((resolve) => {
      listeners.push(onRetry(resolve), dismissal.onCancellationRequested(resolve));
    });
    for (const listener of listeners) listener.dispose();
  });
}
