/** Deletes an attempt's server and parts, or takes our marks off them. */
import { GrigriError, hasCode } from "../../base/errors.ts";
import type { Mark } from "../../base/instances.ts";
import type { InstanceRef } from "../cloud.ts";
import { recode } from "../words.ts";
import { type Api, waitFor } from "./api.ts";
import { unlessGone } from "./faults.ts";
import { keys } from "./marks.ts";
import { carries, concerns, faultOf, type Parts } from "./records.ts";
import {
  awaitServer,
  changeMs,
  findAddress,
  findPort,
  findServer,
  idleServer,
  isOnServer,
  listParts,
  ourServer,
} from "./servers.ts";
import { type Described, described, type PortRecord, type ServerRecord } from "./shapes.ts";

type Obstacle = Readonly<{ what: string; fix: string; holder?: ServerRecord | undefined }>;

export async function removeInstance(api: Api, ref: InstanceRef): Promise<void> {
  const server = await ourServer(api, ref);
  if (server) await removeServer(api, server);
  try {
    await removeParts(api, await partsOf(api, ref.mark), ref.mark);
  } catch (error) {
    // Either code would say that nothing has happened.
    throw server && hasCode(error, "cloud-refused", "not-ours") ? recode("cloud-failed", error) : error;
  }
}

async function partsOf(api: Api, mark: Mark): Promise<Parts> {
  const { ports, addresses } = await listParts(api);
  const isOurs = (part: Described): boolean => carries(part, mark);
  return { ports: ports.filter(isOurs), addresses: addresses.filter(isOurs) };
}

export async function removeServer(api: Api, server: ServerRecord): Promise<void> {
  const { id, name, "os-extended-volumes:volumes_attached": volumes } = server;
  const doomed = volumes.filter((volume) => volume.delete_on_termination).map((volume) => volume.id);
  if (doomed.length > 0) {
    throw new GrigriError("cloud-refused", `cannot delete ${name}: volumes are set to be deleted with it`, {
      detail: doomed.join(", "),
      hint: `detach each, as in "openstack server remove volume ${id} ${doomed[0]}"`,
    });
  }
  const call = { doing: `delete ${name}`, service: "nova" } as const;
  const isSoftDeleted = (seen: ServerRecord | undefined): boolean => seen?.status === "SOFT_DELETED";
  const awaitEnd = (isDone: (seen: ServerRecord | undefined) => boolean): Promise<ServerRecord | undefined> =>
    awaitServer(api, id, `Nova to delete ${name}`, changeMs, isDone);
  const hasFailed = (seen: ServerRecord): boolean => seen.status === "ERROR" && !seen["OS-EXT-STS:task_state"];
  if (!isSoftDeleted(server)) await api.send({ ...call, method: "DELETE", path: ["servers", id] }).catch(unlessGone);
  const left = await awaitEnd((seen) => !seen || isSoftDeleted(seen) || (hasFailed(seen) && !hasFailed(server)));
  if (!left) return;
  if (!isSoftDeleted(left)) throw new GrigriError("cloud-failed", `cannot delete ${name}`, { detail: faultOf(left) });
  // A cloud that keeps deleted servers for a while keeps their ports in use too.
  await api
    .send({ ...call, method: "POST", path: ["servers", id, "action"], body: { forceDelete: null } })
    .catch(unlessGone);
  await awaitEnd((seen) => !seen);
}

/** Deletes those that nothing else uses, and then rejects if any is in use. */
export async function removeParts(api: Api, { ports, addresses }: Parts, mark?: Mark): Promise<void> {
  const obstacles: Obstacle[] = [];
  const free = new Set<string>();
  for (const port of ports) {
    const obstacle = await userOf(api, port);
    if (obstacle) obstacles.push(obstacle);
    else free.add(port.id);
  }
  let deleted = 0;
  for (const address of addresses) {
    const { id, port_id, floating_ip_address = id } = address;
    if (!port_id || free.has(port_id)) {
      deleted += await removePart(api, "floatingips", address, () => findAddress(api, id));
      continue;
    }
    const fix = `openstack floating ip set --description "" ${id}`;
    obstacles.push({ what: `floating IP ${floating_ip_address} leads to port ${port_id}`, fix });
  }
  for (const port of ports.filter(({ id }) => free.has(id))) {
    deleted += await removePart(api, "ports", port, () => findPort(api, port.id));
  }
  if (obstacles.length === 0) return;
  // A server that has the mark, but not the name or the id, is a renamed one or a copy.
  const isNamesake = obstacles.some(({ holder }) => holder && mark && concerns(holder, mark.controller));
  const code = deleted > 0 ? "cloud-failed" : isNamesake ? "not-ours" : "cloud-refused";
  throw new GrigriError(code, `cannot delete all that was made for ${mark?.name ?? "the server"}: it is in use`, {
    detail: obstacles.map(({ what }) => what).join("; "),
    hint: `detach it, or keep it as your own by taking the mark off: ${obstacles.map(({ fix }) => fix).join("; ")}`,
  });
}

