/** The parts of MAAS's replies that are read. A field that older servers lack is optional. */
import * as is from "../shape.ts";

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

const label = is.loose(is.text, null);
const pool = is.optional(is.named);

const vlanRecord = is.record({
  id: is.number,
  vid: is.or(is.number, 0),
  fabric: is.words,
  dhcp_on: is.or(is.flag, false),
  external_dhcp: label,
  relay_vlan: is.anything,
  primary_rack: label,
  secondary_rack: label,
});
export type VlanRecord = is.Shaped<typeof vlanRecord>;

const subnetRecord = is.record({
  id: is.number,
  cidr: is.text,
  gateway_ip: is.or(is.text, null),
  dns_servers: is.anyOf(is.text),
  space: is.or(is.text, "undefined"),
  vlan: vlanRecord,
});
export type SubnetRecord = is.Shaped<typeof subnetRecord>;

export const spaceRecord = is.record({ name: is.text, id: is.number, subnets: is.anyOf(subnetRecord) });

export const interfaceRecord = is.record({
  name: is.words,
  id: is.number,
  type: is.words,
  mac_address: is.words,
  vlan: is.or(vlanRecord, null),
  links: is.anyOf(is.record({ mode: is.words, ip_address: is.optional(is.text), subnet: is.optional(subnetRecord) })),
});
export type InterfaceRecord = is.Shaped<typeof interfaceRecord>;

const mountable = { filesystem: is.or(is.record({ mount_point: label }), null) };

const diskRecord = is.record({
  ...mountable,
  /** Bytes. */
  size: is.loose(is.number, 0),
  partitions: is.anyOf(is.record(mountable)),
});

const node = { system_id: is.id, hostname: is.text, interface_set: is.anyOf(interfaceRecord) };
export type NodeRecord = Pick<MachineRecord, keyof typeof node>;

export const machineRecord = is.record({
  ...node,
  fqdn: is.words,
  status: is.number,
  status_name: is.words,
  status_message: label,
  error_description: label,
  owner: is.nullable(is.id),
  owner_data: is.strings,
  locked: is.optional(is.flag),
  /** As in `amd64/generic`. */
  architecture: label,
  cpu_count: is.loose(is.number, 0),
  /** MiB. */
  memory: is.loose(is.number, 0),
  tag_names: is.anyOf(is.text),
  zone: is.named,
  pool,
  power_type: is.words,
  power_state: is.words,
  ip_addresses: is.anyOf(is.text),
  boot_interface: is.or(interfaceRecord, null),
  boot_disk: is.loose(diskRecord, null),
  blockdevice_set: is.optional(is.listOf(diskRecord)),
});
export type MachineRecord = is.Shaped<typeof machineRecord>;

export const deviceRecord = is.record({ ...node, parent: is.nullable(is.id), description: is.optional(is.text) });
export type DeviceRecord = is.Shaped<typeof deviceRecord>;

export const vmHostRecord = is.record({ name: is.text, pool });

export const rackRecord = is.record({
  ...node,
  service_set: is.anyOf(is.record({ name: is.words, status: is.words, status_info: is.words })),
});
export type RackRecord = is.Shaped<typeof rackRecord>;

const eventRecord = is.record({
  id: is.number,
  level: is.words,
  type: is.text,
  description: is.or(is.text, ""),
  /** As in `Fri, 07 Dec. 2018 20:11:08`, in the server's time zone. */
  created: is.words,
});
export type EventRecord = is.Shaped<typeof eventRecord>;
export const eventPage = is.record({ events: is.listOf(eventRecord) });

export const imageRecord = is.record({
  name: is.text,
  id: is.number,
  /** As in `amd64/ga-22.04`. */
  architecture: is.words,
  sets: is.optional(is.mapOf(is.record({ complete: is.optional(is.flag) }))),
});
export type ImageRecord = is.Shaped<typeof imageRecord>;

export const userRecord = is.record({ username: is.id, is_superuser: is.anything });
export const versionRecord = is.record({ capabilities: is.listOf(is.anything), version: is.words });
export const subnetStatistics = is.record({ num_available: is.number });
export const powerState = is.record({ state: is.words });
