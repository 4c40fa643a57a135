/** One security group: exists while it is wanted, with every wanted rule and no other rule of ours. */
import { describeRule, type FoundRule, type Group, groupName, type Rule } from "../base/firewall.ts";
import { count } from "../base/names.ts";
import { own, same } from "../base/records.ts";
import { baseline, egress, isWanted, wantedRules } from "../model/firewall.ts";
import type { FirewallChangeRow, GroupRow } from "../model/firewall-rows.ts";
import { evidenceIn, waitToRetry } from "./sighting.ts";
import { act, type FirewallListing, type Key, rest, type Step, type View, wait } from "./step.ts";

type Known = FirewallListing & { known: true };

export function groupKey(name: string): Key {
  return { kind: "group", name };
}

export function planGroup(view: View, name: string): Step {
  const { model } = view;
  const row = model.groups.get(name);
  const wanted = isWanted(model, name);
  if (!row && !wanted) return rest;
  const listing = evidenceIn(view, groupKey(name), view.firewall(groupKey(name)));
  if ("is" in listing) return listing;
  if (row?.groupId == null) return planArrival(view, name, row, listing);

  const group = listing.groups.get(row.groupId);
  if (group === undefined && !listing.surveyed) return readAgain;
  if (!group || !same(group.mark, row.mark)) return planLoss(view, row, group ?? null, listing);
  const [spare] = name === row.mark.purpose ? unclaimed(view, name, listing) : [];
  if (spare) return act({ do: "retire-group", group: spare }, `${group.name} serves that purpose`);
  return wanted ? planRules(view, row, group, listing) : planRemoval(view, row, group, listing);
}

const readAgain = wait("reading the cloud's security groups", { watch: "firewall" });

export function isOurGroup(group: Group | null): group is OurGroup {
  return group?.mark != null && group.name === groupName(group.mark);
}
export type OurGroup = Group & { readonly mark: NonNullable<Group["mark"]> };

/** The model's groups that no row claims, of one purpose or of all. */
export function unclaimed({ model }: View, purpose: string | undefined, listing: Known): OurGroup[] {
  const claimed = new Set(model.groups.all().map(({ groupId }) => groupId));
  return [...listing.groups.values()]
    .filter(isOurGroup)
    .filter(
      ({ id, mark }) => mark.model === model.row.uuid && mark.purpose === (purpose ?? mark.purpose) && !claimed.has(id),
    );
}

function planArrival(view: View, purpose: string, row: GroupRow | undefined, listing: Known): Step {
  if (!listing.surveyed) return readAgain;
  const [group] = unclaimed(view, purpose, listing);
  if (group) return act({ do: "adopt-group", group }, "it carries our mark, though its creation was never confirmed");
  if (row && listing.unsettledMs > 0)
    return wait(`${groupName(row.mark)} is not listed, but may still appear`, { watch: "firewall" });
  if (!isWanted(view.model, purpose)) return act({ do: "forget-group" }, "it was never made");
  const reason = purpose === baseline ? "the model has machines" : "an application is exposed";
  return waitToRetry(view, view.calls(groupKey(purpose))) ?? act({ do: "create-group" }, reason);
}

function planLoss({ model }: View, row: GroupRow, found: Group | null, listing: Known): Step {
  if (!isWanted(model, row.name)) return act({ do: "forget-group" }, "the cloud no longer lists it as ours");
  const loss = `group ${groupName(row.mark)} ${found ? "lost our mark" : "vanished"}, with its rules`;
  const lastSeen = listing.lastSeen.get(row.groupId ?? "") ?? row.since;
  return act({ do: "record-loss", loss, missing: Object.keys(row.rules), lastSeen, whole: true }, loss);
}

/** `present` has the ids of each description. */
type Comparison = Readonly<{ present: Map<string, string[]>; missing: Rule[]; unwanted: FoundRule[] }>;

function compareRules(group: Group, wanted: ReadonlyMap<string, Rule>): Comparison {
  const { present, missing, unwanted }: Comparison = { present: new Map(), missing: [], unwanted: [] };
  for (const rule of group.rules) {
    const description = describeRule(rule);
    present.set(description, [...(present.get(description) ?? []), rule.id]);
    if (rule.ours && !wanted.has(description)) unwanted.push(rule);
  }
  for (const [description, rule] of wanted) if (!present.has(description)) missing.push(rule);
  return { present, missing, unwanted };
}

/** Those that someone else added, and that we would not have. */
export function foreignRules(group: Group, wanted: ReadonlyMap<string, Rule> = new Map()): FoundRule[] {
  const usual = [...egress.map(describeRule), ...wanted.keys()];
  return group.rules.filter((rule) => !rule.ours && !usual.includes(describeRule(rule)));
}

