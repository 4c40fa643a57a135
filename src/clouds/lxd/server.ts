/** Proves that a server and project are the ones that were pinned, and reads what they offer. */
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { GrigriError } from "../../base/errors.ts";
import type { Capacity, CloudFacts } from "../../base/instances.ts";
import { own, type Strings } from "../../base/records.ts";
import { type Api, route, unless } from "./api.ts";
import { newTokenHint } from "./credentials.ts";
import type { Devices, MemberRecord, NetworkRecord, ServerRecord } from "./shapes.ts";

export interface Server {
  readonly identity: string;
  readonly isIncus: boolean;
  readonly clustered: boolean;
  /** In a cluster, of the member that answered. */
  readonly lacksVms: boolean;
  /** By Juju's name. */
  readonly architecture: string;
  /** The `host:port`s of its TLS listeners. */
  readonly addresses: readonly string[];
  /** The project's settings. */
  readonly project: Strings;
  has(extension: string): boolean;
}

/** What the project's default profile gives each instance. */
export interface Defaults {
  readonly root: readonly [name: string, device: Strings];
  readonly nics: Devices;
}

const architectures: Strings = { x86_64: "amd64", aarch64: "arm64", ppc64le: "ppc64el", armv7l: "armhf", i686: "i386" };
const constraints = [
  "arch",
  "cores",
  "mem",
  "root-disk",
  "root-disk-source",
  "instance-type",
  "virt-type",
  "zones",
  "image-id",
];
/** For a host whose figures the client may not read: one start at a time, and no known bound on memory. */
export const hiddenCapacity: Capacity = { cores: 1, memory: 2 ** 30, freeMemory: 2 ** 30 };

/** LXD answers an empty list for a project that does not exist, so this comes before any list is believed. */
export async function checkServer(api: Api, pinned: string | undefined): Promise<Server> {
  const { name } = api.transport;
  const { auth, environment, api_extensions } = await api.get<ServerRecord>(`read ${name}`, "/1.0", { project: "" });
  if (auth !== "trusted" || !environment) {
    throw new GrigriError("unauthorized", `${name} does not trust this credential`, {
      hint: `its certificate was never added, was removed or has expired: ${newTokenHint}, then "grigri update-credential"`,
    });
  }
  const identity = `lxd:${environment.certificate_fingerprint}/${api.project}`;
  if (pinned && pinned !== identity) {
    throw new GrigriError("conflict", `${name} is not the server and project that this cloud was first used on`, {
      detail: `expected ${pinned}, got ${identity}`,
      hint: "if the endpoint now leads elsewhere, correct it; if the server's certificate was replaced, put the old one back",
    });
  }
  const project = await api
    .get<{ config: Strings | null }>(`read project "${api.project}"`, route`/1.0/projects/${api.project}`)
    .catch(unless(404));
  if (!project) {
    throw new GrigriError("not-found", `${name} has no project "${api.project}"`, {
      hint: 'see "lxc project list", or make it with "lxc project create"',
    });
  }
  const [architecture = ""] = environment.architectures;
  return {
    identity,
    isIncus: environment.server === "incus",
    clustered: environment.server_clustered,
    lacksVms: environment.driver?.includes("qemu") === false,
    architecture: jujuArchitecture(architecture),
    addresses: environment.addresses ?? [],
    project: project.config ?? {},
    has: (extension) => api_extensions.includes(extension),
  };
}

export function jujuArchitecture(kernels: string): string {
  return own(architectures, kernels) ?? kernels;
}

export function isTrue(value: string | undefined): boolean {
  return /^(true|1|yes|on)$/i.test(value ?? "");
}

/** For the features that a restricted project blocks unless told otherwise. */
export function allows(
  { project }: Server,
  feature: "containers.nesting" | "devices.proxy" | "cluster.target",
): boolean {
  return !isTrue(project.restricted) || project[`restricted.${feature}`] === "allow";
}

export async function readProfile(api: Api): Promise<Pick<Defaults, "nics"> & { root: Defaults["root"] | undefined }> {
  const profile = await api.get<{ devices: Devices | null }>("read the default profile", "/1.0/profiles/default");
  const devices = Object.entries(profile.devices ?? {});
  return {
    root: devices.find(([, { type, path }]) => type === "disk" && path === "/"),
    nics: Object.fromEntries(devices.filter(([, { type }]) => type === "nic")),
  };
}

