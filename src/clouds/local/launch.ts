/**
 * Starts a process that outlives ours, and never one that we have no record of. The process greets us with a line on
 * descriptor 3, then waits there for a line from us, which we send once its record is on disk. If we die first it
 * reads the end of the stream, and exits.
 */
import { spawn } from "node:child_process";
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Duplex } from "node:stream";
import { GrigriError } from "../../base/errors.ts";
import type { Strings } from "../../base/records.ts";
import { errnoOf } from "../../host/files.ts";
import { endProcess, identify, type ProcessId } from "../../host/processes.ts";
import { systemPath } from "./host.ts";

const patienceMs = 60_000;
const tailBytes = 8192;

export interface Launch {
  /** Completes "cannot start ...". */
  readonly what: string;
  readonly command: readonly [string, ...string[]];
  /** All that it gets, beside a default PATH. */
  readonly env?: Strings;
  /** Its output is appended to this file. */
  readonly log: string;
  /** Handed down as descriptors 4 and up. */
  readonly descriptors?: readonly number[];
  /** It has more to set up once released, and writes to descriptor 3 again when that has worked. */
  readonly confirms?: boolean;
  record(process: ProcessId, greeting: string): void | Promise<void>;
}

export async function launch(spec: Launch): Promise<ProcessId> {
  const [program, ...args] = spec.command;
  const log = openSync(spec.log, "a", 0o600);
  const logStart = fstatSync(log).size;
  const child = spawn(program, args, {
    cwd: "/",
    env: { PATH: systemPath, ...spec.env },
    detached: true,
    stdio: ["ignore", log, log, "pipe", ...(spec.descriptors ?? [])],
  });
  closeSync(log);
  child.unref();
  let trouble = "it ended without a word";
  child.on("error", (error) => {
    trouble = error.message;
  });
  const id = child.pid === undefined ? undefined : identify(child.pid);
  const gate = child.stdio[3] as Duplex;
  const lines = createInterface({ input: gate });
  const replies = lines[Symbol.asyncIterator]();
  const timer = setTimeout(() => {
    trouble = `it did not answer within ${patienceMs / 1000} s`;
    lines.close();
  }, patienceMs);
  const failure = (): GrigriError =>
    new GrigriError("cloud-failed", `cannot start ${spec.what}`, { detail: logTail(spec.log, logStart) || trouble });
  const reply = async (): Promise<string> => {
    const next = await replies.next().catch(() => undefined);
    if (!next || next.done) throw failure();
    return next.value;
  };
  // A broken pipe means that the process has ended, which the missing reply reports.
  gate.on("error", () => lines.close());
  lines.on("error", () => lines.close());

  try {
    const greeting = await reply();
    if (!id) throw failure();
    await spec.record(id, greeting);
    await new Promise((written) => gate.write("go\n", written));
    if (spec.confirms) await reply();
    return id;
  } catch (error) {
    if (id) await endProcess(id, "SIGKILL", patienceMs);
    throw error;
  } finally {
    clearTimeout(timer);
    gate.destroy();
  }
}

export async function kill(id: ProcessId, what: string): Promise<void> {
  if (!(await endProcess(id, "SIGKILL", patienceMs))) throw unkillable(id, what);
}

export function unkillable(id: ProcessId, what: string): GrigriError {
  return new GrigriError("cloud-failed", `cannot end process ${id.pid} of ${what}`, {
    hint: `it may be stuck on a disk or belong to another user; look at it with "ps -l -p ${id.pid}"`,
  });
}

/** The end of a log, from no earlier than byte `from`. */
export function logTail(path: string, from = 0): string {
  let handle: number;
  try {
    handle = openSync(path, "r");
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return "";
    throw error;
  }
  try {
    const buffer = Buffer.alloc(tailBytes);
    const length = readSync(handle, buffer, 0, tailBytes, Math.max(from, fstatSync(handle).size - tailBytes));
    return buffer.toString("utf8", 0, length).trim();
  } finally {
    closeSync(handle);
  }
}
