/** What LXD and OpenStack answer when they hold an instance and a volume of ours, by path. */
import { writeMark } from "../../src/clouds/mark-text.ts";

const owner = { version: 1, controller: "c", model: "m" } as const;
export const mark = { ...owner, machine: "0", attempt: "a", name: "grigri-0", role: "controller" } as const;
export const volumeMark = { ...owner, storage: "data/0", name: "grigri-data-0" } as const;
export const groupMark = { ...owner, purpose: "model", attempt: "a" } as const;

const devices = { root: { type: "disk", path: "/", pool: "p" }, eth0: { type: "nic", network: "br", hwaddr: "aa" } };
const instance = {
  ...{ name: mark.name, type: "container", status: "Running", last_used_at: "2026-01-01T00:00:00Z", location: "a" },
  config: { "user.grigri.mark": JSON.stringify(mark), "volatile.uuid": "u" },
  ...{ devices: {}, expanded_devices: devices, expanded_config: { "limits.cpu": "1" } },
};
const volume = {
  ...{ name: volumeMark.name, location: "none", used_by: [] },
  config: { "user.grigri.mark": JSON.stringify(volumeMark), "user.grigri.home": "default/p", size: "1GB" },
};
const creating = { description: "Creating instance", status_code: 103, resources: { instances: ["/1.0/instances/b"] } };
const room = { total: 2 ** 33, used: 1 };
const custom = "/1.0/storage-pools/p/volumes/custom";

export const lxd = {
  "/1.0": {
    ...{ auth: "trusted", api_extensions: ["cloud_init"] },
    environment: { server_clustered: true, certificate_fingerprint: "f", architectures: ["x86_64"], driver: "lxc" },
  },
  "/1.0/projects/default": { config: { "limits.instances": "9" }, used_by: [`${custom}/${volume.name}`] },
  "/1.0/projects/default/state": { resources: { instances: { Limit: 9, Usage: 1 } } },
  "/1.0/profiles/default": { devices },
  "/1.0/networks/br": { type: "bridge", managed: true, config: { "ipv4.address": "127.0.0.1/8" } },
  "/1.0/cluster/members": [{ server_name: "a", status: "Online" }],
  "/1.0/resources": { cpu: { total: 4 }, memory: room },
  "/1.0/images": [{ type: "container", update_source: { alias: "debian/12/cloud" } }],
  "/1.0/operations": { running: [creating] },
  "/1.0/operations/op/wait": { status_code: 200, err: "", metadata: { return: 0, output: { 1: "/1.0/log" } } },
  "/1.0/instances": [instance],
  "/1.0/instances/grigri-0": instance,
  "/1.0/instances/grigri-0/snapshots": [],
  "/1.0/instances/grigri-0/state": {
    network: { eth0: { hwaddr: "aa", addresses: [{ family: "inet", scope: "global", address: "127.0.0.1" }] } },
  },
  "/1.0/storage-pools": [{ name: "p", status: "Created" }],
  "/1.0/storage-pools/p/resources": { space: room },
  [custom]: [{ ...volume, used_by: ["/1.0/instances/grigri-0"] }],
  [`${custom}/${volume.name}`]: volume,
  [`${custom}/${volume.name}/snapshots`]: [],
  [`${custom}/${volume.name}/backups`]: [],
};

const [tenant_id, description] = ["p", writeMark(mark)];
const server = {
  ...{ id: "s", tenant_id, name: mark.name, status: "ACTIVE", metadata: { "grigri-mark": description } },
  ...{ addresses: { net: [{ addr: "127.0.0.1" }] }, "os-extended-volumes:volumes_attached": [{ id: "v" }] },
};
const port = {
  ...{ id: "t", tenant_id, description, device_id: "s", device_owner: "compute:nova", security_groups: ["h"] },
  ...{ network_id: "n", revision_number: 1, fixed_ips: [{ ip_address: "127.0.0.1" }] },
};
const floatingip = { id: "f", tenant_id, description, port_id: "t", floating_ip_address: "127.0.0.1" };
const rule = { id: "r", security_group_id: "g", direction: "ingress", protocol: "tcp", remote_ip_prefix: "::/0" };
const group = { id: "g", tenant_id, name: "g", description: writeMark(groupMark), security_group_rules: [rule] };
const disk = {
  ...{ id: "v", name: volumeMark.name, status: "available", size: 1, attachments: [] },
  metadata: { "grigri-mark": writeMark(volumeMark) },
};
const [nova, neutron, cinder] = ["/compute/v2.1", "/network/v2.0", "/volumev3/v3/p"];
const next = [{ rel: "next", href: "?marker=m" }];

/** A key with a method, or with a marker, comes before the bare path. */
export const openStack = (origin: string) => ({
  "POST /v3/auth/tokens": {
    token: {
      ...{ issued_at: "2026-01-01T00:00:00Z", expires_at: "2026-01-02T00:00:00Z", project: { id: "p", name: "shop" } },
      catalog: ["compute", "network", "image", "volumev3"].map((type) => ({
        type,
        endpoints: [{ interface: "public", region: "r", url: `${origin}/${type}` }],
      })),
    },
  },
  [`${nova}/servers/detail`]: { servers: [server] },
  [`POST ${nova}/servers`]: { server },
  [`${nova}/servers/s`]: { server },
  [`POST ${nova}/servers/s/action`]: { output: "booting" },
  [`${nova}/servers/s/os-instance-actions`]: { instanceActions: [{ action: "create", message: null }] },
  [`${nova}/flavors/detail`]: { flavors: [{ id: "f", name: "small", vcpus: 1, ram: 2048, disk: 10 }] },
  [`${nova}/os-availability-zone`]: { availabilityZoneInfo: [{ zoneName: "z", zoneState: { available: true } }] },
  [`${nova}/limits`]: { limits: { absolute: { maxTotalInstances: 9 } } },
  "/image/v2/images": { images: [{ id: "i", name: "Debian 12", status: "active", visibility: "public" }] },
  [`${neutron}/quotas/p/details`]: { quota: { port: { used: 1, limit: 9 } } },
  [`${neutron}/networks`]: { networks: [{ id: "n", name: "net", tenant_id, subnets: ["s"] }] },
  [`${neutron}/ports`]: { ports: [], ports_links: next },
  [`${neutron}/ports after m`]: { ports: [port] },
  [`POST ${neutron}/ports`]: { port },
  [`${neutron}/ports/t`]: { port },
  [`${neutron}/floatingips`]: { floatingips: [floatingip] },
  [`${neutron}/floatingips/f`]: { floatingip },
  [`${neutron}/security-groups`]: { security_groups: [group] },
  [`${neutron}/security-groups/g`]: { security_group: group },
  [`${neutron}/default-security-group-rules`]: {
    default_security_group_rules: [{ ...rule, used_in_non_default_sg: true }],
  },
  [`${cinder}/volumes/detail`]: { volumes: [], volumes_links: next },
  [`${cinder}/volumes/detail after m`]: { volumes: [disk] },
  [`${cinder}/volumes/v`]: { volume: disk },
  [`${cinder}/snapshots`]: { snapshots: [{ id: "x", volume_id: "another" }] },
});
