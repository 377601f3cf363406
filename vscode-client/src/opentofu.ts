import { extensions, languages, type TextDocument, workspace } from "vscode";

const OPENTOFU_IDS = new Map([
  ["terraform", "opentofu"],
  ["terraform-vars", "opentofu-vars"],
]);

// A change of language reopens the same document, so this lets a user's later choice stand.
const seen = new WeakSet<TextDocument>();

// VS Code gives a suffix to the last extension that claims it. When that is this one, the
// OpenTofu extension no longer sees .tf and .tfvars files unless they are handed back.
export function yieldToOpenTofu(document: TextDocument, ownExtensionId: string): void {
  if (seen.has(document)) return;
  seen.add(document);
  const openTofuId = OPENTOFU_IDS.get(document.languageId);
  if (!openTofuId) return;

  const associations = workspace.getConfiguration("files").get("associations", {});
  if (Object.values(associations).includes(document.languageId)) return;

  const declared = extensions.all
    .filter((extension) => extension.id !== ownExtensionId)
    .flatMap((extension) => extension.packageJSON.contributes?.languages ?? [])
    .map((language) => language.id);
  if (declared.includes(openTofuId) && !declared.includes(document.languageId)) {
    void languages.setTextDocumentLanguage(document, openTofuId);
  }
}
