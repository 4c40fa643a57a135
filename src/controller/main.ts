/** The controller's process: `node controller.mjs FOLDER`. Killing it at any moment loses nothing. */
import { resolve } from "node:path";
import { asGrigriError, describeError, GrigriError } from "../base/errors.ts";
import { grigriVersion } from "../base/version.ts";
import { ControllerFolder, type StartReport } from "../host/controller-folder.ts";
import { tryLock } from "../host/lock.ts";
import { openDatabase } from "../store/sqlite.ts";
import { checkCloud } from "./check-cloud.ts";
import { type Daemon, startDaemon } from "./daemon/daemon.ts";
import { type Note, openOutput } from "./daemon/output.ts";

const longestStopMs = 3000;
const lockCheckMs = 5000;

async function start(args: readonly string[]): Promise<StartReport> {
  const [root] = args;
  if (root === undefined || args.length > 1) throw new GrigriError("usage", "usage: node controller.mjs FOLDER");
  const folder = new ControllerFolder(resolve(root));
  if (!folder.manifest()) throw new GrigriError("not-found", `${folder.root} is not a controller's folder`);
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

  const daemon = await startDaemon(folder, note).catch((error) => {
    if (!(error instanceof GrigriError)) note("cannot start", error);
    throw error;
  });
  for (const signal of ["SIGTERM", "SIGINT"]) process.once(signal, () => void stop(daemon, note));
  note(`grigri ${grigriVersion} is serving on port ${daemon.port}, as process ${process.pid}`);
  return { kind: "ready", port: daemon.port };
}

async function stop(daemon: Daemon, note: Note): Promise<never> {
  setTimeout(() => {
    note("exiting without waiting for unfinished work");
    process.exit(0);
  }, longestStopMs);
  await daemon.stop();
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
const report = await start(process.argv.slice(2)).catch(
  (error): StartReport => ({ kind: "failed", error: asGrigriError(error).toJSON() }),
);
await tell(report);
if (report.kind !== "ready") process.exit(1);
