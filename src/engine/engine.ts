/** The one loop: changes and observations wake keys, planners choose steps, and the steps are carried out. */

import { describeError, hasCode } from "../base/errors.ts";
import type { LogLevel } from "../base/log.ts";
import { hostOf } from "../base/names.ts";
import type { Cancel, Random } from "../base/ports.ts";
import type { Strings } from "../base/records.ts";
import { eventOf, type Happening } from "../model/history.ts";
import { destinationOf } from "../model/machines.ts";
import type { Change, Model } from "../model/world.ts";
import { type Reason, rootCauses } from "../plan/explain.ts";
import { everyKey, plan, subjectOf } from "../plan/planners.ts";
import {
  type Action,
  type Key,
  type Listing,
  machineOfKey,
  rest,
  type Site,
  type Step,
  type View,
  type Watch,
  wait,
} from "../plan/step.ts";
import { volumeKey } from "../plan/volume.ts";
import { keysInContainers, keysOnMachine, wokenBy } from "../plan/wake.ts";
import { carryOut } from "./actions.ts";
import { CallLog } from "./call-log.ts";
import type { ActionContext, Effect } from "./effect.ts";
import { logEvidence } from "./evidence.ts";
import { actionHappening, failureHappening, returnHappening } from "./history.ts";
import { idOf, Loop } from "./loop.ts";
import { moduleOf, narrate } from "./narration.ts";
import { type ObserverPorts, Observers } from "./observers.ts";
import type { Poller } from "./poller.ts";
import { Slots } from "./slots.ts";
import type { State } from "./state.ts";
import { Tally } from "./tally.ts";
import { Throttle } from "./throttle.ts";

/** Every key is planned this often, in case a wake-up was missed. */
const fullPassMs = 300_000;
const afterBugMs = 10_000;
const keysExplained = 100;

export interface EnginePorts extends ObserverPorts, Pick<ActionContext, "digest" | "bootData"> {
  readonly random: Random;
  readonly apiPort: number;
  /** Whether someone has connected, and has yet to be heard. */
  hasCallers?(): boolean;
  /** The first instance to fail is kept to look at, and not replaced. */
  readonly keepsBroken?: boolean | undefined;
  /** Saves what explains a failed instance, and returns the file's path, or "". Without it, that goes to the log. */
  keepEvidence?(attempt: string, evidence: Strings): string;
  /** Has an added host's agent take grigri off it. */
  uninstall?(model: Model, machine: string): Promise<unknown>;
  log(model: string, level: LogLevel, module: string, message: string): void;
}

export class Engine {
  readonly state: State;
  readonly loop: Loop;
  readonly observers: Observers;
  readonly tally = new Tally();
  readonly throttle: Throttle;
  readonly #ports: EnginePorts;
  readonly #calls: CallLog;
  readonly #slots = new Slots();
  /** By model and machine: null while its agent is connected, otherwise when it left. */
  readonly #agents = new Map<string, Map<string, number | null>>();
  /** By cloud: the ids of the instances that have failed lately, so that no other machine need find that out. */
  readonly #shunned = new Map<string, Set<string>>();
  readonly #quietListeners = new Set<(models: ReadonlySet<string>) => void>();
  readonly #servingSince: number;
  #crowd: number;
  #cancelFullPass: Cancel | undefined;
  #stopped = false;

