/** The rules that must hold at every step, and the state that must be reached once faults stop. */

import { hostOf } from "../../src/base/names.ts";
import { same } from "../../src/base/records.ts";
import { idOf } from "../../src/engine/loop.ts";
import { belongsIn, membersFacing, relationsOf, sideOf } from "../../src/model/relations.ts";
import { instanceFor, isPersistent } from "../../src/model/storage.ts";
import { type Change, type Model, World, within } from "../../src/model/world.ts";
import { slotMs } from "../../src/plan/admission.ts";
import { everyKey, plan } from "../../src/plan/planners.ts";
import { hearsOf } from "../../src/plan/relation-hooks.ts";
import { type SimInstance, usualCores } from "./cloud.ts";
import { FirewallChecker } from "./firewall-checker.ts";
import type { Scheduler } from "./scheduler.ts";
import type { Site } from "./site.ts";
import type { SimVolume } from "./volumes.ts";

/** How often every key is planned while nothing but time passes. */
const replanMs = 2000;

export class Checker {
  /** Machines, as `<model> <id>`, and whole models, whose data a user has given up. */
  readonly givenUp = new Set<string>();
  /** Each describes an acknowledged change, and holds for as long as that change is kept. */
  readonly promises = new Map<string, (world: World) => boolean>();
  /** A user has asked for the controller to go. */
  ending = false;
  /** Storage, as `<model> <id>`, whole models, and with `*` everything, whose volumes a user has asked to destroy. */
  readonly condemned = new Set<string>();
  readonly firewall: FirewallChecker | undefined;

  readonly #site: Site;
  readonly #recorded = new Set<string>();
  readonly #foreign = new Map<SimInstance, string>();
  #planned = { stirs: -1, at: 0 };

  constructor(site: Site) {
    this.#site = site;
    const record = (changes: readonly Change[]): void => {
      for (const { table, key } of changes) if (table === "attempts") this.#recorded.add(key);
    };
    site.clientDisk.committed = record;
    site.disk.committed = (changes) => {
      record(changes);
      this.#checkAdmission();
    };
    site.cloud.events.creating = ({ mark }) =>
      this.#require(this.#recorded.has(mark.name), `${mark.name} was asked for before it was recorded`);
    site.cloud.events.deleting = (instance) => this.#checkDelete(instance);
    site.cloud.volumes.deleting = (volume) => this.#checkVolumeDelete(volume);
    this.firewall = site.cloud.firewall && new FirewallChecker(site, site.cloud.firewall);
    site.restarted = () => {
      const state = site.running?.controller.engine.state;
      state?.onChange((changes) => {
        for (const change of changes) {
          this.firewall?.follow(state.world, change);
          this.#checkStaging(state.world, change);
        }
      });
      this.#checkPromises();
    };
    site.scheduler.atRest = () => this.#checkNothingOverlooked();
  }

  /** From now on the instance must stay exactly as it is. */
  guard(instance: SimInstance): void {
    this.#foreign.set(instance, JSON.stringify(instance));
  }

  ours(): SimInstance[] {
    return [...this.#site.cloud.instances.values()].filter(({ foreign }) => !foreign);
  }

  ourVolumes(): SimVolume[] {
    return [...this.#site.cloud.volumes.volumes.values()].filter(({ name, mark }) => mark?.name === name);
  }

  checkConverged(world: World): void {
    const wanted = world.models().flatMap((model) => model.machines.all().map(({ instance }) => instance));
    const containersOn = ({ name }: SimInstance): SimInstance[] =>
      [...(this.#site.containers.servers.get(name)?.instances.values() ?? [])].filter(({ foreign }) => !foreign);
    const running = [...this.ours(), ...this.ours().flatMap(containersOn)].map(({ name, state }) =>
      state === "running" ? name : `${name} (${state})`,
    );
    this.#require(
      same(wanted.sort(), running.sort()),
      `each machine needs exactly one instance: wanted ${wanted}, found ${running}`,
    );
    for (const model of world.models()) for (const unit of model.units.keys()) this.#checkUnit(model, unit);
    for (const model of world.models()) this.#checkFamilies(model);
    const drift = this.firewall?.drift(world) ?? [];
    this.#require(drift.length === 0, `the firewall is not as wanted: ${drift.join("; ")}`);
    this.#checkVolumes(world);
    this.#checkPromises();
  }

  async checkDiskMatches(world: World): Promise<void> {
    const dump = (from: World): unknown => {
      const tables = [from.tables, ...from.models().sort((a, b) => a.row.uuid.localeCompare(b.row.uuid))];
      return tables.map((each) =>
        Object.values(each).map((table) =>
          table
            .keys?.()
            .sort()
            .map((key: string) => table.get(key)),
        ),
      );
    };
    this.#require(
      same(dump(new World(await this.#site.disk.store.load())), dump(world)),
      "the disk differs from memory",
    );
  }

  checkNothingLeft(): void {
    const { cloud, uuid } = this.#site;
    const left = [...this.ours().map(({ name }) => name), ...[...cloud.shared].filter((key) => key.startsWith(uuid))];
    const groups = [...(cloud.firewall?.groups.values() ?? [])].filter(({ mark }) => mark?.controller === uuid);
    left.push(...[...groups, ...this.ourVolumes()].map(({ name }) => name));
    this.#require(left.length === 0, `teardown left ${left}`);
    for (const [instance, was] of this.#foreign) {
      this.#require(
        cloud.instances.get(instance.name) === instance && JSON.stringify(instance) === was,
        `${instance.name} is not ours, and was touched`,
      );
    }
  }

  #require(holds: boolean, rule: string): void {
    if (!holds) this.#site.scheduler.violate(rule);
  }

  #checkDelete({ name, mark }: SimInstance): void {
    if (this.#site.machines.has(name) && mark?.role === "controller") {
      const others = this.ours().filter((other) => other.mark?.role !== "controller");
      this.#require(
        this.ending && others.length === 0,
        `the controller was deleted before ${others.map((other) => other.name)}`,
      );
    }
    const allowed =
      this.ending || this.givenUp.has(`${mark?.model}`) || this.givenUp.has(`${mark?.model} ${mark?.machine}`);
    this.#require(
      allowed || !this.#site.machines.get(name)?.hasRunHook,
      `${name} held data, and was deleted without a user's word`,
    );
  }

