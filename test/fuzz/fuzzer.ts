/** Runs rounds in a worker, which is ended and replaced when an input passes the cap on time or on the heap. */
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { bundling } from "../../scripts/bundling.mjs";
import { packageFile } from "../../src/host/installation.ts";

// esbuild cannot itself be bundled, as this file is.
const { build } = createRequire(import.meta.url)("esbuild");

/** For one input. CPU time does not grow on a busy host; the other time is for a wait that never ends. */
const caps = { cpuMs: 5000, waitMs: 120_000, heapMiB: 512 };

export type Fault = Readonly<{ target: string; seed: number; input: string; fault: string }>;
export type Outcome = Readonly<{ inputs: number; accepted: number; faults: Fault[] }>;

export function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

export class Fuzzer {
  /** The names of the targets. */
  parsers: string[] = [];
  peers: string[] = [];
  handlers: string[] = [];
  /** Under node_modules, so that the bundle finds its dependencies. */
  readonly #program = join(mkdtempSync(packageFile("node_modules/.fuzz-")), "worker.mjs");
  readonly #folder = mkdtempSync(join(tmpdir(), "grigri-fuzz-"));
  /** Inputs begun, the length of the latest, and inputs accepted. */
  readonly #counts = new Int32Array(new SharedArrayBuffer(12));
  readonly #latest = new Uint8Array(new SharedArrayBuffer(8192));
  #worker: Worker | undefined;

  static async start(): Promise<Fuzzer> {
    const fuzzer = new Fuzzer();
    await build({ ...bundling, entryPoints: [packageFile("test/fuzz/worker.ts")], outfile: fuzzer.#program });
    await fuzzer.#start();
    return fuzzer;
  }

  async run(target: string, seed: number, inputs: number): Promise<Outcome> {
    const worker = this.#worker ?? (await this.#start());
    const counts = this.#counts.fill(0);
    const faults: Fault[] = [];
    let watchdog: NodeJS.Timeout | undefined;
    const death = await new Promise<string | undefined>((resolve) => {
      let seen = { input: -1, cpuMs: 0, at: 0 };
      watchdog = setInterval(() => {
        if (seen.input !== counts[0]) seen = { input: counts[0] ?? 0, cpuMs: cpuMs(), at: performance.now() };
        if (cpuMs() - seen.cpuMs > caps.cpuMs) resolve(`it took over ${caps.cpuMs} ms of CPU`);
        if (performance.now() - seen.at > caps.waitMs) resolve(`it had no answer in ${caps.waitMs} ms`);
      }, 100);
      worker.on("message", ({ isDone, ...fault }) =>
        isDone ? resolve(undefined) : faults.push({ target, seed, ...fault }),
      );
      worker.on("error", (error) => resolve(`it ended the process: ${error.stack}`));
      worker.postMessage({ target, seed, inputs });
    });
    clearInterval(watchdog);
    if (death) {
      faults.push({ target, seed, input: Buffer.from(this.#latest.slice(0, counts[1])).toString(), fault: death });
      this.#worker = undefined;
      await worker.terminate();
    }
    worker.removeAllListeners("message").removeAllListeners("error");
    return { inputs: counts[0] ?? 0, accepted: counts[2] ?? 0, faults };
  }

  async close(): Promise<void> {
    await this.#worker?.terminate();
    for (const folder of [this.#folder, join(this.#program, "..")]) rmSync(folder, { recursive: true });
  }

  async #start(): Promise<Worker> {
    this.#worker = new Worker(this.#program, {
      workerData: { folder: this.#folder, counts: this.#counts, latest: this.#latest },
      // The stack is a main thread's, so that what overflows there does here.
      resourceLimits: { maxOldGenerationSizeMb: caps.heapMiB, stackSizeMb: 1.2 },
    });
    Object.assign(this, ...(await once(this.#worker, "message")));
    return this.#worker;
  }
}
