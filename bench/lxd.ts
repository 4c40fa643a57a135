/** A real LXD, through bin/grigri and through `lxc`. Run it under `test/labs/lxd-lab exec`. */
import { Sandbox } from "../test/e2e/harness/sandbox.ts";
import { lab } from "../test/labs/lab.ts";
import { type Group, interleaved, type Reading, timed } from "./row.ts";

const rounds = 3;
const bootstrap = ["bootstrap", "localhost", "bench", "--model-default", "default-base=debian@12"];
const untilBooted = "until [ -e /run/cloud-init/result.json ]; do sleep 0.05; done";

const seconds = async (work: () => unknown): Promise<number> => (await timed(work)) / 1000;
const booted = (name: string): Promise<string> => lab.lxc("exec", name, "--", "sh", "-c", untilBooted);

/** All at once. */
async function rawLaunches(count: number): Promise<number> {
  const { LXD_LAB_IMAGE } = await lab.env();
  const names = Array.from({ length: count }, (_, index) => `bench-${process.pid}-${index}`);
  const launch = (name: string): Promise<string> => lab.lxc("launch", LXD_LAB_IMAGE, name).then(() => booted(name));
  try {
    return await seconds(() => Promise.all(names.map(launch)));
  } finally {
    await lab.lxc("delete", "--force", ...names);
  }
}

async function bootstrapOnce(sandbox: Sandbox): Promise<number> {
  const took = await seconds(() => sandbox.run(...bootstrap));
  await sandbox.run("destroy-controller", "bench", "--no-prompt");
  return took;
}

/** An agent can arrive before its container has finished booting, so both are awaited. */
async function fiveMachinesOnce(sandbox: Sandbox): Promise<number> {
  await sandbox.run("add-model", "timed");
  const took = await seconds(async () => {
    await sandbox.run("add-machine", "-n", "5");
    // On a busy host this outlasts the time that the sandbox gives one command.
    for (let tries = 1; ; tries++) {
      const { status, stderr } = await sandbox.attempt(["wait", "--timeout", "100s"]);
      if (status === 0) break;
      if (tries === 5) throw new Error(stderr);
    }
    const { machines } = await sandbox.json<{ machines: Record<string, { "instance-id": string }> }>("machines");
    await Promise.all(Object.values(machines).map((machine) => booted(machine["instance-id"])));
  });
  await sandbox.run("destroy-model", "timed", "--no-prompt");
  return took;
}

async function fiveMachines(sandbox: Sandbox): Promise<Reading> {
  await sandbox.run(...bootstrap);
  return interleaved(
    rounds,
    () => fiveMachinesOnce(sandbox),
    () => rawLaunches(5),
  );
}

export const lxd: Group<Sandbox> = {
  name: "lxd",
  missing: () => (process.env.LXD_LAB_NETNS ? undefined : "the LXD lab: test/labs/lxd-lab exec npm run bench -- lxd"),
  async open() {
    // The first launch of an image unpacks it, which neither side should pay for.
    await rawLaunches(1);
    return new Sandbox({ ...(await lab.env()) });
  },
  close: (sandbox) => sandbox.close(),
  rows: [
    {
      name: "lxd-bootstrap",
      title: "`bootstrap localhost`",
      unit: "s",
      against: "one `lxc launch`",
      aim: { ratio: 2 },
      measure: (sandbox) =>
        interleaved(
          rounds,
          () => bootstrapOnce(sandbox),
          () => rawLaunches(1),
        ),
    },
    {
      name: "lxd-machines",
      title: "five machines on LXD",
      unit: "s",
      against: "five `lxc launch` at once",
      aim: { ratio: 1.3 },
      measure: fiveMachines,
    },
  ],
};
