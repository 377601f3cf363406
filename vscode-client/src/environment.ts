import { accessSync, constants, existsSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";

export interface Host {
  trusted: boolean;
  folders: readonly string[];
  extensionPath: string;
  storagePath: string;
  env: NodeJS.ProcessEnv;
}

export interface Environment {
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export function serverEnvironment(host: Host): Environment {
  // PYTHONSAFEPATH stops `python -m` from importing the workspace's own Python files.
  const env: NodeJS.ProcessEnv = { ...host.env, PYTHONSAFEPATH: "1" };
  if (host.trusted) return { cwd: host.folders.find(existsSync) ?? host.extensionPath, env };

  for (const name of ["PATH", "PYTHONPATH"]) {
    const key = spelling(env, name);
    if (env[key] === undefined) continue;
    env[key] = searchPath(env, name)
      .filter((entry) => path.isAbsolute(entry))
      .filter((entry) => !host.folders.some((folder) => contains(folder, entry)))
      .join(path.delimiter);
  }
  // Windows, pyenv and Python before 3.11 all look in the current folder regardless.
  return { cwd: host.extensionPath, env };
}

export function locate(name: string, { cwd, env }: Environment, trusted: boolean): string {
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

function searchPath(env: NodeJS.ProcessEnv, name: string): string[] {
  return (env[spelling(env, name)] ?? "").split(path.delimiter).filter(Boolean);
}

// A copy of the Windows environment is case-sensitive, and usually spells PATH as "Path".
function spelling(env: NodeJS.ProcessEnv, name: string): string {
  if (process.platform !== "win32") return name;
  return Object.keys(env).find((key) => key.toUpperCase() === name) ?? name;
}

function contains(folder: string, entry: string): boolean {
  return isBelow(folder, entry) || isBelow(realPath(folder), realPath(entry));
}

function isBelow(folder: string, entry: string): boolean {
  const relative = path.relative(folder, entry);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}

function realPath(entry: string): string {
  try {
    return realpathSync(entry);
  } catch {
    return entry;
  }
}
