// The server that the extension sets up for itself, from the wheel that it carries.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { type Environment, type Host, locate, serverEnvironment } from "./environment";

const PYTHONS = ["python3", "python", "py", ...[14, 13, 12, 11].map((minor) => `python3.${minor}`)];
const IS_NEW_ENOUGH = "import sys; sys.exit(sys.version_info < (3, 11) and 'older than 3.11')";

export function ownPython(host: Host): string {
  const program = process.platform === "win32" ? "Scripts/python.exe" : "bin/python";
  return path.join(folderFor(host), program);
}

/** Rejects with an error that names the cause, and then leaves nothing behind. */
export async function setUpServer(
  host: Host,
  log: (text: string) => void,
  signal: AbortSignal,
): Promise<void> {
  // No Python, module or pip setting of the workspace has a part in a server for all workspaces.
  const environment = serverEnvironment({ ...host, trusted: false });
  const folder = folderFor(host);
  const run = (program: string, ...args: string[]) =>
    runProgram(program, args, environment, signal, log);
  const python = await findPython(environment, run);
  mkdirSync(host.storagePath, { recursive: true });
  try {
    await run(python, "-I", "-m", "venv", "--clear", folder);
    await run(ownPython(host), "-I", "-m", "pip", "install", "--only-binary=:all:", wheelOf(host));
  } catch (error) {
    remove(folder);
    throw error;
  }
  for (const name of readdirSync(host.storagePath)) {
    const other = path.join(host.storagePath, name);
    if (name.startsWith("server-") && other !== folder) remove(other);
  }
}

async function findPython(
  environment: Environment,
  run: (program: string, ...args: string[]) => Promise<void>,
): Promise<string> {
  for (const name of PYTHONS) {
    try {
      const python = locate(name, environment, false);
      await run(python, "-I", "-c", IS_NEW_ENOUGH);
      return python;
    } catch {
      // The next name may do.
    }
  }
  throw new Error("there is no Python 3.11 or newer on PATH");
}

function runProgram(
  program: string,
  args: string[],
  environment: Environment,
  signal: AbortSignal,
  log: (text: string) => void,
): Promise<void> {
  log([program, ...args].join(" "));
  return new Promise((resolve, reject) => {
    const options = { ...environment, signal, windowsHide: true };
    execFile(program, args, options, (error, stdout, stderr) => {
      log(stdout + stderr);
      if (!error) return resolve();
      // Debian's venv explains over several lines of standard output which package it lacks.
      const lines = (stderr.trim() || stdout.trim().replace(/\s+/g, " ")).split("\n");
      const cause = lines.findLast((line) => line.startsWith("ERROR")) ?? lines.at(-1);
      reject(new Error(cause?.slice(0, 300) || error.message));
    });
  });
}

// Each wheel has a folder of its own, so that a new extension never starts an old server.
function folderFor(host: Host): string {
  const digest = createHash("sha256").update(readFileSync(wheelOf(host)));
  return path.join(host.storagePath, `server-${digest.digest("hex").slice(0, 12)}`);
}

function wheelOf(host: Host): string {
  const folder = path.join(host.extensionPath, "dist");
  const name = readdirSync(folder).find((file) => file.endsWith(".whl"));
  if (!name) throw new Error("the extension was built without its server");
  return path.join(folder, name);
}

function remove(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    // Windows keeps the files of a server that another window still runs.
  }
}
