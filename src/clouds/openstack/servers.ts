/** Finds servers and their parts, and checks whose they are. */
import { GrigriError, hasCode } from "../../base/errors.ts";
import type { Instance } from "../../base/instances.ts";
import type { InstanceRef } from "../cloud.ts";
import { controllerOf } from "../mark-text.ts";
import { notOurs, recode } from "../words.ts";
import { type Api, isIn, waitFor } from "./api.ts";
import { carries, concerns, matches, type Parts, stateOf, toInstances } from "./records.ts";
import {
  type AddressRecord,
  addressRecord,
  extensionList,
  type PortRecord,
  portRecord,
  type ServerRecord,
  serverRecord,
} from "./shapes.ts";

/** For a server to start, stop or go. */
export const changeMs = 300_000;

export async function findServer(api: Api, id: string): Promise<ServerRecord | undefined> {
  const server = await api.find("server", serverRecord, {
    doing: `read server ${id}`,
    service: "nova",
    path: ["servers", id],
  });
  return server?.status === "DELETED" ? undefined : server;
}

export function findPort(api: Api, id: string): Promise<PortRecord | undefined> {
  return api.find("port", portRecord, { doing: `read port ${id}`, service: "neutron", path: ["ports", id] });
}

export function findAddress(api: Api, id: string): Promise<AddressRecord | undefined> {
  return api.find("floatingip", addressRecord, {
    doing: `read floating IP ${id}`,
    service: "neutron",
    path: ["floatingips", id],
  });
}

/** Looks until `isDone`, after a change that Nova has accepted: a refused read must not say that nothing happened. */
export function awaitServer(
  api: Api,
  id: string,
  what: string,
  deadlineMs: number,
  isDone: (seen: ServerRecord | undefined) => boolean,
): Promise<ServerRecord | undefined> {
  return waitFor(what, deadlineMs, () => findServer(api, id), isDone).catch((error) => {
    throw hasCode(error, "cloud-refused") ? recode("cloud-failed", error) : error;
  });
}

/** With a `name`, at least those that have it: Nova takes it as a pattern. */
async function listServers(api: Api, name?: string): Promise<ServerRecord[]> {
  const { project } = await api.session();
  const servers = await api.list("servers", serverRecord, {
    doing: "list the project's servers",
    service: "nova",
    path: ["servers", "detail"],
    query: name === undefined ? {} : { name: name.replaceAll(/[^\w-]/g, ".") },
  });
  return servers.filter((server) => isIn(project, server) && server.status !== "DELETED");
}

/** All of the project's. */
export async function listParts(api: Api): Promise<Parts> {
  const [ports, addresses] = await Promise.all([
    api.listOwn("ports", portRecord),
    api.listOwn("floatingips", addressRecord).catch((error) => unlessAbsent(api, "router", error)),
  ]);
  return { ports, addresses };
}

/** For `catch`: a collection is empty if Neutron itself says that it lacks the extension which provides it. */
export async function unlessAbsent(api: Api, extension: string, error: unknown): Promise<never[]> {
  if (!(error instanceof GrigriError) || error.code !== "cloud-refused") throw error;
  const call = { doing: "list Neutron's extensions", service: "neutron", path: ["extensions"] } as const;
  const extensions = await api.read("extensions", extensionList, call).catch(() => undefined);
  if (!extensions || extensions.some(({ alias }) => alias === extension)) throw error;
  return [];
}

export async function listInstances(api: Api, controller: string): Promise<Instance[]> {
  // Parts are made first, so they are read first: a server that is made in between is then seen with them.
  const parts = await listParts(api);
  const servers = await listServers(api);
  // Nova's list silently leaves out the servers of a cell that is down. Asked for one by its id, it fails instead.
  const listed = new Set(servers.map(({ id }) => id));
  const unlisted = parts.ports.filter(
    (port) => controllerOf(port.description) === controller && isOnServer(port) && !listed.has(port.device_id),
  );
  // It can also leave out the fault of a server that was never placed.
  const isUnexplained = (server: ServerRecord): boolean =>
    server.status === "ERROR" && !server.fault && concerns(server, controller);
  const ids = new Set([
    ...unlisted.map((port) => port.device_id),
    ...servers.filter(isUnexplained).map(({ id }) => id),
  ]);
  const reread = await Promise.all([...ids].map((id) => findServer(api, id)));
  const all = [...servers.filter(({ id }) => !ids.has(id)), ...reread.filter((server) => server !== undefined)];
  return toInstances(controller, all, parts);
}

export function isOnServer({ device_id, device_owner }: PortRecord): boolean {
  return device_id !== "" && device_owner.startsWith("compute:");
}

/** Undefined if it is gone. With no id, a server that only shares the name is a stranger's, and is passed over. */
export async function ourServer(api: Api, { mark, id }: InstanceRef): Promise<ServerRecord | undefined> {
  if (id !== null) {
    const server = await findServer(api, id);
    if (!server || (matches(server, mark) && isIn((await api.session()).project, server))) return server;
    const why = server.name === mark.name ? "its mark is not the one expected" : `it is not named ${mark.name}`;
    throw notOurs(`server ${server.name} (${id})`, why);
  }
  const twins = (await listServers(api, mark.name)).filter((server) => matches(server, mark));
  if (twins.length <= 1) return twins[0];
  const ports = (await api.listOwn("ports", portRecord)).filter((port) => carries(port, mark));
  const holder = twins.find((server) => ports.some(({ device_id }) => device_id === server.id));
  if (holder) return holder;
  throw new GrigriError("not-ours", `${twins.length} servers have the name and the mark of ${mark.name}`, {
    detail: twins.map((server) => server.id).join(", "),
    hint: 'rename the copy, with "openstack server set --name NAME ID"',
  });
}

export async function needServer(api: Api, ref: InstanceRef): Promise<ServerRecord> {
  const server = await ourServer(api, ref);
  if (server) return server;
  throw new GrigriError("cloud-refused", `there is no server ${ref.mark.name}`);
}

/** Nova refuses most changes to a server that it is working on. */
export async function idleServer(api: Api, ref: InstanceRef): Promise<ServerRecord | undefined> {
  const isIdle = (server: ServerRecord | undefined): boolean => !server || stateOf(server) !== "busy";
  return waitFor(`Nova to finish with ${ref.mark.name}`, changeMs, () => ourServer(api, ref), isIdle);
}
