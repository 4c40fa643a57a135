/** Reads instances, and guards each change with a fresh look at the mark. */
import { setTimeout as pause } from "node:timers/promises";
import { GrigriError, hasCode } from "../../base/errors.ts";
import type { Instance } from "../../base/instances.ts";
import type { Strings } from "../../base/records.ts";
import type { InstanceRef } from "../cloud.ts";
import { type Api, lookEveryMs, Rejection, route, unless } from "./api.ts";
import { concerns, isOffline, matches, namePrefix, namesAtWork, nicAddresses, stateOf, toInstance } from "./records.ts";
import type { Server } from "./server.ts";
import {
  type Devices,
  type InstanceRecord,
  instanceRecord,
  instanceStateRecord,
  operationsByStatus,
} from "./shapes.ts";

/** What every call begins with. */
export type Checked = Readonly<{ api: Api; server: Server; instances: Instances }>;
export type Found = InstanceRecord & Readonly<{ etag: string | undefined }>;
export type Patch = Readonly<{ config?: Strings; devices?: Devices }>;

/** How long a change waits for another operation on its instance to end. */
const patienceMs = 120_000;

export function pathOf(name: string): string {
  return route`/1.0/instances/${name}`;
}

/** Headers that tie a change to the very record whose mark was read. */
export function ifUnchanged({ etag }: Pick<Found, "etag">): Strings {
  return etag ? { "if-match": etag } : {};
}

/** The caller has checked the server. */
export class Instances {
  readonly #api: Api;

  constructor(api: Api) {
    this.#api = api;
  }

  async list(controller: string): Promise<Instance[]> {
    // Operations first: a create that ends between the two reads then shows in both, rather than in neither.
    const atWork = await this.#atWork();
    const records = await this.#api.list(instanceRecord, "list the instances", "/1.0/instances");
    const ours = records.filter((record) => concerns(record, controller));

    // A create or a stop that began between the two reads looks like one that a crash cut short. A second look tells.
    const isDoubtful = (record: InstanceRecord): boolean =>
      !atWork.has(record.name) && ["half-made", "down"].includes(stateOf(record));
    const atWorkNow = ours.some(isDoubtful) ? await this.#atWork() : atWork;
    const listed = await Promise.all(
      ours.map(async (record) => {
        const { name } = record;
        const busy = atWork.has(name) || atWorkNow.has(name);
        const again = isDoubtful(record) && !busy ? await this.find(name) : record;
        return this.#withAddresses(record, toInstance(record, busy || !again || stateOf(again) !== stateOf(record)));
      }),
    );

    // While its image downloads, an instance has an operation and no record.
    const recorded = new Set(records.map(({ name }) => name));
    const coming = [...atWork].filter(
      ([name, { creating }]) => creating && name.startsWith(namePrefix) && !recorded.has(name),
    );
    return [
      ...listed,
      ...coming.map(([name]): Instance => ({ id: null, name, mark: null, state: "busy", addresses: [] })),
    ];
  }

  async find(name: string): Promise<Found | undefined> {
    const found = await this.#api
      .read(instanceRecord, { doing: `read ${name}`, path: pathOf(name) })
      .catch(unless(404));
    // Each change goes to the name in the record.
    if (found && found.value.name !== name)
      throw new GrigriError("cloud-failed", `cannot read ${name}: ${this.#api.transport.name} sent another instance`);
    return found && { ...found.value, etag: found.reply.headers.etag };
  }

  /** Undefined only if it is absent, and is not being made either. */
  async findSettled(name: string): Promise<Found | undefined> {
    const found = await this.find(name);
    if (found) return found;
    await this.idle(name);
    return this.find(name);
  }

