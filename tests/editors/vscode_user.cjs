// Does what a user would in each of some files, and prints what VS Code then shows as JSON.
// Its argument is JSON: the options of `withEditor`, and `visits`, whose places are "line:column".
const { withEditor } = require("./code_server.cjs");

const ATTEMPTS = 20;
const ATTEMPT_MS = 6000;

async function textOf(locator) {
  return (await locator.allInnerTexts()).map((text) => text.replaceAll("\u00a0", " ").trim());
}

// On a busy machine a key can come before the editor listens for it, so the keys are pressed again.
async function summon(page, place, keys, widget) {
  for (let attempt = 1; ; attempt++) {
    try {
      await page.keyboard.press("Escape");
      await page.keyboard.press("Control+g");
      await page.locator(".quick-input-box input").fill(`:${place}`, { timeout: ATTEMPT_MS });
      await page.locator(".quick-input-list", { hasText: "to go to line" }).waitFor({ timeout: ATTEMPT_MS });
      await page.keyboard.press("Enter");
      await page.locator(".quick-input-widget").waitFor({ state: "hidden", timeout: ATTEMPT_MS });
      for (const key of keys) await page.keyboard.press(key);
      await widget.first().waitFor({ timeout: ATTEMPT_MS });
      return;
    } catch (error) {
      if (attempt === ATTEMPTS) throw error;
    }
  }
}

async function visit(page, { file, hint, hover, completion, fix, fixed }) {
  const seen = {};
  await page.getByRole("treeitem", { name: file, exact: true }).click();
  await page.locator(".tab.active", { hasText: file }).waitFor();
  const squiggles = page.locator(".squiggly-warning, .squiggly-error");
  await squiggles.first().waitFor();
  const status = page.locator('[id="tfls.tfls.status"]', { hasText: "Terraform" });
  await status.waitFor();
  [seen.status] = await textOf(status);

  const hinted = page.locator(".view-line", { hasText: hint });
  await hinted.first().waitFor();
  [seen.hinted] = await textOf(hinted);
  await hinted.first().click({ position: { x: 2, y: 2 } });

  const hoverWidget = page.locator(".monaco-hover:visible", { has: page.locator(".monaco-tokenized-source") });
  await summon(page, hover, ["Control+k", "Control+i"], hoverWidget);
  [seen.hover] = await textOf(hoverWidget);

  // Words from the file are suggested too, so only rows with the icon of a variable or a field count.
  const ours = page.locator(".codicon-symbol-variable, .codicon-symbol-field");
  const suggestions = page.locator(".suggest-widget.visible .monaco-list-row", { has: ours }).locator(".label-name");
  await summon(page, completion, ["Control+Space"], suggestions);
  seen.completion = await textOf(suggestions);

  const actions = page.locator(".action-widget .monaco-list-row.action");
  await summon(page, fix, ["Control+."], actions.filter({ hasText: "Ignore" }));
  seen.actions = await textOf(actions);
  await page.keyboard.press("Enter");
  await page.locator(".view-line", { hasText: fixed }).waitFor();
  await squiggles.first().waitFor({ state: "detached" });
  await page.keyboard.press("Control+s");
  await page.locator(".tab.active:not(.dirty)").waitFor();
  return seen;
}

if (require.main === module) {
  const options = JSON.parse(process.argv[2]);
  withEditor(options, async (page) => {
    const seen = {};
    for (const one of options.visits) seen[one.file] = await visit(page, one);
    console.log(JSON.stringify(seen));
  });
}

module.exports = { summon };
