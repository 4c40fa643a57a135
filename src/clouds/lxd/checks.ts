/** The pre-flight of an LXD cloud. It only reads. */
import { type Check, cannotTell, check } from "../../base/checks.ts";
import type { Place } from "../../base/cloud-definition.ts";
import { asGrigriError, GrigriError } from "../../base/errors.ts";
import { notFound } from "../../base/suggest.ts";
import type { Trace, Wanted } from "../cloud.ts";
import { reachChecks } from "../reach-checks.ts";
import { type Api, route, unless } from "./api.ts";
import { formatEndpoint, parseEndpoint } from "./endpoint.ts";
import { WrongServer } from "./http.ts";
import { importHint, shownServer } from "./images.ts";
import { checkConstraints, chooseImage, chooseZone } from "./launch.ts";
import {
  checkServer,
  hiddenCapacity,
  managedNetwork,
  readCapacity,
  readDefaults,
  readNetwork,
  readProfile,
  type Server,
} from "./server.ts";
import { imageRecord, poolRecord, poolResources, projectState } from "./shapes.ts";

type Finding = string | Omit<Check, "name">;

/** What a boot and a controller need between them, in MiB. */
const ample = { memory: 512, disk: 2048 };

export async function runChecks(place: Place, connect: () => Api, wanted: Wanted, trace?: Trace): Promise<Check[]> {
  const open = async (): Promise<{ api: Api; server: Server }> => {
    const api = connect();
    return { api, server: await checkServer(api, place.settings.identity) };
  };
  const [reached, opened] = await Promise.all([reach(place, trace), open().catch(asGrigriError)]);
  if (reached?.some(({ result }) => result === "failed")) return reached;
  if (opened instanceof GrigriError) {
    const { message, detail, hint } = opened;
    const name = subjectOf(opened);
    return [...(reached ?? []).filter((each) => each.name !== name), { name, result: "failed", message, detail, hint }];
  }
  const { api, server } = opened;
  const ok = (name: string, message: string): Check => ({ name, result: "ok", message });
  return [
    ...(reached
      ? reached.toSpliced(1, 0, ok("tls", "the server has the certificate that the credential names"))
      : [ok("endpoint", `${api.transport.name} answers`)]),
    ok("credential", `the server trusts this ${reached ? "certificate" : "user"}, and has project "${api.project}"`),
    ...(await Promise.all([
      check("image", () => image(api, server, wanted)),
      check("capacity", () => capacity(api, server, wanted)),
      check("storage", () => storage(api, wanted)),
      check("network", () => network(api)),
    ])),
  ];
}

/** Undefined for a socket, which has no TLS and shares this host's clock. */
async function reach({ settings }: Place, trace: Trace | undefined): Promise<Check[] | undefined> {
  try {
    const endpoint = parseEndpoint(settings.endpoint ?? "");
    if (endpoint?.kind !== "tls") return undefined;
    return await reachChecks({ url: `${formatEndpoint(endpoint)}/1.0`, isPinned: true, trace });
  } catch {
    // The other check fails in the same way, and reports it.
    return undefined;
  }
}

function subjectOf(error: GrigriError): string {
  if (error instanceof WrongServer) return "tls";
  return ["unauthorized", "not-found"].includes(error.code) ? "credential" : "endpoint";
}

async function image(api: Api, server: Server, wanted: Wanted): Promise<Finding> {
  const type = wanted.constraints["virt-type"] === "virtual-machine" ? "virtual-machine" : "container";
  const { source } = await chooseImage(api, server, wanted, type);
  if (source.fingerprint) return `the server has image ${source.fingerprint.slice(0, 12)}`;
  const images = await api.list(imageRecord, "list the images", "/1.0/images");
  const isCopy = ({ type: its, update_source: from }: (typeof images)[number]): boolean =>
    its === type && from?.alias === source.alias && from?.server === source.server;
  const named = `"${source.alias}" from ${shownServer(source)}`;
  if (images.some(isCopy)) return `the server has a copy of ${named}`;
  const hint = `if it has no way there, ${importHint(api, wanted.base, type)}`;
  return { result: "warning", message: `cannot tell whether the server can download ${named}`, hint };
}

