/** The fields that we read of OpenStack's records. Those that Ocata or an optional extension may lack are optional. */
import * as is from "../shape.ts";

const maybeText = is.optional(is.text);
const maybeFlag = is.optional(is.flag);
const label = is.loose(is.text, undefined);

const owned = { id: is.id, project_id: maybeText, tenant_id: maybeText };
export const resource = is.record(owned);
export type Resource = is.Shaped<typeof resource>;

const marked = { ...owned, description: maybeText };
export const described = is.record(marked);
export type Described = is.Shaped<typeof described>;

export const pageLinks = is.anyOf(is.record({ rel: is.id, href: is.text }));
export const extensionList = is.listOf(is.record({ alias: is.id }));
export const zoneList = is.listOf(is.record({ zoneName: is.text, zoneState: is.record({ available: is.flag }) }));

const endpoint = is.record({ interface: is.text, url: is.text, region_id: maybeText, region: maybeText });
export const tokenRecord = is.record({
  issued_at: is.words,
  expires_at: is.words,
  project: is.optional(is.record({ id: is.id, name: is.words })),
  catalog: is.anyOf(is.record({ id: maybeText, type: is.or(is.text, ""), endpoints: is.anyOf(endpoint) })),
});
export type TokenRecord = is.Shaped<typeof tokenRecord>;

export const serverRecord = is.record({
  ...owned,
  name: is.or(is.text, ""),
  status: is.text,
  metadata: is.strings,
  addresses: is.loose(is.mapOf(is.listOf(is.record({ addr: is.text, "OS-EXT-IPS:type": label }))), undefined),
  fault: is.loose(is.record({ message: label }), undefined),
  "OS-EXT-STS:task_state": maybeText,
  "OS-EXT-AZ:availability_zone": label,
  "OS-SRV-USG:launched_at": maybeText,
  "os-extended-volumes:volumes_attached": is.anyOf(is.record({ id: is.text, delete_on_termination: maybeFlag })),
});
export type ServerRecord = is.Shaped<typeof serverRecord>;

export const actionList = is.listOf(
  is.record({ action: is.words, start_time: is.words, request_id: is.words, message: is.words }),
);

export const flavorRecord = is.record({
  ...owned,
  name: is.words,
  vcpus: is.number,
  /** MiB. */
  ram: is.number,
  /** GiB. */
  disk: is.number,
  "OS-FLV-DISABLED:disabled": maybeFlag,
});
export type FlavorRecord = is.Shaped<typeof flavorRecord>;

/** Anyone may publish an image with any properties, so none of those fails the list. */
export const imageRecord = is.record({
  id: is.id,
  name: label,
  status: is.words,
  visibility: is.words,
  owner: label,
  created_at: is.words,
  min_ram: is.loose(is.number, undefined),
  min_disk: is.loose(is.number, undefined),
  os_distro: label,
  os_version: label,
  architecture: label,
  /** Nova's newer name for it. */
  hw_architecture: label,
  disk_format: label,
  /** Set on a snapshot of a server's disk. */
  instance_uuid: is.anything,
  /** Set on a snapshot of a server that boots from a volume. */
  block_device_mapping: is.anything,
});
export type ImageRecord = is.Shaped<typeof imageRecord>;

export const networkRecord = is.record({
  ...owned,
  name: is.words,
  shared: maybeFlag,
  subnets: is.anyOf(is.text),
  port_security_enabled: maybeFlag,
  "router:external": maybeFlag,
});
export type NetworkRecord = is.Shaped<typeof networkRecord>;

export const routerRecord = is.record({
  ...owned,
  external_gateway_info: is.optional(is.record({ network_id: maybeText })),
});

const fixedIps = is.anyOf(is.record({ ip_address: maybeText }));
/** Contrail lists an address that it has not assigned as null. */
const assignedIps: is.Shape<readonly { ip_address: string }[]> = (value) =>
  fixedIps(value).flatMap(({ ip_address }) => (ip_address ? [{ ip_address }] : []));

export const portRecord = is.record({
  ...marked,
  status: is.words,
  network_id: is.words,
  device_id: is.text,
  device_owner: is.text,
  fixed_ips: assignedIps,
  security_groups: is.optional(is.listOf(is.text)),
  port_security_enabled: maybeFlag,
  revision_number: is.optional(is.number),
});
export type PortRecord = is.Shaped<typeof portRecord>;

export const addressRecord = is.record({ ...marked, floating_ip_address: maybeText, port_id: is.nullable(is.text) });
export type AddressRecord = is.Shaped<typeof addressRecord>;

const protocol = is.such<string | number>("a protocol", (value) => ["string", "number"].includes(typeof value));
/** Some clouds write it as text. */
const portNumber: is.Shape<number> = (value) =>
  is.number(typeof value === "string" && /^\d+$/.test(value) ? Number(value) : value);
const traffic = {
  direction: is.such<"ingress" | "egress">("a direction", (value) => value === "ingress" || value === "egress"),
  ethertype: is.or(is.text, "IPv4"),
  protocol: is.or(protocol, null),
  port_range_min: is.or(portNumber, null),
  port_range_max: is.or(portNumber, null),
  remote_ip_prefix: is.or(is.text, null),
  remote_group_id: is.or(is.text, null),
  remote_address_group_id: maybeText,
};
export const ruleTemplate = is.record({ ...owned, ...traffic, used_in_non_default_sg: maybeFlag });
export const ruleRecord = is.record({ ...marked, ...traffic, security_group_id: is.id });
export type RuleFields = Omit<is.Shaped<typeof ruleRecord>, keyof Described>;

export const groupRecord = is.record({
  ...marked,
  name: is.words,
  security_group_rules: is.optional(is.listOf(ruleRecord)),
});
export type GroupRecord = is.Shaped<typeof groupRecord>;

export const volumeRecord = is.record({
  ...owned,
  name: is.or(is.text, null),
  status: is.text,
  /** GiB. */
  size: is.number,
  metadata: is.strings,
  attachments: is.listOf(is.record({ server_id: maybeText, host_name: maybeText })),
  "os-vol-tenant-attr:tenant_id": maybeText,
});
export type VolumeRecord = is.Shaped<typeof volumeRecord>;

export const snapshotRecord = is.record({ ...owned, volume_id: is.id });

/** Each has entries of other kinds beside these, such as the project's id. */
export const neutronQuotas = is.mapOf(is.loose(is.record({ used: is.number, limit: is.number }), undefined));
export const cinderQuotas = is.mapOf(is.loose(is.record({ in_use: is.number, limit: is.number }), undefined));
export const novaLimits = is.record({ absolute: is.mapOf(is.loose(is.number, undefined)) });