  /** Undefined if it is gone. */
  async ours(ref: InstanceRef): Promise<Found | undefined> {
    const { name } = ref.mark;
    const found = await this.findSettled(name);
    if (!found || matches(found, ref)) return found;
    if (isOffline(found))
      throw new GrigriError("unavailable", `cannot read the mark of ${name}: its cluster member is offline`);
    throw new GrigriError("not-ours", `left ${name} alone: it is not the instance that this controller made`, {
      detail: "its mark or id differs",
      hint: `look at it with "${this.#api.command("config show", name)}"`,
    });
  }

  async need(ref: InstanceRef): Promise<Found> {
    const found = await this.ours(ref);
    if (found) return found;
    throw new GrigriError("not-found", `instance ${ref.mark.name} not found on ${this.#api.transport.name}`);
  }

  /**
   * Runs `step`, which must read the instance afresh, and runs it again if it lost a race: with LXD starting its
   * instances after a reboot, say, or with a call that a controller made just before it crashed.
   */
  async despiteRaces<T>(name: string, step: () => Promise<T>): Promise<T> {
    for (let triesLeft = 10; ; triesLeft--) {
      try {
        return await step();
      } catch (error) {
        if (triesLeft === 1 || !(await this.#lostRace(name, error))) throw error;
      }
      await pause(lookEveryMs);
      await this.idle(name);
    }
  }

  /** Merges a change into the very record whose mark was read. An empty value deletes a setting. */
  patch(ref: InstanceRef, doing: string, change: (record: InstanceRecord) => Patch): Promise<void> {
    return this.despiteRaces(ref.mark.name, async () => {
      const found = await this.need(ref);
      // A PATCH without the description erases it.
      const body = { description: found.description, ...change(found) };
      await this.#api.change({ doing, method: "PATCH", path: pathOf(found.name), headers: ifUnchanged(found), body });
    });
  }

  /** Replaces settings or devices whole, which alone can take a device away. Fails if `found` is out of date. */
  put(found: Found, doing: string, change: Patch, timeoutMs: number): Promise<void> {
    // These would repeat the user data, and Incus 7 takes a mebibyte at most.
    const { etag, expanded_config, expanded_devices, ...own } = found;
    const [path, headers] = [pathOf(found.name), ifUnchanged(found)];
    return this.#api.change({ doing, method: "PUT", path, headers, body: { ...own, ...change }, timeoutMs });
  }

  async addresses(record: InstanceRecord): Promise<{ device: string; address: string }[]> {
    const path = `${pathOf(record.name)}/state`;
    return nicAddresses(record, await this.#api.get(instanceStateRecord, `read the state of ${record.name}`, path));
  }

  async idle(name: string): Promise<void> {
    const deadline = performance.now() + patienceMs;
    while ((await this.#atWork()).has(name)) {
      if (performance.now() > deadline) {
        throw new GrigriError("timeout", `LXD is still working on ${name}`, {
          hint: `see "${this.#api.command("operation list")}"`,
        });
      }
      await pause(lookEveryMs);
    }
  }

  async #lostRace(name: string, error: unknown): Promise<boolean> {
    if (!hasCode(error, "cloud-failed")) return false;
    if (error instanceof Rejection && error.status === 412) return true;
    // The words cover LXD's own work, which has no operation. A rival that has one may still be at it, or have deleted it.
    const words = /instance is (busy|running)|already (running|stopped)|operation has now succeeded|etag/i;
    return words.test(error.detail ?? "") || (await this.#atWork()).has(name) || !(await this.find(name));
  }

  async #atWork(): Promise<ReturnType<typeof namesAtWork>> {
    const byStatus = await this.#api.get(operationsByStatus, "list the operations", "/1.0/operations", {
      recursion: "2",
    });
    return namesAtWork(Object.values(byStatus ?? {}).flat());
  }

  /** Addresses cost a call each, and other machines' agents report their own. */
  async #withAddresses(record: InstanceRecord, instance: Instance): Promise<Instance> {
    if (instance.mark?.role !== "controller" || instance.state !== "running") return instance;
    const found = await this.addresses(record).catch(unless(400, 404, 500));
    return { ...instance, addresses: found?.map(({ address }) => address) ?? [] };
  }
}
