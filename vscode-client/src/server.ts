import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import {
  type CancellationToken,
  EventEmitter,
  type LogOutputChannel,
  type Uri,
  window,
  workspace,
} from "vscode";
import {
  DidChangeConfigurationNotification,
  ExecuteCommandRequest,
  LanguageClient,
  MessageType,
  ShowMessageNotification,
  State,
} from "vscode-languageclient/node";
import { type Discovery, findServer } from "./discovery";
import { documentSelector } from "./documents";
import type { Host } from "./environment";
import { explainSetting, offerSetUp, setUpWithProgress } from "./installation";
import { middleware } from "./presentation";
import { SetUp } from "./set-up";
import { serverCommand, serverSettings } from "./settings";
import { removeUnused } from "./storage";
import { withoutBackticks } from "./wording";

export type ServerState = "idle" | "starting" | "running" | "stopped";

export interface TerraformVersion {
  version: string;
  source: string;
  program: string;
}

const START_PATIENCE_MS = 10_000;

export class Server {
  state: ServerState = "idle";
  private readonly stateChanged = new EventEmitter<void>();
  readonly onDidChangeState = this.stateChanged.event;
  private readonly versionChanged = new EventEmitter<void>();
  readonly onDidChangeVersion = this.versionChanged.event;
  private readonly retried = new EventEmitter<void>();
  readonly setUp = new SetUp({
    build: () => {
      this.retried.fire();
      return setUpWithProgress(this.host(), this.log, this.retried.event);
    },
    restart: () => this.restart(),
    removeUnused: () => removeUnused(this.host()),
    serverStatus: () => this.status(),
    inform: (message) => void window.showInformationMessage(message),
  });
  private client: LanguageClient | undefined;
  private queue = Promise.resolve();

  constructor(
    private readonly extensionPath: string,
    private readonly storagePath: string,
    private readonly log: LogOutputChannel,
  ) {}

  restart(): Promise<void> {
    this.retried.fire();
    this.setState("starting");
    this.stop();
    return this.enqueue(() => this.start());
  }

  stop(): Promise<void> {
    return this.enqueue(async () => {
      const client = this.client;
      this.client = undefined;
      await client?.dispose();
    });
  }

  sendSettings(): Promise<void> {
    return this.enqueue(async () => {
      if (!this.client?.isRunning()) return;
      await this.client.sendNotification(DidChangeConfigurationNotification.type, {
        settings: { tfls: serverSettings() },
      });
    });
  }

  async terraformVersion(document: Uri): Promise<TerraformVersion | null> {
    if (!this.client?.isRunning()) return null;
    const uri = this.client.code2ProtocolConverter.asUri(document);
    try {
      return await this.client.sendRequest("tfls/terraformVersion", { uri });
    } catch (error) {
      this.log.warn(`Asking for the Terraform version failed: ${error}`);
      return null;
    }
  }

  async ask<Answer>(method: string, params: object): Promise<Answer | null> {
    return this.client?.isRunning() ? this.client.sendRequest(method, params) : null;
  }

  async execute<Answer>(command: string, token: CancellationToken): Promise<Answer | undefined> {
    await (this.state === "idle" ? this.restart() : this.queue);
    if (!this.client?.isRunning()) return undefined;
    return this.client.sendRequest(ExecuteCommandRequest.type, { command }, token);
  }

  private async start(): Promise<void> {
    this.setState("starting");
    const discovery = await findServer(serverCommand(), this.host());
    if (discovery.kind !== "found") {
      this.setState("stopped");
      return this.explain(discovery);
    }
    const client = createClient(discovery, this.log);
    this.client = client;
    client.onNotification(ShowMessageNotification.type, ({ type, message }) => {
      const show =
        type === MessageType.Info ? window.showInformationMessage : window.showWarningMessage;
      void show(withoutBackticks(message).replaceAll("](", "] ("));
    });
    client.onNotification("tfls/terraformVersionChanged", () => this.versionChanged.fire());
    client.onDidChangeState(({ newState }) => {
      if (this.client !== client) return;
      if (newState === State.Running) this.setState("running");
      else this.setState(newState === State.Starting ? "starting" : "stopped");
    });
    // A server that never answers must not hold up the restart that would replace it.
    await Promise.race([client.start(), delay(START_PATIENCE_MS, undefined, { ref: false })]);
  }

  private explain(failure: Exclude<Discovery, { kind: "found" }>): void {
    if (failure.kind === "misconfigured") {
      explainSetting(failure.reason, this.log, this.onDidChangeState);
      return;
    }
    for (const reason of failure.reasons) this.log.info(reason);
    if (!this.setUp.isUnderWay) void offerSetUp(this.setUp, this.log);
  }

  private async status(): Promise<"running" | "stopped" | "missing"> {
    await this.queue;
    if (this.client?.isRunning()) return "running";
    const { kind } = await findServer(serverCommand(), this.host());
    return kind === "missing" ? "missing" : "stopped";
  }

  private host(): Host {
    return {
      trusted: workspace.isTrusted,
      folders: (workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath),
      extensionPath: this.extensionPath,
      storagePath: this.storagePath,
      env: process.env,
    };
  }

  // Granting trust can change the command too, and two restarts at once would leak a process.
  private enqueue(step: () => Promise<void>): Promise<void> {
    this.queue = this.queue.then(step).catch((error) => this.log.error(String(error)));
    return this.queue;
  }

  private setState(state: ServerState): void {
    this.state = state;
    this.stateChanged.fire();
  }
}

function createClient(
  { program, args, environment, version }: Extract<Discovery, { kind: "found" }>,
  log: LogOutputChannel,
): LanguageClient {
  log.info(`Starting tfls ${version}: ${[program, ...args, "serve"].join(" ")}`);
  // The server logs to stderr, every line of which the client would otherwise label an error.
  const logLines = (input: Readable) =>
    createInterface({ input }).on("line", (line) => log.info(line));
  return new LanguageClient(
    "tfls",
    "tfls",
    { command: program, args: [...args, "serve"], options: environment },
    {
      documentSelector,
      middleware,
      initializationOptions: serverSettings,
      outputChannel: log,
      stdioOptions: { stdout: logLines, stderr: logLines },
    },
  );
}
