/** A cloud that keeps the Cloud contract, and is as hostile as that allows. It also checks what is asked of it. */

import { GrigriError } from "../../src/base/errors.ts";
import type { CloudFacts, Instance, InstanceState, Mark, Profiles } from "../../src/base/instances.ts";
import { same } from "../../src/base/records.ts";
import type { Cloud, InstanceRef, InstanceSpec, Scope } from "../../src/clouds/cloud.ts";
import { SimFirewall } from "./firewall.ts";
import type { Process, Scheduler } from "./scheduler.ts";
import { SimVolumes } from "./volumes.ts";

export interface SimInstance {
  readonly id: string;
  readonly name: string;
  mark: Mark | null;
  state: InstanceState;
  readonly address: string;
  readonly seed: string;
  /** A user's, another controller's, or released. */
  foreign: boolean;
  /** Its host is offline, so that its mark cannot be read. */
  offline?: boolean;
  readonly undeletable?: boolean;
  /** It boots, but its agent never runs. */
  readonly dud?: boolean;
  note?: string;
  profiles?: Profiles;
}

export interface CloudEvents {
  booted(instance: SimInstance): void;
  halted(instance: SimInstance): void;
  creating(spec: InstanceSpec): void;
  deleting(instance: SimInstance): void;
}

export const usualCores = 2;
const settleMs = 4000;
const callDeadlineMs = 20_000;
const mishaps = ["refuse", "fail", "hang", "lose the reply", "land late"] as const;

export class SimCloud {
  readonly instances = new Map<string, SimInstance>();
  /** Models whose shared network exists. */
  readonly shared = new Set<string>();
  /** The chance that a call goes wrong, and likewise that an instance comes out wrong. */
  hostility = 0;
  reachable = true;
  /** For a story: every call is refused as a revoked credential's would be. */
  revoked = false;
  /** For a story: what goes wrong with the next call whose name starts so. */
  nextMishap: { call: string; is: (typeof mishaps)[number] } | undefined;
  settleMs = settleMs;
  /** Every instance comes out half-made. */
  imageBroken = false;
  cores = usualCores;
  freeMemory = 8192;
  writes = 0;
  /** For a story: facts besides the usual ones. */
  traits: Partial<CloudFacts> = {};
  events: Partial<CloudEvents> = {};
  readonly volumes: SimVolumes;
  /** With a firewall, each instance also has a port, which is made before it and can outlast it. */
  readonly firewall: SimFirewall | undefined;

  readonly #scheduler: Scheduler;
  #made = 0;
  #snapshot: { takenAt: number; instances: Instance[] } | undefined;

