/** A machine's network port has the groups that it needs, and none of ours that it does not. */
import { count } from "../base/names.ts";
import { same } from "../base/records.ts";
import type { MachineRow } from "../model/entities.ts";
import { groupsFor, hasFirewall, isWanted } from "../model/firewall.ts";
import type { GroupRow } from "../model/firewall-rows.ts";
import { fateOfInstance } from "../model/machines.ts";
import { mayStillLand, staysForOthers } from "./group.ts";
import { evidenceIn, waitToRetry } from "./sighting.ts";
import { act, type Key, rest, type Step, type View, wait } from "./step.ts";

export function planPortGroups(view: View, machine: MachineRow): Step {
  const { model } = view;
  const attempt = model.attempts.first("machine", machine.id);
  if (!hasFirewall(model) || !attempt?.listed) return rest;
  const key: Key = { kind: "ports", name: machine.id };
  const reading = view.firewall(key);
  // The groups' own planners say that the cloud cannot be read.
  if (!reading.known && reading.error !== undefined) return rest;
  const listing = evidenceIn(view, key, reading);
  if ("is" in listing) return listing;
  const port = listing.ports.get(attempt.name);
  if (!port || !same(port.mark, attempt.mark)) {
    // If the instance is gone, its own planner says so.
    const isUp = machine.instance !== null && view.awaySince(machine.id) === null && machine.life === "alive";
    const next = `if this lasts, see whether the port of ${attempt.name} was replaced on the cloud, or lost its mark`;
    return isUp ? wait("looking for its network port", { watch: "firewall", next }) : rest;
  }
  const present = port.groups ?? [];

  const wanted = groupsFor(model, machine.id);
  // A group that is gone is its own planner's to replace.
  const add = [...wanted.keys()].filter((id) => !present.includes(id) && listing.groups.get(id) !== null);
  const names = (ids: readonly string[]): string[] =>
    ids.map((id) => listing.groups.get(id)?.name ?? wanted.get(id) ?? id);
  const lost = add.filter((id) => attempt.groups.includes(id));
  if (lost.length > 0) {
    const how = port.groups ? "" : ", whose port security was turned off";
    const loss = `${count(lost.length, "group")} vanished from the port of machine ${machine.id}${how}`;
    const lastSeen = Math.min(...lost.map((id) => listing.lastSeen.get(`${port.id} ${id}`) ?? machine.since));
    return act({ do: "record-port-loss", loss, missing: names(lost), groups: lost, lastSeen }, loss);
  }
  if (port.groups === null) return rest;

  const mayGo = ({ groupId, name, mark }: GroupRow): boolean => {
    if (groupId === null || wanted.has(groupId)) return false;
    // One that other machines need has our rules in it, which must not stay open here for the sake of a stranger's.
    if (isWanted(model, name)) return true;
    if (staysForOthers(view, listing.groups.get(groupId))) return false;
    // A spare stands in for its successor until that is ready.
    const successor = name !== mark.purpose && isWanted(model, mark.purpose);
    return !successor || model.groups.get(mark.purpose)?.complete === true;
  };
  const ours = machine.life === "alive" || fateOfInstance(model, machine) === "release" ? model.groups.all() : [];
  const remove = present.filter((id) => ours.some((row) => row.groupId === id && mayGo(row)));
  const defaultGroup = model.cloud.facts.firewall?.defaultGroup ?? "";
  const wasOurChoice = present.includes(defaultGroup) && attempt.groups.includes(defaultGroup);
  if (wasOurChoice && !wanted.has(defaultGroup)) remove.push(defaultGroup);
  const repairing = model.repairs.first("open", `machine ${machine.id}`) !== undefined;
  if (add.length + remove.length > 0) {
    const change = [...names(add).map((name) => `add ${name}`), ...names(remove).map((name) => `remove ${name}`)];
    const reason = repairing ? "it is being repaired" : "the groups that its units need have changed";
    return (
      waitToRetry(view, view.calls(key)) ??
      act({ do: "change-port", port, add, remove, change: change.join(", ") }, reason)
    );
  }
  if (repairing) return act({ do: "close-repairs" }, `machine ${machine.id} has all its groups again`);
  const groups = present.filter((id) => wanted.has(id)).sort();
  if (same(groups, attempt.groups) || mayStillLand(view, listing, `on the port of machine ${machine.id}:`)) return rest;
  return act({ do: "note-port-groups", groups }, "the cloud lists them");
}
