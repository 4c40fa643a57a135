/** The three reads of a cloud. Each checks the marks again, since some clouds ignore filters. */
import type { Group, NetworkPort } from "../base/firewall.ts";
import type { Capacity } from "../base/instances.ts";
import type { Volume } from "../base/volumes.ts";
import type { Cloud } from "../clouds/cloud.ts";
import { purposesOf } from "../model/firewall.ts";
import type { ModelView } from "../model/world.ts";
import { isOurGroup } from "../plan/group.ts";
import type { FoundFirewall, FoundInstances, FoundVolumes } from "../plan/step.ts";

/** How long after its last sighting that time is remembered. A planner asks for it at the very next read. */
const sightingKeptMs = 600_000;

export type InstanceReading = FoundInstances & Readonly<{ capacity: Capacity | undefined }>;

export async function readInstances(
  cloud: Cloud,
  controller: string,
  { now, previous }: Readonly<{ now: number; previous: FoundInstances | undefined }>,
): Promise<InstanceReading> {
  const [listed, capacity] = await Promise.all([cloud.list(controller), cloud.capacity?.()]);
  const ours = listed.filter(({ mark }) => mark === null || mark.controller === controller);
  const lastBusy = new Map<string, number>();
  for (const { name, state } of ours) {
    const at = state === "busy" ? now : previous?.lastBusy?.get(name);
    if (at !== undefined) lastBusy.set(name, at);
  }
  return { instances: new Map(ours.map((instance) => [instance.name, instance])), lastBusy, capacity };
}

export async function readVolumes(cloud: Cloud, controller: string): Promise<FoundVolumes> {
  const volumes = new Map<string, Volume[]>();
  for (const volume of (await cloud.volumes?.list(controller)) ?? []) {
    if (volume.mark.controller === controller) volumes.set(volume.name, [...(volumes.get(volume.name) ?? []), volume]);
  }
  return { volumes };
}

/** A routine check asks for each group by its id. The project's groups are listed only when one is unaccounted for. */
export async function readFirewall(
  { firewall }: Cloud,
  controller: string,
  model: ModelView,
  times: Readonly<{ now: number; previous: FoundFirewall | undefined }>,
): Promise<FoundFirewall> {
  if (!firewall) throw new Error("the cloud has no firewall");
  const ids = purposesOf(model).map((purpose) => model.groups.get(purpose)?.groupId ?? null);
  const groups = new Map<string, Group | null>();
  let surveyed = model.row.teardown !== null || ids.includes(null);
  const ask = async (id: string | null): Promise<void> => {
    if (id !== null) groups.set(id, (await firewall.group(id)) ?? null);
  };
  const [ports] = await Promise.all([firewall.ports(controller), ...ids.map(ask)]);
  const { now, previous } = times;
  const isSpare = (group: Group | null): boolean =>
    isOurGroup(group) && group.mark.model === model.row.uuid && !groups.has(group.id);
  // A group that is new on a port may be one that a client's repair has made.
  const hasNewGroup = (port: NetworkPort): boolean =>
    port.mark.model === model.row.uuid &&
    (port.groups ?? []).some((id) => !groups.has(id) && !previous?.lastSeen.has(`${port.id} ${id}`));
  surveyed ||=
    [...groups.values()].some((group) => !group?.mark) ||
    ports.some(hasNewGroup) ||
    [...(previous?.groups.values() ?? [])].some(isSpare);
  for (const group of surveyed ? await firewall.groups(controller) : []) {
    if (group.mark?.controller === controller && !groups.has(group.id)) groups.set(group.id, group);
  }

  const ours = ports.filter(({ mark }) => mark.controller === controller);
  const lastSeen = new Map(
    [...(previous?.lastSeen ?? [])].filter(([, at]) => at > (previous?.wall ?? 0) - sightingKeptMs),
  );
  for (const group of groups.values()) for (const { id } of group ? [group, ...group.rules] : []) lastSeen.set(id, now);
  for (const port of ours) for (const id of port.groups ?? []) lastSeen.set(`${port.id} ${id}`, now);
  return { groups, surveyed, ports: new Map(ours.map((port) => [port.mark.name, port])), lastSeen, wall: now };
}
