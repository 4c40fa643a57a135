/** Runs a program on the user's own input and output. */
import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { constants } from "node:os";
import { GrigriError } from "../../base/errors.ts";
import { errnoOf } from "../../host/files.ts";

const keptOutput = 16_384;
/** After `ssh -f`, a process in the background holds the stream open. */
const lastWordsMs = 200;
const relayed = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** With `listens`, its second stream passes through us, and `said` is the end of it. */
export function runAttached(
  [program = "", ...args]: readonly string[],
  { listens = false, hasInput = true },
): Promise<{ status: number; said: string }> {
  const child = spawn(program, args, {
    stdio: [hasInput ? "inherit" : "ignore", "inherit", listens ? "pipe" : "inherit"],
  });
  let said = "";
  child.stderr?.on("data", (chunk: Buffer) => {
    said = (said + chunk.toString("latin1")).slice(-keptOutput);
  });
  child.stderr?.pipe(process.stderr);
  // We outlive it, to delete its files and give its status.
  const relay = (signal: NodeJS.Signals): void => void child.kill(signal);
  for (const signal of relayed) process.on(signal, relay);
  return new Promise<{ status: number; said: string }>((resolve, reject) => {
    child.on("exit", (code, signal) => {
      const end = (): void => resolve({ status: code ?? 128 + (signal ? constants.signals[signal] : 0), said });
      const timer = setTimeout(() => {
        (child.stderr as Socket | null)?.unref();
        end();
      }, lastWordsMs);
      child.on("close", () => {
        clearTimeout(timer);
        end();
      });
    });
    child.on("error", (cause) => {
      const detail = errnoOf(cause) === "ENOENT" ? "it is not on PATH" : cause.message;
      reject(new GrigriError("unavailable", `cannot run ${program}`, { cause, detail }));
    });
  }).finally(() => {
    for (const signal of relayed) process.off(signal, relay);
  });
}