async function userOf(api: Api, port: PortRecord): Promise<Obstacle | undefined> {
  const { id, device_id, device_owner } = port;
  if (!device_id && !device_owner) return undefined;
  const holder = isOnServer(port) ? await findServer(api, device_id) : undefined;
  // Nova sometimes fails to unbind the port of a server that it has deleted.
  if (isOnServer(port) && !holder) return undefined;
  const user = holder ? `server ${holder.name} (${device_id})` : `${device_owner} ${device_id}`.trim();
  return { what: `port ${id} is used by ${user}`, fix: `openstack port set --description "" ${id}`, holder };
}

/** Resolves to how many it deleted. Neutron cannot be told whose to delete, so the part is read as late as can be. */
async function removePart<T extends Described & { device_id?: string; port_id?: string | null }>(
  api: Api,
  collection: string,
  part: T,
  look: () => Promise<T | undefined>,
): Promise<number> {
  const what = `${collection === "ports" ? "port" : "floating IP"} ${part.id}`;
  const now = await look();
  if (!now) return 0;
  const userIn = ({ device_id, port_id }: T): string => device_id || port_id || "";
  if (now.description !== part.description || ![userIn(part), ""].includes(userIn(now))) {
    throw new GrigriError("cloud-failed", `cannot delete ${what}: someone has just changed it`);
  }
  await api
    .send({ doing: `delete ${what}`, service: "neutron", method: "DELETE", path: [collection, part.id] })
    .catch(unlessGone);
  await waitFor(`Neutron to delete ${what}`, changeMs, look, (seen) => !seen);
  return 1;
}

/** The server's mark goes last, so that a release that is cut short is still seen as unfinished. */
export async function releaseInstance(api: Api, ref: InstanceRef): Promise<void> {
  const { name } = ref.mark;
  const isUnmarked = async (id: string): Promise<boolean> => !(await findServer(api, id))?.metadata[keys.mark];
  const server = ref.id !== null && (await isUnmarked(ref.id)) ? undefined : await idleServer(api, ref);
  if (server && !["ACTIVE", "SHUTOFF", "PAUSED", "SUSPENDED"].includes(server.status)) {
    throw new GrigriError(
      "cloud-refused",
      `cannot release ${name}: Nova keeps the metadata of a server that is ${server.status}`,
      {
        hint: "start it first, or remove the machine without keeping it",
      },
    );
  }
  const { ports, addresses } = await partsOf(api, ref.mark);
  // Old Neutron detaches a floating IP whose update names no port.
  for (const { id, port_id } of addresses) await unmark(api, "floatingip", id, { port_id });
  for (const { id } of ports) await unmark(api, "port", id, {});
  if (!server) return;
  const notes = Object.keys(server.metadata).filter((key) => key.startsWith(keys.note));
  await deleteMetadata(api, server, [...notes, keys.server, keys.mark]);
  if (!(await isUnmarked(server.id)))
    throw new GrigriError("cloud-failed", `cannot release ${name}: its mark is still there`);
}

async function unmark(api: Api, kind: "port" | "floatingip", id: string, kept: object): Promise<void> {
  const doing = `take the mark off ${kind} ${id}`;
  const body = { [kind]: { ...kept, description: "" } };
  const part = await api
    .read(kind, described, { doing, service: "neutron", method: "PUT", path: [`${kind}s`, id], body })
    .catch(unlessGone);
  if (part?.description) throw new GrigriError("cloud-failed", `cannot ${doing}: it is still there`);
}

/** One at a time, since a PUT of the rest would undo what a user has just written. */
export async function deleteMetadata(api: Api, { id, name }: ServerRecord, doomed: readonly string[]): Promise<void> {
  for (const key of doomed) {
    const path = ["servers", id, "metadata", key];
    await api.send({ doing: `remove ${key} from ${name}`, service: "nova", method: "DELETE", path }).catch(unlessGone);
  }
}
