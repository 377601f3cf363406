import { commands, type ExtensionContext, type TextDocument, window, workspace } from "vscode";
import { isServed } from "./documents";
import { yieldToOpenTofu } from "./opentofu";
import { SHOW_RULE, showRule } from "./presentation";
import { registerScenarios } from "./scenarios";
import { Server } from "./server";
import { StatusItem } from "./status";
import { checkWorkspace } from "./workspace-check";
import { fetchForWorkspace } from "./workspace-fetch";

const READ_AT_START = ["tfls.serverCommand", "tfls.companion"];

let running: Server | undefined;

export function activate(context: ExtensionContext): void {
  const log = window.createOutputChannel("tfls", { log: true });
  const server = new Server(context.extensionPath, context.globalStorageUri.fsPath, log);
  const status = new StatusItem(server);
  running = server;

  const onOpen = (document: TextDocument) => {
    if (!isServed(document)) return;
    yieldToOpenTofu(document, context.extension.id);
    // Any JSON file activates the extension, so the server waits for a file that it serves.
    if (server.state === "idle") server.restart();
  };
  const restartIfStarted = () => {
    if (server.state !== "idle") server.restart();
  };

  context.subscriptions.push(
    log,
    status,
    registerScenarios(server),
    commands.registerCommand("tfls.restart", () => server.restart()),
    commands.registerCommand("tfls.setUpServer", () => server.setUp.run()),
    commands.registerCommand("tfls.showLog", () => log.show()),
    commands.registerCommand("tfls.checkWorkspace", () => checkWorkspace(server)),
    commands.registerCommand("tfls.fetchForWorkspace", () => fetchForWorkspace(server)),
    commands.registerCommand(SHOW_RULE, showRule),
    server.onDidChangeVersion(() => status.refresh()),
    server.onDidChangeState(() => status.refresh()),
    window.onDidChangeActiveTextEditor(() => status.refresh()),
    workspace.onDidSaveTextDocument(() => status.refresh()),
    workspace.onDidOpenTextDocument(onOpen),
    workspace.onDidGrantWorkspaceTrust(restartIfStarted),
    workspace.onDidChangeConfiguration(async (event) => {
      if (READ_AT_START.some((setting) => event.affectsConfiguration(setting))) {
        restartIfStarted();
      } else if (event.affectsConfiguration("tfls")) {
        await server.sendSettings();
        await status.refresh();
      }
    }),
  );
  workspace.textDocuments.forEach(onOpen);
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
