// Starts code-server on loopback with the built extension, and opens a folder of it in Chromium.
const { execFileSync, spawn } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");

const client = path.join(__dirname, "../../vscode-client");
const { chromium } = require(path.join(client, "node_modules/playwright-core"));

const USER_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "telemetry.telemetryLevel": "off",
  "editor.minimap.enabled": false,
  "files.autoSave": "off",
  "git.enabled": false,
};
const BROWSER_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
];

async function withEditor({ codeServer, browserProgram, serverCommand, searchPath, folder, home }, use) {
  setServerCommand(home, serverCommand);
  constrainPip(home, "");
  writeJson(path.join(home, "data/User/settings.json"), USER_SETTINGS);
  const env = {
    ...process.env,
    // Extensions start only under the Node.js that comes with code-server.
    PATH: path.dirname(codeServer) + path.delimiter + searchPath,
    EXTENSIONS_GALLERY: "{}",
    PIP_CONSTRAINT: pathToFileURL(path.join(home, "constraints.txt")).href,
    XDG_CONFIG_HOME: home,
    XDG_DATA_HOME: home,
    XDG_CACHE_HOME: home,
  };
  const flags = ["--disable-telemetry", "--disable-update-check"];
  flags.push("--user-data-dir", path.join(home, "data"), "--extensions-dir", path.join(home, "extensions"));
  execFileSync(codeServer, [...flags, "--install-extension", path.join(client, "tfls.vsix")], { env });
  flags.push("--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-proxy", "--disable-workspace-trust");
  const server = spawn(codeServer, flags, { env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
  let browser;
  let page;
  try {
    const url = await addressOf(server);
    browser = await chromium.launch({ executablePath: browserProgram, args: BROWSER_FLAGS });
    page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
    page.setDefaultTimeout(60_000);
    await page.goto(`${url}?folder=${encodeURIComponent(folder)}`);
    return await use(page);
  } catch (error) {
    await page?.screenshot({ path: path.join(home, "failure.png") });
    throw error;
  } finally {
    await browser?.close();
    if (server.exitCode === null) process.kill(-server.pid);
  }
}

// Among the user's settings, the command is at times missing when the extension starts.
function setServerCommand(home, command) {
  writeJson(path.join(home, "data/Machine/settings.json"), { "tfls.serverCommand": command });
}

function constrainPip(home, text) {
  fs.writeFileSync(path.join(home, "constraints.txt"), text);
}

function addressOf(server) {
  return new Promise((resolve, reject) => {
    let output = "";
    server.on("exit", () => reject(new Error(`code-server ended: ${output}`)));
    server.stdout.on("data", (data) => {
      output += data;
      const found = /HTTP server listening on (\S+)\s/.exec(output);
      if (found) resolve(found[1]);
    });
  });
}

function writeJson(file, content) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, JSON.stringify(content));
}

module.exports = { constrainPip, setServerCommand, withEditor };
