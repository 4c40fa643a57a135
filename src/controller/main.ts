/** The controller's process: `node controller.mjs FOLDER`. Killing it at any moment loses nothing. */
import { spawn } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { asGrigriError, describeError, GrigriError } from "../base/errors.ts";
import { grigriVersion } from "../base/version.ts";
import { ControllerFolder, type StartReport } from "../host/controller-folder.ts";
import { type Lock, tryLock } from "../host/lock.ts";
import { type Release, Releases } from "../host/upgrade-releases.ts";
import { openDatabase } from "../store/sqlite.ts";
import { checkCloud } from "./check-cloud.ts";
import { type Daemon, startDaemon } from "./daemon/daemon.ts";
import { limitHeapGrowth } from "./daemon/heap.ts";
import { type Note, openOutput } from "./daemon/output.ts";
import { rehearsalFlag, rehearse } from "./daemon/upgrade.ts";
import { beginTrial, enterTrial, trialFlag, undoTrial, watchTrial } from "./daemon/upgrade-trial.ts";

const longestStopMs = 3000;
const handOverMs = 30_000;
const lockCheckMs = 5000;

const ownFile = fileURLToPath(import.meta.url);

/** Undefined if another release has taken over this process. */
async function start(args: readonly string[]): Promise<StartReport | undefined> {
  const [root, flag] = args;
  const onTrial = flag === trialFlag;
  if (root === undefined || args.length > (onTrial ? 2 : 1))
    throw new GrigriError("usage", "usage: node controller.mjs FOLDER");
  const folder = new ControllerFolder(resolve(root));
  if (!folder.manifest()) throw new GrigriError("not-found", `${folder.root} is not a controller's folder`);
  if (!onTrial && (await runCurrentRelease(folder))) return undefined;
  process.chdir(folder.root);
  const lock = tryLock(folder.path("daemonLock"), openDatabase);
  if (!lock) return { kind: "locked" };

  const note = openOutput(folder.path("output"));
  const crash = (text: string, error?: unknown): never => {
    note(text, error);
    process.exit(1);
  };
  // After a bug, memory cannot be trusted. The next command starts a controller from the disk.
  process.on("uncaughtException", (error) => crash("crashed", error));
  // With the file gone, nothing would keep a second writer out.
  setInterval(() => lock.intact() || crash("exiting: the lock file was removed"), lockCheckMs).unref();

  limitHeapGrowth();
  if (!onTrial) undoTrial(folder, note);
  const daemon: Daemon = await startDaemon(folder, note, {
    handOver: (from, to) => void handOver({ folder, daemon, lock, note }, from, to),
    restart(why) {
      note(`restarting: ${why}`);
      restart(folder, new Releases(folder).record()?.current, lock);
    },
    confirm: onTrial ? enterTrial(folder) : undefined,
  }).catch((error) => {
    if (!(error instanceof GrigriError)) note("cannot start", error);
    throw error;
  });
  // The service's own process is the old release, which is waiting for this. The service then starts the new one.
  if (onTrial && folder.manifest()?.hosted) await stop(daemon, note, true);
  for (const signal of ["SIGTERM", "SIGINT"]) process.once(signal, () => void stop(daemon, note));
  note(`grigri ${grigriVersion} is serving on port ${daemon.port}, as process ${process.pid}`);
  return { kind: "ready", port: daemon.port };
}

/** An instance's service names the release that was first installed, whichever is current. */
async function runCurrentRelease(folder: ControllerFolder): Promise<boolean> {
  const releases = new Releases(folder);
  const current = releases.record()?.current;
  const file = current && releases.path(current, "controller");
  if (!file || !existsSync(file) || realpathSync(file) === ownFile) return false;
  await import(pathToFileURL(file).href);
  return true;
}

/** This process outlives its daemon to watch the next one start. If it dies too, the next start undoes the trial. */
async function handOver(
  { folder, daemon, lock, note }: { folder: ControllerFolder; daemon: Daemon; lock: Lock; note: Note },
  from: Release,
  to: Release,
): Promise<never> {
  note(`handing over to grigri ${to.version}`);
  for (const signal of ["SIGTERM", "SIGINT"]) process.removeAllListeners(signal);
  const releases = new Releases(folder);
  try {
    const late = pause(handOverMs).then(() => Promise.reject(new Error("the old release did not stop in time")));
    await Promise.race([daemon.stop(true), late]);
    const state = folder.daemonState();
    if (state) folder.saveDaemonState({ ...state, ready: false });
    beginTrial(folder, from, to);
  } catch (error) {
    releases.save({ current: from, failure: describeError(error) });
    return restart(folder, from, lock);
  }
  lock.release();
  const failure = await watchTrial(folder, to);
  const again =
    failure === undefined || releases.record()?.trial === undefined
      ? undefined
      : tryLock(folder.path("daemonLock"), openDatabase);
  if (!again) process.exit(0);
  undoTrial(folder, note, failure);
  return restart(folder, from, again);
}

/** On an instance, the service does that. */
function restart(folder: ControllerFolder, release: Release | undefined, lock: Lock): never {
  lock.release();
  const program = release ? new Releases(folder).path(release, "controller") : ownFile;
  if (!folder.manifest()?.hosted)
    spawn(process.execPath, [program, folder.root], { detached: true, stdio: ["ignore", "inherit", "inherit"] });
  process.exit(0);
}

async function stop(daemon: Daemon, note: Note, keepLease = false): Promise<never> {
  setTimeout(() => {
    note("exiting without waiting for unfinished work");
    process.exit(0);
  }, longestStopMs);
  await daemon.stop(keepLease);
  note("stopped");
  process.exit(0);
}

/** To the command that started us, if it is still there; when run by hand, to the terminal. */
async function tell(report: StartReport): Promise<void> {
  if (process.send) await new Promise((sent) => process.send?.(report, sent));
  else if (report.kind === "locked") console.error("another controller is running in this folder");
  else if (report.kind === "failed") console.error(describeError(GrigriError.fromJSON(report.error)));
}

if (process.argv[3] === "--check-cloud") await checkCloud(process.argv[2] ?? "");
if (process.argv[3] === rehearsalFlag) await rehearse(new ControllerFolder(process.argv[2] ?? ""));
const report = await start(process.argv.slice(2)).catch(
  (error): StartReport => ({ kind: "failed", error: asGrigriError(error).toJSON() }),
);
if (report) await tell(report);
if (report && report.kind !== "ready") process.exit(1);
