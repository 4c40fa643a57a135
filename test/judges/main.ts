/** Runs the outside judges, and fails if a test does not do what expected.ts says. See docs/compatibility.md. */

import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, resolve } from "node:path";
import { StandInStore } from "../charmhub/stand-in.ts";
import { Court, type Verdict } from "./court.ts";
import { type Suite, suites } from "./expected.ts";
import { LibjujuCourt } from "./libjuju-court.ts";

const libjujuSources = ["python-libjuju", "ops-2.20"];
const sources = [
  "ops-3.8",
  "ops-2.20",
  "jubilant",
  "charm-helpers",
  "any-charm",
  "charm-ubuntu",
  "s3-integrator",
  "data-integrator",
  "flask-master",
  "tiny-bash",
  "python",
];

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

function nameOf({ judge, file }: Suite): string {
  return `${judge}/${file}`;
}

function differences({ tests, exceptions = {} }: Suite, { outcomes }: Verdict): string[] {
  const found = Object.keys({ ...outcomes, ...exceptions }).flatMap((test) => {
    const expected = exceptions[test]?.outcome ?? "passed";
    return outcomes[test] === expected ? [] : [`${test}: ${outcomes[test] ?? "missing"}, and not ${expected}`];
  });
  const count = Object.keys(outcomes).length;
  return count === tests ? found : [...found, `${count} tests, and not ${tests}`];
}

/** Returns whether the suite did as expected. */
function report(suite: Suite, verdict: Verdict): boolean {
  const outcomes = Object.values(verdict.outcomes);
  console.log(`${nameOf(suite)}: ${outcomes.filter((each) => each === "passed").length} of ${outcomes.length} passed`);
  for (const [test, { outcome, reason }] of Object.entries(suite.exceptions ?? {}))
    if (verdict.outcomes[test] === outcome) console.log(`  ${test}: ${outcome}, as ${reason}`);
  const found = differences(suite, verdict);
  if (found.length > 0) console.log([verdict.output, ...found.map((line) => `  UNEXPECTED ${line}`)].join("\n"));
  return found.length === 0;
}

const judges = resolve(process.env.GRIGRI_JUDGES || refuse("Set GRIGRI_JUDGES: see docs/compatibility.md."));
const words = process.argv.slice(2);
const queue = suites.filter((suite) => words.length === 0 || words.some((word) => nameOf(suite).includes(word)));
if (queue.length === 0) refuse(`No suite matches. Choose from: ${suites.map(nameOf).join(", ")}`);
const needed = new Set(queue.flatMap(({ judge }) => (judge === "libjuju" ? libjujuSources : sources)));
const missing = [...needed].filter((name) => !existsSync(join(judges, name)));
if (missing.length > 0) refuse(`${judges} lacks ${missing.join(", ")}: see docs/compatibility.md.`);

const court = queue.some(({ judge }) => judge !== "libjuju")
  ? new Court(judges, await StandInStore.start())
  : undefined;
const libjuju = new LibjujuCourt(judges);
let unexpected = 0;
try {
  await court?.open();
  const hearAll = async (): Promise<void> => {
    for (let suite = queue.shift(); suite; suite = queue.shift())
      if (!report(suite, await (court && suite.judge !== "libjuju" ? court : libjuju).hear(suite))) unexpected++;
  };
  // The tests sleep for much of the time, between their reads of the status.
  await Promise.all(Array.from({ length: 2 * availableParallelism() }, hearAll));
} finally {
  await libjuju.close().finally(() => court?.close());
}
console.log(unexpected === 0 ? "Every test did as expected." : `${unexpected} suites did not do as expected.`);
process.exitCode = Number(unexpected > 0);
