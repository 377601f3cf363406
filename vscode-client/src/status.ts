import { StatusBarAlignment, ThemeColor, window } from "vscode";
import { isServed } from "./documents";
import type { Server } from "./server";

const OPEN_VERSION_SETTING = {
  title: "Set the Terraform version",
  command: "workbench.action.openSettings",
  arguments: ["tfls.terraformVersion"],
};

export class StatusItem {
  private readonly item = window.createStatusBarItem("status", StatusBarAlignment.Right, 100);
  private latestRefresh = 0;

  constructor(private readonly server: Server) {
    this.item.name = "tfls";
  }

  async refresh(): Promise<void> {
    const refresh = ++this.latestRefresh;
    const document = window.activeTextEditor?.document;
    if (!document || !isServed(document)) return this.item.hide();
    if (this.server.state === "stopped") {
      return this.show("$(error) tfls", "tfls is not running. Click to start it.", "tfls.restart");
    }
    if (this.server.state !== "running") {
      return this.show("$(loading~spin) tfls", "tfls is starting.", "tfls.showLog");
    }

    const answer = await this.server.terraformVersion(document.uri);
    if (refresh !== this.latestRefresh) return;
    if (!answer) return this.show("tfls", "tfls is running.", "tfls.showLog");
    const label = `${answer.program} ${answer.version}`;
    this.show(
      `tfls: ${label}`,
      `tfls checks this file as ${label} (${answer.source}).`,
      OPEN_VERSION_SETTING,
    );
  }

  dispose(): void {
    this.item.dispose();
  }

  private show(text: string, tooltip: string, command: typeof this.item.command): void {
    const stopped = this.server.state === "stopped";
    this.item.text = text;
    this.item.tooltip = tooltip;
    this.item.command = command;
    this.item.backgroundColor = stopped
      ? new ThemeColor("statusBarItem.errorBackground")
      : undefined;
    this.item.show();
  }
}
