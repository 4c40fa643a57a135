/** The local cloud beside Nomad and Ansible. The two sides of a row take turns, and never work at once. */
import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { packageFile } from "../../src/host/installation.ts";
import { localMachine } from "../../test/e2e/harness/local-machine.ts";
import type { Model } from "../../test/e2e/harness/model.ts";
import { Sandbox } from "../../test/e2e/harness/sandbox.ts";
import { inModel, onLocalCloud, placedOn } from "../local.ts";
import { type Group, interleaved, type Reading } from "../row.ts";
import { ansibleNeeds, expectLines, runPlaybook } from "./ansible.ts";
import { Nomad, nomadNeeds } from "./nomad.ts";
import { timeCommand } from "./programs.ts";

const sleeperCharm = packageFile("bench/charms/sleeper");
const stepperCharm = packageFile("bench/charms/stepper");
const smallModel = 4;
const idleMs = 45_000;

/** The whole of each command, as a user's shell starts it. */
async function timeGrigri(sandbox: Sandbox, ...commands: string[][]): Promise<number> {
  const { PATH, HOME, GRIGRI_LOCAL_ISOLATION } = process.env;
  const env = { PATH, HOME, GRIGRI_LOCAL_ISOLATION, GRIGRI_DATA: sandbox.data, CHARMHUB_URL: "none" };
  let ms = 0;
  for (const args of commands)
    ms += (await timeCommand([packageFile("bin/grigri"), ...args], { env, cwd: sandbox.folder })).ms;
  return ms;
}

async function inSandbox<T>(work: (sandbox: Sandbox) => Promise<T>): Promise<T> {
  const sandbox = new Sandbox();
  try {
    return await work(sandbox);
  } finally {
    await sandbox.close();
  }
}

function bootstrap(): Promise<Reading> {
  const ours = (): Promise<number> => inSandbox((sandbox) => timeGrigri(sandbox, ["bootstrap", "local", "bench"]));
  return interleaved(5, ours, () => Nomad.with(async ({ readyMs }) => readyMs));
}

/** Resolves to the milliseconds from `deploy` to active. The machine is up beforehand, as Nomad's node is. */
async function deploySleepers(model: Model, count: number): Promise<number> {
  await model.settle("add-machine");
  const deploy = ["deploy", "-m", model.name, sleeperCharm, ...placedOn(Array(count).fill(0))];
  const ms = await timeGrigri(model.sandbox, deploy, ["wait", "-m", model.name, "--status", "active"]);
  const active = Object.values(await model.units()).filter((unit) => unit["workload-status"].current === "active");
  if (active.length !== count) throw new Error(`${active.length} units are active, not ${count}`);
  return ms;
}

/** Both sides run the same few processes. */
function whenSmall(sandbox: Sandbox, measure: (model: Model, nomad: Nomad) => Promise<Reading>): Promise<Reading> {
  return inModel(sandbox, async (model) => {
    await deploySleepers(model, smallModel);
    return Nomad.with(async (nomad) => {
      await nomad.runSleepers("sleeper", smallModel);
      return measure(model, nomad);
    });
  });
}

function residentMiB(pid: number | undefined): number {
  return Number(/^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
}

/** On a controller of its own, which no other row has put to work. */
function memory(): Promise<Reading> {
  return inSandbox(async (sandbox) => {
    await sandbox.run("bootstrap", "local", "bench");
    return whenSmall(sandbox, async (_model, nomad) => {
      await pause(idleMs);
      const daemon = sandbox.census.processes().find(({ argv }) => argv[1]?.endsWith("/controller.mjs"));
      return { ours: residentMiB(daemon?.pid), other: residentMiB(nomad.pid) };
    });
  });
}

function status(model: Model, nomad: Nomad): Promise<Reading> {
  const ours = (): Promise<number> => timeGrigri(model.sandbox, ["status", "-m", model.name]);
  return interleaved(40, ours, async () => (await nomad.run("status")).ms);
}

function units(sandbox: Sandbox): Promise<Reading> {
  const ours = (): Promise<number> => inModel(sandbox, (model) => deploySleepers(model, 50));
  return interleaved(3, ours, () => Nomad.with((nomad) => nomad.runSleepers("sleeper", 50)));
}

/** A step is a hook of its own, which is planned, committed, sent, run and reported: ten units on each machine. */
async function steps(model: Model): Promise<Reading> {
  const machines = [...Array(10).keys()];
  await model.settle("add-machine", "-n", "10");
  await model.settle("deploy", stepperCharm, ...placedOn(machines.flatMap((id) => Array(10).fill(id))));
  const files: string[] = [];
  for (const id of machines) files.push(await (await localMachine(model, `${id}`)).path("var/lib/steps"));
  let round = 0;
  const ours = async (): Promise<number> => {
    for (const file of files) writeFileSync(file, "");
    const change = ["config", "-m", model.name, "stepper", `round=${++round}`];
    const ms = await timeGrigri(model.sandbox, change, ["wait", "-m", model.name]);
    for (const file of files) expectLines(file, 10);
    return ms;
  };
  return interleaved(3, ours, () => runPlaybook(model.sandbox, 10, 10));
}

export const nomad: Group<Sandbox> = {
  ...onLocalCloud,
  name: "nomad",
  missing: () => onLocalCloud.missing() ?? nomadNeeds(),
  rows: [
    {
      name: "bootstrap",
      title: "`bootstrap local` to ready",
      unit: "ms",
      against: "`nomad agent -dev`",
      aim: { ratio: 0.5 },
      measure: bootstrap,
    },
    {
      name: "memory",
      title: "idle controller",
      unit: "MiB",
      against: "Nomad's dev agent",
      aim: { ratio: 0.8 },
      measure: memory,
    },
    {
      name: "status",
      title: "`status` of a small model",
      unit: "ms",
      against: "`nomad status`",
      aim: { ratio: 1 },
      measure: (sandbox) => whenSmall(sandbox, status),
    },
    {
      name: "units",
      title: "50 units on one machine, deploy to active",
      unit: "ms",
      against: "Nomad's 50 tasks",
      aim: { ratio: 0.5 },
      measure: units,
    },
  ],
};

export const ansible: Group<Sandbox> = {
  ...onLocalCloud,
  name: "ansible",
  missing: () => onLocalCloud.missing() ?? ansibleNeeds(),
  rows: [
    {
      name: "steps",
      title: "ten steps on each of ten machines",
      unit: "ms",
      against: "Ansible",
      aim: { ratio: 0.05 },
      measure: (sandbox) => inModel(sandbox, steps),
    },
  ],
};
