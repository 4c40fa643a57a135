/** The rows of a model's storage. See entities.ts for the conventions. */
import type { Pool, StorageKind, VolumeMark } from "../base/volumes.ts";

/** What each new unit gets of one store. `size` is in MiB. */
export type StorageTerms = Readonly<{ pool: string; size: number; count: number }>;

export type StorageFate = "remove" | "release";

/** One instance of a charm's store. If a volume holds it, it outlives its unit. */
export type StorageRow = Readonly<{
  /** As in `data/0`. */
  id: string;
  kind: StorageKind;
  since: number;
  /** As it was when this was added. */
  pool: Pool;
  size: number;
  unit: string | null;
  location: string;
  readOnly: boolean;
  /** Its unit has run `storage-attached`, and not yet `storage-detaching`. */
  told: boolean;
  /** It is to be taken from a unit that may be staying. */
  leaving: boolean;
  /** A hook has completed with it, so it is never formatted again. */
  used: boolean;
  /** Set once it is dying: what becomes of its volume. */
  fate: StorageFate | null;
  /** Of the latest attempt to make its volume. `count` is of failures in a row. */
  failure: Readonly<{ cause: string; count: number; failedAt: number; retryMs: number }> | null;
}>;

/** One line of the ledger: a volume that was, or may have been, made. It goes only when the volume has. */
export type VolumeRow = Readonly<{
  /** The volume's name, unique to the attempt. */
  name: string;
  /** Null once no storage wants it. */
  storage: string | null;
  mark: VolumeMark;
  volumeId: string | null;
  /** Whether a list has ever shown it. Until then, absence proves nothing before the cloud has settled. */
  listed: boolean;
  /** It may have been attached, so only a user's word replaces or deletes it. */
  holdsData: boolean;
  /** The name of the instance that it was asked to be attached to, until it is seen to be off it. */
  instance: string | null;
  /** Set once it is seen on that instance. */
  attached: Readonly<{ serial: string | null }> | null;
  fate: Readonly<{ kind: StorageFate; reason: string }> | null;
}>;
