/**
 * Which nodes are a controller's. `allocate` writes the controller as `agent_name`, and the whole mark as its comment,
 * which can be read back from the node's events. The mark is then copied to the node's owner data, which outlives
 * `agent_name` while the node is being released.
 */
import { GrigriError } from "../../base/errors.ts";
import type { Mark } from "../../base/instances.ts";
import { type Strings, same } from "../../base/records.ts";
import type { InstanceRef } from "../cloud.ts";
import { controllerOf, readMark } from "../mark-text.ts";
import { notOurs } from "../words.ts";
import type { Api } from "./api.ts";
import { listMachines } from "./candidates.ts";
import { readHistory } from "./events.ts";
import { isRejection } from "./faults.ts";
import { type MachineRecord, machineRecord, status } from "./shapes.ts";

/** In a node's owner data. */
export const keys = {
  mark: "grigri-mark",
  /** The name of the instance that was handed to the user. `agent_name` cannot be taken off. */
  kept: "grigri-kept",
  note: "grigri-note",
  /** Why MAAS refused to deploy it, which MAAS does not record. */
  fault: "grigri-fault",
  advice: "grigri-advice",
} as const;

/** As an annotation, this deletes all of them. */
export const cleared: Strings = Object.fromEntries(Object.values(keys).map((key) => [key, ""]));

export interface Holding {
  readonly machine: MachineRecord;
  readonly name: string;
  readonly mark: Mark | null;
  /** MAAS has been asked to take it back, and has not finished. */
  readonly isLeaving: boolean;
}

const neverRan: readonly number[] = [status.allocated, status.deploying, status.failedDeployment];
const idsPerCall = 100;

export const agentName = (controller: string): string => `grigri-${controller}`;

export class Holdings {
  readonly #api: Api;
  /** By controller, the ids to look for even when they lack its `agent_name`. */
  readonly #followed = new Map<string, Set<string>>();

  constructor(api: Api) {
    this.#api = api;
  }

  /** With `afresh`, it relies on nothing that it has seen before. */
  async list(controller: string, afresh = false): Promise<Holding[]> {
    const { user } = await this.#api.session();
    const followed = (!afresh && this.#followed.get(controller)) || (await this.#survey(controller, user));
    // In this order, a node whose release begins between the two reads is in both.
    const named = await listMachines(this.#api, { agent_name: agentName(controller) });
    for (const { system_id: id } of named) followed.add(id);
    const missing = [...followed].filter((id) => !named.some((machine) => machine.system_id === id));
    const [held, leaving] = await Promise.all([
      Promise.all(named.map((machine) => this.#named(machine))),
      this.#byId(missing).then((found) => Promise.all(found.map((machine) => this.#leaving(machine, controller)))),
    ]);
    const all = [...held, ...leaving].filter((holding) => holding !== undefined);
    for (const id of missing) if (!all.some(({ machine }) => machine.system_id === id)) followed.delete(id);
    return all.filter(({ mark }) => mark === null || mark.controller === controller);
  }

  follow(controller: string, id: string): void {
    this.#followed.get(controller)?.add(id);
  }

  /** Undefined if the node is back in MAAS's hands. Rejects if it is anyone else's. */
  async find({ mark, id }: InstanceRef): Promise<Holding | undefined> {
    const holding =
      id === null
        ? (await this.list(mark.controller)).find(({ name }) => name === mark.name)
        : await this.#withId(mark, id);
    if (!holding || same(holding.mark, mark)) return holding;
    throw notOurs(`node ${holding.machine.hostname}`, `its mark is ${holding.mark ? "another's" : "unreadable"}`);
  }

  async need(ref: InstanceRef): Promise<Holding> {
    const holding = await this.find(ref);
    if (holding) return holding;
    throw new GrigriError("not-found", `MAAS no longer holds a node for ${ref.mark.name}`);
  }

  /** An empty value deletes its key. */
  annotate({ system_id: id, hostname }: MachineRecord, fields: Strings): Promise<MachineRecord> {
    const call = { doing: `annotate ${hostname}`, path: ["machines", id], op: "set_owner_data" };
    return this.#api.json(machineRecord, { ...call, method: "POST", fields });
  }

  async #withId({ controller }: Mark, id: string): Promise<Holding | undefined> {
    await this.#api.session();
    const named = (await listMachines(this.#api, { id, agent_name: agentName(controller) })).find(
      (machine) => machine.system_id === id,
    );
    const [machine] = named ? [named] : await this.#byId([id]);
    if (!machine?.owner) return undefined;
    const holding = await (named ? this.#named(machine) : this.#leaving(machine, controller));
    if (holding) return holding;
    throw notOurs(`node ${machine.hostname}`, `it is held by ${machine.owner} for something else`);
  }

  /** Finds the releases that an earlier process began. */
  async #survey(controller: string, owner: string): Promise<Set<string>> {
    const owned = await listMachines(this.#api, { owner }).catch((error) => {
      // Before 3.3, MAAS cannot filter by owner.
      if (isRejection(error, 400)) return listMachines(this.#api, {});
      throw error;
    });
    const followed = this.#followed.get(controller) ?? new Set();
    for (const { system_id: id, owner_data: data } of owned)
      if (controllerOf(data[keys.mark]) === controller) followed.add(id);
    this.#followed.set(controller, followed);
    return followed;
  }

  async #byId(ids: readonly string[]): Promise<MachineRecord[]> {
    if (ids.length === 0) return [];
    const id = ids.slice(0, idsPerCall);
    const found = (await listMachines(this.#api, { id })).filter((machine) => id.includes(machine.system_id));
    return [...found, ...(await this.#byId(ids.slice(idsPerCall)))];
  }

  /** For a node that has our `agent_name`. */
  async #named(machine: MachineRecord): Promise<Holding | undefined> {
    const { [keys.mark]: written, [keys.kept]: kept } = machine.owner_data;
    const isLeaving = machine.status >= status.releasing && machine.status <= status.failedErasing;
    const annotated = readMark(written);
    // An Allocated node may not be annotated yet, and may still have what an earlier holder wrote.
    const isSettled = machine.status !== status.allocated;
    if (annotated && isSettled) return { machine, name: annotated.name, mark: annotated, isLeaving };
    if (kept !== undefined && isSettled) return undefined;
    const commented = readMark((await readHistory(this.#api, machine)).comment) ?? annotated;
    if (commented && kept === commented.name) return undefined;
    // A node that has run may hold data, and whoever changed its annotation may have meant to keep it.
    const isProven = neverRan.includes(machine.status) && (written === undefined || annotated !== null);
    return { machine, name: commented?.name ?? machine.hostname, mark: isProven ? commented : null, isLeaving };
  }

  /** For a node that lacks it. A node that was marked broken can carry our annotation on to its next holder. */
  async #leaving(machine: MachineRecord, controller: string): Promise<Holding | undefined> {
    const written = machine.owner_data[keys.mark];
    const mark = readMark(written);
    if (!machine.owner || mark?.controller !== controller) return undefined;
    const { comment = written } = await readHistory(this.#api, machine);
    return same(readMark(comment), mark) ? { machine, name: mark.name, mark, isLeaving: true } : undefined;
  }
}
