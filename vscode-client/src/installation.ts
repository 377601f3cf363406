import {
  type Disposable,
  type Event,
  type LogOutputChannel,
  ProgressLocation,
  window,
  workspace,
} from "vscode";
import type { Discovery } from "./discovery";
import type { Host } from "./environment";
import { setUpServer } from "./own-server";

const HOW_TO_INSTALL =
  "The extension can set one up in its own storage. That takes Python 3.11 or newer, and " +
  "downloads a few libraries with pip.";
const HOW_TO_CORRECT = "Correct it, or empty it to have the server looked for on PATH.";
const WHILE_UNTRUSTED = "Programs inside this workspace are skipped until you trust it.";

const SET_UP = "[Set up the server](command:tfls.setUpServer)";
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
      ? [
          "The tfls server was not found.",
          HOW_TO_INSTALL,
          "Or set tfls.serverCommand to one that you have.",
        ]
      : [`The setting tfls.serverCommand does not work: ${failure.reason}.`, HOW_TO_CORRECT];
  if (!workspace.isTrusted) sentences.push(WHILE_UNTRUSTED);
  const message = sentences.join(" ");

  if (failure.kind === "missing") for (const reason of failure.reasons) log.info(reason);
  log.error(message);

  const actions = failure.kind === "missing" ? [SET_UP, ...ACTIONS] : ACTIONS;
  // A progress notification is the only kind that an extension can take back once it is untrue.
  const title = `${message.replaceAll("](", "] (")} ${actions.join(" · ")}`;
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

export async function setUpWithProgress(host: Host, log: LogOutputChannel): Promise<void> {
  const title = "Setting up the tfls server";
  const options = { location: ProgressLocation.Notification, title, cancellable: true };
  return window.withProgress(options, async (_, token) => {
    const abort = new AbortController();
    token.onCancellationRequested(() => abort.abort());
    try {
      await setUpServer(host, (text) => log.info(text), abort.signal);
    } catch (error) {
      const cause = (error as Error).message.replaceAll("](", "] (");
      const message = `The tfls server could not be set up: ${cause} ([log](command:tfls.showLog))`;
      if (!abort.signal.aborted) void window.showErrorMessage(message);
    }
  });
}
