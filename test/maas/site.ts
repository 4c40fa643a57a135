/** What a simulated MAAS holds. Tests may change any of it at any time. */
import { randomBytes } from "node:crypto";

export type Status =
  | "New"
  | "Commissioning"
  | "Ready"
  | "Deployed"
  | "Broken"
  | "Deploying"
  | "Allocated"
  | "Failed deployment"
  | "Releasing"
  | "Releasing failed"
  | "Disk erasing"
  | "Failed disk erasing";

/** What goes wrong when a node is deployed. The API shows none of these beforehand, but for the BMC's when asked. */
export type Trouble =
  | "bmc-login"
  | "bmc-unreachable"
  | "no-pxe"
  | "cannot-call-home"
  | "clock-behind"
  | "installer-fails"
  | "never-boots"
  | "user-data-fails";

export interface User {
  readonly name: string;
  admin: boolean;
  active: boolean;
  /** Undefined once revoked. */
  token: string | undefined;
  readonly consumer: string;
  readonly secret: string;
  /** As `maas apikey` prints it. */
  readonly key: string;
}

/** Each has a VLAN of its own, with the same id. */
export interface Subnet {
  readonly id: number;
  readonly name: string;
  /** An IPv4 /24, whose first address is the rack's. */
  readonly cidr: string;
  vid: number;
  space: string | null;
  gateway: string | null;
  nameservers: string[];
  dhcp: boolean;
  externalDhcp: string | null;
  /** How many addresses MAAS may hand out, from the second on. */
  size: number;
}

export interface Link {
  readonly id: number;
  readonly mode: "auto" | "static" | "dhcp" | "link_up";
  readonly subnet: Subnet | undefined;
  address?: string | undefined;
}

export interface Nic {
  readonly id: number;
  name: string;
  readonly mac: string;
  vlan: Subnet | undefined;
  links: Link[];
  /** Set on a bridge. */
  readonly parent?: Nic;
}

/** What machines and devices share. */
export interface Host {
  readonly systemId: string;
  hostname: string;
  description: string;
  owner: string | null;
  annotations: Map<string, string>;
  zone: string;
  nics: Nic[];
}

export interface Device extends Host {
  readonly parent: string | null;
}

export interface Node extends Host {
  readonly id: number;
  status: Status;
  agentName: string;
  architecture: string;
  cores: number;
  /** In MiB. */
  memory: number;
  /** The first holds the root file system. */
  disks: { readonly id: number; readonly bytes: number; readonly tags: readonly string[] }[];
  rootMounted: boolean;
  tags: string[];
  pool: string;
  locked: boolean;
  powerType: string;
  powerState: "on" | "off" | "unknown" | "error";
  trouble?: Trouble | undefined;
  /** `slow` stays Releasing until this is unset. */
  releaseTrouble?: "slow" | "fails" | undefined;
  /** How often it has been reimaged. */
  deployments: number;
  deployment?: Deployment | undefined;
  error: string;
  /** What will happen to it next. A step that returns false is waiting, and is tried again. */
  steps: (() => unknown)[];
  lastHeard: number;
}

export interface Deployment {
  readonly id: number;
  readonly series: string;
  /** Decoded and unzipped. */
  readonly userData: string;
  log: string;
  /** The installed system has started. */
  booted: boolean;
}

export type Level = "DEBUG" | "INFO" | "WARNING" | "ERROR" | "CRITICAL";

export interface Event {
  readonly id: number;
  readonly node: Node;
  readonly level: Level;
  readonly type: string;
  readonly description: string;
  readonly user: string;
  at: number;
}

export interface Rack {
  readonly systemId: string;
  readonly hostname: string;
  readonly services: Record<string, "running" | "degraded" | "dead" | "off" | "unknown">;
  subnets: Subnet[];
}

export interface Image {
  readonly series: string;
  readonly architecture: string;
  complete: boolean;
}

export type SubnetOptions = Pick<Subnet, "name" | "cidr"> & Partial<Omit<Subnet, "id">>;
/** `subnets` names the subnet of each interface, the boot interface's first. The default is all of them. */
export type NodeOptions = Partial<Node> & { readonly subnets?: readonly string[] };

export interface Layout {
  /** Decides the replies that differ between releases. */
  readonly version?: string;
  readonly subnets?: readonly SubnetOptions[];
  readonly nodes?: number | readonly NodeOptions[];
  /** Between two steps of a deployment or a release. Infinity holds each node where it is. */
  readonly stepMs?: number;
  /** How long a deploying node may be silent before it is marked as failed. */
  readonly silenceMs?: number;
}

/** Loopback, so that a client that dials a node stays on this computer. */
const defaultSubnets = [
  { name: "pxe", cidr: "127.20.0.0/24", space: "public" },
  { name: "backend", cidr: "127.20.1.0/24", space: "internal", vid: 10, gateway: null, dhcp: false },
];
const drivers = "amt apc dli eaton hmc hmcz ipmi lxd manual moonshot mscm msftocs nova openbmc proxmox raritan";
const moreDrivers = "recs_box redfish sm15k ucsm virsh vmware webhook wedge";

export const addressIn = ({ cidr }: Pick<Subnet, "cidr">, host: number): string => cidr.replace(/\d+\/24$/, `${host}`);
const letters = (count: number): string => randomBytes(count).toString("hex").slice(0, count);

