import type { Strings } from "../base/records.ts";
import type { InstanceRef, Trace } from "./cloud.ts";
import type { Devices } from "./devices.ts";

/** A machine whose own LXD holds containers, as the controller reaches it. */
export interface ContainerHost {
  /** As in "machine 3". */
  readonly name: string;
  readonly instance: InstanceRef;
  /** Sends its agent an `lxd` errand. Rejects as `unreachable` if the agent is away, or leaves before it answers. */
  ask(request: unknown): Promise<unknown>;
  /** The model's settings that clouds read, as they are now. */
  settings(): Strings;
  /** Present if the host's cloud bridges containers. */
  devices(): Devices | undefined;
  readonly trace: Trace;
}
