import { randomUUID } from "node:crypto";
import { lstatSync, rmSync } from "node:fs";
import { loadavg } from "node:os";
import { join } from "node:path";
import { describeError, GrigriError } from "../../base/errors.ts";
import type { Capacity, CloudFacts, Instance, InstanceState } from "../../base/instances.ts";
import { machineTag } from "../../base/names.ts";
import type { PortRange, Publication } from "../../base/port-range.ts";
import { type Strings, same } from "../../base/records.ts";
import { localRebootFile } from "../../base/tasks.ts";
import type { Cloud, InstanceRef, InstanceSpec, Scope } from "../cloud.ts";
import { removeTree } from "./folders.ts";
import { hostArchitecture, hostCapacity } from "./host.ts";
import {
  Inventory,
  type Machine,
  type MachineRecord,
  type Place,
  placeOf,
  placesInUse,
  type Unreadable,
  withSharedLock,
} from "./inventory.ts";
import { type Isolation, shutdownGraceMs } from "./isolation.ts";
import { logTail } from "./launch.ts";
import { sweepLocks, withLock } from "./lock.ts";
import { readWithin } from "./read-within.ts";
import { checkName, checkSpec, eachPort } from "./requests.ts";

const longestEvidence = 16_384;

/** Marks, states and locks. How a machine runs is up to the `Isolation`. */
export class LocalCloud implements Cloud {
  /** An instance appears by one rename, which its creator makes itself. */
  readonly settleMs = 0;
  readonly #folder: string;
  readonly #isolation: Isolation;
  readonly #inventory: Inventory;

  constructor(folder: string, isolation: Isolation) {
    this.#folder = folder;
    this.#isolation = isolation;
    this.#inventory = new Inventory(folder);
  }

  describe(): Promise<CloudFacts> {
    return diagnosed("describe this host", async () => ({
      identity: `local:${this.#folder}`,
      bases: [this.#isolation.base()],
      architecture: hostArchitecture(),
      constraints: ["arch", ...this.#isolation.limits()],
      zones: [],
      isolated: this.#isolation.isolated,
    }));
  }

  async capacity(): Promise<Capacity> {
    return hostCapacity();
  }

  list(controller: string): Promise<Instance[]> {
    return diagnosed("list the local machines", async () =>
      this.#inventory
        .all()
        .filter(({ record }) => !record || record.mark?.controller === controller)
        .map((machine) => this.#instance(machine)),
    );
  }

  create(spec: InstanceSpec): Promise<Instance> {
    const { mark, constraints } = spec;
    const add = async (): Promise<Instance> => {
      const existing = this.#inventory.find(mark.name);
      if (existing && same(existing.record?.mark, mark)) return this.#instance(existing);
      if (existing) throw new GrigriError("cloud-refused", `cannot create ${mark.name}: ${existing.folder} exists`);
      const taken = new Set(this.#inventory.all().flatMap(({ record }) => record?.address ?? []));
      const record: MachineRecord = {
        version: 1,
        nonce: randomUUID(),
        mark,
        name: mark.name,
        address: this.#isolation.chooseAddress(taken),
        intent: "run",
        mem: constraints.mem || undefined,
        cores: constraints.cores || undefined,
      };
      const fill = (folder: string): Promise<void> => this.#isolation.build(folder, record, spec.seed);
      return this.#instance(await this.#inventory.add(record, fill));
    };
    return this.#locked("create", mark.name, async (place) => {
      checkSpec(spec);
      if (!this.#inventory.find(place.name)) await this.#forget(place);
      return withSharedLock(this.#folder, add);
    });
  }

  start(ref: InstanceRef): Promise<void> {
    return this.#locked("start", ref.mark.name, async () => {
      const machine = this.#ours(ref) ?? missing(ref);
      if (machine.record.intent === "remove") {
        throw new GrigriError("cloud-refused", `cannot start ${machine.name}: it is partly deleted`);
      }
      if (machine.record.intent === "stop") this.#inventory.update(machine, { intent: "run" });
      if (this.#wantsReboot(machine)) {
        await this.#isolation.halt(machine, shutdownGraceMs);
        rmSync(this.#rebootFile(machine), { force: true });
      }
      if (!this.#isolation.isUp(machine)) await this.#isolation.boot(machine);
    });
  }

  stop(ref: InstanceRef): Promise<void> {
    return this.#locked("stop", ref.mark.name, async () => {
      const machine = this.#ours(ref);
      if (machine?.record.intent === "run") this.#inventory.update(machine, { intent: "stop" });
      if (machine) await this.#isolation.halt(machine, shutdownGraceMs);
    });
  }

  remove(ref: InstanceRef): Promise<void> {
    return this.#locked("remove", ref.mark.name, async (place) => {
      const machine = this.#ours(ref);
      if (machine) this.#inventory.update(machine, { intent: "remove" });
      await this.#forget(place);
      if (machine) await this.#inventory.delete(machine);
    });
  }

