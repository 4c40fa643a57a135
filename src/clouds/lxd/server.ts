/** Proves that a server and project are the ones that were pinned, and reads what they offer. */
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { isIPv4 } from "node:net";
import { unescape as unescapeUrl } from "node:querystring";
import { GrigriError } from "../../base/errors.ts";
import type { Capacity, CloudFacts } from "../../base/instances.ts";
import { own, type Strings } from "../../base/records.ts";
import type { Shaped } from "../shape.ts";
import { type Api, Rejection, route, unless } from "./api.ts";
import { newTokenHint } from "./credentials.ts";
import {
  type Devices,
  hostResources,
  type MemberRecord,
  memberRecord,
  type NetworkRecord,
  networkRecord,
  networkStateRecord,
  type ProjectRecord,
  profileRecord,
  projectRecord,
  type ServerRecord,
  serverRecord,
} from "./shapes.ts";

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
  /** Those in which the project has volumes. A list of pools leaves out any that it may no longer use. */
  readonly poolsInUse: readonly string[];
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
const fullView = ["can_view_instances", "can_view_operations", "can_view_storage_volumes"];
/** For a host whose figures the client may not read: one start at a time, and no known bound on memory. */
export const hiddenCapacity: Capacity = { cores: 1, memory: 2 ** 30, freeMemory: 2 ** 30 };

/** LXD answers an empty list for a project that does not exist, so this comes before any list is believed. */
export async function checkServer(api: Api, pinned: string | undefined): Promise<Server> {
  const { name } = api.transport;
  const record = await api.get(serverRecord, `read ${name}`, "/1.0", { project: "" });
  const { auth, environment, api_extensions } = record;
  if (auth !== "trusted" || !environment) {
    throw new GrigriError("unauthorized", `${name} does not trust this credential`, {
      hint: `its certificate was never added, was removed or has expired: ${newTokenHint}, then "grigri update-credential"`,
    });
  }
  const isIncus = environment.server === "incus";
  api.client = isIncus ? "incus" : "lxc";
  const identity = `lxd:${environment.certificate_fingerprint}/${api.project}`;
  if (pinned && pinned !== identity) {
    throw new GrigriError("conflict", `${name} is not the server and project that this cloud was first used on`, {
      detail: `expected ${pinned}, got ${identity}`,
      hint: "if the endpoint now leads elsewhere, correct it; if the server's certificate was replaced, put the old one back",
    });
  }
  const project = await readProject(api, record).catch(unless(404));
  if (!project) {
    throw new GrigriError("not-found", `${name} has no project "${api.project}"`, {
      hint: `see "${api.client} project list", or make it with "${api.client} project create"`,
    });
  }
  const [architecture = ""] = environment.architectures;
  return {
    identity,
    isIncus,
    clustered: environment.server_clustered,
    lacksVms: environment.driver?.includes("qemu") === false,
    architecture: jujuArchitecture(architecture),
    addresses: environment.addresses,
    project: project.config ?? {},
    poolsInUse: project.used_by
      .flatMap((url) => /^\/1\.0\/storage-pools\/([^/]+)\/volumes\/custom\//.exec(url)?.[1] ?? [])
      .map((pool) => unescapeUrl(pool)),
    has: (extension) => api_extensions.includes(extension),
  };
}

/** LXD hides what an identity of `lxc auth` may not view: it is in no list, and is "not found" by name. */
async function readProject(api: Api, { auth_user_method, api_extensions }: ServerRecord): Promise<ProjectRecord> {
  const read = (query?: Strings): Promise<ProjectRecord> =>
    api.get(projectRecord, `read project "${api.project}"`, route`/1.0/projects/${api.project}`, query);
  if (auth_user_method === "unix" || !api_extensions.includes("entities_with_entitlements")) return read();
  // The question is refused for any other client, which sees all of a project or none of it.
  const project = await read({ "with-access-entitlements": fullView.join() }).catch(unlessNoIdentity);
  if (!project) return read();
  const lacking = fullView.filter((entitlement) => !project.access_entitlements.includes(entitlement));
  if (lacking.length === 0) return project;
  throw new GrigriError(
    "unauthorized",
    `${api.transport.name} hides part of project "${api.project}" from this credential`,
    {
      detail: `it lacks ${lacking.join(", ")}`,
      hint: `run "lxc auth group permission add GROUP project ${api.project} operator" for one of its groups`,
    },
  );
}

/** LXD 5.21.4 and 6.3 to 6.5 say it with a 500. */
function unlessNoIdentity(error: unknown): undefined {
  if (error instanceof Rejection && /not fine grained/i.test(error.detail ?? "")) return undefined;
  return unless(400)(error);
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
  const profile = await api.get(profileRecord, "read the default profile", "/1.0/profiles/default");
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
        ? `run "${api.client === "incus" ? "incus admin" : "lxd"} init --auto" on the server`
        : `copy the default project's: ${api.client} profile show default --project default | ${api.command("profile edit default")}`,
  });
}

export function readNetwork(api: Api, name: string): Promise<NetworkRecord | undefined> {
  return api.get(networkRecord, `read network ${name}`, route`/1.0/networks/${name}`).catch(unless(403, 404));
}

/** The network behind a NIC, if it is one whose addresses LXD hands out. */
export async function managedNetwork(api: Api, nic: Strings): Promise<{ gateway: string } | undefined> {
  const name = nic.network ?? (nic.nictype === "bridged" ? nic.parent : undefined);
  if (name === undefined) return undefined;
  const network = await readNetwork(api, name);
  if (!network?.managed || !["bridge", "ovn"].includes(network.type)) return undefined;
  if (Object.keys(network.config ?? {}).length === 0) {
    // Its settings are hidden from this client. Its address is not, and DHCP is on unless someone turned it off.
    const state = await api
      .get(networkStateRecord, `read network ${name}`, route`/1.0/networks/${name}/state`)
      .catch(unless(403, 404));
    const gateway = state?.addresses.find(({ family }) => family === "inet")?.address;
    return gateway ? { gateway } : undefined;
  }
  const { "ipv4.address": subnet = "", "ipv4.dhcp": dhcp = "true" } = network.config ?? {};
  const gateway = /^([\d.]+)\//.exec(subnet)?.[1];
  return gateway && isTrue(dhcp) ? { gateway } : undefined;
}

export async function readMembers(api: Api, server: Server): Promise<MemberRecord[]> {
  return server.clustered ? api.list(memberRecord, "list the cluster's members", "/1.0/cluster/members") : [];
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
  type Resources = Shaped<typeof hostResources>;
  const online = (await readMembers(api, server)).filter(({ status }) => status === "Online");
  const targets: Strings[] = server.clustered ? online.map((member) => ({ target: member.server_name })) : [{}];
  // A member that has only just failed must not hold up the others.
  const read = (query: Strings): Promise<Resources | undefined> =>
    api
      .read(hostResources, { doing: "read the host's resources", path: "/1.0/resources", query, timeoutMs: 10_000 })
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
  // Anything else would be looked up as a host name.
  if (!isIPv4(address)) return false;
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
