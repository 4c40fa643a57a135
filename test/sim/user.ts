/** What a user does: commands, repeated as a person would when they are interrupted. */
import { describeError, hasCode } from "../../src/base/errors.ts";
import type { Pace } from "../../src/model/refresh-rows.ts";
import type { Model, World } from "../../src/model/world.ts";
import { charmSha256, subordinate, subordinateSha256 } from "./charm.ts";
import type { Checker } from "./checker.ts";
import type { Site } from "./site.ts";

const interruptions = [
  "unreachable",
  "unavailable",
  "storage-failed",
  "cancelled",
  "cloud-failed",
  "cloud-refused",
  "bootstrap-failed",
] as const;
const refusals = ["conflict", "not-found", "already-exists", "invalid", "unsupported"] as const;

export class User {
  readonly #site: Site;
  readonly #checker: Checker;
  /** It also refreshes, at once or in batches, rolls back, adds subordinates and runs tasks, and its charms use secrets and reboot. */
  isLively = false;
  #counter = 0;

  constructor(site: Site, checker: Checker) {
    this.#site = site;
    this.#checker = checker;
  }

  /** Repeats the command until it is answered. Resolves to undefined if the answer is a refusal. */
  async insist<T>(command: () => Promise<T>): Promise<T | undefined> {
    for (;;) {
      try {
        return await command();
      } catch (error) {
        this.#site.scheduler.note(`user is told: ${describeError(error)}`);
        if (hasCode(error, ...refusals)) return undefined;
        if (!hasCode(error, ...interruptions)) throw error;
        await this.#site.scheduler.sleep(1000);
      }
    }
  }