/**
 * Whether a change that starts so in the record had no answer, and may still land. What it removes must not then be
 * taken for a stranger's doing.
 */
export function mayStillLand({ model }: View, listing: Known, ...starts: readonly string[]): boolean {
  const isOpen = ({ change, requestId }: FirewallChangeRow): boolean =>
    requestId === null && starts.some((start) => change.startsWith(start));
  return listing.unsettledMs > 0 && model.firewallChanges.find(isOpen) !== undefined;
}

function planRules(view: View, row: GroupRow, group: Group, listing: Known): Step {
  const wanted = wantedRules(view.model, row.name, view.apiPort);
  const ids = new Set(group.rules.map(({ id }) => id));
  const lost = Object.entries(row.rules).filter(([rule, seen]) => wanted.has(rule) && !seen.some((id) => ids.has(id)));
  if (lost.length > 0) {
    const loss = `${count(lost.length, "rule")} vanished from group ${group.name}`;
    const lastSeen = Math.min(...lost.map(([, [id = ""]]) => listing.lastSeen.get(id) ?? row.since));
    return act({ do: "record-loss", loss, missing: lost.map(([rule]) => rule), lastSeen, whole: false }, loss);
  }

  const repairing = view.model.repairs.first("open", row.name) !== undefined;
  const { present, missing, unwanted } = compareRules(group, wanted);
  const name = groupName(row.mark);
  const unsure = mayStillLand(view, listing, `remove from ${name}:`, `delete ${name}`);
  const rules: Record<string, readonly string[]> = {};
  for (const rule of wanted.keys()) {
    const seen = unsure ? own(row.rules, rule) : present.get(rule)?.sort();
    if (seen?.length) rules[rule] = seen;
  }
  const complete = row.complete || missing.length === 0;
  if (complete !== row.complete || !same(rules, row.rules))
    return act({ do: "note-rules", rules, complete }, "the cloud lists them");

  const calls = view.calls(groupKey(row.name));
  if (missing.length > 0) {
    const retry = calls.failed?.what === "add-rules" && waitToRetry(view, calls, 'see "grigri firewall"');
    const held = unwanted.length > 0 ? `; until that succeeds, ${count(unwanted.length, "old rule")} must stay` : "";
    if (retry) return { ...retry, reason: retry.reason + held };
    return act({ do: "add-rules", rules: missing }, repairing ? "it is being repaired" : whyWanted(row));
  }
  if (repairing) return act({ do: "close-repairs" }, `group ${group.name} has all its rules again`);
  return planClosing(view, row, unwanted) ?? rest;
}

function whyWanted({ name }: GroupRow): string {
  return name === baseline ? "it is part of the model's baseline" : "an exposed application has opened the port";
}

function planClosing(view: View, row: GroupRow, rules: readonly FoundRule[]): Step | undefined {
  if (rules.length === 0) return undefined;
  const calls = view.calls(groupKey(row.name));
  const reason = row.name === baseline ? "ssh-allow has changed" : "the port is no longer exposed to that network";
  const retry = calls.failed?.what === "remove-rules" && waitToRetry(view, calls);
  return retry || act({ do: "remove-rules", rules }, reason);
}

function planRemoval(view: View, row: GroupRow, group: Group, listing: Known): Step {
  const { model } = view;
  if (model.repairs.first("open", row.name)) return act({ do: "close-repairs" }, "the group is no longer wanted");
  // The baseline keeps its rules to the end, and a spare until the machines have its successor.
  const closes = row.name === row.mark.purpose && row.name !== baseline;
  const open = closes ? group.rules.filter((rule) => rule.ours && rule.direction === "ingress") : [];
  const closing = planClosing(view, row, open);
  if (closing) return closing;
  if (staysForOthers(view, group)) return rest;

  const user = [...listing.ports.values()].find(
    ({ groups, mark }) => groups?.includes(group.id) && model.attempts.get(mark.name),
  );
  if (user) {
    const { machine } = model.attempts.need(user.mark.name);
    const leaving = machine === null || model.machines.need(machine).life === "dying";
    const on: Key = leaving ? { kind: "instance", name: user.mark.name } : { kind: "ports", name: machine };
    return wait(`${user.mark.name} still has the group`, { on, watch: "firewall" });
  }
  return waitToRetry(view, view.calls(groupKey(row.name))) ?? act({ do: "delete-group" }, "no machine needs it");
}

/** Rules that others put in a group go on working after we have finished with it, for as long as the model lasts. */
export function staysForOthers({ model }: View, group: Group | null | undefined): boolean {
  return model.row.teardown === null && group != null && foreignRules(group).length > 0;
}
