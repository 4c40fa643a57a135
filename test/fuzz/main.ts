/** Fuzzes for `--seconds` of CPU time, from `--seed`. With `--target` and no time, it replays that one round. */
import { parseArgs } from "node:util";
import { cpuMs, Fuzzer } from "./fuzzer.ts";

const inputsPerRound = 200;

function refuse(more = ""): never {
  console.error(`usage: npm run fuzz -- --seconds N [--seed N] [--target NAME]... | --target NAME --seed N${more}`);
  process.exit(2);
}

function readOptions(): { seconds?: number; seed?: number; target?: string[] } {
  const options = {
    seconds: { type: "string" },
    seed: { type: "string" },
    target: { type: "string", multiple: true },
  } as const;
  const whole = (text?: string) => (text === undefined ? text : /^\d+$/.test(text) ? Number(text) : refuse());
  try {
    const { seconds, seed, target } = parseArgs({ options }).values;
    return seconds || (seed && target) ? { seconds: whole(seconds), seed: whole(seed), target } : refuse();
  } catch {
    return refuse();
  }
}

const { seconds, seed: first = Math.floor(Math.random() * 1e9), target: named } = readOptions();
const fuzzer = await Fuzzer.start();
const known = [...fuzzer.parsers, ...fuzzer.peers, ...fuzzer.handlers];
if (named?.some((name) => !known.includes(name))) {
  await fuzzer.close();
  refuse(`\ntargets: ${known.join(" ")}`);
}
const tallies = new Map(
  (named ?? known).map((name) => [name, { rounds: 0, inputs: 0, accepted: 0, faults: 0, ms: 0 }]),
);
// A handler or a cloud has a hundred ways in where a parser has one.
const share = ([name, { ms }]) => ms / (fuzzer.parsers.includes(name) ? 1 : 20);
const end = cpuMs() + (seconds ?? 0) * 1000;
do {
  const [target, tally] = [...tallies].reduce((least, each) => (share(each) < share(least) ? each : least));
  const began = cpuMs();
  const { inputs, accepted, faults } = await fuzzer.run(target, first + tally.rounds++, inputsPerRound);
  tally.inputs += inputs;
  tally.accepted += accepted;
  tally.faults += faults.length;
  tally.ms += Math.round(cpuMs() - began);
  for (const { seed, input, fault } of faults) console.log(`--target ${target} --seed ${seed}\n${input}\n${fault}\n`);
} while (cpuMs() < end);
await fuzzer.close();
console.table(Object.fromEntries(tallies));
const total = (key: "inputs" | "faults") => [...tallies.values()].reduce((sum, tally) => sum + tally[key], 0);
console.log(`${total("inputs")} inputs from seed ${first}, ${total("faults")} faults`);
process.exitCode = Number(total("faults") > 0);
