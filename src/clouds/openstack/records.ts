/** What the records of servers, ports and floating IPs say of their owner and their state. Pure. */
import type { Instance, InstanceState, Mark } from "../../base/instances.ts";
import { same } from "../../base/records.ts";
import { scrub } from "../../base/scrub.ts";
import { controllerOf, readMark } from "../mark-text.ts";
import { oneLine } from "../words.ts";
import { keys, ownPrefix } from "./marks.ts";
import { readNote } from "./notes.ts";
import type { AddressRecord, Described, PortRecord, ServerRecord } from "./shapes.ts";

export interface Parts {
  readonly ports: readonly PortRecord[];
  readonly addresses: readonly AddressRecord[];
}

function markOf({ id, name, metadata }: ServerRecord): Mark | null {
  const mark = readMark(metadata[keys.mark]);
  const madeFor = metadata[keys.server] ?? id;
  // A copy is known by a mark that names another server. One that has its original's name must be known too.
  return mark?.name === name && madeFor !== id ? { ...mark, name: `${name} (${madeFor})` } : mark;
}

export function matches(server: ServerRecord, mark: Mark): boolean {
  return server.name === mark.name && same(markOf(server), mark);
}

export function carries({ description }: Described, mark: Mark): boolean {
  return same(readMark(description), mark);
}

/** Whether it has this controller's mark, or might have. */
export function concerns({ name, metadata }: ServerRecord, controller: string): boolean {
  const owner = controllerOf(metadata[keys.mark]);
  return owner === undefined ? keys.mark in metadata && name.startsWith(ownPrefix) : owner === controller;
}

export function stateOf(server: ServerRecord): InstanceState {
  const { status, "OS-EXT-STS:task_state": task } = server;
  // Other tasks, such as a snapshot or a live migration, leave it as it is.
  if (/deleting|powering|pausing|suspending|resuming|shelving|spawning/.test(task ?? "")) return "busy";
  if (["BUILD", "REBUILD", "REBOOT", "HARD_REBOOT", "RESIZE", "REVERT_RESIZE"].includes(status)) return "busy";
  if (["ACTIVE", "MIGRATING", "PASSWORD", "VERIFY_RESIZE"].includes(status)) return "running";
  if (["SHUTOFF", "PAUSED", "SUSPENDED", "SHELVED", "SHELVED_OFFLOADED"].includes(status)) return "stopped";
  if (status !== "ERROR") return "unknown";
  // One that has run, and then failed a reboot or a migration, has a disk worth keeping and may start again.
  return server["OS-SRV-USG:launched_at"] ? "broken" : "half-made";
}

export function faultOf({ fault }: ServerRecord): string {
  return oneLine(scrub(fault?.message ?? "")) || "Nova gave no reason";
}

function addressesOf(ports: readonly PortRecord[], all: Parts, server?: ServerRecord): Partial<Instance> {
  // Nova's copy lags behind Neutron's, but also covers the interfaces that a user has added.
  const cached = Object.values(server?.addresses ?? {}).flat();
  const fixed = [
    ...ports.flatMap(({ fixed_ips }) => fixed_ips.map(({ ip_address }) => ip_address)),
    ...cached.filter((each) => each["OS-EXT-IPS:type"] !== "floating").map(({ addr }) => addr),
  ];
  const floating = all.addresses.find(({ port_id }) => ports.some(({ id }) => id === port_id));
  return {
    addresses: [...new Set(fixed)].sort((a, b) => Number(a.includes(":")) - Number(b.includes(":"))),
    ...(floating?.floating_ip_address && { publicAddress: floating.floating_ip_address }),
  };
}

export function toInstance(server: ServerRecord, parts: Parts): Instance {
  const { id, name, status, metadata, "OS-EXT-AZ:availability_zone": zone, "OS-EXT-STS:task_state": task } = server;
  const ports = parts.ports.filter(({ device_id }) => device_id === id);
  const note = readNote(metadata);
  return {
    id,
    name,
    mark: markOf(server),
    state: stateOf(server),
    addresses: [],
    ...addressesOf(ports, parts, server),
    ...(status === "ERROR" && { fault: faultOf(server) }),
    ...(status === "BUILD" && task && { events: [`Nova is at the step "${task}"`] }),
    ...(zone && { zone }),
    ...(note !== undefined && { note }),
  };
}

/** A controller's servers, then its attempts that have only parts. A part goes with any listed server that holds it. */
export function toInstances(controller: string, allServers: readonly ServerRecord[], parts: Parts): Instance[] {
  const servers = allServers.filter((server) => concerns(server, controller));
  const ids = new Set(servers.map(({ id }) => id));
  const originals = new Map(servers.map((server) => [server.name, markOf(server)] as const).filter(isOriginal));
  const held = new Set(parts.ports.filter(({ device_id }) => ids.has(device_id)).map(({ id }) => id));
  const loose = [
    ...parts.ports.filter(({ id }) => !held.has(id)),
    ...parts.addresses.filter(({ port_id }) => !held.has(port_id ?? "")),
  ];
  const attempts = new Map<string, Instance>();
  for (const { description } of loose) {
    const mark = readMark(description);
    if (mark?.controller !== controller || same(originals.get(mark.name), mark)) continue;
    attempts.set(mark.name, { id: null, name: mark.name, mark, state: "parts", addresses: [] });
  }
  return [...servers.map((server) => toInstance(server, parts)), ...attempts.values()];
}

function isOriginal([name, mark]: readonly [string, Mark | null]): boolean {
  return mark?.name === name;
}