  async world(): Promise<World> {
    while (!this.#site.running) await this.#site.scheduler.sleep(500);
    return this.#site.running.controller.engine.state.world;
  }

  async deploy(model: string, application: string, units: number, to: string[] = [], pool?: string): Promise<void> {
    const storage: Record<string, string> = pool ? { data: pool } : {};
    const done = await this.insist(() =>
      this.#site.call("deploy", { model, application, units, to, storage, charm: charmSha256 }),
    );
    if (done) this.#promise(model, application, "exists", (found) => found.applications.get(application) !== undefined);
  }

  async configure(model: string, application: string): Promise<void> {
    const value = ++this.#counter;
    const done = await this.insist(() =>
      this.#site.call("set-config", { model, application, set: { value: String(value) } }),
    );
    if (!done) return;
    this.#promise(model, application, "value", ({ applications }) => {
      const found = applications.get(application);
      return !found || Number(found.config.value) >= value;
    });
  }

  /** One command, on whatever the model holds at the moment. */
  async doSomething(): Promise<void> {
    const site = this.#site;
    const { chance } = site.scheduler;
    const found = chance.pick((await this.world()).models().filter(({ row }) => !row.isController && !row.teardown));
    const config = { "firewall-mode": chance.pick(["instance", "instance", "instance", "global"]) ?? "" };
    if (!found || chance.happens(0.03))
      return void (await this.insist(() => site.call("add-model", { name: `m${++this.#counter}`, config })));
    const { uuid: model } = found.row;
    if (this.isLively && found.applications.size === 0) site.lively.add(model);
    const [application = "", other = ""] = [
      chance.pick(found.applications.keys()),
      chance.pick(found.applications.keys()),
    ];
    const [unit, machine = ""] = [chance.pick(found.units.all()), chance.pick(found.machines.keys())];
    const [force, to] = [chance.happens(0.2), machine && chance.happens(0.4) ? [machine] : []];
    const giveUp = (...machines: string[]): void => {
      for (const id of machines) this.#checker.givenUp.add(`${model} ${id}`);
    };
    const deploy = () =>
      this.deploy(
        model,
        `app${++this.#counter}`,
        chance.between(1, 2),
        to,
        chance.pick([undefined, "sim", "sim", "rootfs"]),
      );
    const integrate = () =>
      this.insist(() => site.call("integrate", { model, ends: [`${application}:out`, `${other}:in`] }));
    const configure = () => this.configure(model, application);
    const commands: (() => Promise<unknown>)[] = [
      ...[deploy, deploy, integrate, integrate, integrate, configure, configure],
      () => this.insist(() => site.call("add-unit", { model, application, to })),
      ...(site.lively.has(model) ? this.#charmCommands(found, application, unit?.name ?? "none/0") : []),
      ...this.#storageCommands(found, unit?.name ?? "none/0"),
      ...(site.cloud.firewall ? this.#firewallCommands(model, application) : []),
      () => this.insist(() => site.call("add-machine", { model })),
      () => this.insist(() => site.call("status", { model })),
      () => this.insist(() => site.call("why", { model })),
      () => {
        if (force) site.skipping.add(model);
        return this.insist(() =>
          site.call("remove-relation", { model, relation: chance.pick(found.relations.all())?.id ?? 0, force }),
        );
      },
      () => {
        giveUp(unit?.machine ?? "");
        const [units, destroyStorage] = [[unit?.name ?? "none/0"], chance.happens(0.5)];
        return this.insist(() => {
          // Read as late as can be, since a repeated command may find more storage there.
          const current = site.running?.controller.engine.state.world
            .model(model)
            ?.storage.where("unit", units[0] ?? "");
          for (const { id } of destroyStorage ? (current ?? []) : []) this.#checker.condemned.add(`${model} ${id}`);
          return site.call("remove-unit", { model, units, force, destroyStorage });
        });
      },
      () => {
        giveUp(...found.units.where("application", application).map((each) => each.machine));
        this.#checker.promises.delete(`${model} ${application} exists`);
        return this.insist(() => site.call("remove-application", { model, applications: [application], force }));
      },
      () => {
        giveUp(machine);
        return this.insist(() =>
          site.call("remove-machine", { model, machines: [machine], force, keepInstance: chance.happens(0.2) }),
        );
      },
      () => {
        if (force) site.skipping.add(model);
        return this.insist(() => site.call("resolved", { model, all: true, retry: !force }));
      },
      async () => chance.happens(0.3) && this.destroyModel(model),
    ];
    await (found.applications.size < 2 ? deploy : chance.pick(commands))?.();
  }

  async destroyModel(model: string): Promise<void> {
    const storage = this.#chooseForVolumes(model);
    this.#checker.givenUp.add(model);
    this.#site.skipping.add(model);
    for (const promise of this.#checker.promises.keys())
      if (promise.startsWith(model)) this.#checker.promises.delete(promise);
    await this.insist(() => this.#site.call("destroy-model", { model, storage }));
  }

  #charmCommands(
    { row, applications, charms, tasks }: Model,
    application: string,
    unit: string,
  ): (() => Promise<unknown>)[] {
    const site = this.#site;
    const { chance } = site.scheduler;
    const model = row.uuid;
    const isSubordinate = (name: string): boolean =>
      charms.get(applications.get(name)?.charm ?? "")?.definition.subordinate === true;
    const sleep = chance.pick([10, 3000, 30_000]);
    // The short time is for batches that halt.
    const staged = () => ({ batch: chance.between(1, 2), timeoutMs: chance.pick([3000, 600_000]) ?? 0 });
    const refresh = (pace?: Pace) => {
      const [charm, forceUnits] = [chance.hex(32).padEnd(64, "0"), chance.happens(0.3)];
      if (isSubordinate(application)) site.charms.set(charm, subordinate);
      if (forceUnits) site.forcing.add(model);
      return this.insist(() => site.call("refresh", { model, application, charm, forceUnits, pace }));
    };
    const rollBack = () => this.#rollBack(model, application, chance.happens(0.5) ? staged() : undefined);
    const stage = async () => {
      await this.insist(() => site.call("add-unit", { model, application }));
      // Only units that have a charm wait their turn.
      await site.scheduler.sleep(chance.pick([0, 30_000, 30_000]) ?? 0);
      await refresh(staged());
    };
    const adjoin = async () => {
      const name = chance.pick(["sub-a", "sub-a", "sub-b"]) ?? "";
      await this.insist(() => site.call("deploy", { model, application: name, charm: subordinateSha256 }));
      if (!isSubordinate(application))
        await this.insist(() => site.call("integrate", { model, ends: [`${name}:host`, `${application}:juju-info`] }));
    };
    return [
      ...[refresh, refresh, stage, stage, stage, rollBack, adjoin, adjoin, adjoin],
      () =>
        this.insist(() =>
          site.call("run", { model, units: [unit], action: chance.pick(["poke", "peek"]) ?? "", params: { sleep } }),
        ),
      () =>
        this.insist(() =>
          site.call("exec", { model, all: true, command: `sleep ${sleep}`, parallel: chance.happens(0.5) }),
        ),
      () => this.insist(() => site.call("cancel-task", { model, tasks: [Number(chance.pick(tasks.keys()) ?? 0)] })),
    ];
  }

  #rollBack(model: string, application: string, pace?: Pace): Promise<unknown> {
    // Units in error go back without being resolved.
    this.#site.forcing.add(model);
    return this.insist(() => this.#site.call("rollback-refresh", { model, application, pace }));
  }

  #storageCommands({ row, storage }: Model, unit: string): (() => Promise<unknown>)[] {
    const site = this.#site;
    const { chance } = site.scheduler;
    const [model, ids, force] = [row.uuid, [chance.pick(storage.keys()) ?? "none/0"], chance.happens(0.2)];
    const forced = <T>(command: () => Promise<T>): Promise<T | undefined> => {
      if (force) site.skipping.add(model);
      return this.insist(command);
    };
    return [
      () => this.insist(() => site.call("add-storage", { model, unit, storage: { data: "sim" } })),
      () => this.insist(() => site.call("attach-storage", { model, unit, ids })),
      () => forced(() => site.call("detach-storage", { model, ids, force })),
      () => {
        const destroy = chance.happens(0.7);
        if (destroy) this.#checker.condemned.add(`${model} ${ids[0]}`);
        return forced(() => site.call("remove-storage", { model, ids, force, destroy }));
      },
    ];
  }

  #firewallCommands(model: string, application: string): (() => Promise<unknown>)[] {
    const site = this.#site;
    const network = `10.${site.scheduler.chance.between(1, 3)}.0.0/16`;
    const expose = (cidrs: string[]) => () => this.insist(() => site.call("expose", { model, application, cidrs }));
    return [
      ...[expose([]), expose([]), expose([network]), expose([network])],
      () => this.insist(() => site.call("unexpose", { model, application })),
      () => this.insist(() => site.call("set-model-config", { model, set: { "ssh-allow": network } })),
      () => this.insist(() => site.call("trust", { model, application })),
      () => this.insist(() => site.call("firewall", { model })),
    ];
  }

  #chooseForVolumes(scope: string): "destroy" | "release" {
    if (this.#site.scheduler.chance.happens(0.3)) return "release";
    this.#checker.condemned.add(scope);
    return "destroy";
  }

  /** A teardown names what a stranger has put in its way, and a person takes that away. */
  #clearObstacles(causes: readonly { reason: string }[]): void {
    this.#site.cloud.firewall?.wipe(({ id }) =>
      causes.some(({ reason }) => new RegExp(`held by.* ${id}\\b`).test(reason)),
    );
  }

  /** Waits for every model to settle, doing only what grigri says that a person must. */
  async settle(): Promise<void> {
    const site = this.#site;
    for (let settled = false; !settled; ) {
      settled = true;
      for (const { uuid: model } of (await this.world()).tables.models.all()) {
        if ((await this.insist(() => site.watch("wait", { model }, 20_000)))?.state === "settled") continue;
        settled = false;
        await site.scheduler.sleep(3000);
        for (const chain of (await this.insist(() => site.call("why", { model })))?.chains ?? [])
          await this.#follow(model, chain.at(-1));
      }
    }
  }

  /** Deletes what a bootstrap had to leave behind. No other instance may ever be unknown. */
  async harvestFailedControllers(): Promise<void> {
    for (const { kind, subject } of (await this.insist(() => this.#site.call("doctor", {})))?.findings ?? []) {
      const [, name = ""] = subject.split(" ");
      if (kind !== "unknown" || !this.#site.cloud.instances.get(name)?.mark?.role) continue;
      await this.insist(() => this.#site.call("harvest", { instances: [name] }));
    }
  }

  async destroyController(gently: boolean): Promise<void> {
    const site = this.#site;
    for (const { uuid } of site.running?.controller.engine.state.world.tables.models.all() ?? [])
      site.skipping.add(uuid);
    this.#checker.promises.clear();
    this.#checker.ending = true;
    const storage = this.#chooseForVolumes("*");
    for (let done = !gently; !done; ) {
      await this.insist(() => site.call("destroy-controller", { destroyAllModels: true, storage }));
      const last = await this.insist(() => site.watch("watch-removal", {}, 600_000, ({ stuck }) => stuck));
      this.#clearObstacles(last?.unmet ?? []);
      done = last?.done ?? false;
    }
    for (;;) {
      const leftovers = (await this.insist(() => site.sweep(storage)))?.leftovers;
      if (leftovers?.length === 0) return;
      this.#clearObstacles(leftovers ?? []);
      await site.scheduler.sleep(5000);
    }
  }

  async #follow(model: string, cause: { reason: string; next?: string | undefined } | undefined): Promise<void> {
    this.#clearObstacles(cause ? [cause] : []);
    const [, storage] = /"grigri (?:remove|detach)-storage (\S+) --force", then/.exec(cause?.next ?? "") ?? [];
    if (storage) {
      this.#site.skipping.add(model);
      this.#checker.condemned.add(`${model} ${storage}`);
      await this.insist(() => this.#site.call("detach-storage", { model, ids: [storage], force: true }));
      await this.insist(() => this.#site.call("remove-storage", { model, ids: [storage] }));
    }
    const [, application] = /"grigri refresh (\S+) --resume"/.exec(cause?.next ?? "") ?? [];
    if (application) {
      const { chance } = this.#site.scheduler;
      const resume = { model, application, timeoutMs: 600_000, force: chance.happens(0.3) };
      if (chance.happens(0.3)) await this.#rollBack(model, application);
      else await this.insist(() => this.#site.call("resume-refresh", resume));
    }
    const [, command, machine = ""] =
      /"grigri (replace-machine|retry-provisioning) (\S+)"/.exec(cause?.next ?? "") ?? [];
    if (command === "retry-provisioning" && cause?.reason.includes("kept to look at")) {
      await this.insist(() => this.#site.call(command, { model, machines: [machine] }));
    }
    if (command === "replace-machine") {
      this.#checker.givenUp.add(`${model} ${machine}`);
      await this.insist(() => this.#site.call(command, { model, machine }));
    }
  }

  #promise(model: string, application: string, what: string, holds: (model: Model) => boolean): void {
    this.#checker.promises.set(`${model} ${application} ${what}`, (world) => {
      const found = world.model(model);
      return found !== undefined && holds(found);
    });
  }
}
