/** The machines in the cloud's folder. A machine's folder appears and vanishes by a rename, so never without its mark. */
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { GrigriError, hasCode } from "../../base/errors.ts";
import type { Mark } from "../../base/instances.ts";
import { flush, readVersioned, writeDurably } from "../../host/files.ts";
import { removeIfEmpty, removeTree, subfolders } from "./folders.ts";
import { withLock } from "./lock.ts";

export interface MachineRecord {
  readonly version: 1;
  /** Tells this machine from an earlier one of the same name. */
  readonly nonce: string;
  /** Null once it has been released. */
  readonly mark: Mark | null;
  readonly name: string;
  readonly address: string;
  readonly intent: "run" | "stop" | "remove";
  /** In MiB. */
  readonly mem?: number | undefined;
  readonly cores?: number | undefined;
}

export interface Place {
  readonly name: string;
  readonly folder: string;
  /** Its processes are recorded apart, so that a copy of its folder does not claim them, nor deleting it lose them. */
  readonly runFolder: string;
  readonly log: string;
}

export interface Machine extends Place {
  readonly id: string;
  readonly record: MachineRecord;
}

export interface Unreadable extends Place {
  readonly id: null;
  readonly record: null;
  readonly reason: string;
}

const recordFile = "machine.json";

export function placeOf(cloudFolder: string, name: string): Place {
  const folder = join(cloudFolder, "machines", name);
  return { name, folder, runFolder: join(cloudFolder, "run", name), log: join(folder, "console.log") };
}

/** Every machine that has processes on record, even if its folder is gone. */
export function placesInUse(cloudFolder: string): Place[] {
  return subfolders(join(cloudFolder, "run")).map((name) => placeOf(cloudFolder, name));
}

/** Guards the choice of addresses, the staging folder and the network. Taken after a machine's lock, never before. */
export function withSharedLock<T>(cloudFolder: string, work: () => Promise<T>): Promise<T> {
  return withLock(cloudFolder, "shared", work);
}

export class Inventory {
  readonly #folder: string;
  readonly #machines: string;
  /** Where a folder is while it is not yet, or no longer, a machine. */
  readonly #staging: string;

  constructor(folder: string) {
    this.#folder = folder;
    this.#machines = join(folder, "machines");
    this.#staging = join(folder, "staging");
  }

  all(): (Machine | Unreadable)[] {
    return subfolders(this.#machines).flatMap((name) => this.find(name) ?? []);
  }

  find(name: string): Machine | Unreadable | undefined {
    const place = placeOf(this.#folder, name);
    const path = join(place.folder, recordFile);
    let reason = `${path} is missing or damaged`;
    try {
      const record = readVersioned<MachineRecord>(path, 1);
      if (record?.nonce && record.mark !== undefined) return machineAt(place, record);
    } catch (error) {
      if (!hasCode(error, "storage-failed", "newer-format")) throw error;
      reason = error.message;
    }
    return existsSync(place.folder) ? { ...place, id: null, record: null, reason } : undefined;
  }

  /** Needs the shared lock. */
  async add(record: MachineRecord, fill: (folder: string) => Promise<void>): Promise<Machine> {
    const place = placeOf(this.#folder, record.name);
    await removeTree(this.#staging);
    try {
      mkdirSync(this.#staging, { mode: 0o700 });
      await fill(this.#staging);
      writeDurably(join(this.#staging, recordFile), JSON.stringify(record));
      mkdirSync(this.#machines, { recursive: true });
    } catch (cause) {
      await removeTree(this.#staging);
      if (hasCode(cause, "cloud-refused")) throw cause;
      throw new GrigriError("cloud-refused", `cannot make the files of ${record.name} in ${this.#folder}`, {
        cause,
        detail: cause instanceof Error ? cause.message : undefined,
        hint: "check the folder's permissions and the disk's free space",
      });
    }
    renameSync(this.#staging, place.folder);
    flush(this.#machines);
    flush(this.#folder);
    return machineAt(place, record);
  }

  update(machine: Machine, change: Partial<MachineRecord>): void {
    writeDurably(join(machine.folder, recordFile), JSON.stringify({ ...machine.record, ...change }));
  }

  /** The mark goes last, so that a removal that is cut short still shows. */
  async delete(machine: Machine): Promise<void> {
    for (const name of subfolders(machine.folder)) await removeTree(join(machine.folder, name));
    await withSharedLock(this.#folder, async () => {
      await removeTree(this.#staging);
      renameSync(machine.folder, this.#staging);
      flush(this.#machines);
      await removeTree(this.#staging);
    });
  }

  /** Needs the shared lock. */
  async tidy(): Promise<void> {
    await removeTree(this.#staging);
    removeIfEmpty(this.#machines);
    removeIfEmpty(join(this.#folder, "run"));
  }
}

function machineAt(place: Place, record: MachineRecord): Machine {
  // The folder's name is part of the id, so that a copy has another.
  const digest = createHash("sha256").update(`${record.nonce} ${place.name}`).digest("hex");
  return { ...place, id: `local-${digest.slice(0, 12)}`, record };
}