  constructor(scheduler: Scheduler, hasFirewall = false) {
    this.#scheduler = scheduler;
    this.firewall = hasFirewall ? new SimFirewall(scheduler) : undefined;
    this.volumes = new SimVolumes(scheduler, {
      flawed: () => scheduler.chance.happens(this.hostility / 2),
      idOf: (ref) => [this.#owned(ref)].find((instance) => instance?.state !== "parts")?.id,
    });
  }

  get facts(): CloudFacts {
    return {
      ...{
        identity: "sim",
        bases: null,
        architecture: "amd64",
        constraints: ["mem"],
        zones: ["a", "b"],
        isolated: true,
      },
      ...(this.volumes.offered && { volumes: { provider: "sim", kinds: ["filesystem", "block"], attributes: [] } }),
      ...(this.firewall && { firewall: { defaultGroup: null } }),
      ...this.traits,
    };
  }

  add(instance: Omit<SimInstance, "id" | "address">): SimInstance {
    const number = ++this.#made;
    const made = { ...instance, id: `id-${number}`, address: `10.0.${number >> 8}.${number & 255}` };
    this.instances.set(made.name, made);
    return made;
  }

  setState(instance: SimInstance, state: InstanceState | "gone"): void {
    const was = instance.state;
    if (state === "gone") this.instances.delete(instance.name);
    if (state === "gone") this.firewall?.ports.delete(instance.name);
    if (state === "gone" || state === "parts") this.volumes.free(instance.id);
    instance.state = state === "gone" ? "stopped" : state;
    if (was === "running" && state !== "running") this.events.halted?.(instance);
    if (was !== "running" && state === "running") this.events.booted?.(instance);
  }

  /** The cloud as one process reaches it. */
  from(caller: Process): Cloud {
    const call = <T>(name: string, effect: () => T): Promise<T> => this.#call(caller, name, effect);
    const change = (name: string, ref: InstanceRef, effect: (instance: SimInstance) => void): Promise<void> =>
      call(`${name} ${ref.mark.name}`, () => {
        const instance = this.#owned(ref);
        this.writes++;
        if (instance) effect(instance);
        else if (name === "start") throw new GrigriError("cloud-refused", "no such instance");
      });
    return {
      settleMs: this.settleMs,
      describe: () => call("describe", () => this.facts),
      volumes: this.volumes.from(call),
      ...(this.firewall && { firewall: this.firewall.from(call) }),
      capacity: async () => ({ cores: this.cores, memory: 16_384, freeMemory: this.freeMemory }),
      list: (controller) => call("list", () => this.#list(controller)),
      create: (spec) => {
        if (caller.alive) this.events.creating?.(spec);
        return call(`create ${spec.mark.name}`, () => this.#create(spec));
      },
      start: (ref) =>
        change("start", ref, (instance) => {
          if (instance.state === "half-made" || instance.state === "parts")
            throw new GrigriError("cloud-failed", "its disk is missing");
          this.setState(instance, "running");
        }),
      stop: (ref) =>
        change("stop", ref, (instance) => instance.state === "running" && this.setState(instance, "stopped")),
      remove: (ref) =>
        change("remove", ref, (instance) => {
          if (instance.undeletable && this.hostility > 0) throw new GrigriError("cloud-failed", "its volume is busy");
          this.events.deleting?.(instance);
          this.setState(instance, "gone");
        }),
      release: (ref) =>
        change("release", ref, (instance) => {
          Object.assign(instance, { mark: null, foreign: true });
          this.firewall?.ports.delete(instance.name);
        }),
      setProfiles: (ref, profiles) =>
        change("set profiles of", ref, (instance) => {
          checkProfiles(profiles);
          instance.profiles = profiles;
        }).then(() => []),
      bootLog: () => call("boot log", () => "cloud-init failed"),
      removeShared: (scope) => call("remove shared", () => this.#removeShared(scope)),
    };
  }

  #call<T>(caller: Process, name: string, effect: () => T): Promise<T> {
    const scheduler = this.#scheduler;
    const { chance } = scheduler;
    return new Promise((resolve, reject) => {
      if (!caller.crosses()) return;
      const reply = (ms: number, settle: () => void): void =>
        void caller.clock.after(ms, () => caller.crosses() && settle());
      const failure = (code: "cloud-refused" | "cloud-failed" | "unauthorized", why: string) => () =>
        reject(new GrigriError(code, `${name}: ${why}`));
      if (this.revoked) return reply(5, failure("unauthorized", "the key was revoked"));
      const scripted = this.nextMishap && name.startsWith(this.nextMishap.call) ? this.nextMishap.is : undefined;
      if (scripted) this.nextMishap = undefined;
      const mishap = !this.reachable ? "refuse" : chance.happens(this.hostility) ? chance.pick(mishaps) : scripted;
      if (!name.startsWith("list") || mishap) scheduler.note(`cloud: ${name}${mishap ? ` (will ${mishap})` : ""}`);
      if (mishap === "refuse") return reply(5, failure("cloud-refused", "quota exceeded"));
      if (mishap === "hang") return reply(callDeadlineMs, failure("cloud-failed", "timed out"));
      if (mishap) reply(chance.between(5, 300), failure("cloud-failed", "connection reset"));
      if (mishap === "fail") return;
      // The effect lands whether or not the caller lives to hear of it.
      scheduler.after(mishap === "land late" ? chance.between(300, settleMs / 2) : chance.between(1, 60), () => {
        try {
          const result = effect();
          if (!mishap) reply(chance.between(1, 200), () => resolve(result));
        } catch (error) {
          if (!mishap) reply(5, () => reject(error));
        }
      });
    });
  }

  #owned({ mark, id }: InstanceRef): SimInstance | undefined {
    const instance = this.instances.get(mark.name);
    if (!instance) return undefined;
    if (instance.offline) throw new GrigriError("cloud-failed", `the host of ${mark.name} is offline`);
    // No race explains a call that names a copy, so it is a fault even though it is refused.
    if (instance.mark && instance.mark.name !== mark.name)
      this.#scheduler.violate(`${mark.name} is not ours, and was touched`);
    if (!same(instance.mark, mark) || (id !== null && id !== instance.id))
      throw new GrigriError("not-ours", `${mark.name} is not ours`);
    if (instance.foreign) this.#scheduler.violate(`${mark.name} is not ours, and was touched`);
    return instance;
  }

  #create({ mark, seed, groups = [], profiles = {} }: InstanceSpec): Instance {
    checkProfiles(profiles);
    const { chance } = this.#scheduler;
    if (this.instances.has(mark.name)) throw new GrigriError("cloud-failed", `${mark.name} exists`);
    this.firewall?.addPort(mark, groups);
    this.writes++;
    this.shared.add(`${mark.controller} ${mark.model}`);
    const flawed = (): boolean => chance.happens(this.hostility / 2);
    const state = this.imageBroken || flawed() ? "half-made" : this.firewall && flawed() ? "parts" : "down";
    const instance = this.add({
      name: mark.name,
      mark,
      seed,
      profiles,
      state,
      foreign: false,
      undeletable: flawed(),
      dud: flawed(),
    });
    if (state !== "down") throw new GrigriError("cloud-failed", "the daemon restarted");
    if (chance.happens(0.3)) this.setState(instance, "running");
    return listed(instance);
  }

  #list(controller: string): Instance[] {
    const { chance, now } = this.#scheduler;
    // A lagging replica: never older than the last answer, nor than what a late call leaves of the settling time.
    const stale = this.#snapshot && now - this.#snapshot.takenAt < settleMs / 4 && chance.happens(this.hostility * 2);
    if (!stale || !this.#snapshot) {
      const visible = [...this.instances.values()].filter(({ mark }) => mark !== null);
      this.#snapshot = { takenAt: now, instances: visible.map(listed) };
    }
    const ignoresFilter = chance.happens(this.hostility);
    return this.#snapshot.instances.filter(
      ({ mark }) => ignoresFilter || mark === null || mark.controller === controller,
    );
  }

  #removeShared({ controller, model = "" }: Scope): void {
    const within = (key: string): boolean => key.startsWith(`${controller} ${model}`);
    const user = [...this.instances.values()].find(
      ({ mark, foreign }) => !foreign && within(`${mark?.controller} ${mark?.model}`),
    );
    if (user) throw new GrigriError("cloud-refused", `the network is in use by ${user.name}`);
    for (const key of this.shared) if (within(key)) this.shared.delete(key);
  }
}

/** LXD refuses a setting that it does not know. Those that it knows all have a dot. */
function checkProfiles(profiles: Profiles): void {
  const unknown = Object.values(profiles)
    .flatMap(({ config }) => Object.keys(config))
    .find((key) => !key.includes("."));
  if (unknown) throw new GrigriError("cloud-refused", `Unknown configuration key: ${unknown}`);
}

function listed({ id, name, mark, state, address, offline, profiles = {} }: SimInstance): Instance {
  if (offline) return { id: null, name, mark: null, state: "unknown", addresses: [] };
  const addresses = state === "running" ? [address] : [];
  return { id: state === "parts" ? null : id, name, mark, state, addresses, ...(!same(profiles, {}) && { profiles }) };
}
