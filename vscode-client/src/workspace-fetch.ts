import { ProgressLocation, window } from "vscode";
import type { Server } from "./server";

interface Report {
  fetched: string[];
  missed: string[];
}

export async function fetchForWorkspace(server: Server): Promise<void> {
  const title = "tfls is fetching modules and providers";
  const options = { location: ProgressLocation.Notification, title, cancellable: true };
  const report = await window.withProgress(options, (_, token) =>
    server.execute<Report>("tfls.fetch", token).catch((error) => {
      if (!token.isCancellationRequested) throw error;
    }),
  );
  // The server itself names what it could not get.
  if (report?.missed.length === 0) {
    void window.showInformationMessage("tfls has every module and provider of the workspace.");
  }
}
