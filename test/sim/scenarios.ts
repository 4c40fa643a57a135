/** Whole runs, each decided by its seed alone. */

import { Checker } from "./checker.ts";
import type { SimInstance } from "./cloud.ts";
import { Site } from "./site.ts";
import { User } from "./user.ts";

export type Result = Readonly<{ failure: string | undefined; trace: readonly string[]; boundaries: number }>;

type Stage = Readonly<{ site: Site; checker: Checker; user: User }>;

async function play(seed: number, script: (stage: Stage) => Promise<void>): Promise<Result> {
  const site = new Site(seed);
  const checker = new Checker(site);
  const { scheduler } = site;
  const failure = await scheduler.run(script({ site, checker, user: new User(site, checker) })).then(
    () => undefined,
    (error) => `${error.message}${error.cause instanceof Error ? `\n${error.cause.stack}` : ""}`,
  );
  site.close();
  return { failure, trace: scheduler.trace, boundaries: scheduler.boundaries };
}

/** Once faults have stopped: everything converges, the disk agrees, and then nothing more is written. */
async function converge({ site, checker, user }: Stage): Promise<void> {
  const { scheduler, disk, cloud } = site;
  // A late call, or a change made behind the controller's back, is seen only at its next look.
  for (let round = 0; round < 2; round++) {
    await scheduler.sleep(35_000);
    await user.harvestFailedControllers();
    await user.settle();
  }
  const world = await user.world();
  checker.checkConverged(world);
  await checker.checkDiskMatches(world);
  const stirs = (): number =>
    scheduler.trace.findLastIndex((line) => /update-status|controller dies|agent on .* dies/.test(line));
  const [writes, stirred] = [disk.commits + cloud.writes, stirs()];
  await scheduler.sleep(320_000);
  if (disk.commits + cloud.writes !== writes && stirs() === stirred)
    scheduler.violate("a settled controller went on writing");
}

/** Two related applications are deployed, changed and destroyed. Whoever crosses that I/O boundary crashes there. */
export function standardRun(crashAt?: number): Promise<Result> {
  return play(0, async (stage) => {
    const { site, checker, user } = stage;
    site.scheduler.crashAt = crashAt;
    await user.insist(() => site.bootstrap());
    await user.insist(() => site.call("add-model", { name: "m" }));
    const model = (await user.insist(() => site.call("show-model", { model: "m" })))?.uuid ?? "";
    await user.deploy(model, "db", 1);
    await user.deploy(model, "web", 1);
    await user.insist(() => site.call("integrate", { model, ends: ["db:out", "web:in"] }));
    await user.configure(model, "db");
    await converge(stage);
    await user.destroyController(true);
    checker.checkNothingLeft();
  });
}

/** Random commands under random faults, then calm, then a teardown under faults again. */
export function randomRun(seed: number): Promise<Result> {
  return play(seed, async (stage) => {
    const { site, checker, user } = stage;
    const { scheduler, cloud } = site;
    const { chance } = scheduler;
    cloud.cores = chance.between(1, 4);
    const stranger = {
      version: 1,
      controller: "other",
      model: "other",
      machine: "0",
      attempt: "a",
      name: "grigri-other-0-a",
    } as const;
    checker.guard(cloud.add({ name: stranger.name, mark: stranger, state: "running", seed: "", foreign: true }));

    let calm = storm(stage);
    await user.insist(() => site.bootstrap());
    if (chance.happens(0.95)) {
      for (let commands = chance.between(4, 16); commands > 0; commands--) {
        await user.doSomething();
        await scheduler.sleep(chance.pick([0, 50, 1000, 5000, 20_000]) ?? 0);
      }
      calm();
      await converge(stage);
      calm = storm(stage);
      // Teardown should also meet work in progress.
      for (let commands = chance.between(0, 3); commands > 0; commands--) await user.doSomething();
    }
    scheduler.after(chance.between(0, 200_000), calm);
    await user.destroyController(chance.happens(0.6));
    await scheduler.sleep(30_000);
    checker.checkNothingLeft();
  });
}

/** Starts faults of every kind, at rates of this seed's own, and returns what stops them. */
function storm({ site, checker }: Stage): () => void {
  const { scheduler, cloud, disk } = site;
  const { chance } = scheduler;
  cloud.hostility = chance.pick([0, 0.05, 0.15, 0.3]) ?? 0;
  disk.flakiness = chance.pick([0, 0, 0.003]) ?? 0;
  site.hookFailures = chance.pick([0, 0.02, 0.1]) ?? 0;
  const gapMs = chance.pick([3000, 10_000, 40_000]) ?? 0;

  const victim = (): SimInstance | undefined => chance.pick(checker.ours().filter(({ mark }) => !mark?.role));
  const to = (change: (instance: SimInstance) => void) => (): void => {
    const instance = victim();
    if (instance) change(instance);
  };
  const forAWhile = (set: (broken: boolean) => void): void => {
    set(true);
    scheduler.after(chance.between(1000, 30_000), () => set(false));
  };
  const crashSoon = (): void => {
    scheduler.crashAt = scheduler.boundaries + chance.between(1, 20);
  };
  const faults: Record<string, () => void> = {
    "someone crashes": crashSoon,
    "someone else crashes": crashSoon,
    "the controller is killed": () => site.running?.process.crash(),
    "the client is killed": () => site.client?.crash(),
    "an agent is killed": to(({ name }) => site.machines.get(name)?.agent?.crash()),
    "the power is cut": () => {
      for (const instance of checker.ours().filter(({ state }) => state === "running")) {
        cloud.setState(instance, "down");
        // Some clouds restart what was running, and the controller always starts with its host.
        if (instance.mark?.role || chance.happens(0.5)) cloud.setState(instance, "running");
      }
    },
    "a user stops an instance": to((instance) => instance.state === "running" && cloud.setState(instance, "stopped")),
    "a user deletes an instance": to((instance) => chance.happens(0.5) && cloud.setState(instance, "gone")),
    "a user copies an instance": to(({ name, mark }) => {
      checker.guard(cloud.add({ name: `${name}-${chance.hex(3)}`, mark, state: "stopped", seed: "", foreign: true }));
    }),
    "a host goes offline": to((instance) => forAWhile((offline) => Object.assign(instance, { offline }))),
    "the cloud's API goes down": () => forAWhile((down) => Object.assign(cloud, { reachable: !down })),
    "memory runs short": () => forAWhile((short) => Object.assign(cloud, { freeMemory: short ? 100 : 8192 })),
  };
  let cancel = (): void => {};
  const strike = (): void => {
    cancel = scheduler.after(chance.between(1, gapMs), () => {
      const name = chance.pick(Object.keys(faults)) ?? "";
      scheduler.note(`fault: ${name}`);
      faults[name]?.();
      strike();
    });
  };
  strike();
  return () => {
    scheduler.note("faults stop");
    cancel();
    [cloud.hostility, disk.flakiness, site.hookFailures, scheduler.crashAt] = [0, 0, 0, undefined];
    for (const machine of site.machines.values()) machine.unstick();
  };
}
