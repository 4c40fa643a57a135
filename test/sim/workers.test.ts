import { join } from "node:path";
import { expect, test } from "vitest";
import { folderOf } from "../support/charm-fixtures.ts";
import { shareSeeds } from "./workers.ts";

async function failuresOf(onSeed: string, { jobs = 1, limitMs = 600_000, count = 5 }) {
  const folder = folderOf({ "worker.mjs": `process.on("message", (seed) => { ${onSeed} })` });
  const failures = [];
  await shareSeeds({ program: join(folder, "worker.mjs"), jobs, limitMs }, { from: 10, count }, (seed, { failure }) =>
    failures.push(`${seed} ${failure ?? "passed"}`),
  );
  return failures.sort();
}

test("each seed is run once, and one that ends its process fails alone", async () => {
  const onSeed = `if (seed === 11) process.exit(3); process.send({ failure: seed === 13 ? "a leak" : undefined })`;
  expect(await failuresOf(onSeed, { jobs: 2 })).toEqual([
    "10 passed",
    "11 its process ended with status 3",
    "12 passed",
    "13 a leak",
    "14 passed",
  ]);
});

test("a seed that spins is given up", async () => {
  expect(await failuresOf("for (;;);", { limitMs: 100, count: 2 })).toEqual([
    "10 it was still running after 0.1 s",
    "11 it was still running after 0.1 s",
  ]);
});
