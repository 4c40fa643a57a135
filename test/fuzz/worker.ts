/** Runs the rounds that it is sent. It leaves each input in shared memory first, for the report of its own death. */
import { inspect } from "node:util";
import { parentPort, workerData } from "node:worker_threads";
import { Chance } from "../sim/scheduler.ts";
import { handlers } from "./handlers.ts";
import { parsers } from "./parsers.ts";
import { peers } from "./peers.ts";
import { isDiagnosis } from "./round.ts";

const { folder, counts, latest } = workerData;

const brief = (text: string): string =>
  text.length > 2000 ? `${text.slice(0, 1200)}...(${text.length} characters)...${text.slice(-600)}` : text;

parentPort?.on("message", async ({ target, seed, inputs }) => {
  const attempt = async (input: string, work: () => unknown): Promise<void> => {
    counts[1] = new TextEncoder().encodeInto(brief(input), latest).written;
    counts[0]++;
    try {
      await work();
      counts[2]++;
    } catch (error) {
      if (!isDiagnosis(error)) parentPort?.postMessage({ fault: brief(inspect(error)), input: brief(input) });
    }
  };
  await { ...parsers, ...peers, ...handlers }[target]?.({ chance: new Chance(seed), inputs, folder, attempt });
  parentPort?.postMessage({ isDone: true });
});

parentPort?.postMessage({ parsers: Object.keys(parsers), peers: Object.keys(peers), handlers: Object.keys(handlers) });
