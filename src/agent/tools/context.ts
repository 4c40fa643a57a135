/** What one hook sees and what it has asked to change. */

import { GrigriError, hasCode } from "../../base/errors.ts";
import type { LogLevel } from "../../base/log.ts";
import { applicationOf } from "../../base/names.ts";
import type { OpenedPorts } from "../../base/port-range.ts";
import type { Clock, Random } from "../../base/ports.ts";
import { patched, type Strings } from "../../base/records.ts";
import type { HookRun, HookWrites } from "../../protocol/agent.ts";
import type { ResourceFile } from "../../protocol/resources.ts";
import type { ControllerCalls } from "../link.ts";
import type { Secrets } from "../secrets.ts";
import type { RunningAction } from "./actions.ts";
import { SecretChanges } from "./secret-changes.ts";
import { checkSize } from "./settings.ts";

/** A string map as it was when the hook first read it, under the hook's own pending writes. */
class BufferedMap {
  readonly #name: string;
  readonly #fetch: () => Promise<Strings>;
  #fetched: Promise<Strings> | undefined;
  #patch: Strings = {};

  constructor(name: string, fetch: () => Promise<Strings>) {
    this.#name = name;
    this.#fetch = fetch;
  }

  get patch(): Strings {
    return this.#patch;
  }

  async read(): Promise<Strings> {
    return patched(await this.#stored(), this.#patch);
  }

  async write(changes: Strings): Promise<void> {
    const stored = await this.#stored();
    const patch = { ...this.#patch, ...changes };
    checkSize(this.#name, patched(stored, patch));
    this.#patch = patch;
  }

  #stored(): Promise<Strings> {
    this.#fetched ??= this.#fetch().catch((error) => {
      this.#fetched = undefined;
      throw error;
    });
    return this.#fetched;
  }
}

interface Surroundings {
  /** The model's UUID. */
  readonly model: string;
  readonly controller: ControllerCalls;
  readonly secrets: Secrets;
  readonly random: Random;
  readonly clock: Clock;
  readonly action?: RunningAction | undefined;
  /** Ends the hook's processes. */
  kill(): Promise<void>;
  fetchResource(file: ResourceFile): Promise<string>;
  log(level: LogLevel, message: string): void;
}

export class HookContext {
  readonly run: HookRun;
  readonly model: string;
  readonly controller: ControllerCalls;
  readonly secrets: Secrets;
  readonly log: Surroundings["log"];
  readonly fetchResource: Surroundings["fetchResource"];
  readonly secretChanges: SecretChanges;
  readonly state: BufferedMap;
  readonly action: Surroundings["action"];
  readonly kill: Surroundings["kill"];
  /** From `juju-reboot`. */
  reboot: "later" | "now" | undefined;
  leaderSettings: Strings;
  /** Replaced, never changed in place. */
  ports: readonly OpenedPorts[];
  /** How many more instances of each store it has asked for. */
  readonly addedStorage = new Map<string, number>();
  readonly #bags = new Map<string, { relation: number; owner: string; map: BufferedMap }>();

  constructor(
    run: HookRun,
    { model, controller, secrets, log, fetchResource, random, clock, action, kill }: Surroundings,
  ) {
    this.action = action;
    this.kill = kill;
    this.run = run;
    this.model = model;
    this.controller = controller;
    this.secrets = secrets;
    this.log = log;
    this.fetchResource = fetchResource;
    this.secretChanges = new SecretChanges(run, { model, controller, secrets, random, clock });
    this.state = new BufferedMap("the unit's state", () => controller.call("read-state", { run: run.id }));
    this.leaderSettings = run.leaderSettings;
    this.ports = run.ports;
  }

  get application(): string {
    return applicationOf(this.run.unit);
  }

  isLeader(): Promise<boolean> {
    return this.controller.call("is-leader", { run: this.run.id });
  }

  /** The relation data of `owner`, a unit or an application. */
  bag(relation: number, owner: string): BufferedMap {
    const key = `${relation} ${owner}`;
    const known = this.#bags.get(key);
    if (known) return known.map;
    const map = new BufferedMap("the relation settings", () =>
      refusedAs("permission denied", this.controller.call("read-bag", { run: this.run.id, relation, owner })),
    );
    this.#bags.set(key, { relation, owner, map });
    return map;
  }

  writes(): HookWrites {
    const relations = [...this.#bags.values()]
      .filter(({ map }) => Object.keys(map.patch).length > 0)
      .map(({ relation, owner, map }): HookWrites["relations"][number] => ({
        relation,
        bag: owner === this.run.unit ? "unit" : "application",
        patch: map.patch,
      }));
    const storage = this.addedStorage.size > 0 && { storage: Object.fromEntries(this.addedStorage) };
    const writes = { relations, state: this.state.patch, ...storage, ...this.secretChanges.writes() };
    if (this.ports === this.run.ports) return writes;
    return { ...writes, ports: this.ports.map((range) => ({ ...range, endpoints: [...range.endpoints] })) };
  }
}

/** Puts the controller's refusal into the words that charm libraries look for. */
export async function refusedAs<T>(message: string, call: Promise<T>): Promise<T> {
  try {
    return await call;
  } catch (error) {
    throw hasCode(error, "unauthorized") ? new GrigriError("unauthorized", message) : error;
  }
}
