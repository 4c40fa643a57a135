/** `npm run sim -- --seed N` replays one seed and prints its trace. `npm run sim -- --count N [--from N]` runs many. */
import { parseArgs } from "node:util";
import { randomRun } from "./scenarios.ts";

function refuse(): never {
  console.error("usage: npm run sim -- --seed N | --count N [--from N]");
  process.exit(2);
}

function readOptions(): { seed?: number; count?: number; from?: number } {
  const number = { type: "string" } as const;
  try {
    const { values } = parseArgs({ options: { seed: number, count: number, from: number } });
    return Object.fromEntries(
      Object.entries(values).map(([name, text]) => [name, /^\d+$/.test(text) ? Number(text) : refuse()]),
    );
  } catch {
    return refuse();
  }
}

const { seed, count = 1000, from = 0 } = readOptions();
const seeds = seed === undefined ? Array.from({ length: count }, (_, index) => from + index) : [seed];
let failed = 0;
for (const each of seeds) {
  const { failure, trace } = await randomRun(each);
  if (seed !== undefined) console.log(trace.join("\n"));
  if (failure === undefined) continue;
  console.log(`seed ${each}: ${failure}`);
  failed++;
}
console.log(`${seeds.length - failed} passed, ${failed} failed`);
process.exitCode = Number(failed > 0);
