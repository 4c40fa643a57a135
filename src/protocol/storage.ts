/** The document that `storage --format json` prints: Juju 3.6's. Empty maps are left out. */
import type { StorageKind } from "../base/volumes.ts";
import type { StatusEntry } from "./status-entry.ts";

export interface UnitAttachment {
  readonly machine: string;
  /** Of a filesystem. */
  readonly location?: string;
  readonly life: "alive" | "dying";
}

export interface StorageStatus {
  readonly kind: StorageKind;
  readonly life: "alive" | "dying";
  /** `pending`, `attaching`, `attached`, `detaching`, `detached`, `destroying` or `error`. */
  readonly status: StatusEntry;
  /** It outlives its unit and its machine. */
  readonly persistent: boolean;
  readonly attachments?: { readonly units: Readonly<Record<string, UnitAttachment>> };
}

/** What holds a storage instance: a filesystem, or for a block device, a volume. */
export interface BackingStatus extends Omit<StorageStatus, "kind"> {
  readonly "provider-id"?: string;
  /** The storage instance's id. */
  readonly storage: string;
  readonly pool: string;
  /** MiB. */
  readonly size: number;
}

export interface StorageDocument {
  readonly storage?: Readonly<Record<string, StorageStatus>>;
  /** These two are keyed by the number of the storage instance. A filesystem on a cloud's volume is in both. */
  readonly filesystems?: Readonly<Record<string, BackingStatus>>;
  readonly volumes?: Readonly<Record<string, BackingStatus>>;
}
