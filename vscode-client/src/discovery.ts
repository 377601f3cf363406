import { execFile } from "node:child_process";
import { type Environment, type Host, locate, serverEnvironment } from "./environment";
import { claimOwnPython } from "./own-server";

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
  for (const command of [...DEFAULT_COMMANDS, undefined]) {
    try {
      return await probe(command ?? [claimOwnPython(host), "-I", "-m", "tfls"], host);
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
