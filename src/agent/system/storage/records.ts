/** What the machine has set up, written down before each step that would need undoing. */
import type { StorageContext } from "../../../base/volumes.ts";
import { readVersioned, writeDurably } from "../../../host/files.ts";

export interface StorageRecord {
  readonly storage: StorageContext;
  /** Its location with no links in it, as the kernel will name the mount. Empty for a block device. */
  readonly point: string;
  /** Of the filesystem that we make, and in the name of a loop device's file. */
  readonly uuid: string;
  /** `discarded` from before the first of its data is deleted. */
  readonly state: "wanted" | "released" | "discarded";
  /** A hook has been given it, whatever the controller has heard. */
  readonly handedOver: boolean;
  /** We deleted its data ourselves, so its being empty is no surprise. */
  readonly erased: boolean;
  /** Set from when its disk was proved blank until the filesystem is whole. */
  readonly formatting: boolean;
  readonly madePoint: boolean;
}

interface RecordsFile {
  readonly version: 1;
  readonly records: readonly StorageRecord[];
}

export class StorageRecords {
  readonly #file: string;
  #records: readonly StorageRecord[] | undefined;

  constructor(file: string) {
    this.#file = file;
  }

  all(): readonly StorageRecord[] {
    this.#records ??= readVersioned<RecordsFile>(this.#file, 1)?.records ?? [];
    return this.#records;
  }

  find(id: string): StorageRecord | undefined {
    return this.all().find(({ storage }) => storage.id === id);
  }

  /** Survives a power cut once it returns. */
  save(record: StorageRecord): StorageRecord {
    this.#write([...this.#without(record.storage.id), record]);
    return record;
  }

  forget(id: string): void {
    this.#write(this.#without(id));
  }

  #without(id: string): StorageRecord[] {
    return this.all().filter(({ storage }) => storage.id !== id);
  }

  #write(records: readonly StorageRecord[]): void {
    writeDurably(this.#file, JSON.stringify({ version: 1, records } satisfies RecordsFile));
    this.#records = records;
  }
}
