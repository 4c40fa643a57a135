/** Shares seeds among processes, so that one which spins or runs out of memory costs only itself. */
import { type ChildProcess, fork } from "node:child_process";

export type Verdict = Readonly<{ failure?: string | undefined; cpuMs: number }>;

export interface Workers {
  /** A module that calls `answerSeeds`. */
  readonly program: string;
  readonly jobs: number;
  /** For one seed, in real time. */
  readonly limitMs: number;
}

/** Each worker has a core to itself, and nearly all that a seed allocates dies young. */
const nodeFlags = [
  "--single-threaded-gc",
  "--min-semi-space-size=32",
  "--max-semi-space-size=32",
  "--max-old-space-size=1024",
];

export function answerSeeds(run: (seed: number) => Promise<string | undefined>): void {
  let spentMs = 0;
  process.on("message", async (seed: number) => {
    const failure = await run(seed);
    const { user, system } = process.cpuUsage();
    const cpuMs = (user + system) / 1000 - spentMs;
    spentMs += cpuMs;
    process.send?.({ failure, cpuMs } satisfies Verdict);
  });
}

export async function shareSeeds(
  { program, jobs, limitMs }: Workers,
  { from, count }: Readonly<{ from: number; count: number }>,
  report: (seed: number, verdict: Verdict) => void,
): Promise<void> {
  let next = from;
  const work = async (): Promise<void> => {
    let worker: ChildProcess | undefined;
    while (next < from + count) {
      const seed = next++;
      if (!worker?.connected || worker.killed) worker = fork(program, [], { execArgv: nodeFlags });
      report(seed, await ask(worker, seed, limitMs));
    }
    worker?.kill();
  };
  await Promise.all(Array.from({ length: Math.min(jobs, count) }, work));
}

function ask(worker: ChildProcess, seed: number, limitMs: number): Promise<Verdict> {
  return new Promise((resolve) => {
    const settle = (verdict: Verdict): void => {
      clearTimeout(timer);
      worker.removeAllListeners("message").removeAllListeners("exit");
      resolve(verdict);
    };
    const lose = (failure: string): void => {
      worker.kill("SIGKILL");
      settle({ failure, cpuMs: 0 });
    };
    const timer = setTimeout(() => lose(`it was still running after ${limitMs / 1000} s`), limitMs);
    worker.on("message", settle);
    worker.on("exit", (code, signal) => lose(`its process ended with ${signal ?? `status ${code}`}`));
    // A worker that cannot take the seed has ended, which is reported above.
    worker.send(seed, () => {});
  });
}
