/** The one loop: changes and observations wake keys, planners choose steps, and the steps are carried out. */
import { describeError } from "../base/errors.ts";
import type { LogLevel } from "../base/log.ts";
import type { Cancel, Clock, Random } from "../base/ports.ts";
import type { Cloud } from "../clouds/cloud.ts";
import type { CloudRow } from "../model/entities.ts";
import type { Change, Model } from "../model/world.ts";
import { everyKey, plan, subjectOf } from "../plan/planners.ts";
import { type Action, type Key, type Listing, rest, type Step, type View, type Watch, wait } from "../plan/step.ts";
import { volumeKey } from "../plan/volume.ts";
import { keysOnMachine, wokenBy } from "../plan/wake.ts";
import { carryOut } from "./actions.ts";
import { CallLog } from "./call-log.ts";
import type { ActionContext, Effect } from "./effect.ts";
import { idOf, Loop } from "./loop.ts";
import { moduleOf, narrate } from "./narration.ts";
import { Observers } from "./observers.ts";
import type { Poller } from "./poller.ts";
import { Slots } from "./slots.ts";
import type { State } from "./state.ts";

/** Every key is planned this often, in case a wake-up was missed. */
const fullPassMs = 300_000;
const afterBugMs = 10_000;

export interface EnginePorts extends Pick<ActionContext, "digest" | "bootData"> {
  readonly clock: Clock;
  readonly random: Random;
  readonly apiPort: number;
  openCloud(cloud: CloudRow): Cloud;
  log(model: string, level: LogLevel, module: string, message: string): void;
}

export class Engine {
  readonly state: State;
  readonly loop: Loop;
  readonly observers: Observers;
  readonly #ports: EnginePorts;
  readonly #calls: CallLog;
  readonly #slots = new Slots();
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
    this.#calls = new CallLog({ clock, random, durable: () => state.durable(), serial: () => this.observers.serial });
    this.loop = new Loop({
      clock,
      step: (model, key) => this.#step(model, key),
      watching: (uuid, watch) => {
        const model = state.world.model(uuid);
        if (model) this.observers.of(model, watch).hurry();
      },
      quiet: (models) => {
        for (const listener of [...this.#quietListeners]) listener(models);
      },
    });
    this.observers = new Observers(state.world, this.loop, ports);
    state.onChange((changes) => {
      for (const change of changes) this.#follow(change);
    });
    for (const model of state.world.models()) this.#slots.load(model);
    this.#fullPass();
  }

  view(model: Model): View {
    const { uuid } = model.row;
    const { observers } = this;
    const [cloud, instances] = [observers.cloud(model.row.cloud), observers.instances(model.row.cloud)];
    const listing = <Found>(key: Key, poller: Poller<Found>, of: Watch): Listing<Found> =>
      this.#calls.listing(idOf(uuid, key), poller, of, cloud.settleMs);
    return {
      model,
      now: this.#ports.clock.steady(),
      servingSince: this.#servingSince,
      awaySince: (machine) => {
        const since = this.#agents.get(`${uuid} ${machine}`);
        return since === undefined ? this.#servingSince : since;
      },
      calls: (key) => this.#calls.get(idOf(uuid, key)),
      listing: (key) => listing(key, instances, "cloud"),
      volumes: (key) => listing(key, observers.volumes(model.row.cloud), "volumes"),
      firewall: (key) => listing(key, observers.firewall(model), "firewall"),
      apiPort: this.#ports.apiPort,
      host: cloud.capacity ? (instances.lastKnown?.capacity ?? "unknown") : "not-shared",
      slots: () => this.#slots.on(model.row.cloud),
      publishes: cloud.publish !== undefined,
    };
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
    this.observers.hurry(model);
  }

  /** A call that was made for the key, but not by the loop, has failed and may yet land. */
  doubt(model: Model, key: Key): void {
    this.#calls.outdate(idOf(model.row.uuid, key), "unknown");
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
    this.observers.stop();
  }

  #fullPass(): void {
    for (const model of this.state.world.models()) this.loop.wake(model.row.uuid, everyKey(model));
    this.#cancelFullPass = this.#ports.clock.after(fullPassMs, () => this.#fullPass());
  }

  #follow(change: Change): void {
    if (change.table === "clouds") this.observers.reopen(change.key);
    if (change.table === "credentials" && change.after) {
      for (const { id } of this.state.world.tables.clouds.where("name", change.after.cloud)) this.observers.reopen(id);
    }
    const uuid = change.table === "models" ? change.key : change.model;
    if (uuid === null) return;
    if (!change.after) this.#forget(uuid, change);
    const model = this.state.world.model(uuid);
    if (!model) return;
    this.loop.wake(uuid, wokenBy(model, change));
    if (change.table === "models" && change.before) this.observers.hurry(model);
    // The record of these hooks goes with their model, so what they did must be found before then.
    if (change.table === "trustedRuns" && change.before && model.row.teardown) this.observers.hurryFirewalls();
    if (this.#slots.follow(model, change))
      for (const { row } of this.observers.modelsOn(model.row.cloud)) this.loop.offerSlot(row.uuid);
  }

  #forget(uuid: string, { table, key: name }: Change): void {
    if (table === "attempts") {
      this.#calls.forget(idOf(uuid, { kind: "instance", name }));
      // An older list would show them held by an instance that is no longer ours.
      for (const volume of this.state.world.model(uuid)?.volumes.where("instance", name) ?? [])
        this.#calls.outdate(idOf(uuid, volumeKey(volume)), "known");
    }
    if (table === "volumes") this.#calls.forget(idOf(uuid, { kind: "volume", name }));
    if (table === "machines") {
      this.#calls.forget(idOf(uuid, { kind: "ports", name }));
      this.#agents.delete(`${uuid} ${name}`);
    }
    if (table === "models") {
      this.#calls.forgetAll(`${uuid} `);
      this.observers.forgetModel(uuid);
      this.#slots.forget(uuid);
      this.loop.wake(uuid, [...this.loop.waiting(uuid).values()]);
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
    const [subject, module] = [subjectOf(model, key), moduleOf(key, model.cloud)];
    const log = (level: LogLevel, text: string): void => this.#ports.log(uuid, level, module, `${subject}: ${text}`);
    const later = (change: (model: Model) => void): void => {
      if (!this.#stopped && this.state.world.model(uuid)) this.state.transact(() => change(model));
    };
    const effect = this.state.transact((at) =>
      carryOut({ model, view, key, reason, at, random, digest, bootData, later, log }, action),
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
    const { doing, watch = "cloud" } = effect;
    const call = { what: action.do, doing, watch, run: () => effect.run(this.observers.cloud(cloud)) };
    // If the intent could not be saved, this engine is finished and the call is never made.
    const failure = await this.#calls.make(idOf(uuid, effect.key), call).catch(() => undefined);
    if (this.#stopped || !this.state.world.model(uuid)) return;
    if (failure !== undefined) log("WARNING", `${effect.doing} failed: ${failure}`);
    this.observers.of(model, watch).hurry();
    this.loop.wake(uuid, [effect.key]);
  }
}
