import { execFile } from "node:child_process";
import { formatDuration } from "../../../base/duration.ts";
import { GrigriError } from "../../../base/errors.ts";
import { systemPath } from "../commands.ts";

export const programEnvironment = { PATH: systemPath, LC_ALL: "C" };

/** A dead disk can hold a program for ever, and the agent must not go with it. */
const patienceMs = 600_000;

/** Resolves to its output. `quietStatus` is an exit status that means "nothing found", so long as nothing is said. */
export function runProgram([program, ...args]: readonly [string, ...string[]], quietStatus?: number): Promise<string> {
  const signal = AbortSignal.timeout(patienceMs);
  return new Promise((resolve, reject) => {
    execFile(program, args, { env: programEnvironment, signal }, (error, stdout, stderr) => {
      if (!error || (error.code === quietStatus && stdout + stderr === "")) return resolve(stdout);
      const ending = signal.aborted
        ? `it did not end within ${formatDuration(patienceMs)}`
        : error.code === "ENOENT"
          ? "it is not installed on this machine"
          : stderr.trim() || (error.signal ? `killed by ${error.signal}` : `exit status ${error.code}`);
      reject(new GrigriError("storage-failed", `${program} failed`, { detail: ending }));
    });
  });
}
