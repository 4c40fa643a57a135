/** The parts of LXD's replies that are read here. Go writes an empty map or list as null. */
import type { Strings } from "../../base/records.ts";

export type Devices = Readonly<Record<string, Strings>>;

export interface ServerRecord {
  readonly auth: string;
  /** "unix" on the socket. */
  readonly auth_user_method?: string;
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

export interface ProjectRecord {
  readonly config: Strings | null;
  readonly used_by?: readonly string[] | null;
  /** Those that were asked about, and that the client has. */
  readonly access_entitlements?: readonly string[];
}

export interface InstanceRecord {
  readonly name: string;
  readonly description?: string;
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
  /** URLs, by kind. */
  readonly resources: Readonly<Record<string, readonly string[] | null>> | null;
  readonly metadata: Readonly<{ entity_url?: string; return?: number; output?: Strings }> | null;
  /** From LXD 6.8, one for each instance of `lxc stop --all` and the like. */
  readonly children?: readonly Operation[];
}

export interface NetworkRecord {
  readonly type: string;
  readonly managed: boolean;
  /** Empty for a client that may not change the network. */
  readonly config: Strings | null;
}

export interface NetworkStateRecord {
  readonly addresses: readonly { family: string; address: string }[] | null;
}

export interface MemberRecord {
  readonly server_name: string;
  readonly url: string;
  readonly status: string;
}
