/**
 * Which program a machine's agent runs. The machine's service always starts the one that was first installed, which
 * hands over to the one named here, so this format can only gain fields.
 */
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describeError, hasCode } from "../../base/errors.ts";
import { readVersioned, writeDurably } from "../../host/files.ts";
import { agentFolder } from "./layout.ts";

export interface ProgramRecord {
  readonly version: 1;
  /** A SHA-256, as are the others. Absent while the first program is still in use. */
  readonly current?: string | undefined;
  /** It gets one start in which to hear from the controller. */
  readonly trial?: Readonly<{ sha256: string; started: boolean }> | undefined;
  readonly failure?: Readonly<{ sha256: string; reason: string }> | undefined;
}

const trialMs = 120_000;
const longestReason = 500;

export function hashOfFile(path: string): string {
  return createHash("sha256").update(readFileSync(path)).digest("hex");
}

export class Programs {
  readonly folder: string;
  readonly recordFile: string;

  constructor(root: string) {
    this.folder = join(agentFolder(root), "programs");
    this.recordFile = join(agentFolder(root), "program.json");
  }

  path(sha256: string): string {
    return join(this.folder, sha256, "agent.mjs");
  }

  holds(sha256: string): boolean {
    return existsSync(this.path(sha256)) && hashOfFile(this.path(sha256)) === sha256;
  }

  read(): ProgramRecord {
    try {
      return readVersioned<ProgramRecord>(this.recordFile, 1) ?? { version: 1 };
    } catch (error) {
      // A damaged record costs one more upgrade, and must not cost the agent.
      if (hasCode(error, "storage-failed")) return { version: 1 };
      throw error;
    }
  }

  write(record: Omit<ProgramRecord, "version">): void {
    writeDurably(this.recordFile, JSON.stringify({ version: 1, ...record }));
  }

  /** Gives up the trial. On a full disk that is not recorded, but a trial that has started never starts again. */
  fail(reason: string): void {
    const { current, trial } = this.read();
    if (!trial) return;
    try {
      this.write({ current, failure: { sha256: trial.sha256, reason: reason.slice(0, longestReason) } });
    } catch (error) {
      process.stderr.write(`WARNING ${describeError(error)}\n`);
    }
  }
}

/** Runs the machine's chosen program in this process. Resolves to false if that is the caller itself. */
export async function runChosenProgram(root: string): Promise<boolean> {
  if (/\/programs\/[0-9a-f]{64}\/agent\.mjs$/.test(import.meta.url)) return false;
  const programs = new Programs(root);
  const { current, trial } = programs.read();
  const run = (sha256: string): Promise<unknown> => import(pathToFileURL(programs.path(sha256)).href);
  if (trial?.started) programs.fail("it ended, or hung, before it had heard from the controller");
  else if (trial && !programs.holds(trial.sha256)) programs.fail("its file does not match its hash");
  else if (trial) {
    try {
      programs.write({ current, trial: { ...trial, started: true } });
    } catch {
      // With no way to record a failure, the trial waits for a start that has one.
      return runCurrent();
    }
    await startWatchdog(programs);
    await run(trial.sha256).catch((error) => {
      programs.fail(describeError(error));
      process.exit(1);
    });
    return true;
  }
  return runCurrent();

  async function runCurrent(): Promise<boolean> {
    // In place of a damaged file the first program runs, and the controller brings it up to date again.
    if (current === undefined || !programs.holds(current)) return false;
    await run(current);
    return true;
  }
}

/** On a thread of its own, so that it also ends a program that is stuck in a loop. */
async function startWatchdog({ recordFile }: Programs): Promise<void> {
  const { Worker } = await import("node:worker_threads");
  const code = `setTimeout(() => {
    const { trial } = JSON.parse(require("node:fs").readFileSync(${JSON.stringify(recordFile)}, "utf8"));
    if (trial?.started) process.kill(process.pid, "SIGKILL");
  }, ${trialMs})`;
  const worker = new Worker(code, { eval: true }).on("error", () => {});
  await once(worker, "online");
  worker.unref();
}
