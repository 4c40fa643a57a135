/** Whole runs, each decided by its seed alone. */

import { setImmediate } from "node:timers/promises";
import { subordinate, subordinateSha256 } from "./charm.ts";
import { Checker } from "./checker.ts";
import type { SimFirewall } from "./firewall.ts";
import { Members } from "./members.ts";
import { Site } from "./site.ts";
import { storm } from "./storm.ts";
import { User } from "./user.ts";

export type Result = Readonly<{ failure: string | undefined; trace: readonly string[]; boundaries: number }>;

type Stage = Readonly<{ site: Site; checker: Checker; user: User }>;

export async function play(
  seed: number,
  hasFirewall: boolean,
  script: (stage: Stage) => Promise<void>,
): Promise<Result> {
  const site = new Site(seed, hasFirewall);
  const checker = new Checker(site);
  const { scheduler } = site;
  const failure = await scheduler.run(script({ site, checker, user: new User(site, checker) })).then(
    () => undefined,
    (error) => `${error.message}${error.cause instanceof Error ? `\n${error.cause.stack}` : ""}`,
  );
  site.close();
  // A run never returns to the event loop, which is where its databases are freed.
  await setImmediate();
  return { failure, trace: scheduler.trace, boundaries: scheduler.boundaries };
}

/** Once faults have stopped: everything converges, and the disk agrees. */
async function converge({ site, checker, user }: Stage): Promise<void> {
  const { scheduler } = site;
  // A late call, or a change made behind the controller's back, is seen only at its next look.
  for (let round = 0; round < 2; round++) {
    await scheduler.sleep(35_000);
    await user.harvestFailedControllers();
    await user.settle();
  }
  const world = await user.world();
  checker.checkConverged(world);
  await checker.checkDiskMatches(world);
}

/** Long enough for the slow full pass to come round. */
async function stayQuiet({ scheduler, disk, cloud }: Site): Promise<void> {
  const stirs = (): number =>
    scheduler.trace.findLastIndex((line) =>
      /update-status|secret-(rotate|expired)|controller dies|agent on .* dies/.test(line),
    );
  const { firewall, volumes } = cloud;
  const effort = (): number =>
    disk.commits + cloud.writes + volumes.writes + (firewall?.writes ?? 0) + (firewall?.surveys ?? 0);
  const [before, stirred] = [effort(), stirs()];
  await scheduler.sleep(320_000);
  if (effort() !== before && stirs() === stirred) scheduler.violate("a settled controller went on writing");
}

/** With nothing else going wrong, whatever is done to the firewall is undone within the interval, and is on record. */
async function healWipe({ site, checker, user }: Stage, firewall: SimFirewall): Promise<void> {
  const { scheduler } = site;
  const world = await user.world();
  const repairs = (): number =>
    world.models().flatMap((model) => model.repairs.all().filter(({ outcome }) => outcome)).length;
  const before = repairs();
  const group = scheduler.chance.pick([...firewall.groups.values()].filter(({ name }) => name.includes("baseline")));
  scheduler.note("fault: the firewall is wiped");
  if (group && scheduler.chance.happens(0.5)) firewall.destroy(group);
  firewall.wipe((rule) => !firewall.isStrangers(rule));
  await scheduler.sleep(30_000);
  const drift = checker.firewall?.drift(world) ?? [];
  if (drift.length > 0) scheduler.violate(`30 s after a wipe: ${drift.join("; ")}`);
  if (repairs() === before) scheduler.violate("a wipe left no record");
}

/** Two related applications are deployed, changed and destroyed. Whoever crosses that I/O boundary crashes there. */
export function standardRun(crashAt?: number): Promise<Result> {
  return play(0, true, async (stage) => {
    const { site, checker, user } = stage;
    site.scheduler.crashAt = crashAt;
    await user.insist(() => site.bootstrap());
    await user.insist(() => site.call("add-model", { name: "m" }));
    const model = (await user.insist(() => site.call("show-model", { model: "m" })))?.uuid ?? "";
    await user.deploy(model, "db", 1, [], "sim");
    await user.deploy(model, "web", 1);
    await user.insist(() => site.call("integrate", { model, ends: ["db:out", "web:in"] }));
    await user.insist(() => site.call("expose", { model, application: "web" }));
    await user.configure(model, "db");
    await converge(stage);
    await user.destroyController(true);
    checker.checkNothingLeft();
  });
}

