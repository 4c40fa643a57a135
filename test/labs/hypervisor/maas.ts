/** The simulated MAAS on `metal-lab`, with the nodes that it has deployed running as guests. */
import { parse, stringify } from "yaml";
import { MaasSimulator } from "../../maas/simulator.ts";
import type { Layout, Nic, Node } from "../../maas/site.ts";
import type { Cable, Guest } from "./guest.ts";
import type { Hypervisor } from "./hypervisor.ts";
import { labAddress, metalHypervisor } from "./metal.ts";

const subnets = [
  { name: "pxe", cidr: "198.18.0.0/24", space: "public" },
  { name: "backend", cidr: "198.18.1.0/24", space: "internal", vid: 10, gateway: null, dhcp: false },
];

/** Each deployment is a new guest, so that nothing on a node's disk outlives its release. */
export const guestId = ({ hostname, deployments }: Node): string => `${hostname}-${deployments}`;

function cableOf(node: Node, nic: Nic): Cable {
  const bridge = node.nics.find(({ parent }) => parent === nic);
  const addresses = (bridge ?? nic).links.flatMap(({ address }) => (address ? [`${address}/24`] : []));
  return { mac: nic.mac, addresses, bridge: bridge?.name };
}

function runningFirst(command: string, userData: string): string {
  if (!command || !userData) return userData;
  const config = parse(userData);
  return `#cloud-config\n${stringify({ ...config, bootcmd: [command, ...config.bootcmd] })}`;
}

function guestsOf(node: Node, image: string): Guest[] {
  const [first, ...otherPorts] = node.nics.filter(({ parent }) => !parent).map((nic) => cableOf(node, nic));
  if (!node.deployment?.booted || !first) return [];
  const userData = node.trouble === "user-data-fails" ? "" : runningFirst(image, node.deployment.userData);
  const machine = { id: guestId(node), hostname: node.hostname, running: node.powerState === "on", userData };
  return [{ ...machine, port: { ...first, rules: null }, otherPorts, disks: [] }];
}

/** `image` is a command that each node runs before its user data, for what its image should have had. */
export async function maasLab(layout: Layout, image = ""): Promise<{ maas: MaasSimulator; hypervisor: Hypervisor }> {
  let maas: MaasSimulator | undefined;
  // First, since it refuses to start outside the lab.
  const hypervisor = await metalHypervisor(() => maas?.site.nodes.flatMap((node) => guestsOf(node, image)) ?? []);
  maas = await MaasSimulator.start({ host: labAddress, subnets, ...layout });
  return { maas, hypervisor };
}