  release(ref: InstanceRef): Promise<void> {
    return this.#locked("release", ref.mark.name, async ({ name }) => {
      const isReleased = (): boolean => this.#inventory.find(name)?.record?.mark === null;
      const machine = isReleased() ? undefined : this.#ours(ref);
      if (!machine) return;
      await this.#isolation.publish(machine, [], []);
      this.#inventory.update(machine, { mark: null });
      if (!isReleased()) throw new GrigriError("cloud-failed", `cannot release ${name}: its mark is still there`);
    });
  }

  bootLog(ref: InstanceRef): Promise<string> {
    return diagnosed(`read the log of ${ref.mark.name}`, async () => {
      checkName(ref.mark.name);
      return logTail((this.#ours(ref) ?? missing(ref)).log);
    });
  }

  evidence(ref: InstanceRef): Promise<Strings> {
    const path = `/var/log/juju/${machineTag(ref.mark.machine)}.log`;
    const { memory, freeMemory } = hostCapacity();
    const host = `${freeMemory} of ${memory} MiB of memory are free, and the load is ${loadavg()[0]?.toFixed(1)}`;
    return this.readFile(ref, path)
      .catch(describeError)
      .then((log = "the agent has written none") => ({ "agent's log": log.slice(-longestEvidence), host }));
  }

  readFile(ref: InstanceRef, path: string): Promise<string | undefined> {
    return diagnosed(`read ${path} on ${ref.mark.name}`, async () => {
      checkName(ref.mark.name);
      return readWithin(this.#isolation.filesOf(this.#ours(ref) ?? missing(ref)), path);
    });
  }

  /** For a client on this host, in place of an sshd. */
  entrance(ref: InstanceRef, user: string | undefined): Promise<string[]> {
    return diagnosed(`enter ${ref.mark.name}`, async () => {
      checkName(ref.mark.name);
      const machine = this.#ours(ref);
      if (machine && this.#isolation.isUp(machine)) return this.#isolation.entrance(machine, user);
      throw new GrigriError("unavailable", `cannot enter machine ${ref.mark.machine}: it is not running on this host`, {
        hint: `a local machine is entered from its controller's host; there, see "grigri why ${ref.mark.machine}"`,
      });
    });
  }

  publish(ref: InstanceRef, ports: readonly PortRange[], previous: readonly Publication[]): Promise<Publication[]> {
    return this.#locked("publish the ports of", ref.mark.name, async () => {
      const wanted = eachPort(ref.mark.name, ports);
      const machine = this.#ours(ref);
      if (!machine) return wanted.length === 0 ? [] : missing(ref);
      return this.#isolation.publish(machine, wanted, previous);
    });
  }

  removeShared({ controller, model }: Scope): Promise<void> {
    return diagnosed("clear the local cloud", async () => {
      const left = this.#inventory.all().filter(({ name, record }) => {
        if (!record) return model === undefined;
        const { mark } = record;
        return mark?.name === name && mark.controller === controller && (model === undefined || mark.model === model);
      });
      if (left.length > 0) {
        throw new GrigriError("leftovers", "cannot clear the local cloud: it still has machines", {
          detail: left.map((machine) => (machine.record ? machine.folder : machine.reason)).join(", "),
        });
      }
      // All models share one network, so a model has nothing of its own beside its machines.
      if (model !== undefined) return;
      await this.#windDown(async (place) => {
        if (!this.#inventory.find(place.name)) await this.#forget(place);
      });
      await withSharedLock(this.#folder, async () => {
        if (this.#inventory.all().length === 0) await this.#isolation.removeShared();
      });
      sweepLocks(this.#folder);
    });
  }

  /** Halts everything but released machines, and leaves each machine's intent as it is. */
  park(): Promise<void> {
    return diagnosed("halt the local cloud", () =>
      this.#windDown(async (place) => {
        const released = this.#inventory.find(place.name)?.record?.mark === null;
        if (!released) await this.#isolation.halt(place, shutdownGraceMs);
      }),
    );
  }

  /** Does `work` on each machine that may have processes, then ends what they shared, unless one still needs it. */
  async #windDown(work: (place: Place) => Promise<void>): Promise<void> {
    const places = placesInUse(this.#folder);
    const results = await Promise.allSettled(places.map(({ name }) => this.#locked("halt", name, work)));
    for (const result of results) if (result.status === "rejected") throw result.reason;
    await withSharedLock(this.#folder, async () => {
      if (!placesInUse(this.#folder).some((place) => this.#isolation.isUp(place))) await this.#isolation.haltShared();
      await this.#inventory.tidy();
    });
  }

  async #forget(place: Place): Promise<void> {
    await this.#isolation.halt(place, 0);
    await removeTree(place.runFolder);
  }

  #locked<T>(verb: string, name: string, work: (place: Place) => Promise<T>): Promise<T> {
    return diagnosed(`${verb} ${name}`, async () => {
      checkName(name);
      return withLock(this.#folder, `machine-${name}`, () => work(placeOf(this.#folder, name)));
    });
  }

  /** Undefined if it is gone. */
  #ours({ mark, id }: InstanceRef): Machine | undefined {
    const found = this.#inventory.find(mark.name);
    if (!found) return undefined;
    if (found.record && same(found.record.mark, mark) && (id === null || id === found.id)) return found;
    throw new GrigriError("not-ours", `left ${mark.name} alone: it is not the machine that this controller made`, {
      detail: found.record ? "its mark or id differs" : found.reason,
      hint: `look at ${found.folder}, and delete it if nobody needs it`,
    });
  }

  #instance(machine: Machine | Unreadable): Instance {
    const { id, name, record } = machine;
    if (!record) return { id, name, mark: null, state: "unknown", addresses: [] };
    return { id, name, mark: record.mark, state: this.#state(machine), addresses: [record.address] };
  }

  #rebootFile(machine: Machine): string {
    return join(this.#isolation.filesOf(machine), localRebootFile);
  }

  /** Such a machine is listed as down, and so is started again. */
  #wantsReboot(machine: Machine): boolean {
    return lstatSync(this.#rebootFile(machine), { throwIfNoEntry: false })?.isFile() === true;
  }

  #state(machine: Machine): InstanceState {
    if (machine.record.intent === "remove") return "half-made";
    if (this.#isolation.isUp(machine) && !this.#wantsReboot(machine)) return "running";
    return machine.record.intent === "stop" ? "stopped" : "down";
  }
}

function missing({ mark }: InstanceRef): never {
  throw new GrigriError("not-found", `local machine ${mark.name} not found`);
}

async function diagnosed<T>(action: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    if (cause instanceof GrigriError) throw cause;
    throw new GrigriError("cloud-failed", `cannot ${action}`, { cause, detail: describeError(cause) });
  }
}