export async function readDefaults(api: Api, needsNetwork = true): Promise<Defaults> {
  const { root, nics } = await readProfile(api);
  const lacksNetwork = needsNetwork && Object.keys(nics).length === 0;
  if (root && !lacksNetwork) return { root, nics };
  const lacks = [root ? [] : "root disk", lacksNetwork ? "network" : []].flat().join(" and no ");
  throw new GrigriError("unavailable", `${api.transport.name} is not set up: the default profile has no ${lacks}`, {
    hint:
      api.project === "default"
        ? 'run "lxd init --auto" (or "incus admin init --auto") on the server'
        : `copy the default project's: lxc profile show default --project default | lxc profile edit default --project ${api.project}`,
  });
}

/** The network behind a NIC, if it is one whose addresses LXD hands out. */
export async function managedNetwork(api: Api, nic: Strings): Promise<{ gateway: string } | undefined> {
  const name = nic.network ?? (nic.nictype === "bridged" ? nic.parent : undefined);
  if (name === undefined) return undefined;
  const network = await api
    .get<NetworkRecord>(`read network ${name}`, route`/1.0/networks/${name}`)
    .catch(unless(403, 404));
  if (!network?.managed || !["bridge", "ovn"].includes(network.type)) return undefined;
  const { "ipv4.address": subnet = "", "ipv4.dhcp": dhcp = "true" } = network.config ?? {};
  const gateway = /^([\d.]+)\//.exec(subnet)?.[1];
  return gateway && isTrue(dhcp) ? { gateway } : undefined;
}

export async function readMembers(api: Api, server: Server): Promise<MemberRecord[]> {
  return server.clustered ? api.list("list the cluster's members", "/1.0/cluster/members") : [];
}

export async function readZones(api: Api, server: Server): Promise<string[]> {
  const members = allows(server, "cluster.target") ? await readMembers(api, server) : [];
  return members.map((member) => member.server_name).sort();
}

export async function readFacts(api: Api, server: Server): Promise<CloudFacts> {
  const [nic = {}] = Object.values((await readDefaults(api)).nics);
  const gateway = (await managedNetwork(api, nic))?.gateway;
  const { identity, architecture } = server;
  const facts = {
    identity,
    bases: null,
    architecture,
    constraints,
    zones: await readZones(api, server),
    isolated: true,
    takesProfiles: true,
  };
  return gateway && (await isOwnAddress(gateway)) ? { ...facts, hostAddress: gateway } : facts;
}

/** A cluster's is the sum over the members that can take an instance now. */
export async function readCapacity(api: Api, server: Server): Promise<Capacity> {
  type Resources = { cpu: { total: number }; memory: { total: number; used: number } };
  const online = (await readMembers(api, server)).filter(({ status }) => status === "Online");
  const targets: Strings[] = server.clustered ? online.map((member) => ({ target: member.server_name })) : [{}];
  // A member that has only just failed must not hold up the others.
  const read = (query: Strings): Promise<Resources | undefined> =>
    api
      .read<Resources>({ doing: "read the host's resources", path: "/1.0/resources", query, timeoutMs: 10_000 })
      .then(({ value }) => value, server.clustered ? () => undefined : unless(403));
  const hosts = (await Promise.all(targets.map(read))).filter((host) => host !== undefined);
  if (hosts.length === 0) return hiddenCapacity;
  const sum = (figure: (host: Resources) => number): number =>
    Math.floor(hosts.reduce((all, host) => all + figure(host), 0));
  return {
    cores: sum(({ cpu }) => cpu.total),
    memory: sum(({ memory }) => memory.total / 2 ** 20),
    freeMemory: sum(({ memory }) => Math.max(0, memory.total - memory.used) / 2 ** 20),
  };
}

/** Asked by binding, because Node's list of interfaces leaves out a bridge that has no instance on it yet. */
async function isOwnAddress(address: string): Promise<boolean> {
  const socket = createSocket("udp4");
  try {
    await once(socket.bind(0, address), "listening");
    return true;
  } catch {
    return false;
  } finally {
    socket.close();
  }
}
