import { commands, ProgressLocation, window } from "vscode";
import type { Server } from "./server";
import { counted } from "./wording";

interface Summary {
  modules: number;
  errors: number;
  warnings: number;
}

export async function checkWorkspace(server: Server): Promise<void> {
  await commands.executeCommand("workbench.panel.markers.view.focus");
  const title = "tfls is checking the workspace";
  const options = { location: ProgressLocation.Notification, title, cancellable: true };
  const summary = await window.withProgress(options, (_, token) =>
    server.execute<Summary>("tfls.check", token).catch((error) => {
      if (!token.isCancellationRequested) throw error;
    }),
  );
  if (!summary) return;
  const found = `${counted(summary.errors, "error")} and ${counted(summary.warnings, "warning")}`;
  void window.showInformationMessage(
    `tfls found ${found} in ${counted(summary.modules, "module")}.`,
  );
}