  #checkVolumeDelete({ name, mark, holdsData }: SimVolume): void {
    const allowed = ["*", mark?.model, `${mark?.model} ${mark?.storage}`].some((word) =>
      this.condemned.has(word ?? ""),
    );
    this.#require(allowed || !holdsData, `${name} held data, and was deleted without a user's word`);
  }

  /** Each volume is some storage's only one, and is on the instance of that storage's unit, or on none. */
  #checkVolumes(world: World): void {
    const found = this.ourVolumes().map(({ mark, attachedTo }) => `${mark?.model} ${mark?.storage} ${attachedTo}`);
    const wanted = world.models().flatMap((model) =>
      model.storage.all().flatMap((storage) => {
        const instance = this.#site.cloud.instances.get(instanceFor(model, storage) ?? "");
        const hasOne = isPersistent(storage) && (instance || model.volumes.first("storage", storage.id));
        return hasOne ? `${model.row.uuid} ${storage.id} ${instance?.id ?? null}` : [];
      }),
    );
    this.#require(
      same(found.sort(), wanted.sort()),
      `each storage needs exactly one volume: wanted ${wanted}, found ${found}`,
    );
  }

  #checkPromises(): void {
    const world = this.#site.running?.controller.engine.state.world;
    for (const [promise, holds] of this.promises)
      this.#require(!world || holds(world), `an acknowledged change was lost: ${promise}`);
  }

  /** A batch is no larger than was asked for, follows only one that has moved, and no unit jumps the queue. */
  #checkStaging(world: World, { table, model: uuid, before, after }: Change): void {
    const model = world.model(uuid ?? "");
    if (model && table === "runs" && after && !before && after.delivery.hook.kind === "upgrade-charm") {
      const { application, told, failure, life } = model.units.need(after.unit);
      const { rollout } = model.refreshes.get(application) ?? {};
      const version = rollout?.version ?? 0;
      const hasTurn = !rollout || [...rollout.moving, ...rollout.excused].includes(after.unit);
      const isOwnUpgrade = told.charmVersion >= version;
      const retriesEarlier = failure !== null && (after.delivery.tells.charmVersion ?? version) < version;
      // The batches go on without a unit that is being removed, which may have begun the hook in its turn.
      const hadTurn = life === "dying" && failure?.delivery.hook.kind === "upgrade-charm";
      this.#require(
        hasTurn || hadTurn || isOwnUpgrade || retriesEarlier,
        `${after.unit} took the new charm before its turn`,
      );
    }
    if (!model || table !== "refreshes" || !before?.rollout || after?.rollout?.version !== before.rollout.version)
      return;
    const { moving, batch, excused, version } = after.rollout;
    if (same(moving, before.rollout.moving)) return;
    this.#require(before.rollout.halt === null, `a halted refresh went on to ${moving}`);
    this.#require(moving.length <= batch, `${moving} move at once, in batches of ${batch}`);
    for (const name of before.rollout.moving.filter((each) => !excused.includes(each))) {
      const unit = model.units.get(name);
      const isDone = unit?.life !== "alive" || (unit.told.charmVersion >= version && !unit.failure);
      this.#require(isDone, `the refresh went on to ${moving} before ${name} was well`);
    }
  }

  #checkAdmission(): void {
    const { running, cloud, scheduler } = this.#site;
    const hosts: (string | undefined)[] = [];
    const count = (machine: string, startedAt: number | null): void => {
      if (scheduler.now < (startedAt ?? 0) + slotMs) hosts.push(hostOf(machine));
    };
    for (const { attempts, runs } of running?.controller.engine.state.world.models() ?? []) {
      for (const { mark, startedAt } of attempts.all()) count(mark.machine, startedAt);
      for (const { machine, startedAt, delivery } of runs.all())
        if (delivery.hook.kind === "install") count(machine, startedAt);
    }
    for (const host of new Set(hosts)) {
      const busy = hosts.filter((each) => each === host).length;
      const cores = host === undefined ? cloud.cores : usualCores;
      this.#require(busy <= cores, `${busy} boots and installs at once, on ${cores} cores`);
    }
  }

  /** The slow full pass must never find work, and `wait` must never take a waiting key for a settled one. */
  #checkNothingOverlooked(): void {
    const { running, scheduler } = this.#site;
    if (!running || !this.#mayHaveChanged(scheduler)) return;
    const { engine } = running.controller;
    for (const model of engine.state.world.models()) {
      const { uuid } = model.row;
      if (engine.loop.isBusy(uuid)) continue;
      const view = engine.view(model);
      const waiting = engine.loop.waiting(uuid);
      for (const key of everyKey(model)) {
        const step = plan(view, key);
        const expected = waiting.size > 0 && waiting.has(idOf(uuid, key)) ? "wait" : "rest";
        if (step.is !== expected && !engine.loop.isDue(uuid, key))
          this.#require(false, `${key.kind} ${key.name} was not woken, and should ${JSON.stringify(step)}`);
      }
    }
  }

  /** Without I/O or a fault, only the clock can change what a planner says. */
  #mayHaveChanged({ now, boundaries, trace }: Scheduler): boolean {
    const stirs = boundaries + trace.length;
    if (stirs === this.#planned.stirs && now - this.#planned.at < replanMs) return false;
    this.#planned = { stirs, at: now };
    return true;
  }

  /** Each principal has one unit of each subordinate that it is related to, and no other subordinate is left. */
  #checkFamilies(model: Model): void {
    const ties = model.relations.all().filter(({ requirerEndpoint }) => requirerEndpoint === "host");
    const wanted = ties.flatMap(({ provider, requirer }) =>
      model.units
        .where("application", provider)
        .filter(({ principal }) => !principal)
        .map(({ name, machine }) => `${requirer} beside ${name} on ${machine}`),
    );
    const found = model.units
      .all()
      .flatMap(({ application, principal, machine }) =>
        principal ? `${application} beside ${principal} on ${machine}` : [],
      );
    this.#require(same(found.sort(), wanted.sort()), `wanted subordinates ${wanted}, found ${found}`);
  }

  /** Each charm ends up knowing exactly what is so. */
  #checkUnit(model: Model, name: string): void {
    const unit = model.units.need(name);
    const { uuid } = model.row;
    const runs = model.unitStates.get(name)?.data.runs?.trim().split(" ") ?? [];
    this.#require(new Set(runs).size === runs.length, `the writes of a run of ${name} counted twice`);
    this.#require(
      !runs.some((id) => this.#site.failedRuns.has(`${uuid} ${id}`)),
      `the writes of a failed run of ${name} were kept`,
    );
    if (this.#site.mayHaveSkipped(uuid, name)) return;

    const application = model.applications.need(unit.application);
    const memory = this.#site.machines.get(model.machines.need(unit.machine).instance ?? "")?.units.get(name);
    const expect = (what: string, known: unknown, actual: unknown): void =>
      this.#require(
        same(known, actual),
        `${name} knows ${what} as ${JSON.stringify(known)}, not ${JSON.stringify(actual)}`,
      );
    expect("its value", memory?.value, application.config.value ?? 0);
    expect("its charm", memory?.charm, application.charm);
    const storage = model.storage.where("unit", name).map(({ id }) => id);
    expect("its storage", [...(memory?.storage ?? [])].sort(), storage.sort());
    expect("whether it leads", memory?.leads, application.leader === name);
    this.#require(application.leader !== null, `${application.name} has no leader`);
    const relations = relationsOf(model, unit.application).filter(
      (each) => belongsIn(model, unit, each) && hearsOf(each, unit),
    );
    expect("its relations", [...(memory?.relations.keys() ?? [])].sort(), relations.map(({ id }) => id).sort());
    for (const relation of relations) {
      const remote = sideOf(relation, unit.application).remoteApplication;
      const owners = [...membersFacing(model, relation, name).map((member) => member.unit), remote].filter(
        (owner) => owner !== name,
      );
      const bags = owners.flatMap((owner) => model.bags.get(within(relation.id, owner)) ?? []);
      const actual = Object.fromEntries(bags.map(({ owner, data }) => [owner, data.value ?? null]));
      const secret =
        relation.requirerEndpoint === "in" && remote === relation.provider && model.secrets.first("owner", remote);
      const { leader, config } = model.applications.need(remote);
      if (secret && leader)
        expect(`the secret of ${remote}`, memory?.secrets.get(`secret:${secret.id}`), String(config.value ?? 0));
      expect(`relation ${relation.id}`, Object.fromEntries(memory?.relations.get(relation.id) ?? []), actual);
    }
  }
}
