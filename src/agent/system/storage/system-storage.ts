/** Storage on a real machine: the records, the order of steps, and which medium serves which instance. */
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { describeError, GrigriError } from "../../../base/errors.ts";
import { isWithin } from "../../../base/mount-points.ts";
import { same } from "../../../base/records.ts";
import type { StorageContext } from "../../../base/volumes.ts";
import type { MachineStorage, Note } from "../../ports.ts";
import { installBootUnit, removeBootUnit } from "./boot-unit.ts";
import { cloudDisk } from "./cloud-disk.ts";
import { onDevice } from "./devices.ts";
import { boundFolder, cloudMount, memory, plainFolder } from "./folders.ts";
import { loopFile } from "./loop.ts";
import { type Attaching, type Job, type Medium, refusal } from "./medium.ts";
import { choosePoint } from "./mounting.ts";
import type { StoragePlaces } from "./places.ts";
import { type StorageRecord, StorageRecords } from "./records.ts";

/** How long all missing disks together are waited for. */
const usualPatienceMs = { hook: 60_000, boot: 10_000 };

type Wait = Pick<Attaching, "deadline" | "signal">;

/** One location may lie within another. */
const outerFirst = (a: StorageContext, b: StorageContext): number => a.location.length - b.location.length;

export class SystemStorage implements MachineStorage {
  readonly #places: StoragePlaces;
  readonly #program: readonly string[];
  readonly #patienceMs: typeof usualPatienceMs;
  readonly #records: StorageRecords;

  /** `program` is the command line that starts this agent. */
  constructor(places: StoragePlaces, program: readonly string[], patienceMs = usualPatienceMs) {
    this.#places = places;
    this.#program = program;
    this.#patienceMs = patienceMs;
    this.#records = new StorageRecords(places.records);
  }

