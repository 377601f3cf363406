import { existsSync, realpathSync } from "node:fs";
import path from "node:path";

export interface Host {
  trusted: boolean;
  folders: readonly string[];
  extensionPath: string;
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

export function searchPath(env: NodeJS.ProcessEnv, name: string): string[] {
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
