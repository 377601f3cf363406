// The extension's storage, which all windows share:
//   server-<wheel>-<id>/    A Python environment. It cannot be moved, so it is built in place.
//   current                 The name of the environment to start.
//   claim-<pid>-<purpose>   The name of an environment that a window builds or runs.
import { createHash, randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Host } from "./environment";

export function programIn(folder: string, name: string): string {
  return path.join(folder, process.platform === "win32" ? `Scripts/${name}.exe` : `bin/${name}`);
}

export function wheelOf(host: Host): string {
  const folder = path.join(host.extensionPath, "dist");
  const name = readdirSync(folder).find((file) => file.endsWith(".whl"));
  if (!name) throw new Error("the extension was built without its server");
  return path.join(folder, name);
}

/** The folder stays until this window ends or claims a later one. */
export function claimCurrent(host: Host): string {
  const name = currentName(host);
  if (!name) throw new Error("the extension's own server is not set up");
  try {
    writeFileSync(claimFile(host, "run"), name);
  } catch {
    // A full disk is no reason not to start.
  }
  return path.join(host.storagePath, name);
}

/** Has `build` fill a new folder, which becomes the current one only if that succeeds. */
export async function replaceCurrent(
  host: Host,
  build: (folder: string) => Promise<void>,
): Promise<void> {
  const id = randomBytes(4).toString("hex");
  const name = `${prefixFor(host)}-${id}`;
  const folder = path.join(host.storagePath, name);
  const claim = claimFile(host, id);
  mkdirSync(host.storagePath, { recursive: true });
  try {
    writeFileSync(claim, name, { flush: true });
    await build(folder);
    renameSync(claim, path.join(host.storagePath, "current"));
  } catch (error) {
    remove(folder);
    remove(claim);
    throw error;
  }
}

export function removeUnused(host: Host): void {
  // Another window claims a folder, makes it, and turns the claim into `current`. Reading the
  // folders, the claims and `current` in this order misses none that is needed.
  const folders = readdirSync(host.storagePath).filter((name) => name.startsWith("server-"));
  const needed = [...sweepClaims(host), read(host, "current")];
  for (const name of folders) {
    if (!needed.includes(name)) remove(path.join(host.storagePath, name));
  }
}

/** Removes the claims of windows that have ended, and gives what the others claim. */
function sweepClaims(host: Host): (string | undefined)[] {
  return readdirSync(host.storagePath).flatMap((name) => {
    const pid = /^claim-(\d+)-/.exec(name)?.[1];
    if (!pid) return [];
    if (isAlive(Number(pid))) return [read(host, name)];
    remove(path.join(host.storagePath, name));
    return [];
  });
}

function currentName(host: Host): string | undefined {
  const name = read(host, "current");
  return name?.startsWith(prefixFor(host)) ? name : undefined;
}

// The wheel is part of the name, so that a new extension never starts an old server.
function prefixFor(host: Host): string {
  const digest = createHash("sha256").update(readFileSync(wheelOf(host)));
  return `server-${digest.digest("hex").slice(0, 12)}`;
}

function claimFile(host: Host, purpose: string): string {
  return path.join(host.storagePath, `claim-${process.pid}-${purpose}`);
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}

function read(host: Host, name: string): string | undefined {
  try {
    return readFileSync(path.join(host.storagePath, name), "utf8");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

function remove(entry: string): void {
  try {
    rmSync(entry, { recursive: true, force: true });
  } catch {
    // Windows keeps files that are open. The next set-up tries again.
  }
}
