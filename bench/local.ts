/** Real processes on the local cloud, driven through bin/grigri. */
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { packageFile } from "../src/host/installation.ts";
import { localMachine } from "../test/e2e/harness/local-machine.ts";
import { exampleBundle, Model } from "../test/e2e/harness/model.ts";
import { Sandbox } from "../test/e2e/harness/sandbox.ts";
import { type Group, interleaved, median, type Reading, timed } from "./row.ts";

const timerCharm = packageFile("bench/charms/timer");
const emptyNode = (): Promise<number> => timed(() => execFileSync(process.execPath, ["-e", "0"]));

async function bootstrapOnce(): Promise<number> {
  const sandbox = new Sandbox();
  try {
    return await timed(() => sandbox.run("bootstrap", "local", "bench"));
  } finally {
    await sandbox.close();
  }
}

async function inModel(sandbox: Sandbox, measure: (model: Model) => Promise<Reading>): Promise<Reading> {
  await sandbox.run("add-model", "timed");
  const reading = await measure(new Model(sandbox, "timed"));
  await sandbox.run("destroy-model", "timed", "--no-prompt");
  return reading;
}

async function deployExample(model: Model): Promise<void> {
  await model.run("deploy", exampleBundle);
  await model.wait("--status", "active");
}

/** The milliseconds between one line of the timer charm's file and the next. Empties the file. */
async function takeLaps(model: Model, file: string): Promise<number[]> {
  const path = await (await localMachine(model, "0")).path(`var/lib/timer/${file}`);
  const stamps = readFileSync(path, "utf8").trim().split("\n").map(Number);
  rmSync(path);
  return stamps.slice(1).map((stamp, index) => (stamp - Number(stamps[index])) * 1000);
}

async function status(model: Model): Promise<Reading> {
  await deployExample(model);
  const options = { env: { ...process.env, GRIGRI_DATA: model.sandbox.data } };
  const args = [packageFile("bin/grigri"), "status", "--model", model.name];
  return interleaved(40, () => timed(() => execFileSync(process.execPath, args, options)), emptyNode);
}

async function idleMemory(model: Model): Promise<Reading> {
  await deployExample(model);
  await pause(30_000);
  const daemons = model.sandbox.census.processes().filter(({ argv }) => argv[1]?.endsWith("/controller.mjs"));
  const residentKiB = daemons.map(({ pid }) => /^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8")));
  return { ours: residentKiB.reduce((sum, match) => sum + Number(match?.[1]), 0) / 1024 };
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
  const onOneMachine = ["--allow-unisolated", "-n", "10", "--to", Array(10).fill("0").join(",")];
  for (const name of ["left", "right"]) await model.settle("deploy", timerCharm, name, ...onOneMachine);
  await takeLaps(model, "hooks");
  await model.settle("integrate", "left:out", "right:in");
  const laps = await takeLaps(model, "hooks");
  return { ours: laps.reduce((sum, lap) => sum + lap) / laps.length };
}

export const local: Group<Sandbox> = {
  name: "local",
  missing: () => (process.platform === "linux" ? undefined : "Linux, to find processes in /proc"),
  async open() {
    const sandbox = new Sandbox();
    await sandbox.run("bootstrap", "local", "bench");
    return sandbox;
  },
  close: (sandbox) => sandbox.close(),
  rows: [
    {
      name: "bootstrap",
      title: "`bootstrap local`",
      unit: "ms",
      against: "`node -e 0`",
      measure: () => interleaved(5, bootstrapOnce, emptyNode),
    },
    {
      name: "memory",
      title: "idle controller, with the example deployed",
      unit: "MiB",
      aim: { most: 85 },
      measure: (sandbox) => inModel(sandbox, idleMemory),
    },
    {
      name: "status",
      title: "`status` of the example",
      unit: "ms",
      against: "`node -e 0`",
      aim: { ratio: 2.5 },
      measure: (sandbox) => inModel(sandbox, status),
    },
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
