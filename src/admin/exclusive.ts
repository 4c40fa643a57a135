import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { describeError, GrigriError } from "../base/errors.ts";
import { type ControllerFolder, controllerFiles, lockFiles } from "../host/controller-folder.ts";
import { type Lock, tryLock } from "../host/lock.ts";
import { openDatabase } from "../store/sqlite.ts";
import type { Reporter } from "./reporter.ts";
import { waitingFor } from "./waiting.ts";

/** How often to look again at something that a rival process is doing. */
export const rivalPollMs = 15;

/**
 * Runs `work` while no other command acts on this controller. The folder is made if need be, and removed again if
 * the work leaves nothing in it but locks.
 */
export async function exclusively<T>(folder: ControllerFolder, reporter: Reporter, work: () => Promise<T>): Promise<T> {
  const subject = "another command to finish with this controller";
  const hint = `end the grigri command that holds ${folder.path("adminLock")}, and try again`;
  const lock = await waitingFor({ subject, hint, reporter }, async (signal) => {
    for (; ; await pause(rivalPollMs)) {
      signal.throwIfAborted();
      const lock = tryLockFolder(folder);
      if (lock?.intact()) return lock;
      lock?.release();
    }
  });
  try {
    return await work();
  } finally {
    removeIfUnused(folder);
    lock.release();
  }
}

function tryLockFolder(folder: ControllerFolder): Lock | undefined {
  try {
    mkdirSync(folder.root, { recursive: true, mode: 0o700 });
  } catch (cause) {
    throw new GrigriError("storage-failed", `cannot make the folder ${folder.root}`, {
      cause,
      detail: describeError(cause),
      hint: "set GRIGRI_DATA to a folder that you can write to",
    });
  }
  try {
    return tryLock(folder.path("adminLock"), openDatabase);
  } catch (error) {
    if (existsSync(folder.root)) throw error;
    // The last holder has just removed the folder.
    return undefined;
  }
}

function removeIfUnused(folder: ControllerFolder): void {
  try {
    // A teardown leaves the local machines that are the user's.
    if (readdirSync(folder.root).some((file) => ![...lockFiles, controllerFiles.machines].includes(file))) return;
    for (const file of lockFiles) rmSync(join(folder.root, file), { force: true });
    rmdirSync(folder.root);
    rmdirSync(dirname(folder.root));
  } catch {
    // Those machines stay, a waiting command has moved in, or other controllers share the parent.
  }
}