  async prepare(
    wanted: readonly StorageContext[],
    how: { note: Note; signal: AbortSignal },
  ): Promise<StorageContext[]> {
    const wait = { deadline: performance.now() + this.#patienceMs.hook, signal: how.signal };
    const locations = new Map<string, string>();
    for (const storage of wanted.toSorted(outerFirst)) {
      how.signal.throwIfAborted();
      locations.set(storage.id, await diagnosed("attach", storage, () => this.#prepare(storage, how.note, wait)));
    }
    return wanted.map((storage) => ({ ...storage, location: locations.get(storage.id) ?? storage.location }));
  }

  async release(ids: readonly string[], { note, lazily }: { note: Note; lazily: boolean }): Promise<void> {
    for (const record of this.#innerFirst((id) => ids.includes(id))) await this.#release(record, note, lazily);
  }

  async discard(ids: readonly string[]): Promise<void> {
    for (const record of this.#innerFirst((id) => ids.includes(id))) {
      if (record.state !== "wanted") await this.#discard(record);
    }
  }

  async keepOnly(ids: readonly string[], note: Note): Promise<void> {
    const others = this.#innerFirst((id) => !ids.includes(id));
    for (const record of others) {
      try {
        await this.#discard(await this.#release(record, note, true));
        if (this.#places.canMount && this.#records.all().length === 1) removeBootUnit(this.#places.systemdUnits);
        this.#records.forget(record.storage.id);
      } catch (error) {
        // Its record stays, so the next assignment tries again.
        note("ERROR", describeError(error));
      }
    }
  }

  /** Brings back, at a boot, what hooks have been given. Formats nothing, and leaves what fails to the next hook. */
  async restore(note: Note): Promise<void> {
    const deadline = performance.now() + this.#patienceMs.boot;
    const missing: string[] = [];
    for (const record of this.#innerFirst(() => true).toReversed()) {
      const { state, handedOver, point, storage } = record;
      if (state !== "wanted" || !handedOver || missing.some((outer) => point && isWithin(point, outer))) continue;
      const job = Object.assign(this.#job(record, note), { deadline, expectsData: true });
      await diagnosed("attach", storage, () => this.#mediumOf(storage).attach(job)).catch((error) => {
        if (point) missing.push(point);
        note("ERROR", describeError(error));
      });
    }
  }

  async #prepare(storage: StorageContext, note: Note, wait: Wait): Promise<string> {
    const medium = this.#mediumOf(storage);
    const job = this.#job(await this.#enrol(storage, note), note);
    if (this.#places.canMount && medium !== cloudMount) installBootUnit(this.#places.systemdUnits, this.#program);
    const expectsData = job.record.handedOver || (storage.used && !job.record.erased);
    const location = await medium.attach(Object.assign(job, wait, { expectsData }));
    if (!job.record.handedOver) job.update({ handedOver: true });
    return location;
  }

  /** Resolves to its record, saved as wanted. */
  async #enrol(storage: StorageContext, note: Note): Promise<StorageRecord> {
    if (!/^\w[\w.-]*\/\d+$/.test(storage.id)) throw refusal("that is no id for storage");
    let known = this.#records.find(storage.id);
    if (known?.state === "wanted") {
      if (same({ ...known.storage, used: storage.used, size: storage.size }, storage)) return known;
      // It has gone to another unit of this machine.
      known = await this.#release(known, note, false);
    }
    // A hook whose success was lost runs again. What is left of the data that it gave up must not pass for all of it.
    if (known?.state === "discarded") known = await this.#discard(known);

    const point = this.#pointOf(storage);
    const rival = point && this.#records.all().find((other) => other.state === "wanted" && other.point === point);
    if (rival) {
      throw refusal(
        `${rival.storage.id} is at ${storage.location} already`,
        "two units whose stores have the same location need a machine each",
      );
    }
    const blank = { uuid: randomUUID(), handedOver: false, erased: false, formatting: false };
    const madePoint = known?.point === point && known.madePoint;
    return this.#records.save({ ...blank, ...known, storage, point, madePoint, state: "wanted" });
  }

  #pointOf({ id, kind, location }: StorageContext): string {
    if (kind === "block") return "";
    return this.#places.canMount ? choosePoint(location, this.#places) : join(this.#places.locations, id);
  }

  async #release(record: StorageRecord, note: Note, lazily: boolean): Promise<StorageRecord> {
    if (record.state !== "wanted") return record;
    const job = this.#job(record, note);
    await diagnosed("detach", record.storage, () => this.#mediumOf(record.storage).detach(job, lazily));
    job.update({ state: "released" });
    return job.record;
  }

  async #discard(record: StorageRecord): Promise<StorageRecord> {
    const { erase } = this.#mediumOf(record.storage);
    if (!erase) return record;
    const job = this.#job(record, () => {});
    if (record.state !== "discarded") job.update({ state: "discarded", handedOver: false, erased: true });
    await diagnosed("delete", record.storage, () => erase(job));
    return job.record;
  }

  #innerFirst(isChosen: (id: string) => boolean): StorageRecord[] {
    const chosen = this.#records.all().filter(({ storage }) => isChosen(storage.id));
    return chosen.sort((a, b) => outerFirst(b.storage, a.storage));
  }

  #job(record: StorageRecord, note: Note): Job {
    const job = {
      places: this.#places,
      record,
      note,
      update: (change: Partial<StorageRecord>): void => {
        job.record = this.#records.save({ ...job.record, ...change });
      },
    };
    return job;
  }

  #mediumOf({ kind, source }: StorageContext): Medium {
    const hasDevice = source.provider === "loop" || (source.provider === "volume" && source.serial !== null);
    if (kind === "block" && !hasDevice) throw refusal(`${source.provider} storage cannot be a block device`);
    if (!this.#places.canMount) {
      if (source.provider === "rootfs") return plainFolder;
      throw refusal(
        `${source.provider} storage needs a machine of its own, and this one is only a folder`,
        'take a filesystem from the "rootfs" pool, or use another cloud; "grigri doctor local" says what isolated machines need',
      );
    }
    if (hasDevice) return onDevice(source.provider === "loop" ? loopFile : cloudDisk);
    return source.provider === "volume" ? cloudMount : source.provider === "tmpfs" ? memory : boundFolder;
  }
}

async function diagnosed<T>(verb: string, { id }: StorageContext, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    const hint = cause instanceof GrigriError ? cause.hint : undefined;
    throw new GrigriError("storage-failed", `cannot ${verb} storage ${id}`, {
      cause,
      detail: describeError(cause),
      hint,
    });
  }
}
