/** The lists that a client only reads. */
import { badField, type Call, found, json, Reply, type Routes } from "./http.ts";
import { addressIn, type Image, type Site, type Subnet } from "./site.ts";
import { fabricOf, poolView, rackView, releases, subnetView, uri, vlanView, zoneView } from "./views.ts";

export const versionOf = ({ version }: Site) => ({
  capabilities: [
    ...["networks-management", "static-ipaddresses", "ipv6-deployment-ubuntu", "devices-management"],
    ...["storage-deployment-ubuntu", "network-deployment-ubuntu", "bridging-interface-ubuntu"],
    ...["bridging-automatic-ubuntu", "authenticate-api"],
  ],
  ...{ version, subversion: "" },
});

function imageView({ series, architecture }: Image, index: number) {
  const kernel = `ga-${releases[series]}`;
  return {
    ...{ id: index + 1, type: "Synced", name: `ubuntu/${series}`, architecture: `${architecture}/${kernel}` },
    ...{ subarches: `generic,${kernel}`, ...uri(`boot-resources/${index + 1}`) },
  };
}

function image({ site, ids }: Call) {
  const index = Number(ids[0]) - 1;
  const one = found(site.images[index], "BootResource");
  const set = { version: "20240101", label: "stable", size: 2048, complete: one.complete };
  return { ...imageView(one, index), sets: { [set.version]: { ...set, progress: one.complete ? undefined : 40 } } };
}

const subnetOf = ({ site, ids }: Call): Subnet => found(site.subnets[Number(ids[0]) - 1], "Subnet");

function statistics(call: Call) {
  const subnet = subnetOf(call);
  const free = call.site.free(subnet).length;
  return {
    ...{ num_available: free, num_unavailable: 254 - free, total_addresses: 254, ip_version: 4 },
    ...{ first_address: addressIn(subnet, 1), last_address: addressIn(subnet, 254) },
  };
}

function spaces({ site }: Call) {
  const names = [...site.spaces(), ...(site.subnets.some(({ space }) => space === null) ? [null] : [])];
  return names.map((name, index) => {
    const subnets = site.subnets.filter(({ space }) => space === name);
    return {
      ...{ id: name === null ? -1 : index + 1, name: name ?? "undefined" },
      subnets: subnets.map((subnet) => subnetView(site, subnet)),
      vlans: subnets.map((subnet) => vlanView(site, subnet)),
      ...uri(`spaces/${name === null ? "undefined" : index + 1}`),
    };
  });
}

const vlansOf = (site: Site, fabric: number) =>
  site.subnets.filter((subnet) => fabricOf(subnet) === fabric).map((subnet) => vlanView(site, subnet));

export const inventoryRoutes: Routes = {
  "users/": {
    "GET whoami": ({ user: { name, admin } }) => ({
      ...{ username: name, email: `${name}@example.com`, is_local: true, is_superuser: admin },
      ...uri(`users/${name}`),
    }),
  },
  "maas/": {
    "GET get_config": ({ site, form }) => {
      const name = form.get("name") ?? "";
      if (!Object.hasOwn(site.config, name)) throw badField(name, `${name} is not a valid config setting.`);
      return json(site.config[name], 200, "application/json");
    },
  },
  "rackcontrollers/": {
    GET: ({ site, user }) => (user.admin ? site.racks.map((rack) => rackView(site, rack)) : []),
    "GET describe_power_types": ({ site, user }) => {
      if (!user.admin) throw new Reply(403, "This method is reserved for admin users.");
      return site.powerTypes.map((name) => ({ driver_type: "power", name, fields: [], missing_packages: [] }));
    },
  },
  "boot-resources/": {
    GET: ({ site }) => site.images.map(imageView),
    "GET is_importing": ({ site }) => site.importing,
  },
  "boot-resources/*/": { GET: image },
  "subnets/": { GET: ({ site }) => site.subnets.map((subnet) => subnetView(site, subnet)) },
  "subnets/*/": { GET: (call) => subnetView(call.site, subnetOf(call)), "GET statistics": statistics },
  "pods/": {
    GET: ({ site }) => {
      if (site.since(3, 8)) throw new Reply(410, "VM host (KVM) support has been removed from MAAS.");
      return site.vmHosts.map(({ name, pool }) => ({ name, pool: poolView(site, pool) }));
    },
  },
  "spaces/": { GET: spaces },
  "fabrics/": {
    GET: ({ site }) =>
      [...new Set(site.subnets.map(fabricOf))].map((id) => ({ id, name: `fabric-${id}`, vlans: vlansOf(site, id) })),
  },
  "fabrics/*/vlans/": { GET: ({ site, ids }) => vlansOf(site, Number(ids[0])) },
  "zones/": { GET: ({ site }) => site.zones.map((name) => zoneView(site, name)) },
  "resourcepools/": { GET: ({ site }) => site.pools.map((name) => poolView(site, name)) },
  "tags/": { GET: ({ site }) => site.tags.map((name) => ({ name, definition: "", comment: "", kernel_opts: "" })) },
  "account/prefs/sshkeys/": { GET: () => [] },
};
