/** `npm run sim -- --seed N` replays one seed and prints its trace. `npm run sim -- --count N` runs many, on every core. */
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { formatDuration } from "../../src/base/duration.ts";
import { randomRun } from "./scenarios.ts";
import { answerSeeds, shareSeeds } from "./workers.ts";

/** Only a loop that never yields gets here: the scheduler ends any other runaway in virtual time. */
const seedLimitMs = 300_000;
const progressEveryMs = 10_000;

type Options = Readonly<{ seed?: number; count?: number; from?: number; jobs?: number }>;

function refuse(): never {
  console.error("usage: npm run sim -- --seed N | --count N [--from N] [--jobs N]");
  process.exit(2);
}

function readOptions(): Options {
  const number = { type: "string" } as const;
  try {
    const { values } = parseArgs({ options: { seed: number, count: number, from: number, jobs: number } });
    return Object.fromEntries(
      Object.entries(values).map(([name, text]) => [name, /^\d{1,15}$/.test(text) ? Number(text) : refuse()]),
    );
  } catch {
    return refuse();
  }
}

async function replay(seed: number): Promise<number> {
  const { failure, trace } = await randomRun(seed);
  console.log(trace.join("\n"));
  console.log(`seed ${seed}: ${failure ?? "passed"}`);
  return Number(failure !== undefined);
}

async function explore({ count = 1000, from = 0, jobs = availableParallelism() }: Options): Promise<number> {
  if (count === 0 || jobs === 0) refuse();
  const total = { done: 0, failed: 0, cpuMs: 0 };
  const progress = setInterval(() => {
    const { done, failed } = total;
    const left = done > 0 ? `, about ${formatDuration((performance.now() * (count - done)) / done)} to go` : "";
    console.error(`${done} of ${count} seeds, ${failed} failed${left}`);
  }, progressEveryMs);
  const workers = { program: fileURLToPath(import.meta.url), jobs, limitMs: seedLimitMs };
  await shareSeeds(workers, { from, count }, (seed, { failure, cpuMs }) => {
    total.done++;
    total.cpuMs += cpuMs;
    if (failure === undefined) return;
    total.failed++;
    console.log(`seed ${seed}: ${failure}`);
  });
  clearInterval(progress);
  console.error(`${(total.cpuMs / count).toFixed(1)} ms of CPU for each seed`);
  console.log(`${count - total.failed} passed, ${total.failed} failed`);
  return Number(total.failed > 0);
}

if (process.send) answerSeeds(async (seed) => (await randomRun(seed)).failure);
else {
  const { seed, ...many } = readOptions();
  if (seed !== undefined && Object.keys(many).length > 0) refuse();
  process.exitCode = await (seed === undefined ? explore(many) : replay(seed));
}
