/** The JSON of each kind of object. Fields that say nothing of provisioning are left out. */
import { apiRoot } from "./http.ts";
import type { Rack, Site, Status, Subnet } from "./site.ts";
import { addressesOf, addressIn, type Device, type Host, linksOf, type Nic, type Node } from "./site.ts";

const statusCodes: Record<Status, number> = {
  ...{ New: 0, Commissioning: 1, Ready: 4, Deployed: 6, Broken: 8, Deploying: 9, Allocated: 10 },
  ...{ "Failed deployment": 11, Releasing: 12, "Releasing failed": 13, "Disk erasing": 14, "Failed disk erasing": 15 },
};
export const releases: Record<string, string> = { bionic: "18.04", focal: "20.04", jammy: "22.04", noble: "24.04" };

export const uri = (path: string) => ({ resource_uri: `${apiRoot}${path}/` });

export const zoneView = (site: Site, name: string) => ({
  ...{ id: site.zones.indexOf(name) + 1, name, description: "" },
  ...uri(`zones/${name}`),
});

export function poolView(site: Site, name: string) {
  const id = site.pools.indexOf(name);
  return { id, name, description: id === 0 ? "Default pool" : "", ...uri(`resourcepool/${id}`) };
}

/** The first subnet without a VLAN tag is on fabric 0, as are all that have one. */
export const fabricOf = ({ id, vid }: Subnet): number => (vid === 0 ? id - 1 : 0);

export const vlanView = (site: Site, subnet: Subnet) => ({
  ...{ id: subnet.id, vid: subnet.vid, name: subnet.vid === 0 ? "untagged" : subnet.name, mtu: 1500 },
  ...{ fabric: `fabric-${fabricOf(subnet)}`, fabric_id: fabricOf(subnet), space: subnet.space ?? "undefined" },
  ...{ dhcp_on: subnet.dhcp, external_dhcp: subnet.externalDhcp, relay_vlan: null, secondary_rack: null },
  primary_rack: subnet.dhcp ? (site.racks[0]?.systemId ?? null) : null,
  ...uri(`vlans/${subnet.id}`),
});

export const subnetView = (site: Site, subnet: Subnet) => ({
  ...{ id: subnet.id, name: subnet.name, description: "", cidr: subnet.cidr, space: subnet.space ?? "undefined" },
  ...{ gateway_ip: subnet.gateway, dns_servers: subnet.nameservers, allow_dns: true, allow_proxy: true, managed: true },
  vlan: vlanView(site, subnet),
  ...uri(`subnets/${subnet.id}`),
});

export const nicView = (site: Site, host: Host, nic: Nic) => ({
  ...{ id: nic.id, system_id: host.systemId, name: nic.name, type: nic.parent ? "bridge" : "physical" },
  ...{ mac_address: nic.mac, enabled: true, link_connected: true, effective_mtu: 1500, tags: [] },
  vlan: nic.vlan ? vlanView(site, nic.vlan) : null,
  parents: nic.parent ? [nic.parent.name] : [],
  children: host.nics.filter(({ parent }) => parent === nic).map(({ name }) => name),
  links: nic.links.map(({ id, mode, address, subnet }) => ({
    ...{ id, mode, ip_address: address },
    subnet: subnet && subnetView(site, subnet),
  })),
  ...uri(`nodes/${host.systemId}/interfaces/${nic.id}`),
});

const hostView = (site: Site, host: Host) => ({
  ...{ system_id: host.systemId, hostname: host.hostname, fqdn: `${host.hostname}.maas` },
  ...{ description: host.description, domain: { id: 0, name: "maas" }, zone: zoneView(site, host.zone) },
  interface_set: host.nics.map((nic) => nicView(site, host, nic)),
  ip_addresses: addressesOf(host),
});

const ownership = ({ owner, annotations }: Host) => ({
  owner,
  owner_data: Object.fromEntries(annotations),
  workload_annotations: Object.fromEntries(annotations),
});

function diskView(node: Node, { id, bytes, tags }: Node["disks"][number], index: number) {
  const root = { type: "partition", size: bytes, filesystem: { fstype: "ext4", mount_point: "/" } };
  const name = `sd${String.fromCharCode(97 + index)}`;
  const partitions = index === 0 && node.rootMounted ? [root] : [];
  return { id, system_id: node.systemId, name, type: "physical", size: bytes, tags, filesystem: null, partitions };
}

/** Never has `agent_name`, which MAAS only filters on. */
export function machineView(site: Site, node: Node) {
  const { deployment, nics } = node;
  const disks = node.disks.map((disk, index) => diskView(node, disk, index));
  const last = site.events.findLast((event) => event.node === node && event.level !== "DEBUG");
  const gateway = linksOf(node).find(({ subnet }) => subnet?.gateway)?.subnet?.gateway ?? null;
  return {
    ...hostView(site, node),
    ...ownership(node),
    ...{ node_type: 0, node_type_name: "Machine", status: statusCodes[node.status], status_name: node.status },
    status_message: last ? [last.type, last.description].filter(Boolean).join(" - ") : null,
    ...(site.since(3, 5) && { error_description: node.error }),
    ...{ architecture: `${node.architecture}/generic`, cpu_count: node.cores, memory: node.memory },
    ...{ tag_names: node.tags, pool: poolView(site, node.pool), pod: null, locked: node.locked },
    ...{ power_type: node.powerType, power_state: node.powerState, netboot: !deployment?.booted },
    ...{ osystem: deployment ? "ubuntu" : "", distro_series: deployment?.series ?? "" },
    hwe_kernel: deployment ? `ga-${releases[deployment.series]}` : null,
    current_installation_result_id: deployment?.id ?? null,
    ...{ boot_disk: disks[0] ?? null, blockdevice_set: disks, physicalblockdevice_set: disks },
    storage: node.disks.reduce((sum, { bytes }) => sum + bytes / 1e6, 0),
    boot_interface: nics[0] ? nicView(site, node, nics[0]) : null,
    default_gateways: { ipv4: { gateway_ip: gateway, link_id: null }, ipv6: { gateway_ip: null, link_id: null } },
    ...uri(`machines/${node.systemId}`),
  };
}

export const deviceView = (site: Site, device: Device) => ({
  ...hostView(site, device),
  ...ownership(device),
  ...{ node_type: 1, node_type_name: "Device", parent: device.parent, tag_names: [] },
  ...uri(`devices/${device.systemId}`),
});

export function rackView(site: Site, { systemId, hostname, services, subnets }: Rack) {
  const nics = subnets.map((subnet, index): Nic => {
    const id = 9000 + index;
    const links = [{ id, mode: "static" as const, subnet, address: addressIn(subnet, 1) }];
    return { id, name: `eth${index}`, mac: `52:54:00:ff:00:0${index}`, vlan: subnet, links };
  });
  const host = { systemId, hostname, nics, description: "", zone: "default", owner: null, annotations: new Map() };
  return {
    ...hostView(site, host),
    ...{ node_type: 2, node_type_name: "Rack controller" },
    service_set: Object.entries(services).map(([name, status]) => ({ name, status, status_info: "" })),
    ...uri(`rackcontrollers/${systemId}`),
  };
}
