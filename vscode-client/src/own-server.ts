// The server that the extension sets up for itself, from the wheel that it carries.
import { execFile } from "node:child_process";
import { type Environment, type Host, locate, serverEnvironment } from "./environment";
import { claimCurrent, programIn, replaceCurrent, wheelOf } from "./storage";

const PYTHONS = ["python3", "python", "py", ...[14, 13, 12, 11].map((minor) => `python3.${minor}`)];
const IS_NEW_ENOUGH = "import sys; sys.exit(sys.version_info < (3, 11) and 'older than 3.11')";

export function claimOwnPython(host: Host): string {
  return programIn(claimCurrent(host), "python");
}

/** Rejects with an error that names the cause, and then leaves the current server as it was. */
export async function setUpServer(
  host: Host,
  log: (text: string) => void,
  signal: AbortSignal,
): Promise<void> {
  // No Python, module or pip setting of the workspace has a part in a server for all workspaces.
  const environment = serverEnvironment({ ...host, trusted: false });
  const run = (program: string, ...args: string[]) =>
    runProgram(program, args, environment, signal, log);
  const python = await findPython(environment, run);
  await replaceCurrent(host, async (folder) => {
    const ownPython = programIn(folder, "python");
    await run(python, "-I", "-m", "venv", folder);
    await run(ownPython, "-I", "-m", "pip", "install", "--only-binary=:all:", wheelOf(host));
    // pip also succeeds when its settings send the packages elsewhere.
    await run(ownPython, "-I", "-m", "tfls", "--version");
  });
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
