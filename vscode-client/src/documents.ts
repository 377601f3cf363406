import { languages, type TextDocument } from "vscode";

// Files are chosen by name, because the language id of a .tf file depends on which other
// extensions are installed, and .tf.json shares its id with all other JSON.
export const documentSelector = [
  { scheme: "file", pattern: "**/*.{tf,tfvars,tofu,tftpl,hcl}" },
  { scheme: "file", pattern: "**/*.{tf,tfvars,tofu}.json" },
  { scheme: "file", pattern: "**/*.{tftest,tofutest,tfmock,tfquery}.json" },
];

export function isServed(document: TextDocument): boolean {
  return languages.match(documentSelector, document) > 0;
}
