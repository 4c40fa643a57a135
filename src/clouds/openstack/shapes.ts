/** The fields that we read of OpenStack's records. Those that Ocata or an optional extension may lack are optional. */
import type { Strings } from "../../base/records.ts";

export interface Resource {
  readonly id: string;
  readonly project_id?: string;
  readonly tenant_id?: string;
}

export interface Described extends Resource {
  readonly description?: string | null;
}

export interface TokenRecord {
  readonly issued_at?: string;
  readonly expires_at: string;
  readonly project?: { readonly id: string; readonly name: string };
  readonly catalog?: readonly {
    readonly id?: string;
    readonly type: string;
    readonly endpoints: readonly Readonly<{ interface: string; url: string; region_id?: string; region?: string }>[];
  }[];
}

export interface ServerRecord extends Resource {
  readonly name: string;
  readonly status: string;
  readonly metadata?: Strings;
  readonly addresses?: Readonly<Record<string, readonly Readonly<{ addr: string; "OS-EXT-IPS:type"?: string }>[]>>;
  readonly fault?: { readonly message?: string };
  readonly "OS-EXT-STS:task_state"?: string | null;
  readonly "OS-EXT-AZ:availability_zone"?: string | null;
  readonly "OS-SRV-USG:launched_at"?: string | null;
  readonly "os-extended-volumes:volumes_attached"?: readonly Readonly<{
    id: string;
    delete_on_termination?: boolean;
  }>[];
}

export interface FlavorRecord extends Resource {
  readonly name: string;
  readonly vcpus: number;
  /** MiB. */
  readonly ram: number;
  /** GiB. */
  readonly disk: number;
  readonly "OS-FLV-DISABLED:disabled"?: boolean;
}

export interface ImageRecord extends Resource {
  readonly name: string | null;
  readonly status: string;
  readonly visibility: string;
  readonly owner: string | null;
  readonly created_at: string;
  readonly min_ram?: number;
  readonly min_disk?: number;
  readonly os_distro?: string;
  readonly os_version?: string;
  readonly architecture?: string;
  /** Nova's newer name for it. */
  readonly hw_architecture?: string;
  readonly disk_format?: string | null;
  /** Set on a snapshot of a server's disk. */
  readonly instance_uuid?: string;
  /** Set on a snapshot of a server that boots from a volume. */
  readonly block_device_mapping?: string;
}

export interface NetworkRecord extends Resource {
  readonly name: string;
  readonly shared: boolean;
  readonly subnets: readonly string[];
  readonly port_security_enabled?: boolean;
  readonly "router:external"?: boolean;
}

export interface RouterRecord extends Resource {
  readonly external_gateway_info: { readonly network_id: string } | null;
}

export interface PortRecord extends Described {
  readonly network_id: string;
  readonly device_id: string;
  readonly device_owner: string;
  readonly fixed_ips: readonly { readonly ip_address: string }[];
  readonly security_groups?: readonly string[];
  readonly port_security_enabled?: boolean;
  readonly revision_number?: number;
}

export interface AddressRecord extends Described {
  readonly floating_ip_address: string;
  readonly port_id: string | null;
}

export interface RuleFields {
  readonly security_group_id: string;
  readonly direction: "ingress" | "egress";
  readonly ethertype: string;
  readonly protocol: string | number | null;
  readonly port_range_min: number | null;
  readonly port_range_max: number | null;
  readonly remote_ip_prefix: string | null;
  readonly remote_group_id: string | null;
  readonly remote_address_group_id?: string | null;
}

export interface RuleRecord extends Described, RuleFields {}

export interface GroupRecord extends Described {
  readonly name: string;
  readonly security_group_rules?: readonly RuleRecord[];
}

export interface VolumeRecord extends Resource {
  readonly name: string | null;
  readonly status: string;
  /** GiB. */
  readonly size: number;
  readonly metadata?: Strings;
  readonly attachments: readonly Readonly<{ server_id: string | null; host_name?: string | null }>[];
  readonly "os-vol-tenant-attr:tenant_id"?: string;
}
