/** What a node's record says of its networks and disks, and what in it would stop a deployment. Pure. */
import { advice, type Meaning } from "./faults.ts";
import type { InterfaceRecord, MachineRecord, NodeRecord, SubnetRecord } from "./shapes.ts";

export interface Attachment {
  readonly via: InterfaceRecord;
  readonly subnet: SubnetRecord;
  readonly mode: string;
  readonly address: string | undefined;
}

/** MAAS's name for no space is "undefined", and Juju's is "alpha". */
export const spaceName = (name: string): string => (name === "undefined" ? "alpha" : name);

/** The subnets on which it has, or will get, an address. Those of its boot network come first, IPv4 before IPv6. */
export function attachments(node: NodeRecord & Partial<Pick<MachineRecord, "boot_interface">>): Attachment[] {
  const rank = ({ subnet }: Attachment): number =>
    (subnet.vlan.id === node.boot_interface?.vlan?.id ? 0 : 2) + Number(subnet.cidr.includes(":"));
  return node.interface_set
    .flatMap((via) =>
      via.links.flatMap(({ mode, subnet, ip_address: address }) =>
        subnet && mode !== "link_up" ? [{ via, subnet, mode, address }] : [],
      ),
    )
    .sort((a, b) => rank(a) - rank(b));
}

export function addressesOf(machine: MachineRecord): string[] {
  return [...new Set([...attachments(machine).flatMap(({ address }) => address ?? []), ...machine.ip_addresses])];
}

export function spacesOf(machine: MachineRecord): string[] {
  return [...new Set(attachments(machine).map(({ subnet }) => spaceName(subnet.space)))];
}

/** The size in MiB of the disk that holds `/`, or 0 if none does. */
export function rootDiskSize({ blockdevice_set: disks = [] }: MachineRecord): number {
  const root = disks.find((disk) => [disk, ...disk.partitions].some((part) => part.filesystem?.mount_point === "/"));
  return Math.floor((root?.size ?? 0) / 2 ** 20);
}

/** Each is by the name of the check that reports it. */
export function defectsOf(machine: MachineRecord): Partial<Record<"power" | "network" | "storage", Meaning>> {
  const { hostname, power_type: powerType, interface_set: interfaces } = machine;
  const isLinked = interfaces.some(({ links }) => links.some(({ mode }) => mode !== "link_up"));
  return {
    ...(!powerType && { power: { cause: `${hostname} has no power type`, advice: advice.power } }),
    ...(!isLinked && { network: { cause: `no interface of ${hostname} is on a subnet`, advice: advice.link } }),
    ...(rootDiskSize(machine) === 0 && {
      storage: { cause: `no disk of ${hostname} is mounted at /`, advice: advice.storage },
    }),
  };
}

/** Names the network from which it boots. */
export function bootNetwork(machine: MachineRecord): string {
  const vlan = machine.boot_interface?.vlan;
  return vlan ? `VLAN ${vlan.vid} of ${vlan.fabric}` : "its boot network";
}
