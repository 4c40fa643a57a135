/** The one loop: changes and observations wake keys, planners choose steps, and the steps are carried out. */
import { describeError } from "../base/errors.ts";
import type { Instance } from "../base/instances.ts";
import type { LogLevel } from "../base/log.ts";
import type { Cancel, Clock, Random } from "../base/ports.ts";
import type { Cloud } from "../clouds/cloud.ts";
import type { CloudRow } from "../model/entities.ts";
import type { Change, Model } from "../model/world.ts";
import { modelKey } from "../plan/model.ts";
import { everyKey, plan, subjectOf } from "../plan/planners.ts";
import { type Action, type Key, rest, type Step, type View, wait } from "../plan/step.ts";
import { keysOnMachine, wokenBy, wokenByInstance } from "../plan/wake.ts";
import { type ActionContext, carryOut, type Effect } from "./actions.ts";
import { CallLog } from "./call-log.ts";
import { idOf, Loop } from "./loop.ts";
import { moduleOf, narrate } from "./narration.ts";
import { Observer } from "./observer.ts";
import { Slots } from "./slots.ts";
import type { State } from "./state.ts";

/** Every key is planned this often, in case a wake-up was missed. */
const fullPassMs = 300_000;
const afterBugMs = 10_000;

export interface EnginePorts extends Pick<ActionContext, "digest" | "bootData"> {
  readonly clock: Clock;
  readonly random: Random;
  openCloud(cloud: CloudRow): Cloud;
  log(model: string, level: LogLevel, module: string, message: string): void;
}

export class Engine {
  readonly state: State;
  readonly loop: Loop;
  readonly #ports: EnginePorts;
  readonly #calls: CallLog;
  readonly #slots = new Slots();
  readonly #observers = new Map<string, Observer>();
  /** By machine: null while its agent is connected, otherwise when it left. */
  readonly #agents = new Map<string, number | null>();
  readonly #quietListeners = new Set<(models: ReadonlySet<string>) => void>();
  readonly #servingSince: number;
  #cancelFullPass: Cancel | undefined;
  #stopped = false;

  constructor(state: State, ports: EnginePorts) {
    const { clock, random } = ports;
    this.state = state;
    this.#ports = ports;
    this.#servingSince = clock.steady();
    this.#calls = new CallLog({ clock, random, durable: () => state.durable() });
    this.loop = new Loop({
      clock,
      step: (model, key) => this.#step(model, key),
      watching: (uuid) => this.#hurry(state.world.model(uuid)),
      quiet: (models) => {
        for (const listener of [...this.#quietListeners]) listener(models);
      },
    });
    state.onChange((changes) => {
      for (const change of changes) this.#follow(change);
    });
    for (const model of state.world.models()) this.#slots.load(model);
    this.#fullPass();
  }

  view(model: Model): View {
    const { uuid } = model.row;
    const observer = this.observer(model.row.cloud);
    const { cloud, capacity } = observer;
    return {
      model,
      now: this.#ports.clock.steady(),
      servingSince: this.#servingSince,
      awaySince: (machine) => {
        const since = this.#agents.get(`${uuid} ${machine}`);
        return since === undefined ? this.#servingSince : since;
      },
      calls: (key) => this.#calls.get(idOf(uuid, key)),
      listing: (key) => this.#calls.listing(idOf(uuid, key), observer),
      host: cloud.capacity ? (capacity ?? "unknown") : "not-shared",
      slots: () => this.#slots.on(model.row.cloud),
      publishes: cloud.publish !== undefined,
    };
  }

  observer(cloud: string): Observer {
    const known = this.#observers.get(cloud);
    if (known) return known;
    const { world } = this.state;
    const watching = (model: Model): boolean =>
      this.loop.waiting(model.row.uuid, "cloud").size + this.loop.waiting(model.row.uuid, "slot").size > 0;
    const observer = new Observer(this.#ports.openCloud(world.tables.clouds.need(cloud)), world.controller.uuid, {
      clock: this.#ports.clock,
      watched: () => this.#modelsOn(cloud).some(watching),
      observed: (changed) => this.#observed(cloud, changed),
    });
    if (this.#stopped) observer.stop();
    this.#observers.set(cloud, observer);
    return observer;
  }

  setAgent(model: Model, machineId: string, connected: boolean): void {
    const machine = model.machines.get(machineId);
    if (!machine) return;
    this.#agents.set(`${model.row.uuid} ${machineId}`, connected ? null : this.#ports.clock.steady());
    this.loop.wake(model.row.uuid, keysOnMachine(model, machine));
  }

  /** Ends a key's back-off and looks at it again. */
  retry(model: Model, key: Key): void {
    this.#calls.pardon(idOf(model.row.uuid, key));
    this.loop.wake(model.row.uuid, [key]);
    this.#hurry(model);
  }

  /** Calls back each time that the planners have caught up with some models. */
  onQuiet(listener: (models: ReadonlySet<string>) => void): Cancel {
    this.#quietListeners.add(listener);
    return () => void this.#quietListeners.delete(listener);
  }

  stop(): void {
    this.#stopped = true;
    this.loop.stop();
    this.#cancelFullPass?.();
    for (const observer of this.#observers.values()) observer.stop();
  }

  #fullPass(): void {
    for (const model of this.state.world.models()) this.loop.wake(model.row.uuid, everyKey(model));
    this.#cancelFullPass = this.#ports.clock.after(fullPassMs, () => this.#fullPass());
  }

  #hurry(model: Model | undefined): void {
    if (model) this.observer(model.row.cloud).hurry();
  }

  #modelsOn(cloud: string): Model[] {
    const { world } = this.state;
    return world.tables.models.where("cloud", cloud).flatMap(({ uuid }) => world.model(uuid) ?? []);
  }

