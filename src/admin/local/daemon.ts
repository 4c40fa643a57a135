/** Starts and stops a local controller's process. Callers hold the folder's admin lock. */
import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { describeError, type ErrorJson, GrigriError } from "../../base/errors.ts";
import type { ControllerFolder, StartReport } from "../../host/controller-folder.ts";
import { readIfPresent } from "../../host/files.ts";
import { tryLock } from "../../host/lock.ts";
import { endProcess, isRunning, type ProcessId } from "../../host/processes.ts";
import { mirrorVariable } from "../../host/runtime-node.ts";
import { localProgram } from "../../host/upgrade-releases.ts";
import { openDatabase } from "../../store/sqlite.ts";
import { rivalPollMs } from "../exclusive.ts";
import type { Reporter } from "../reporter.ts";
import { waitingFor } from "../waiting.ts";
import { servingPort } from "./folder.ts";

/** Longer than the daemon gives itself to stop. */
const stopGraceMs = 4000;
const logLinesShown = 15;
/** A hosted controller's service sets these too. */
const tuning = {
  // An agent uses a page or two of each of its connection's buffers. If they are mapped afresh, the rest is never resident.
  MALLOC_MMAP_THRESHOLD_: "16384",
  // One thread for each spare core. The usual four starve the main one on a small host, while they mark a large heap.
  NODE_OPTIONS: "--v8-pool-size=0",
};

/** Resolves to the first daemon's port once it serves, whoever started it. Further ones are started too. */
export async function ensureDaemon(folder: ControllerFolder, reporter: Reporter): Promise<number> {
  const port = await ensureOne(folder, reporter);
  const further = folder.allMembers().slice(1);
  await Promise.all(
    further.map((member) =>
      ensureOne(member, reporter).catch((error) =>
        reporter.warn(`member ${member.memberName()}: ${describeError(error)}`),
      ),
    ),
  );
  return port;
}

function ensureOne(folder: ControllerFolder, reporter: Reporter): Promise<number> {
  const hint = `see ${folder.path("output")}; stop-controller ends a controller that is stuck`;
  return waitingFor({ subject: "the controller to start", hint, reporter }, async (signal) => {
    for (let wasKilled = false; ; await pause(rivalPollMs)) {
      signal.throwIfAborted();
      const port = servingPort(folder);
      if (port !== undefined) return port;
      // A command that was killed can leave a daemon in mid-start. That one is awaited, not replaced.
      if (liveDaemon(folder)) continue;
      const report = await launch(folder, signal);
      if (report.kind === "ready") return report.port;
      if (report.kind !== "failed") continue;
      // Like one that another command had started, it is replaced if it is killed in mid-start. But only once.
      if (wasKilled || report.error.message !== endedWith("SIGKILL")) throw startFailure(folder, report.error);
      wasKilled = true;
    }
  });
}

/** Ends every daemon, and runs `work` while holding their locks, which proves that none runs and lets none start. */
export function withDaemonStopped<T>(folder: ControllerFolder, reporter: Reporter, work: () => Promise<T>): Promise<T> {
  const stopping = folder.allMembers().reduce((inner, member) => () => withOneStopped(member, reporter, inner), work);
  return stopping();
}

export async function withOneStopped<T>(
  folder: ControllerFolder,
  reporter: Reporter,
  work: () => Promise<T>,
): Promise<T> {
  const hint = `end the process that holds ${folder.path("daemonLock")}, and try again`;
  const lock = await waitingFor({ subject: "the controller to stop", hint, reporter }, async (signal) => {
    for (; ; await pause(rivalPollMs)) {
      signal.throwIfAborted();
      const daemon = liveDaemon(folder);
      if (daemon) await end(daemon);
      const lock = tryLock(folder.path("daemonLock"), openDatabase);
      if (lock) return lock;
    }
  });
  try {
    return await work();
  } finally {
    lock.release();
  }
}

function liveDaemon(folder: ControllerFolder): ProcessId | undefined {
  const id = folder.daemonState()?.process;
  return id && isRunning(id) ? id : undefined;
}

async function end(daemon: ProcessId): Promise<void> {
  await endProcess(daemon, "SIGTERM", 0);
  // A suspended process acts on SIGTERM only once it is continued.
  if (!(await endProcess(daemon, "SIGCONT", stopGraceMs))) await endProcess(daemon, "SIGKILL", stopGraceMs);
}

function endedWith(cause: string): string {
  return `its process ended with ${cause}`;
}

function launch(folder: ControllerFolder, signal: AbortSignal): Promise<StartReport> {
  const child = spawnDaemon(folder);
  return new Promise<StartReport>((resolve, reject) => {
    const died = (message: string): void => resolve({ kind: "failed", error: { code: "bootstrap-failed", message } });
    child.once("message", (report) => resolve(report as StartReport));
    child.on("error", (error) => died(describeError(error)));
    // Unlike "exit", this comes after any message.
    child.once("close", (status, killedBy) => died(endedWith(killedBy ?? `status ${status}`)));
    signal.addEventListener("abort", () => {
      child.kill("SIGKILL");
      reject(startFailure(folder, (signal.reason as GrigriError).toJSON()));
    });
  }).finally(() => {
    if (child.connected) child.disconnect();
    child.unref();
  });
}

function spawnDaemon(folder: ControllerFolder): ChildProcess {
  const output = openOutput(folder.path("output"));
  try {
    return spawn(process.execPath, [localProgram(folder), folder.root], {
      detached: true,
      cwd: folder.root,
      // It outlives this shell and behaves the same whoever revives it, so its own NODE_OPTIONS and the like stay behind.
      env: {
        ...tuning,
        PATH: process.env.PATH,
        HOME: process.env.HOME,
        [mirrorVariable]: process.env[mirrorVariable],
        CHARMHUB_URL: process.env.CHARMHUB_URL,
      },
      stdio: ["ignore", output, output, "ipc"],
    });
  } finally {
    closeSync(output);
  }
}

function openOutput(path: string): number {
  try {
    return openSync(path, "a", 0o600);
  } catch (cause) {
    throw new GrigriError("storage-failed", `cannot write ${path}`, { cause, detail: describeError(cause) });
  }
}

function startFailure(folder: ControllerFolder, error: ErrorJson): GrigriError {
  const log = (readIfPresent(folder.path("output")) ?? "").trimEnd();
  // A crash in a bundle prints its whole source line.
  const lines = log.split("\n").map((line) => line.slice(0, 300));
  const ending = log && `its log ends:\n${lines.slice(-logLinesShown).join("\n")}`;
  return GrigriError.fromJSON({
    ...error,
    message: `cannot start the controller: ${error.message}`,
    detail: [error.detail, ending].filter(Boolean).join("\n") || undefined,
  });
}
