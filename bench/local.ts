/** Real processes on the local cloud, driven through bin/grigri. */
import { readFileSync, rmSync } from "node:fs";
import { packageFile } from "../src/host/installation.ts";
import { localMachine } from "../test/e2e/harness/local-machine.ts";
import { Model } from "../test/e2e/harness/model.ts";
import { Sandbox } from "../test/e2e/harness/sandbox.ts";
import { type Group, median, type Reading } from "./row.ts";

const timerCharm = packageFile("bench/charms/timer");

/** The flags for a unit on each of these machines. */
export function placedOn(machines: readonly number[]): string[] {
  return ["--allow-unisolated", "-n", `${machines.length}`, "--to", machines.join(",")];
}

export async function inModel<T>(sandbox: Sandbox, measure: (model: Model) => Promise<T>): Promise<T> {
  await sandbox.run("add-model", "timed");
  const reading = await measure(new Model(sandbox, "timed"));
  await sandbox.run("destroy-model", "timed", "--no-prompt");
  return reading;
}

/** The milliseconds between one line of the timer charm's file and the next. Empties the file. */
async function takeLaps(model: Model, file: string): Promise<number[]> {
  const path = await (await localMachine(model, "0")).path(`var/lib/timer/${file}`);
  const stamps = readFileSync(path, "utf8").trim().split("\n").map(Number);
  rmSync(path);
  return stamps.slice(1).map((stamp, index) => (stamp - Number(stamps[index])) * 1000);
}

async function hookTool(model: Model): Promise<Reading> {
  await model.settle("deploy", timerCharm, "--allow-unisolated");
  await model.settle("config", "timer", "calls=500");
  const laps = await takeLaps(model, "tools");
  const [ours, other] = [laps.filter((_, index) => index % 2 === 0), laps.filter((_, index) => index % 2 === 1)];
  return { ours: median(ours), other: median(other) };
}

/** Relating ten units to ten others on one machine makes over 400 hooks due, which that machine runs one at a time. */
async function hookOverhead(model: Model): Promise<Reading> {
  await model.run("add-machine");
  const onOneMachine = placedOn(Array(10).fill(0));
  for (const name of ["left", "right"]) await model.settle("deploy", timerCharm, name, ...onOneMachine);
  await takeLaps(model, "hooks");
  await model.settle("integrate", "left:out", "right:in");
  const laps = await takeLaps(model, "hooks");
  return { ours: laps.reduce((sum, lap) => sum + lap) / laps.length };
}

/** For a group whose rows share a controller. */
export const onLocalCloud = {
  missing: (): string | undefined => (process.platform === "linux" ? undefined : "Linux, to find processes in /proc"),
  async open(): Promise<Sandbox> {
    const sandbox = new Sandbox();
    await sandbox.run("bootstrap", "local", "bench");
    return sandbox;
  },
  close: (sandbox: Sandbox): Promise<void> => sandbox.close(),
};

export const local: Group<Sandbox> = {
  ...onLocalCloud,
  name: "local",
  rows: [
    {
      name: "hook-tool",
      title: "one `config-get`",
      unit: "ms",
      against: "`/bin/true`",
      aim: { ratio: 5 },
      measure: (sandbox) => inModel(sandbox, hookTool),
    },
    {
      name: "hook",
      title: "one hook's start to the next one's",
      unit: "ms",
      aim: { most: 10 },
      measure: (sandbox) => inModel(sandbox, hookOverhead),
    },
  ],
};