  #follow(change: Change): void {
    if (change.table === "clouds") this.#reopen(change.key);
    if (change.table === "credentials" && change.after) {
      for (const { id } of this.state.world.tables.clouds.where("name", change.after.cloud)) this.#reopen(id);
    }
    const uuid = change.table === "models" ? change.key : change.model;
    if (uuid === null) return;
    if (!change.after) this.#forget(uuid, change);
    const model = this.state.world.model(uuid);
    if (!model) return;
    this.loop.wake(uuid, wokenBy(model, change));
    if (change.table === "models" && change.after?.teardown) this.#hurry(model);
    if (this.#slots.follow(model, change))
      for (const { row } of this.#modelsOn(model.row.cloud)) this.loop.offerSlot(row.uuid);
  }

  #forget(uuid: string, { table, key: name }: Change): void {
    if (table === "attempts") this.#calls.forget(idOf(uuid, { kind: "instance", name }));
    if (table === "machines") {
      this.#calls.forget(idOf(uuid, { kind: "ports", name }));
      this.#agents.delete(`${uuid} ${name}`);
    }
    if (table === "models") {
      this.#calls.forget(idOf(uuid, modelKey));
      this.#slots.forget(uuid);
      this.loop.wake(uuid, [...this.loop.waiting(uuid).values()]);
    }
  }

  /** A cloud's address or credential has changed, or the cloud is no longer used. */
  #reopen(id: string): void {
    const observer = this.#observers.get(id);
    const cloud = this.state.world.tables.clouds.get(id);
    if (cloud) observer?.reopen(this.#ports.openCloud(cloud));
    else if (this.#observers.delete(id)) observer?.stop();
  }

  #observed(cloud: string, changed: readonly Instance[]): void {
    const { world } = this.state;
    const wakeInstance = (model: Model, name: string): void => {
      const attempt = model.attempts.get(name);
      this.loop.wake(model.row.uuid, attempt ? wokenByInstance(model, name, attempt.mark.machine) : [modelKey]);
    };
    for (const { name, mark } of changed) {
      const model = mark && world.model(mark.model);
      if (model) wakeInstance(model, name);
    }
    for (const model of this.#modelsOn(cloud)) {
      for (const key of [...this.loop.waiting(model.row.uuid, "cloud").values()]) {
        if (key.kind === "instance") wakeInstance(model, key.name);
        else this.loop.wake(model.row.uuid, [key]);
      }
      if (model.row.teardown) this.loop.wake(model.row.uuid, [modelKey]);
      this.loop.offerSlot(model.row.uuid);
    }
  }

  #step(uuid: string, key: Key): Step {
    const model = this.state.world.model(uuid);
    if (!model) return rest;
    try {
      const view = this.view(model);
      const step = plan(view, key);
      if (step.is === "action") this.#act(model, view, key, step.action, step.reason);
      return step;
    } catch (error) {
      // One entity's bug must not stall the others.
      const trace = error instanceof Error ? error.stack : error;
      this.#ports.log(uuid, "ERROR", "grigri.bug", `cannot plan ${key.kind} ${key.name}: ${trace}`);
      return wait(describeError(error), { until: this.#ports.clock.steady() + afterBugMs });
    }
  }

  #act(model: Model, view: View, key: Key, action: Action, reason: string): void {
    const { random, digest, bootData } = this.#ports;
    const { uuid } = model.row;
    const subject = subjectOf(model, key);
    const log = (level: LogLevel, text: string): void =>
      this.#ports.log(uuid, level, moduleOf(key), `${subject}: ${text}`);
    const later = (change: (model: Model) => void): void => {
      if (!this.#stopped && this.state.world.model(uuid)) this.state.transact(() => change(model));
    };
    const effect = this.state.transact((at) =>
      carryOut({ model, view, key, reason, at, random, digest, bootData, later }, action),
    );
    const { level, doing } = narrate(key, action);
    log(level, `${effect?.doing ?? doing}: ${reason}`);
    if (effect) void this.#call(model, action, effect, log);
  }

  async #call(
    model: Model,
    action: Action,
    effect: Effect,
    log: (level: LogLevel, text: string) => void,
  ): Promise<void> {
    const { uuid, cloud } = model.row;
    const observer = this.observer(cloud);
    const call = { what: action.do, doing: effect.doing, run: () => effect.run(observer.cloud) };
    // If the intent could not be saved, this engine is finished and the call is never made.
    const failure = await this.#calls.make(idOf(uuid, effect.key), observer, call).catch(() => undefined);
    if (this.#stopped) return;
    if (failure !== undefined) log("WARNING", `${effect.doing} failed: ${failure}`);
    observer.hurry();
    this.loop.wake(uuid, [effect.key]);
  }
}
