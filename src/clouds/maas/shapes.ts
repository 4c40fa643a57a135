/** The parts of MAAS's replies that are read. A field that older servers lack is optional. */
import type { Strings } from "../../base/records.ts";

export const status = {
  ready: 4,
  deployed: 6,
  deploying: 9,
  allocated: 10,
  failedDeployment: 11,
  releasing: 12,
  failedReleasing: 13,
  erasing: 14,
  failedErasing: 15,
} as const;

export type Named = Readonly<{ name: string }>;

export interface VlanRecord {
  readonly id: number;
  readonly vid: number;
  readonly fabric: string;
  readonly dhcp_on: boolean;
  readonly external_dhcp: string | null;
  readonly relay_vlan: object | null;
  readonly primary_rack: string | null;
  readonly secondary_rack: string | null;
}

export interface SubnetRecord {
  readonly id: number;
  readonly cidr: string;
  readonly gateway_ip: string | null;
  readonly dns_servers: readonly string[] | null;
  readonly space: string;
  readonly vlan: VlanRecord;
}

export interface SpaceRecord extends Named {
  readonly id: number;
  readonly subnets: readonly SubnetRecord[];
}

export interface InterfaceRecord extends Named {
  readonly id: number;
  readonly type: string;
  readonly mac_address: string;
  readonly vlan: VlanRecord | null;
  readonly links: readonly Readonly<{ mode: string; ip_address?: string; subnet?: SubnetRecord }>[];
}

type Mountable = Readonly<{ filesystem: Readonly<{ mount_point: string | null }> | null }>;

export interface DiskRecord extends Mountable {
  /** Bytes. */
  readonly size: number;
  readonly partitions: readonly Mountable[];
}

export interface NodeRecord {
  readonly system_id: string;
  readonly hostname: string;
  readonly interface_set: readonly InterfaceRecord[];
}

export interface MachineRecord extends NodeRecord {
  readonly fqdn: string;
  readonly status: number;
  readonly status_name: string;
  readonly status_message: string | null;
  readonly error_description?: string | null;
  readonly owner: string | null;
  readonly owner_data: Strings;
  readonly locked?: boolean;
  /** As in `amd64/generic`. */
  readonly architecture: string | null;
  readonly cpu_count: number;
  /** MiB. */
  readonly memory: number;
  readonly tag_names: readonly string[];
  readonly zone: Named;
  readonly pool?: Named | null;
  readonly power_type: string;
  readonly power_state: string;
  readonly ip_addresses: readonly string[];
  readonly boot_interface: InterfaceRecord | null;
  readonly boot_disk?: DiskRecord | null;
  readonly blockdevice_set?: readonly DiskRecord[];
}

export interface DeviceRecord extends NodeRecord {
  readonly parent: string | null;
  readonly description?: string;
}

export interface VmHostRecord extends Named {
  readonly pool?: Named | null;
}

export interface RackRecord extends NodeRecord {
  readonly service_set: readonly Readonly<{ name: string; status: string; status_info: string }>[];
}

export interface EventRecord {
  readonly id: number;
  readonly level: string;
  readonly type: string;
  readonly description: string;
  /** As in `Fri, 07 Dec. 2018 20:11:08`, in the server's time zone. */
  readonly created: string;
}

export interface ImageRecord extends Named {
  readonly id: number;
  /** As in `amd64/ga-22.04`. */
  readonly architecture: string;
  readonly sets?: Readonly<Record<string, Readonly<{ complete: boolean }>>>;
}
