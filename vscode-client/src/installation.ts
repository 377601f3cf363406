import {
  type Disposable,
  type Event,
  type LogOutputChannel,
  ProgressLocation,
  window,
  workspace,
} from "vscode";
import type { Host } from "./environment";
import { setUpServer } from "./own-server";
import type { SetUp } from "./set-up";

const NOT_FOUND =
  "The tfls server was not found. The extension can set one up in its own storage. That takes " +
  "Python 3.11 or newer, and downloads a few libraries with pip. " +
  "Or set tfls.serverCommand to one that you have.";
const HOW_TO_CORRECT = "Correct it, or empty it to have the server looked for on PATH.";
const WHILE_UNTRUSTED = "Programs inside this workspace are skipped until you trust it.";

const SET_UP = "Set up the server";
const TRY_AGAIN = "Try again";
const OPEN_SETTING = `[Open the setting](command:workbench.action.openSettings?${encodeURIComponent('"tfls.serverCommand"')})`;
const SHOW_LOG = "[Show the log](command:tfls.showLog)";

export async function offerSetUp(setUp: SetUp, log: LogOutputChannel): Promise<void> {
  const message = withTrustNote(NOT_FOUND);
  log.error(message);
  const text = withLinks(message, [OPEN_SETTING, SHOW_LOG]);
  const button = await window.showErrorMessage(text, SET_UP, TRY_AGAIN);
  if (button) await setUp.answerOffer(button === SET_UP ? "set up" : "try again");
}

export function explainSetting(reason: string, log: LogOutputChannel, onRetry: Event<void>): void {
  const message = withTrustNote(
    `The setting tfls.serverCommand does not work: ${reason}. ${HOW_TO_CORRECT}`,
  );
  log.error(message);
  const links = [`[${TRY_AGAIN}](command:tfls.restart)`, OPEN_SETTING, SHOW_LOG];
  showUntil(onRetry, withLinks(message, links));
}

export async function setUpWithProgress(
  host: Host,
  log: LogOutputChannel,
  onRetry: Event<void>,
): Promise<boolean> {
  const title = "Setting up the tfls server";
  const options = { location: ProgressLocation.Notification, title, cancellable: true };
  return window.withProgress(options, async (_, token) => {
    const abort = new AbortController();
    token.onCancellationRequested(() => abort.abort());
    try {
      await setUpServer(host, (text) => log.info(text), abort.signal);
      return true;
    } catch (error) {
      if (!abort.signal.aborted) explainFailure(error as Error, log, onRetry);
      return false;
    }
  });
}

function explainFailure(error: Error, log: LogOutputChannel, onRetry: Event<void>): void {
  const message = `The tfls server could not be set up: ${error.message}`;
  log.error(message);
  showUntil(onRetry, withLinks(message, [`[${TRY_AGAIN}](command:tfls.setUpServer)`, SHOW_LOG]));
}

// A progress notification is the only kind that an extension can take back once it is untrue.
function showUntil(onRetry: Event<void>, title: string): void {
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

function withTrustNote(message: string): string {
  return workspace.isTrusted ? message : `${message} ${WHILE_UNTRUSTED}`;
}

function withLinks(message: string, links: string[]): string {
  return `${message.replaceAll("](", "] (")} ${links.join(" · ")}`;
}
