/** Containers as devices of their node, which gives each a lasting address and a name in MAAS's DNS. */
import { createHash } from "node:crypto";
import { GrigriError } from "../../base/errors.ts";
import type { Mark } from "../../base/instances.ts";
import { same } from "../../base/records.ts";
import type { InstanceRef } from "../cloud.ts";
import type { Devices, Link } from "../devices.ts";
import { readMark, writeMark } from "../mark-text.ts";
import { notOurs, recode } from "../words.ts";
import type { Api, Fields } from "./api.ts";
import { isRejection } from "./faults.ts";
import { type Attachment, attachments, spaceName, spacesOf } from "./hardware.ts";
import type { Holdings } from "./holdings.ts";
import {
  type DeviceRecord,
  deviceRecord,
  type InterfaceRecord,
  interfaceRecord,
  type MachineRecord,
} from "./shapes.ts";

/** The same each time, so that a repeated call finds its interface. The first byte marks it as locally made. */
function macFor({ controller, name }: Mark, { subnet }: Attachment): string {
  const digest = createHash("sha256").update(`${controller} ${name} ${subnet.id}`).digest("hex");
  return `02${digest.slice(0, 10).replaceAll(/../g, ":$&")}`;
}

/** One for each space, in the host's order, which has its boot network first. */
function bridgesFor(host: MachineRecord, spaces: readonly string[]): Attachment[] {
  const all = attachments(host);
  const chosen = (spaces.length > 0 ? spaces : spacesOf(host).slice(0, 1)).map((space) => {
    const inSpace = all.filter(({ subnet }) => spaceName(subnet.space) === space);
    const bridged = inSpace.find(({ via }) => via.type === "bridge");
    if (bridged) return bridged;
    const [lacks, hint] =
      inSpace.length > 0
        ? [
            "bridge",
            "make one in MAAS before the node is deployed, or set disable-network-management=false and add another machine",
          ]
        : [
            "address",
            `it is in ${spacesOf(host).join(", ")}: put the container on a machine with the constraint spaces=${space}`,
          ];
    throw new GrigriError("cloud-refused", `${host.hostname} has no ${lacks} in space "${space}"`, { hint });
  });
  const hasRoute = ({ subnet }: Attachment): number => Number(Boolean(subnet.gateway_ip));
  const ordered = all.filter((each) => chosen.includes(each)).sort((a, b) => hasRoute(b) - hasRoute(a));
  if (ordered.length > 0) return ordered;
  throw new GrigriError("cloud-refused", `${host.hostname} is on none of MAAS's subnets`);
}

export class MaasDevices implements Devices {
  readonly #api: Api;
  readonly #holdings: Holdings;

  constructor(api: Api, holdings: Holdings) {
    this.#api = api;
    this.#holdings = holdings;
  }

  async list(host: InstanceRef): Promise<Mark[]> {
    const id = (await this.#holdings.find(host))?.machine.system_id;
    if (id === undefined) return [];
    return (await this.#read({})).flatMap(({ parent, hostname, description }) => {
      const mark = readMark(description);
      return parent === id && mark?.controller === host.mark.controller && mark.name === hostname ? [mark] : [];
    });
  }

  async register(host: InstanceRef, mark: Mark, spaces: readonly string[]): Promise<Link[]> {
    const { machine } = await this.#holdings.need(host);
    const bridges = bridgesFor(machine, spaces);
    const doing = `register ${mark.name} as a device of ${machine.hostname}`;
    const macs = bridges.map((bridge) => macFor(mark, bridge));
    const fields = {
      hostname: mark.name,
      parent: machine.system_id,
      description: writeMark(mark),
      mac_addresses: macs,
    };
    const device =
      (await this.#find(machine, mark)) ??
      (await this.#api.json(deviceRecord, { doing, path: ["devices"], method: "POST", fields }));
    const links: Link[] = [];
    for (const bridge of bridges) {
      const { via, subnet } = bridge;
      const mac = macFor(mark, bridge);
      const address = await this.#link(device, mac, bridge).catch((error) => {
        // The device is there, so this is no plain refusal.
        throw recode("cloud-failed", error);
      });
      links.push({
        ...{ bridge: via.name, mac, address: `${address}/${subnet.cidr.split("/")[1]}` },
        ...{ gateway: subnet.gateway_ip, nameservers: subnet.dns_servers },
      });
    }
    return links;
  }

  async remove(host: InstanceRef, mark: Mark): Promise<void> {
    const holding = await this.#holdings.find(host);
    const device = holding && (await this.#find(holding.machine, mark));
    if (!device) return;
    await this.#api
      .text({ doing: `remove device ${mark.name}`, path: ["devices", device.system_id], method: "DELETE" })
      .catch((error) => {
        if (!isRejection(error, 404)) throw error;
      });
  }

  #read(fields: Fields): Promise<DeviceRecord[]> {
    return this.#api.list(deviceRecord, { doing: "list MAAS's devices", path: ["devices"], fields });
  }

  async #find(host: MachineRecord, mark: Mark): Promise<DeviceRecord | undefined> {
    const device = (await this.#read({ hostname: mark.name })).find(({ hostname }) => hostname === mark.name);
    if (!device || (device.parent === host.system_id && same(readMark(device.description), mark))) return device;
    throw notOurs(`device ${mark.name}`, "its mark or its parent is another's");
  }

  /** Resolves to its address. */
  async #link(
    { system_id: id, hostname, interface_set: all }: DeviceRecord,
    mac: string,
    { subnet }: Attachment,
  ): Promise<string> {
    const doing = `give ${hostname} an address on ${subnet.cidr}`;
    const addressOn = ({ links }: InterfaceRecord): string | undefined =>
      links.find((link) => link.subnet?.id === subnet.id && link.ip_address)?.ip_address;
    const found = all.find(({ mac_address: each }) => each === mac);
    if (!found) throw new GrigriError("conflict", `cannot ${doing}: it was registered for other spaces`);
    const known = addressOn(found);
    if (known) return known;
    const path = ["nodes", id, "interfaces", found.id];
    // An interface can be linked only to a subnet of its own VLAN.
    if (found.vlan?.id !== subnet.vlan.id)
      await this.#api.text({ doing, path, method: "PUT", fields: { vlan: subnet.vlan.id } });
    const fields = { mode: "STATIC", subnet: subnet.id };
    const address = addressOn(
      await this.#api.json(interfaceRecord, { doing, path, op: "link_subnet", method: "POST", fields }),
    );
    if (address) return address;
    throw new GrigriError("cloud-failed", `cannot ${doing}: MAAS gave it none`);
  }
}