async function capacity(api: Api, server: Server, { constraints }: Wanted): Promise<Finding> {
  const type = checkConstraints(server, constraints);
  if (type === "virtual-machine" && server.lacksVms && !server.clustered) {
    const hint = "give it /dev/kvm and QEMU, or drop virt-type";
    return { result: "failed", message: "the server cannot run virtual machines", hint };
  }
  await chooseZone(api, server, { constraints });
  await checkQuota(api, server, type, constraints);
  const host = await readCapacity(api, server);
  if (host === hiddenCapacity)
    return { result: "warning", message: "cannot tell: this credential may not read the host's resources" };
  const message = `the server has ${host.cores} CPUs, and ${host.freeMemory} of its ${host.memory} MiB of memory free`;
  const isShort =
    host.freeMemory < Math.max(ample.memory, constraints.mem ?? 0) || host.cores < (constraints.cores ?? 0);
  if (!isShort) return message;
  return { result: "warning", message, hint: "LXD reserves nothing, so the instance would get less than it may need" };
}

async function checkQuota(api: Api, { project }: Server, type: string, asked: Wanted["constraints"]): Promise<void> {
  if (!Object.keys(project).some((key) => key.startsWith("limits."))) return;
  const path = route`/1.0/projects/${api.project}/state`;
  const state = await api.get(projectState, `read the quota of project "${api.project}"`, path).catch(unless(403, 404));
  // What is not asked for may still come from a profile, so it counts as the least.
  const bytes = (mebibytes: number | null | undefined): number => (mebibytes ?? 0) * 2 ** 20 || 1;
  const needs = {
    instances: 1,
    [`${type}s`]: 1,
    cpu: asked.cores || 1,
    memory: bytes(asked.mem),
    disk: bytes(asked["root-disk"]),
  };
  for (const [resource, need] of Object.entries(needs)) {
    const { Limit = -1, Usage = 0 } = state?.resources[resource] ?? {};
    if (Limit < 0 || Usage + need <= Limit) continue;
    throw new GrigriError("cloud-refused", `project "${api.project}" has no room within limits.${resource}`, {
      detail: `${Usage} of ${Limit} in use, and ${need} more needed`,
      hint: `free some, ask for less, or raise it with "${api.client} project set ${api.project} limits.${resource}=N"`,
    });
  }
}

async function storage(api: Api, { constraints }: Wanted): Promise<Finding> {
  const { root } = await readDefaults(api, false);
  const pool = constraints["root-disk-source"] ?? root[1].pool ?? "";
  let resources: { space: { total: number; used: number } };
  try {
    resources = await api.get(
      poolResources,
      `read storage pool "${pool}"`,
      route`/1.0/storage-pools/${pool}/resources`,
    );
  } catch (error) {
    if (pool === root[1].pool) return cannotTell(error);
    const pools = await api.list(poolRecord, "list the storage pools", "/1.0/storage-pools").catch(unless(403));
    const names = pools?.map(({ name }) => name);
    if (!names || names.includes(pool)) return cannotTell(error);
    throw notFound("storage pool", pool, names);
  }
  const free = Math.floor((resources.space.total - resources.space.used) / 2 ** 20);
  const message = `pool "${pool}" has ${free} MiB free`;
  if (free >= Math.max(ample.disk, constraints["root-disk"] ?? 0)) return message;
  return { result: "warning", message, hint: "free some space, or choose another pool with root-disk-source" };
}

async function network(api: Api): Promise<Finding> {
  const [nic] = Object.values((await readProfile(api)).nics);
  if (!nic) {
    throw new GrigriError("unavailable", "the default profile has no network", {
      hint: `give it one from "${api.client} network list": ${api.command("profile device add default eth0 nic network=NAME")}`,
    });
  }
  const name = nic.network ?? nic.parent ?? nic.nictype ?? "";
  const managed = await managedNetwork(api, nic);
  if (managed) return `${name} hands out IPv4 addresses, behind ${managed.gateway}`;
  const record = await readNetwork(api, name);
  // With an external interface, another server on that network may give them.
  const { "ipv4.address": subnet, "bridge.external_interfaces": outside } = record?.config ?? {};
  if (record?.managed && subnet === "none" && !outside) {
    throw new GrigriError("unavailable", `network ${name} has no IPv4 subnet`, {
      hint: `run "${api.client} network set ${name} ipv4.address=auto ipv4.nat=true"`,
    });
  }
  const message = `cannot tell whether instances get an address on ${name}: LXD runs no DHCP there`;
  return { result: "warning", message, hint: "another DHCP server must answer on that network" };
}