/** An application is unexposed while the cloud lists its groups, but not the ports that have them. Few seeds do that. */
export function halfBlindRun(seed: number): Promise<Result> {
  return play(seed, true, async (stage) => {
    const { site, user } = stage;
    const firewall = site.cloud.firewall as SimFirewall;
    await site.bootstrap();
    await user.insist(() => site.call("add-model", { name: "m" }));
    const { uuid: model } = await site.call("show-model", { model: "m" });
    await user.deploy(model, "web", 1);
    await site.call("expose", { model, application: "web" });
    await converge(stage);
    firewall.listsPorts = false;
    await site.scheduler.sleep(60_000);
    await site.call("unexpose", { model, application: "web" });
    await site.scheduler.sleep(60_000);
    firewall.listsPorts = true;
    await converge(stage);
  });
}

/** The owner of three controllers is paused in a commit, with work under way. Random seeds seldom hit that moment. */
export function pausedRun(seed: number): Promise<Result> {
  return play(seed, false, async (stage) => {
    const { site, user } = stage;
    const members = new Members(site);
    site.members = members;
    await site.bootstrap();
    await user.insist(() => site.call("add-model", { name: "m" }));
    const { uuid: model } = await site.call("show-model", { model: "m" });
    for (const name of ["db", "web"]) {
      members.pauseInCommit(site.scheduler.chance.between(0, 1));
      await user.deploy(model, name, 1);
      await site.scheduler.sleep(45_000);
    }
    members.calm();
    await converge(stage);
  });
}

async function deployContainers({ site, checker, user }: Stage): Promise<void> {
  await user.insist(() => site.call("add-model", { name: "nested" }));
  const model = (await user.insist(() => site.call("show-model", { model: "nested" })))?.uuid ?? "";
  // Whoever gives up a host gives up its containers too.
  checker.givenUp.add(model);
  await user.deploy(model, "inner", 3, ["lxd", "lxd:0", "lxd:0"]);
}

/**
 * Random commands under random faults, then calm, then a teardown under faults again. Odd seeds have a firewall, every
 * third uses the whole charm contract, every fifth has three controllers, and every seventh has containers.
 */
export function randomRun(seed: number): Promise<Result> {
  return play(seed, seed % 2 === 1, async (stage) => {
    const { site, checker, user } = stage;
    const { scheduler, cloud } = site;
    const { chance } = scheduler;
    cloud.cores = chance.between(1, 4);
    user.isLively = seed % 3 === 0;
    if (seed % 5 === 4) site.members = new Members(site);
    site.charms.set(subordinateSha256, subordinate);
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
    // The worst storms kill every bootstrap, and progress is promised only once faults stop.
    const cancelRespite = scheduler.after(600_000, calm);
    await user.insist(() => site.bootstrap());
    cancelRespite();
    if (seed % 7 === 6) await deployContainers(stage);
    if (chance.happens(0.95)) {
      for (let commands = chance.between(4, 16); commands > 0; commands--) {
        await user.doSomething();
        await scheduler.sleep(chance.pick([0, 50, 1000, 5000, 20_000]) ?? 0);
      }
      calm();
      // Long enough for secrets to rotate, and for `update-status`.
      if (seed % 30 === 0) await scheduler.sleep(3_600_000);
      await converge(stage);
      await stayQuiet(site);
      if (cloud.firewall) await healWipe(stage, cloud.firewall);
      calm = storm(stage);
      // Teardown should also meet a broken charm, and work in progress.
      if (chance.happens(0.2)) site.hookFailures = 0.9;
      for (let commands = chance.between(0, 3); commands > 0; commands--) await user.doSomething();
    }
    scheduler.after(chance.between(0, 200_000), calm);
    await user.destroyController(chance.happens(0.6));
    await scheduler.sleep(30_000);
    checker.checkNothingLeft();
  });
}
