/** Volumes as a cloud reports them, and storage as a machine is told of it. */
import { GrigriError, type Problem } from "./errors.ts";
import type { Strings } from "./records.ts";

export type StorageKind = "filesystem" | "block";

/** Their data lives on the machine itself, and goes with the unit. Every cloud has them. */
export const machineProviders: readonly string[] = ["rootfs", "tmpfs", "loop"];

/** A user's word on what a teardown does with volumes. */
export type StorageChoice = "destroy" | "release";

export function storageUndecided(problems: readonly Problem[]): GrigriError {
  return new GrigriError("has-storage", "there is persistent storage, which may hold data", {
    problems,
    hint: "add --destroy-storage to delete it, or --release-storage to leave it on the cloud as yours",
  });
}

/** Written on a volume by the call that creates it. */
export interface VolumeMark {
  readonly version: 1;
  readonly controller: string;
  readonly model: string;
  /** As in `data/0`. */
  readonly storage: string;
  /** The name that it was made for, unique to the attempt. A user's copy inherits the mark, but has another name. */
  readonly name: string;
}

export interface Volume {
  readonly id: string;
  readonly name: string;
  readonly mark: VolumeMark;
  /** `busy` while it is being made, attached, detached or deleted. A `failed` one can only be deleted. */
  readonly state: "busy" | "ready" | "failed";
  /** MiB. */
  readonly size: number;
  /** The id or else the name of each instance that it is attached to, ours or not. */
  readonly attachedTo: readonly string[];
  /** Identifies its disk under `/dev/disk/by-id`, where a name may hold only its start. Null if the cloud mounts it. */
  readonly serial: string | null;
}

/** What a cloud's volumes can be. */
export interface VolumeFacts {
  /** Also the name of its built-in pool. */
  readonly provider: string;
  readonly kinds: readonly StorageKind[];
  /** The settings that a pool of this provider may have. */
  readonly attributes: readonly string[];
}

/** One storage instance of a unit, with all that its agent needs to make it usable. */
export interface StorageContext {
  /** As in `data/0`. Never reused in a model. */
  readonly id: string;
  readonly kind: StorageKind;
  /** MiB. */
  readonly size: number;
  /** Where a filesystem is mounted. Empty for a block device, whose path the agent finds. */
  readonly location: string;
  readonly readOnly: boolean;
  /** It has been handed to a unit before. If its disk looks blank now, something is wrong: it must not be formatted. */
  readonly used: boolean;
  readonly source:
    | { readonly provider: "rootfs" | "tmpfs" | "loop" }
    /** A cloud's volume, attached already. With no serial, the cloud has mounted it at `location`. */
    | { readonly provider: "volume"; readonly serial: string | null };
}

export interface Pool {
  readonly name: string;
  readonly provider: string;
  readonly attributes: Strings;
}
