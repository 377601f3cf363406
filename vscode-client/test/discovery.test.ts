import assert from "node:assert/strict";
import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterEach, beforeEach, describe, test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { findServer } from "../src/discovery";
import { type Host, serverEnvironment } from "../src/environment";
import { setUpServer } from "../src/own-server";
import { removeUnused } from "../src/storage";

let root: string;
const windows: ChildProcess[] = [];

function at(file: string): string {
  return path.join(root, file);
}

function install(file: string, script = "echo tfls 0.1.0"): void {
  mkdirSync(path.dirname(at(file)), { recursive: true });
  writeFileSync(at(file), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}

function host(trusted: boolean, searchPath = [at("bin")]): Host {
  const env = { PATH: searchPath.join(path.delimiter) };
  const paths = { extensionPath: at("extension"), storagePath: at("storage") };
  return { trusted, folders: [at("workspace")], ...paths, env };
}

async function outcome(setting: unknown, where = host(true)): Promise<string> {
  const discovery = await findServer(setting, where);
  if (discovery.kind === "missing") return "missing";
  if (discovery.kind === "misconfigured") return discovery.reason;
  return [path.relative(root, discovery.program), ...discovery.args].join(" ");
}

// Stands in for a Python that has no tfls. Its environments run `pip` and `tfls` for those modules.
function installPython(file: string, pip: string, tfls = "echo tfls 0.2.0"): void {
  install("made", `case "$3" in pip) ${pip};; *) ${tfls};; esac`);
  const copy = `/bin/mkdir -p "$last/bin" && /bin/cp "${at("made")}" "$last/bin/python"`;
  const venv = `for last; do :; done; ${copy}`;
  install(file, `case "$2 $3" in "-m venv") ${venv};; -c*) ;; *) exit 1;; esac`);
  install("extension/dist/tfls.whl");
}

async function setUp(where = host(true), signal = new AbortController().signal): Promise<void> {
  await setUpServer(where, () => {}, signal);
  await findServer([], where);
  removeUnused(where);
}

async function workingServer(): Promise<string> {
  installPython("bin/python3", "exit 0");
  await setUp();
  const found = await outcome([]);
  assert.match(found, /^storage/);
  return found;
}

function servers(): string[] {
  return readdirSync(at("storage")).filter((name) => name.startsWith("server-"));
}

// Its pip waits for as long as the file `waiting` is there.
function installSlowPython(): void {
  const file = `"${at("waiting")}"`;
  installPython("bin/python3", `: > ${file}; while [ -e ${file} ]; do /bin/sleep 0.02; done`);
}

async function untilPipWaits(): Promise<void> {
  while (!existsSync(at("waiting"))) await delay(10, undefined, { ref: false });
}

function otherWindow(task: "find" | "set up"): ChildProcess {
  const script = path.join(__dirname, "other-window.js");
  const window = fork(script, [JSON.stringify({ task, host: host(true) })]);
  windows.push(window);
  return window;
}

async function kill(window: ChildProcess): Promise<void> {
  if (window.kill("SIGKILL")) await once(window, "exit");
}

const skip = process.platform === "win32" && "needs /bin/sh";

describe("server discovery", { skip, timeout: 120_000 }, () => {
  beforeEach(() => {
    root = mkdtempSync(path.join(tmpdir(), "tfls discovery "));
    for (const folder of ["bin", "workspace", "extension"]) mkdirSync(at(folder));
  });
  afterEach(async () => {
    await Promise.all(windows.splice(0).map(kill));
    rmSync(root, { recursive: true });
  });

  test("the setting comes before PATH", async () => {
    install("bin/tfls");
    install("venv/python");
    assert.equal(await outcome([at("venv/python"), "-m", "tfls"]), "venv/python -m tfls");
  });

  test("tfls on PATH comes before Python", async () => {
    install("bin/tfls");
    install("bin/python3");
    assert.equal(await outcome([]), "bin/tfls");
  });

  test("a Python without tfls and another program named tfls are passed over", async () => {
    install("bin/tfls", "echo 0.36.5");
    install("bin/python3", "exit 1");
    install("bin/python", '[ "$*" = "-m tfls --version" ] && echo tfls 0.1.0');
    assert.equal(await outcome([]), "bin/python -m tfls");
  });

  test("a server that was set up serves until the extension brings another wheel", async () => {
    install("bin/python3", "exit 1");
    installPython("bin/python3.12", "exit 0");
    await setUp();
    assert.match(await outcome([]), /^storage\/server-[\w-]+\/bin\/python -I -m tfls$/);
    install("extension/dist/tfls.whl", "newer");
    assert.equal(await outcome([]), "missing");
    await setUp();
    assert.notEqual(await outcome([]), "missing");
    assert.equal(servers().length, 1);
  });

  test("a set-up that fails names the cause and leaves nothing", async () => {
    installPython("bin/python3", "echo 'ERROR: no network' >&2; echo notice >&2; exit 1");
    await assert.rejects(setUp(), /ERROR: no network/);
    assert.deepEqual(readdirSync(at("storage")), []);
  });

  test("a set-up that fails keeps the working server", async () => {
    const working = await workingServer();
    installPython("bin/python3", "exit 1");
    await assert.rejects(setUp());
    assert.equal(await outcome([]), working);
    assert.equal(servers().length, 1);
  });

  test("a server that does not answer replaces none", async () => {
    const working = await workingServer();
    installPython("bin/python3", "exit 0", "echo No module named tfls >&2; exit 1");
    await assert.rejects(setUp(), /No module named tfls/);
    assert.equal(await outcome([]), working);
  });

  test("a cancelled set-up keeps the working server", async () => {
    const working = await workingServer();
    installSlowPython();
    const abort = new AbortController();
    const cancelled = setUp(host(true), abort.signal);
    await untilPipWaits();
    abort.abort();
    await assert.rejects(cancelled, /aborted/);
    assert.equal(await outcome([]), working);
    assert.equal(servers().length, 1);
  });

  test("what a killed set-up leaves is never started, and the next one removes it", async () => {
    installSlowPython();
    const window = otherWindow("set up");
    await untilPipWaits();
    assert.equal(await outcome([]), "missing");
    await kill(window);
    assert.equal(await outcome([]), "missing");
    await workingServer();
    assert.equal(servers().length, 1);
    assert.ok(!readdirSync(at("storage")).some((name) => name.includes(`-${window.pid}-`)));
  });

  test("two windows set up at once, and the last to finish wins", async () => {
    installSlowPython();
    const window = otherWindow("set up");
    await untilPipWaits();
    const [slow] = servers();
    assert.notEqual(await workingServer(), `storage/${slow}/bin/python -I -m tfls`);
    rmSync(at("waiting"));
    assert.equal((await Promise.race([once(window, "message"), once(window, "exit")]))[0], "done");
    removeUnused(host(true));
    assert.equal(await outcome([]), `storage/${slow}/bin/python -I -m tfls`);
  });

  test("a replaced server stays for as long as another window runs it", async () => {
    const first = await workingServer();
    const window = otherWindow("find");
    await once(window, "message");
    assert.notEqual(await workingServer(), first);
    assert.equal(servers().length, 2);
    await kill(window);
    await workingServer();
    assert.equal(servers().length, 1);
  });

  test("a set-up takes no Python from the workspace", async () => {
    installPython("workspace/bin/python3", "exit 0");
    await assert.rejects(setUp(host(true, [at("workspace/bin")])), /no Python 3.11 or newer/);
  });

  test("with nothing installed the server is missing", async () => {
    assert.equal(await outcome([]), "missing");
  });

  test("a broken setting is reported, not replaced by another server", async () => {
    install("bin/tfls");
    install("bin/python", "echo No module named tfls >&2; exit 1");
    assert.match(await outcome(["python", "-m", "tfls"]), /failed: No module named tfls$/);
    assert.match(await outcome([at("absent")]), /not an executable file/);
    assert.match(await outcome([""]), /not on PATH/);
    assert.match(await outcome("tfls"), /expected a list/);
    assert.match(await outcome([1]), /expected a list/);
  });

  test("a path relative to the workspace needs trust", async () => {
    install("workspace/.venv/tfls");
    assert.equal(await outcome([".venv/tfls"]), "workspace/.venv/tfls");
    assert.match(await outcome([".venv/tfls"], host(false)), /not trusted/);
  });

  test("PATH entries that lead into the workspace need trust", async () => {
    install("workspace/tfls");
    install("workspace-tools/tfls");
    symlinkSync(at("workspace"), at("link"));
    for (const entry of [".", at("workspace"), at("link")]) {
      const searchPath = [entry, at("workspace-tools")];
      assert.match(await outcome([], host(true, searchPath)), /^(workspace|link)\/tfls$/);
      assert.equal(await outcome([], host(false, searchPath)), "workspace-tools/tfls");
    }
  });

  test("Python cannot import from an untrusted workspace", () => {
    const PYTHONPATH = ["", ".", at("workspace/lib"), at("lib")].join(path.delimiter);
    assert.deepEqual(serverEnvironment({ ...host(false), env: { PYTHONPATH } }), {
      cwd: at("extension"),
      env: { PYTHONPATH: at("lib"), PYTHONSAFEPATH: "1" },
    });
  });
});
