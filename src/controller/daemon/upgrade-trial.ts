/**
 * The hand-over from one release to the next. The new one answers nobody and commits nothing until its trial is over,
 * so going back to the saved database loses nothing. Each step but `watchTrial` needs the folder's lock.
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, renameSync, rmSync } from "node:fs";
import { formatDuration } from "../../base/duration.ts";
import { describeError, GrigriError } from "../../base/errors.ts";
import type { ControllerFolder, StartReport } from "../../host/controller-folder.ts";
import { flush } from "../../host/files.ts";
import { type Release, Releases } from "../../host/upgrade-releases.ts";
import { openDatabase } from "../../store/sqlite.ts";
import type { Note } from "./output.ts";

export const trialFlag = "--on-trial";
/** For a release to migrate and load a database. */
export const startWithinMs = 120_000;

export function removeDatabase(path: string): void {
  for (const suffix of ["-wal", "-shm", "-journal", ""]) rmSync(path + suffix, { force: true });
}

/** Consistent, even while the controller writes. */
export function copyDatabase(folder: ControllerFolder, to: string): void {
  removeDatabase(to);
  const database = openDatabase(folder.path("database"));
  try {
    database.prepare("VACUUM INTO ?").run(to);
    flush(to);
  } catch (cause) {
    removeDatabase(to);
    throw new GrigriError("storage-failed", "cannot copy the controller's database", {
      cause,
      detail: describeError(cause),
      hint: "an upgrade needs free space for two copies of model.db",
    });
  } finally {
    database.close();
  }
}

/** The controller has stopped. */
export function beginTrial(folder: ControllerFolder, current: Release, trial: Release): void {
  copyDatabase(folder, folder.path("savedDatabase"));
  new Releases(folder).save({ current, trial });
}

/** Starts the release, and resolves to why it did not come up, once it is dead, or to undefined if it did. */
export async function watchTrial(folder: ControllerFolder, trial: Release): Promise<string | undefined> {
  const program = new Releases(folder).path(trial, "controller");
  const child = spawn(process.execPath, [program, folder.root, trialFlag], {
    detached: true,
    stdio: ["ignore", "inherit", "inherit", "ipc"],
  });
  let reason: string | undefined;
  setTimeout(() => {
    reason = `it was not serving after ${formatDuration(startWithinMs)}`;
    child.kill("SIGKILL");
  }, startWithinMs);
  const ready = new Promise<undefined>((resolve) => {
    child.once("message", (report: StartReport) => {
      if (report.kind === "ready") resolve(undefined);
      else if (report.kind === "failed") reason = describeError(GrigriError.fromJSON(report.error));
    });
  });
  const ended = once(child, "close").then(
    ([status, signal]) => reason ?? `its process ended with ${signal ?? `status ${status}`}`,
    describeError,
  );
  return Promise.race([ready, ended]);
}

/** Throws unless a trial is waiting. The function that it returns makes that release the current one, for good. */
export function enterTrial(folder: ControllerFolder): () => void {
  const releases = new Releases(folder);
  const trial = releases.record()?.trial;
  if (!trial) throw new GrigriError("conflict", "the upgrade has been undone");
  return () => {
    releases.save({ current: trial });
    removeDatabase(folder.path("savedDatabase"));
    releases.keepOnly(trial);
  };
}

/** Undoes a trial that did not finish, if there is one, and clears what it left. May be cut short and repeated. */
export function undoTrial(folder: ControllerFolder, note: Note, failure = "the upgrade was interrupted"): void {
  const releases = new Releases(folder);
  const { current, trial } = releases.record() ?? {};
  if (!current) return;
  const [saved, database] = [folder.path("savedDatabase"), folder.path("database")];
  if (trial) {
    if (existsSync(saved)) {
      // The log must be gone for good first, or it would be replayed onto the saved copy.
      for (const suffix of ["-wal", "-shm", "-journal"]) rmSync(database + suffix, { force: true });
      flush(folder.root);
      renameSync(saved, database);
    }
    releases.save({ current, failure });
    note(`went back from grigri ${trial.version} to ${current.version}: ${failure}`);
  }
  for (const copy of [saved, folder.path("rehearsalDatabase")]) removeDatabase(copy);
  releases.keepOnly(current);
}
