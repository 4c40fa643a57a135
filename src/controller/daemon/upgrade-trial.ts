/**
 * The hand-over from one release to the next. The new one answers nobody and commits nothing until its trial is over,
 * so going back to the saved files loses nothing. Each step but `watchTrial` needs the folder's lock.
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { formatDuration } from "../../base/duration.ts";
import { describeError, GrigriError } from "../../base/errors.ts";
import { type ControllerFolder, controllerFiles, type StartReport } from "../../host/controller-folder.ts";
import { flush } from "../../host/files.ts";
import { type Release, Releases } from "../../host/upgrade-releases.ts";
import { copyDatabase, logSuffixes, removeDatabase } from "../../store/sqlite.ts";
import type { Note } from "./output.ts";

export const trialFlag = "--on-trial";
/** For a release to migrate and load a database. */
export const startWithinMs = 120_000;

/** All that a release may give a newer format as it starts. */
const databases = ["database", "logBook"] as const;
const plainFiles = ["certificates", "daemonState", "places", "vaultKey"] as const;

/** Replaces the file, and leaves no half of one. */
export function copyForUpgrade(from: string, to: string): void {
  removeDatabase(to);
  try {
    copyDatabase(from, to);
  } catch (cause) {
    removeDatabase(to);
    throw new GrigriError("storage-failed", `cannot copy ${from}`, {
      cause,
      detail: describeError(cause),
      hint: "an upgrade needs free space for a copy of model.db and of logs.db",
    });
  }
}

/** The controller has stopped. */
export function beginTrial(folder: ControllerFolder, current: Release, trial: Release): void {
  const saved = folder.path("beforeUpgrade");
  mkdirSync(saved, { recursive: true, mode: 0o700 });
  for (const file of [...databases, ...plainFiles].filter((each) => existsSync(folder.path(each)))) {
    const copy = join(saved, controllerFiles[file]);
    (databases.some((each) => each === file) ? copyForUpgrade : copyFileSync)(folder.path(file), copy);
    flush(copy);
  }
  flush(saved);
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
    rmSync(folder.path("beforeUpgrade"), { recursive: true, force: true });
    releases.keepOnly(trial);
  };
}

/** Undoes a trial that did not finish, if there is one, and clears what it left. May be cut short and repeated. */
export function undoTrial(folder: ControllerFolder, note: Note, failure = "the upgrade was interrupted"): void {
  const releases = new Releases(folder);
  const { current, trial } = releases.record() ?? {};
  if (!current) return;
  const saved = folder.path("beforeUpgrade");
  if (trial) {
    for (const name of existsSync(saved) ? readdirSync(saved) : []) {
      // A database's log must be gone for good first, or it would be replayed onto the saved copy.
      for (const suffix of logSuffixes) rmSync(join(folder.root, name + suffix), { force: true });
      flush(folder.root);
      renameSync(join(saved, name), join(folder.root, name));
    }
    releases.save({ current, failure });
    note(`went back from grigri ${trial.version} to ${current.version}: ${failure}`);
  }
  rmSync(saved, { recursive: true, force: true });
  removeDatabase(folder.path("rehearsalDatabase"));
  releases.keepOnly(current);
}
