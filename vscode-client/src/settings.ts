import { workspace } from "vscode";

export function serverCommand(): unknown {
  return workspace.getConfiguration("tfls").get("serverCommand", []);
}

export function serverSettings() {
  const settings = workspace.getConfiguration("tfls");
  return {
    terraformVersion: settings.get("terraformVersion", ""),
    schemas: settings.get("schemas", ""),
    // Fetching runs the providers that the workspace names.
    trusted: workspace.isTrusted,
    scenario: settings.get("scenario", ""),
    companion: settings.get("companion", false),
    compareWithHead: settings.get("compareWithHead", true),
    suggestCommand: "editor.action.triggerSuggest",
    inlayHints: {
      locals: settings.get("inlayHints.locals", true),
      outputs: settings.get("inlayHints.outputs", true),
      forVariables: settings.get("inlayHints.forVariables", true),
      conversions: settings.get("inlayHints.conversions", true),
    },
  };
}
