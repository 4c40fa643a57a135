/** What an instance's record says of its owner and its state. Pure. */
import type { Instance, InstanceState, Mark } from "../../base/instances.ts";
import { same } from "../../base/records.ts";
import type { InstanceRef } from "../cloud.ts";
import { profilesIn, profilesKey } from "./profiles.ts";
import type { InstanceRecord, InstanceStateRecord, Operation } from "./shapes.ts";

/** The instance's own `config` holds these. A profile's would show only in `expanded_config`. */
export const keys = {
  mark: "user.grigri.mark",
  /** The `volatile.uuid` of the instance that the mark was made for. LXD gives a copy a new one. */
  uuid: "user.grigri.uuid",
  note: "user.grigri.note",
  profiles: profilesKey,
} as const;

export const namePrefix = "grigri-";
/** These last as long as a user likes, and are in nobody's way. */
const sessions = ["Executing command", "Showing console"];

export function idOf({ config }: InstanceRecord): string | null {
  return config?.["volatile.uuid"] ?? null;
}

/** A volume's is under the same key. */
export function writtenMark<M = Mark>({
  config,
}: Pick<InstanceRecord, "config">): Partial<Record<keyof M, unknown>> | null {
  try {
    return JSON.parse(config?.[keys.mark] ?? "null");
  } catch {
    return null;
  }
}

export function markOf(record: InstanceRecord): Mark | null {
  const written = writtenMark(record);
  if (written?.version !== 1) return null;
  const { controller, model, machine, attempt, name } = written;
  if (![controller, model, machine, attempt, name].every((field) => typeof field === "string")) return null;
  const mark = written as Mark;
  const madeFor = record.config?.[keys.uuid];
  // A copy is known by a mark that names another instance. One that took its original's name must be known too.
  const isUsurper = mark.name === record.name && madeFor !== undefined && madeFor !== idOf(record);
  return isUsurper ? { ...mark, name: `${mark.name} (${madeFor})` } : mark;
}

export function matches(record: InstanceRecord, { mark, id }: InstanceRef): boolean {
  return same(markOf(record), mark) && (id === null || id === idOf(record));
}

/** Whether it has this controller's mark, or might have. */
export function concerns(record: InstanceRecord, controller: string): boolean {
  const owner = writtenMark(record)?.controller;
  if (typeof owner === "string") return owner === controller;
  return record.name.startsWith(namePrefix) && (isOffline(record) || record.config?.[keys.mark] !== undefined);
}

/** A member that cannot be asked leaves its instances with a name and little else. */
export function isOffline({ config }: InstanceRecord): boolean {
  return Object.keys(config ?? {}).length === 0;
}

export function stateOf(record: InstanceRecord): InstanceState {
  const { status, config } = record;
  if (!config || isOffline(record)) return "unknown";
  if (["Running", "Ready", "Thawed"].includes(status)) return "running";
  if (["Starting", "Stopping", "Freezing", "Aborting"].includes(status)) return "busy";
  if (status === "Frozen") return "stopped";
  if (status === "Error") return "broken";
  if (status !== "Stopped") return "unknown";
  const usedAt = Date.parse(record.last_used_at);
  // One that was never used may be taken for half-made, and deleted.
  if (Number.isNaN(usedAt)) return "unknown";
  // LXD notes every stop that it sees, apart from those of the host's own shutdown.
  if (usedAt > 0) return config["volatile.last_state.power"] === "RUNNING" ? "down" : "stopped";
  // A create ends by setting the first. A first start clears it, having set the second, or for a VM the third.
  const signsOfWhole = ["volatile.apply_template", "volatile.idmap.current", "volatile.vsock_id"];
  return signsOfWhole.some((key) => config[key]) ? "down" : "half-made";
}

export function toInstance(record: InstanceRecord, busy: boolean): Instance {
  const note = record.config?.[keys.note];
  const profiles = profilesIn(record.config);
  return {
    id: idOf(record),
    name: record.name,
    mark: markOf(record),
    state: busy && !isOffline(record) ? "busy" : stateOf(record),
    addresses: [],
    ...(record.location && record.location !== "none" && { zone: record.location }),
    ...(note !== undefined && { note }),
    ...(profiles && { profiles }),
  };
}

/** The instances that unfinished operations are changing, each with whether it is being made. */
export function namesAtWork(operations: readonly Operation[]): Map<string, { creating: boolean }> {
  const names = new Map<string, { creating: boolean }>();
  for (const { status_code, description, resources, metadata } of operations.flatMap((each) => [
    each,
    ...each.children,
  ])) {
    if (status_code >= 200 || sessions.includes(description)) continue;
    // Its kind is "instances", or in LXD 6.7 "instance". Later releases name it in the metadata.
    for (const url of [...Object.values(resources ?? {}).flat(), metadata?.entity_url]) {
      const name = /^\/1\.0\/instances\/([^/?]+)/.exec(url ?? "")?.[1];
      if (name)
        names.set(name, { creating: description === "Creating instance" || names.get(name)?.creating === true });
    }
  }
  return names;
}

/** The IPv4 addresses on LXD's own devices, which leaves out any bridge that a workload has made inside. */
export function nicAddresses(
  record: InstanceRecord,
  { network }: InstanceStateRecord,
): { device: string; address: string }[] {
  const nics = Object.entries(record.expanded_devices ?? {}).filter(([, { type }]) => type === "nic");
  return nics.flatMap(([device, settings]) => {
    const mac = (settings.hwaddr ?? record.config?.[`volatile.${device}.hwaddr`])?.toLowerCase();
    const inside = Object.values(network ?? {}).filter(({ hwaddr }) => hwaddr === mac);
    const usable = inside
      .flatMap(({ addresses }) => addresses)
      .filter(({ family, scope }) => family === "inet" && scope === "global");
    return usable.map(({ address }) => ({ device, address }));
  });
}