export class Site {
  version: string;
  stepMs: number;
  silenceMs: number;
  /** How far the server's clock is ahead of this computer's. */
  clockAheadMs = 0;
  importing = false;
  readonly users: User[] = [];
  readonly subnets: Subnet[];
  readonly nodes: Node[] = [];
  devices: Device[] = [];
  readonly events: Event[] = [];
  readonly racks: Rack[];
  images: Image[] = ["jammy", "noble"].map((series) => ({ series, architecture: "amd64", complete: true }));
  readonly powerTypes = `${drivers} ${moreDrivers}`.split(" ");
  readonly zones = ["default"];
  readonly pools = ["default"];
  readonly tags: string[] = [];
  /** Each has room for any machine. */
  readonly vmHosts: { readonly name: string; readonly pool: string }[] = [];
  readonly config: Record<string, unknown> = {
    node_timeout: 30,
    default_distro_series: "jammy",
    enable_disk_erasing_on_release: false,
    upstream_dns: null,
    http_proxy: null,
    enable_http_proxy: true,
    maas_name: "simulated",
    uuid: [8, 4, 4, 4, 12].map(letters).join("-"),
  };
  readonly #serials = new Map<string, number>();

  constructor({ version = "3.4.10", subnets = defaultSubnets, nodes = 4, stepMs = 10, silenceMs = Infinity }: Layout) {
    this.version = version;
    this.stepMs = stepMs;
    this.silenceMs = silenceMs;
    this.subnets = subnets.map((subnet, index) => ({
      ...{ id: index + 1, vid: 0, space: null, gateway: addressIn(subnet, 1), nameservers: [] },
      ...{ dhcp: true, externalDhcp: null, size: 253, ...subnet },
    }));
    const running = ["rackd", "dhcpd", "tftp", "http"].map((name) => [name, "running"]);
    const others = ["syslog_rack", "dns_rack", "ntp_rack", "proxy_rack"].map((name) => [name, "unknown"]);
    const services = Object.fromEntries([...running, ...others, ["dhcpd6", "off"]]);
    this.racks = [{ systemId: "rack01", hostname: "rack1", services, subnets: [...this.subnets] }];
    this.addUser("admin", true);
    this.addUser("user1");
    this.addUser("user2");
    for (const node of typeof nodes === "number" ? Array.from({ length: nodes }, () => ({})) : nodes)
      this.addNode(node);
  }

  now(): number {
    return Date.now() + this.clockAheadMs;
  }

  /** A version that is no number counts as old. */
  since(major: number, minor: number): boolean {
    const [ours = 0, oursMinor = 0] = this.version.split(".").map((part) => Number.parseInt(part, 10));
    return ours > major || (ours === major && oursMinor >= minor);
  }

  /** A version that is no number is that of the recording, 3.4. */
  before(major: number, minor: number): boolean {
    return /^\d/.test(this.version) && !this.since(major, minor);
  }

  nextId(kind: string): number {
    const id = (this.#serials.get(kind) ?? 0) + 1;
    this.#serials.set(kind, id);
    return id;
  }

  newSystemId(): string {
    return `sys${this.nextId("system").toString(36).padStart(3, "0")}`;
  }

  addUser(name: string, admin = false): User {
    const [consumer, token, secret] = [letters(18), letters(18), letters(32)];
    const user = { name, admin, active: true, consumer, token, secret, key: `${consumer}:${token}:${secret}` };
    this.users.push(user);
    return user;
  }

  /** Its zone, pool and tags are made if they are new. */
  addNode({ subnets = this.subnets.map(({ name }) => name), ...options }: NodeOptions = {}): Node {
    const id = this.nextId("node");
    const nics = subnets.map((name, index): Nic => {
      const subnet = named(this.subnets, name);
      const mac = `52:54:00:00:${[id, index].map((byte) => byte.toString(16).padStart(2, "0")).join(":")}`;
      const links: Link[] = [{ id: this.nextId("link"), mode: "auto", subnet }];
      return { id: this.nextId("nic"), name: `eth${index}`, mac, vlan: subnet, links };
    });
    const node: Node = {
      ...{ id, systemId: this.newSystemId(), hostname: `node${id - 1}`, description: "", nics },
      ...{ status: "Ready", owner: null, agentName: "", annotations: new Map(), locked: false },
      ...{ architecture: "amd64", cores: 4, memory: 8192, disks: [{ id: this.nextId("disk"), bytes: 1e11, tags: [] }] },
      ...{ zone: "default", pool: "default", tags: [], powerType: "ipmi", powerState: "off" },
      ...{ rootMounted: true, deployments: 0, error: "", steps: [], lastHeard: 0, ...options },
    };
    const learn = (known: string[], ...names: string[]) => known.push(...names.filter((one) => !known.includes(one)));
    learn(this.zones, node.zone);
    learn(this.pools, node.pool);
    learn(this.tags, ...node.tags);
    this.nodes.push(node);
    return node;
  }

  spaces(): string[] {
    return [...new Set(this.subnets.flatMap(({ space }) => space ?? []))];
  }

  /** The addresses that MAAS could hand out next, in order. */
  free(subnet: Subnet): string[] {
    const taken = new Set([...this.nodes, ...this.devices].flatMap(addressesOf));
    return Array.from({ length: subnet.size }, (_, i) => addressIn(subnet, i + 2)).filter((one) => !taken.has(one));
  }

  record(node: Node, level: Level, type: string, description = "", user = "unknown"): void {
    this.events.push({ id: this.nextId("event"), node, level, type, description, user, at: this.now() });
  }

  rackConnected(): boolean {
    return this.racks.some(({ services }) => services.rackd === "running");
  }
}

export const linksOf = (host: Host): Link[] => host.nics.flatMap(({ links }) => links);
export const addressesOf = (host: Host): string[] => linksOf(host).flatMap(({ address }) => address ?? []);

export function named<T extends { name: string }>(items: readonly T[], name: string): T {
  const item = items.find((one) => one.name === name);
  if (!item) throw new Error(`the simulated MAAS has nothing called ${name}`);
  return item;
}
