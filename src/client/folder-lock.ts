/** Keeps concurrent commands from losing each other's changes to the client files. Held for milliseconds. */
import { mkdirSync, readdirSync, renameSync, rmdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describeError, GrigriError } from "../base/errors.ts";
import { errnoOf } from "../host/files.ts";
import { identify, isRunning } from "../host/processes.ts";
import { spendingReserve } from "../host/reserve.ts";

const patienceMs = 10_000;
const pauseMs = 5;

/**
 * The lock is a folder with one entry, named after its holder. A rename succeeds only onto a missing or empty folder,
 * and a dead holder's entry is removed by its own name, so two waiters can never both take over.
 */
export function withFolderLock<T>(folder: string, work: () => T): T {
  const lock = join(folder, ".lock");
  const holder = `${process.pid}@${encodeURIComponent(identify(process.pid)?.birth ?? "")}`;
  const claim = `${lock}.${process.pid}`;
  try {
    spendingReserve(folder, () => mkdirSync(join(claim, holder), { recursive: true, mode: 0o700 }));
    take(claim, lock);
  } catch (cause) {
    unless(["ENOENT", "ENOTDIR", "EACCES", "EROFS"], () => rmSync(claim, { recursive: true }));
    throw new GrigriError("storage-failed", `cannot lock the client files in ${folder}`, {
      cause,
      detail: describeError(cause),
      hint: "check the folder's permissions, and that no other grigri command is suspended",
    });
  }
  try {
    return work();
  } finally {
    unless(["ENOENT"], () => rmdirSync(join(lock, holder)));
    unless(["ENOENT", "ENOTEMPTY", "EEXIST"], () => rmdirSync(lock));
  }
}

function take(claim: string, lock: string): void {
  const deadline = performance.now() + patienceMs;
  while (!unless(["ENOTEMPTY", "EEXIST"], () => renameSync(claim, lock))) {
    unless(["ENOENT"], () => {
      for (const holder of readdirSync(lock)) {
        const [pid, birth = ""] = holder.split("@");
        if (!isRunning({ pid: Number(pid), birth: decodeURIComponent(birth) })) rmdirSync(join(lock, holder));
        else if (performance.now() > deadline) throw new Error(`process ${pid} has not let go of ${lock}`);
      }
    });
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pauseMs);
  }
}

/** False if the step failed in one of the expected ways. */
function unless(expected: readonly string[], step: () => void): boolean {
  try {
    step();
    return true;
  } catch (error) {
    if (expected.includes(errnoOf(error) ?? "")) return false;
    throw error;
  }
}
