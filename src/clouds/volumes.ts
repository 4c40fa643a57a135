import type { Mark } from "../base/instances.ts";
import type { Strings } from "../base/records.ts";
import type { StorageKind, Volume, VolumeMark } from "../base/volumes.ts";

export interface VolumeSpec {
  /** The volume takes `mark.name` as its name. */
  readonly mark: VolumeMark;
  readonly kind: StorageKind;
  /** MiB, which the cloud may round up. */
  readonly size: number;
  /** The pool's. */
  readonly attributes: Strings;
  /** The zone of the instance that it is for, to be matched if the cloud's volumes have such a zone. */
  readonly zone: string | null;
  /** As in an InstanceSpec. */
  readonly settings: Strings;
}

export interface VolumeRef {
  readonly mark: VolumeMark;
  readonly id: string;
}

type InstanceRef = Readonly<{ mark: Mark; id: string | null }>;

/**
 * A cloud's volumes, which outlive the instances that they are attached to. Its calls end and fail as a Cloud's do, and
 * each change first reads the marks on the volume and the instance. A change may return before it has taken effect, so
 * long as the volume is listed as `busy` until then.
 */
export interface Volumes {
  /** Every volume that carries this controller's mark, copies included. Rejects rather than return a part. */
  list(controller: string): Promise<Volume[]>;
  create(spec: VolumeSpec): Promise<{ readonly id: string }>;
  /** Harmless if it is attached there. `location` and `readOnly` are for a cloud that mounts it itself. */
  attach(volume: VolumeRef, instance: InstanceRef, how: { location: string; readOnly: boolean }): Promise<void>;
  /** Harmless if it is not attached there. Works on a stopped instance too. */
  detach(volume: VolumeRef, instance: InstanceRef): Promise<void>;
  /** Harmless if it is gone. Rejects as `cloud-refused`, naming them, while it has attachments or snapshots. */
  remove(volume: VolumeRef): Promise<void>;
  /** Takes our mark off, and reads that back. From then on the volume is the user's. */
  release(volume: VolumeRef): Promise<void>;
  /**
   * Gives a user's volume our mark and `mark.name`. Rejects as `cloud-refused` if there is no such volume, or it is
   * attached or has a mark. `source` is what a user would call it: its id, or as the cloud's documentation says.
   */
  claim(source: string, mark: VolumeMark): Promise<Volume>;
}
