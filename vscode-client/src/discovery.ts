import { execFile } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { type Environment, type Host, searchPath, serverEnvironment } from "./environment";

export type Discovery =
  | { kind: "found"; program: string; args: string[]; environment: Environment; version: string }
  | { kind: "misconfigured"; reason: string }
  | { kind: "missing"; reasons: string[] };

type Command = [program: string, ...args: string[]];

const DEFAULT_COMMANDS: Command[] = [
  ["tfls"],
  ["python3", "-m", "tfls"],
  ["python", "-m", "tfls"],
  ["py", "-m", "tfls"],
];
const VERSION_TIMEOUT_MS = 15_000;

export async function findServer(setting: unknown, host: Host): Promise<Discovery> {
  if (!Array.isArray(setting) || !setting.every((word) => typeof word === "string")) {
    return { kind: "misconfigured", reason: 'expected a list, such as ["/venv/bin/tfls"]' };
  }
  const [program, ...args] = setting;
  if (program !== undefined) {
    return probe([program, ...args], host).catch((error: Error) => ({
      kind: "misconfigured",
      reason: error.message,
    }));
  }
  const reasons: string[] = [];
  for (const command of DEFAULT_COMMANDS) {
    try {
      return await probe(command, host);
    } catch (error) {
      reasons.push((error as Error).message);
    }
  }
  return { kind: "missing", reasons };
}

async function probe([name, ...args]: Command, host: Host): Promise<Discovery> {
  const environment = serverEnvironment(host);
  const program = locate(name, environment, host.trusted);
  const version = await askVersion([program, ...args, "--version"], environment);
  return { kind: "found", program, args, environment, version };
}

function locate(name: string, { cwd, env }: Environment, trusted: boolean): string {
  const file = name.replace(/^~(?=[/\\])/, homedir);
  const bare = path.basename(file) === file;
  if (!trusted && !bare && !path.isAbsolute(file)) {
    throw new Error(`"${name}" is relative to a workspace that is not trusted`);
  }
  const suffix = process.platform === "win32" && !/\.exe$/i.test(file) ? ".exe" : "";
  const program = (bare ? searchPath(env, "PATH") : [cwd])
    .map((folder) => path.resolve(cwd, folder, file + suffix))
    .find(isExecutable);
  if (program) return program;
  throw new Error(`"${name}" is not ${bare ? "on PATH" : "an executable file"}`);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    // The Microsoft Store's python.exe is an alias that can be run but not inspected.
    return process.platform === "win32" || statSync(file).isFile();
  } catch {
    return false;
  }
}

function askVersion([program, ...args]: Command, environment: Environment): Promise<string> {
  const shown = [program, ...args].join(" ");
  const options = { ...environment, timeout: VERSION_TIMEOUT_MS, windowsHide: true };
  return new Promise((resolve, reject) => {
    execFile(program, args, options, (error, stdout, stderr) => {
      const version = /^tfls (\d\S*)/m.exec(stdout)?.[1];
      if (error) {
        const cause = error.killed ? "no answer in time" : stderr.trim().split("\n").at(-1);
        reject(new Error(`"${shown}" failed: ${cause || error.signal || `code ${error.code}`}`));
      } else if (version) {
        resolve(version);
      } else {
        reject(new Error(`"${shown}" did not print a tfls version`));
      }
    });
  });
}
