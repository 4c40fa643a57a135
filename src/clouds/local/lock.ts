/**
 * Locks that hold within and between processes, and that a dead owner cannot keep. A lock is a folder with one entry,
 * named for its owner. Renaming a folder onto another succeeds only while that one is empty, and a dead owner's entry
 * is deleted by its own name, so two processes that break the same stale lock cannot both win.
 */
import { mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { GrigriError } from "../../base/errors.ts";
import { errnoOf } from "../../host/files.ts";
import { identify } from "../../host/processes.ts";
import { spendingReserve } from "../../host/reserve.ts";
import { removeIfEmpty, subfolders } from "./folders.ts";

const patienceMs = 120_000;
let turns = 0;

export async function withLock<T>(folder: string, name: string, work: () => Promise<T>): Promise<T> {
  const lock = join(folder, `${name}.lock`);
  const owner = `${ownerPrefix(process.pid)}${turns++}`;
  const draft = join(folder, `${owner}.lock`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  spendingReserve(folder, () => mkdirSync(join(draft, owner), { recursive: true }));
  try {
    const deadline = performance.now() + patienceMs;
    while (!take(draft, lock)) {
      if (performance.now() > deadline) {
        throw new GrigriError("timeout", `cannot take ${lock}`, { detail: `held by ${subfolders(lock).join(", ")}` });
      }
      await pause(10);
    }
    return await work();
  } finally {
    rmSync(draft, { recursive: true, force: true });
    removeIfEmpty(join(lock, owner));
    removeIfEmpty(lock);
  }
}

/** Deletes what killed processes left of their locks. */
export function sweepLocks(folder: string): void {
  for (const name of subfolders(folder).filter((entry) => entry.endsWith(".lock"))) {
    evictDead(join(folder, name));
    // A draft is named for its owner, and is empty for a moment while that owner makes it.
    if (!isAlive(name)) removeIfEmpty(join(folder, name));
  }
}

function take(draft: string, lock: string): boolean {
  evictDead(lock);
  try {
    renameSync(draft, lock);
    return true;
  } catch (error) {
    if (errnoOf(error) === "ENOTEMPTY" || errnoOf(error) === "EEXIST") return false;
    throw error;
  }
}

function evictDead(lock: string): void {
  for (const owner of subfolders(lock)) if (!isAlive(owner)) removeIfEmpty(join(lock, owner));
}

function isAlive(owner: string): boolean {
  const pid = /^(\d+)_/.exec(owner)?.[1];
  return pid !== undefined && owner.startsWith(ownerPrefix(Number(pid)));
}

function ownerPrefix(pid: number): string {
  return `${pid}_${identify(pid)?.birth.replaceAll(/\W/g, "-")}_`;
}
