/** A model's firewall, wanted against actual, and what a user should be warned of. */
import { describeRule } from "../../base/firewall.ts";
import { count } from "../../base/names.ts";
import { groupsFor, hasFirewall, isWanted, purposesOf, wantedRules } from "../../model/firewall.ts";
import { formatTime } from "../../model/firewall-record.ts";
import { setting } from "../../model/model-config.ts";
import { explain } from "../../plan/explain.ts";
import { foreignRules, groupKey } from "../../plan/group.ts";
import type { FoundFirewall, View } from "../../plan/step.ts";
import type { FirewallReport, GroupReport } from "../../protocol/firewall.ts";

/** A repair stays in status for a day, and in the record for good. */
const warnedForMs = 86_400_000;
const repairsWarnedOf = 5;

export function firewallReport(view: View, found: FoundFirewall | undefined, error?: string): FirewallReport {
  const { model } = view;
  const mode = model.cloud.facts.firewall ? setting(model.row, "firewall-mode") : "unsupported";
  const ours = new Set(model.groups.all().map(({ groupId }) => groupId));
  const ports = model.machines.keys().flatMap((machine) => {
    const present = found?.ports.get(model.attempts.first("machine", machine)?.name ?? "")?.groups;
    if (!present || !hasFirewall(model)) return [];
    const wanted = groupsFor(model, machine);
    const missing = [...wanted].flatMap(([id, purpose]) => (present.includes(id) ? [] : purpose));
    const foreign = present.filter((id) => !wanted.has(id) && !ours.has(id));
    return missing.length + foreign.length > 0 ? { machine, missing, foreign } : [];
  });
  const groups = purposesOf(model).map((purpose) => groupReport(view, purpose, found));
  return { mode: mode as FirewallReport["mode"], checkedAt: found?.wall ?? null, error, groups, ports };
}

function groupReport(view: View, purpose: string, found: FoundFirewall | undefined): GroupReport {
  const { model } = view;
  const group = found?.groups.get(model.groups.get(purpose)?.groupId ?? "");
  const wanted = isWanted(model, purpose) ? wantedRules(model, purpose, view.apiPort) : new Map();
  const present = new Set(group?.rules.map(describeRule));
  const unwanted = group?.rules.filter((rule) => rule.ours && !wanted.has(describeRule(rule))) ?? [];
  const stateOf = (rule: string): "ok" | "missing" | "unknown" =>
    present.has(rule) ? "ok" : found ? "missing" : "unknown";
  return {
    purpose,
    name: group?.name ?? null,
    id: group?.id ?? null,
    waiting: explain(view, groupKey(purpose)).at(-1)?.reason,
    rules: [
      ...[...wanted.keys()].map((rule) => ({ rule, state: stateOf(rule) })),
      ...unwanted.map((rule) => ({ rule: describeRule(rule), state: "unwanted" as const })),
      ...(group ? foreignRules(group, wanted) : []).map((rule) => ({
        rule: describeRule(rule),
        state: "foreign" as const,
      })),
    ],
  };
}

export function firewallWarnings(view: View, found: FoundFirewall | undefined, now: number): string[] {
  const repairs = view.model.repairs.all().filter(({ since, outcome }) => !outcome || since > now - warnedForMs);
  const warnings = repairs.slice(-repairsWarnedOf).map(({ loss, since, outcome }) => {
    const state = outcome ? `repaired at ${formatTime(outcome.since)}` : "not yet repaired";
    return `${loss}, found at ${formatTime(since)}; ${state}; see "grigri firewall --history"`;
  });
  if (repairs.length > repairsWarnedOf)
    warnings.unshift(`the firewall had ${count(repairs.length - repairsWarnedOf, "earlier repair")} in the past day`);

  const { groups, ports } = firewallReport(view, found);
  const stuck = groups.flatMap(({ purpose }) => explain(view, groupKey(purpose)).filter(({ trouble }) => trouble));
  warnings.push(...stuck.map(({ subject, reason }) => `${subject}: ${reason}`));
  const rules = groups.flatMap((group) => group.rules).filter(({ state }) => state === "foreign").length;
  const machines = ports.filter(({ foreign }) => foreign.length > 0).length;
  const left = 'left as they are; see "grigri firewall"';
  if (rules > 0) warnings.push(`others have added ${count(rules, "rule")} to the model's security groups, ${left}`);
  if (machines > 0) warnings.push(`others have put security groups on ${count(machines, "machine")}, ${left}`);
  return warnings;
}