  constructor(state: State, ports: EnginePorts) {
    const { clock, random } = ports;
    this.state = state;
    this.#ports = ports;
    this.throttle = new Throttle(clock);
    this.#servingSince = clock.steady();
    this.#crowd = state.world.models().reduce((sum, { machines }) => sum + machines.size, 0);
    this.#calls = new CallLog({ clock, random, durable: () => state.durable(), serial: () => this.observers.serial });
    this.loop = new Loop({
      clock,
      hasCallers: () => ports.hasCallers?.() ?? false,
      step: (model, key) => this.#step(model, key),
      watching: (uuid, watch, key) => {
        const model = state.world.model(uuid);
        if (model) this.observers.of(model, watch, key).hurry();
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

  view(model: Model): View & { isResting(key: Key): boolean } {
    const { uuid } = model.row;
    const { observers } = this;
    const { cloud } = observers.sourceOf(model, "");
    const listing = <Found>(key: Key, poller: Poller<Found>, of: Watch, on = cloud): Listing<Found> =>
      this.#calls.listing(idOf(uuid, key), poller, of, on.settleMs);
    return {
      model,
      now: this.#ports.clock.steady(),
      wall: this.#ports.clock.now(),
      servingSince: this.#servingSince,
      stalledAt: this.#ports.clock.stalledAt?.(),
      crowd: this.#crowd,
      shortage: this.state.shortage,
      throttle: this.throttle,
      awaySince: (machine) => {
        const since = this.#agents.get(uuid)?.get(machine);
        return since === undefined ? this.#servingSince : since;
      },
      isResting: (key) => this.loop.isResting(uuid, key),
      calls: (key) => this.#calls.get(idOf(uuid, key)),
      listing: (key) => {
        const source = observers.sourceOf(model, machineOfKey(model, key));
        return listing(key, source.instances, "cloud", source.cloud);
      },
      volumes: (key) => listing(key, observers.volumes(model.row.cloud), "volumes"),
      firewall: (key) => listing(key, observers.firewall(model), "firewall"),
      apiPort: this.#ports.apiPort,
      siteOf: (machine) => this.#siteOf(model, machine),
      keepsBroken: this.#ports.keepsBroken,
      publishes: cloud.publish !== undefined,
    };
  }

  /**
   * The root causes of a model's waits, trouble first. Only so many keys are planned for it, since that is done several
   * times a second for whoever follows a deploy. `more` counts the causes beyond those.
   */
  causes(model: Model): { causes: Reason[]; more: number } {
    const keys = new Map<string, Key>();
    let more = 0;
    for (const on of ["all", "trouble", "cause"] as const) {
      const waiting = this.loop.waiting(model.row.uuid, on);
      let left = keysExplained;
      for (const [id, key] of waiting) {
        if (left-- === 0) break;
        keys.set(id, key);
      }
      if (on !== "all") more += Math.max(0, waiting.size - keysExplained);
    }
    return { causes: rootCauses(this.view(model), keys.values()), more };
  }

  setAgent(model: Model, machineId: string, connected: boolean): void {
    const machine = model.machines.get(machineId);
    if (!machine) return;
    const agents = this.#agents.get(model.row.uuid) ?? new Map<string, number | null>();
    this.#agents.set(model.row.uuid, agents);
    const left = agents.get(machineId);
    if (connected && typeof left === "number")
      this.#record(model.row.uuid, returnHappening(machineId, this.#ports.clock.steady() - left));
    agents.set(machineId, connected ? null : this.#ports.clock.steady());
    if (connected) this.observers.hurryHost(model, machineId);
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

  #record(model: string, happening: Happening | undefined): void {
    if (happening) this.state.record([eventOf(model, this.#ports.clock.now(), happening)]);
  }

  #siteOf(model: Model, machine: string): Site {
    const { cloud, instances } = this.observers.sourceOf(model, machine);
    const isShared = cloud.capacity && !destinationOf(model.machines.need(machine));
    const host = isShared ? (instances.lastKnown?.capacity ?? "unknown") : "not-shared";
    return { host, slots: this.#slots.beside(model, machine) };
  }

  #fullPass(): void {
    for (const model of this.state.world.models()) this.loop.wake(model.row.uuid, everyKey(model));
    this.#cancelFullPass = this.#ports.clock.after(fullPassMs, () => this.#fullPass());
  }

  #follow(change: Change): void {
    this.tally.follow(change);
    if (change.table === "machines") this.#crowd += Number(!change.before) - Number(!change.after);
    if (change.table === "clouds") this.observers.reopen(change.key);
    if (change.table === "clouds" && change.before?.facts !== change.after?.facts) {
      for (const model of this.observers.modelsOn(change.key)) this.loop.wake(model.row.uuid, everyKey(model));
    }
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
    if (change.table === "machines" && change.before) {
      const host = hostOf(change.key);
      const hasMoved = host === undefined && change.before.instance !== change.after?.instance;
      this.observers.reviewHost(model, host ?? change.key, hasMoved);
    }
    const freed = this.#slots.follow(model, change);
    const host = hostOf(freed ?? "");
    if (host !== undefined) this.loop.wake(uuid, keysInContainers(model, host));
    else if (freed !== undefined) this.#offerSlot(model.row.cloud);
  }

  #offerSlot(cloud: string): void {
    for (const uuid of this.loop.modelsWaiting())
      if (this.state.world.tables.models.get(uuid)?.cloud === cloud) this.loop.offerSlot(uuid);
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
      for (const kind of ["ports", "machine"] as const) this.#calls.forget(idOf(uuid, { kind, name }));
      this.#agents.get(uuid)?.delete(name);
    }
    if (table === "models") {
      this.#calls.forgetAll(`${uuid} `);
      this.observers.forgetModel(uuid);
      this.#slots.forget(uuid);
      this.#agents.delete(uuid);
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
      if (!hasCode(error, "storage-failed"))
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
    const shunned = this.#shunned.get(model.row.cloud) ?? new Set();
    this.#shunned.set(model.row.cloud, shunned);
    const ports = {
      ...{ random, digest, bootData, later, log, shunned },
      uninstall: async () => this.#ports.uninstall?.(model, key.name),
      keepEvidence: (attempt: string, evidence: Strings): string => {
        if (!this.#ports.keepEvidence)
          return logEvidence(attempt, evidence, (module, line) => this.#ports.log(uuid, "WARNING", module, line));
        const path = this.#ports.keepEvidence(attempt, evidence);
        return path && `the evidence is in ${path}`;
      },
    };
    // Before the action, which may remove the rows that say what it concerns.
    const told = actionHappening(view, key, action, reason);
    const effect = this.state.transact((at) => carryOut({ model, view, key, reason, at, ...ports }, action));
    this.#record(uuid, told?.(effect?.doing));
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
    const { uuid } = model.row;
    const { doing, watch = "cloud" } = effect;
    const machine = machineOfKey(model, effect.key);
    const run = async (): Promise<unknown> => {
      // Its host may have been replaced while the intent was being saved.
      if (hostOf(machine) !== undefined && machineOfKey(model, effect.key) !== machine) return undefined;
      return effect.run(this.observers.sourceOf(model, machine).cloud);
    };
    const call = { what: action.do, doing, watch, run };
    // If the intent could not be saved, this engine is finished and the call is never made.
    const failure = await this.#calls.make(idOf(uuid, effect.key), call).catch(() => undefined);
    this.tally.call(action.do, failure === undefined);
    if (this.#stopped || !this.state.world.model(uuid)) return;
    if (failure !== undefined) log("WARNING", `${effect.doing} failed: ${failure}`);
    if (failure !== undefined && this.#calls.get(idOf(uuid, effect.key)).failed?.count === 1)
      this.#record(uuid, failureHappening(model, effect.key, doing, failure));
    this.observers.of(model, watch, effect.key).hurry();
    this.loop.wake(uuid, [effect.key]);
  }
}
