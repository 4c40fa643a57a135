/** The parts of LXD's replies that are read here. Go writes an empty map or list as null. */
import type { Strings } from "../../base/records.ts";

export type Devices = Readonly<Record<string, Strings>>;

export interface ServerRecord {
  readonly auth: string;
  readonly api_extensions: readonly string[];
  /** Only for a trusted client. */
  readonly environment?: Readonly<{
    server: string;
    /** As in "lxc | qemu". */
    driver?: string;
    server_name: string;
    server_clustered: boolean;
    certificate_fingerprint: string;
    architectures: readonly string[];
    addresses: readonly string[] | null;
  }>;
}

export interface InstanceRecord {
  readonly name: string;
  /** "container" or "virtual-machine". */
  readonly type: string;
  readonly status: string;
  /** Null if its cluster member is offline. */
  readonly config: Strings | null;
  readonly expanded_config: Strings | null;
  readonly devices: Devices | null;
  readonly expanded_devices: Devices | null;
  readonly last_used_at: string;
  /** "none" outside a cluster. */
  readonly location: string;
}

export interface InstanceStateRecord {
  readonly network: Readonly<
    Record<string, { hwaddr: string; addresses: readonly { family: string; address: string; scope: string }[] | null }>
  > | null;
}

export interface Operation {
  readonly id: string;
  readonly description: string;
  /** Below 200 until it ends; 200 if it succeeded. */
  readonly status_code: number;
  readonly err: string;
  readonly resources: Readonly<{ instances?: readonly string[] }> | null;
  readonly metadata: Readonly<{ entity_url?: string; return?: number; output?: Strings }> | null;
}

export interface NetworkRecord {
  readonly type: string;
  readonly managed: boolean;
  readonly config: Strings | null;
}

export interface MemberRecord {
  readonly server_name: string;
  readonly url: string;
  readonly status: string;
}
