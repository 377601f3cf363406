// Does what a user would, and prints what VS Code then shows as JSON.
// Its argument is JSON: the options of `withEditor`, and `steps`, each the name of a step and its arguments.
// A place is "line:column".
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { constrainPip, setServerCommand, withEditor } = require("./code_server.cjs");

const ATTEMPTS = 10;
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

async function pick(page, query, wanted) {
  for (let attempt = 1; ; attempt++) {
    try {
      await page.keyboard.press("Escape");
      await page.keyboard.press("F1");
      await page.locator(".quick-input-box input").fill(query, { timeout: ATTEMPT_MS });
      await page.locator(".quick-input-list .focused", { hasText: wanted }).waitFor({ timeout: ATTEMPT_MS });
      return await page.keyboard.press("Enter");
    } catch (error) {
      if (attempt === ATTEMPTS) throw error;
    }
  }
}

async function open(page, file) {
  await page.locator(".explorer-folders-view").waitFor();
  await pick(page, path.join(options.folder, file), path.basename(file));
  await page.locator(`.monaco-editor.focused[data-uri$="/${file}"]`).waitFor();
}

async function save(page) {
  await page.keyboard.press("Control+s");
  await page.locator(".tab.active:not(.dirty)").waitFor();
}

async function visit(page, { file, hint, hover, completion, fix, fixed }) {
  const seen = {};
  await open(page, file);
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
  await save(page);
  return seen;
}

function stepsIn(page, { folder, home }, seen) {
  const shown = (selector, text) => page.locator(selector, { hasText: text });
  return {
    open: (file) => open(page, file),
    command: (title) => pick(page, `>${title}`, title),
    async type(text) {
      for (const key of text) {
        // An open list of suggestions would take these two keys for itself.
        const isOpen = "\t\n".includes(key) && (await page.locator(".suggest-widget.visible").count());
        if (isOpen) await page.keyboard.press("Escape");
        await (key === "\t" ? page.keyboard.press("Tab") : page.keyboard.type(key, { delay: 30 }));
      }
    },
    press: (key) => page.keyboard.press(key),
    click: (selector, text) => shown(selector, text).first().click(),
    summon: (place, keys, selector) => summon(page, place, keys, page.locator(selector)),
    until: (selector, text) => shown(selector, text).first().waitFor(),
    untilNo: (selector, text, timeout) => shown(selector, text).first().waitFor({ state: "hidden", timeout }),
    untilLine: (text) => shown(".view-line", new RegExp(`^${text.replaceAll(" ", "\\s")}`)).waitFor(),
    save: () => save(page),
    write: (file, text) => fs.writeFileSync(path.join(folder, file), text),
    constrainPip: (text) => constrainPip(home, text),
    git: (...words) => execFileSync("git", words, { cwd: folder, stdio: "ignore" }),
    useServer: (command) => setServerCommand(home, command),
    screenshot: (file, clip) => page.screenshot({ path: file, clip }),
    async accept(label) {
      await shown(".suggest-widget.visible .focused .label-name", new RegExp(`^${label}$`)).waitFor();
      await page.keyboard.press("Enter");
    },
    async visit(options) {
      seen[options.file] = await visit(page, options);
    },
    async read(name, selector) {
      seen[name] = await textOf(page.locator(selector));
    },
  };
}

const options = JSON.parse(process.argv[2]);
withEditor(options, async (page) => {
  const seen = {};
  const steps = stepsIn(page, options, seen);
  for (const [name, ...given] of options.steps) {
    console.error(name, ...given);
    await steps[name](...given);
  }
  console.log(JSON.stringify(seen));
});
