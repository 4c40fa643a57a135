/** Devices, which is how MAAS knows of containers, and the interfaces of any host. */
import { subnetCalled } from "./constraints.ts";
import { badField, type Call, found, Reply, type Routes } from "./http.ts";
import { annotate, hostOf, maySee } from "./machines.ts";
import type { Device, Host, Nic, Site } from "./site.ts";
import { deviceView, nicView } from "./views.ts";

const hosts = (site: Site): Host[] => [...site.nodes, ...site.devices];
const deviceOf = (call: Call): Device => hostOf(call, call.site.devices, "Device");

function newNic(site: Site, field: string, mac: string, name: string): Nic {
  if (!/^([\da-f]{2}:){5}[\da-f]{2}$/i.test(mac)) throw badField(field, `'${mac}' is not a valid MAC address.`);
  const holder = hosts(site).find(({ nics }) => nics.some((nic) => nic.mac === mac.toLowerCase()));
  if (holder) throw badField(field, `MAC address ${mac} already in use on ${holder.hostname}.`);
  return { id: site.nextId("nic"), name, mac: mac.toLowerCase(), vlan: undefined, links: [] };
}

function create({ site, user, form }: Call) {
  const systemId = site.newSystemId();
  const hostname = form.get("hostname") || `device-${systemId}`;
  const parent = form.get("parent") || null;
  const macs = form.getAll("mac_addresses");
  if (!/^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/i.test(hostname)) throw badField("hostname", "Host label is not valid.");
  if (hosts(site).some((host) => host.hostname === hostname)) {
    throw badField("hostname", "Node with this Hostname already exists.");
  }
  if (parent && !site.nodes.some((node) => node.systemId === parent)) {
    throw badField("parent", "Select a valid choice. That choice is not one of the available choices.");
  }
  if (macs.length === 0) throw badField("mac_addresses", "This field is required.");
  const nics = macs.map((mac, index) => newNic(site, "mac_addresses", mac, `eth${index}`));
  const description = form.get("description") ?? "";
  const owned = { owner: user.name, annotations: new Map(), zone: "default" };
  const device = { systemId, hostname, parent, description, nics, ...owned };
  site.devices.push(device);
  return deviceView(site, device);
}

function list({ site, user, form }: Call) {
  const wanted = (field: string, ...values: string[]) =>
    !form.has(field) || values.some((value) => form.getAll(field).includes(value));
  return site.devices
    .filter((device) => maySee(user, device) && wanted("id", device.systemId) && wanted("hostname", device.hostname))
    .filter(({ nics }) => wanted("mac_address", ...nics.map(({ mac }) => mac)))
    .map((device) => deviceView(site, device));
}

/** A deployed machine's interfaces are fixed, and so only a device's are changed here. */
function editable(call: Call): Device {
  const host = hostOf(call, hosts(call.site), "Node");
  if (!call.site.devices.some((device) => device === host)) {
    throw new Reply(409, "Cannot update interface because the machine is not New, Ready, Allocated, or Broken.");
  }
  return deviceOf(call);
}

const nicOf = ({ ids }: Call, { nics }: Host): Nic =>
  found(
    nics.find(({ id, name }) => [`${id}`, name].includes(ids[1] ?? "")),
    "Interface",
  );

function vlanOf({ site, form }: Call): Nic["vlan"] {
  const vlan = site.subnets.find(({ id }) => `${id}` === form.get("vlan"));
  if (form.get("vlan") && !vlan) throw badField("vlan", "Select a valid choice.");
  return vlan;
}

const changeNic = (change: (call: Call, nic: Nic) => void) => (call: Call) => {
  const device = editable(call);
  const nic = nicOf(call, device);
  change(call, nic);
  return nicView(call.site, device, nic);
};

function linkSubnet({ site, form }: Call, nic: Nic): void {
  const mode = form.get("mode")?.toLowerCase();
  if (mode !== "static") throw badField("mode", `'${mode}' is not a valid mode.  It should be one of: 'static'.`);
  if (!form.get("subnet")) throw badField("subnet", "This field is required.");
  const subnet = subnetCalled(site, form.get("subnet") ?? "");
  if (!subnet || (nic.vlan && nic.vlan !== subnet)) {
    throw badField("subnet", "Select a valid choice. That choice is not one of the available choices.");
  }
  const free = site.free(subnet);
  const address = form.get("ip_address") || free[0];
  if (!address) throw new Reply(503, `No more IPs available in subnet: ${subnet.cidr}.`);
  if (!free.includes(address)) throw badField("ip_address", "IP address is already in use.");
  nic.vlan = subnet;
  nic.links.push({ id: site.nextId("link"), mode, subnet, address });
}

function annotateDevice(call: Call) {
  annotate(call, deviceOf(call));
  return deviceView(call.site, deviceOf(call));
}

export const deviceRoutes: Routes = {
  "devices/": { GET: list, POST: create },
  "devices/*/": {
    GET: (call) => deviceView(call.site, deviceOf(call)),
    DELETE: (call) => {
      const device = deviceOf(call);
      call.site.devices = call.site.devices.filter((other) => other !== device);
      return new Reply(204, "");
    },
    "POST set_workload_annotations": annotateDevice,
    "POST set_owner_data": annotateDevice,
  },
  "nodes/*/interfaces/": {
    GET: (call) => {
      const host = hostOf(call, hosts(call.site), "Node");
      return host.nics.map((nic) => nicView(call.site, host, nic));
    },
    "POST create_physical": (call) => {
      const { site, form } = call;
      const device = editable(call);
      const nic = newNic(
        site,
        "mac_address",
        form.get("mac_address") ?? "",
        form.get("name") ?? `eth${device.nics.length}`,
      );
      nic.vlan = vlanOf(call);
      device.nics.push(nic);
      return nicView(site, device, nic);
    },
  },
  "nodes/*/interfaces/*/": {
    GET: (call) => {
      const host = hostOf(call, hosts(call.site), "Node");
      return nicView(call.site, host, nicOf(call, host));
    },
    PUT: changeNic((call, nic) => {
      nic.vlan = vlanOf(call) ?? nic.vlan;
      nic.name = call.form.get("name") || nic.name;
    }),
    "POST link_subnet": changeNic(linkSubnet),
    "POST unlink_subnet": changeNic(({ form }, nic) => {
      nic.links = nic.links.filter(({ id }) => `${id}` !== form.get("id"));
    }),
  },
};
