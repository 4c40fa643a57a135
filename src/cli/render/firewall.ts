/** The firewall as it is against how it should be, and its record. */
import type { FirewallHistory, FirewallReport, GroupReport } from "../../protocol/firewall.ts";
import { type Cell, table } from "./table.ts";
import { type Color, oneLine } from "./text.ts";
import { showMoment, type Zone } from "./time.ts";

type State = GroupReport["rules"][number]["state"];
type Repair = FirewallHistory["repairs"][number];

const states: Record<State, readonly [wanted: string, actual: string, note: string, Color | undefined]> = {
  ok: ["yes", "present", "", "green"],
  missing: ["yes", "missing", "", "red"],
  unknown: ["yes", "unknown", "", "yellow"],
  unwanted: ["no", "present", "about to be removed", "yellow"],
  foreign: ["no", "present", "added by someone else, and left alone", undefined],
};

const unmanaged = {
  none: "firewall-mode is none, so grigri manages no rules for this model.\n",
  unsupported: "This model's cloud has no firewall.\n",
};

function comparison(state: State): Cell[] {
  const [wanted, text, note, color] = states[state];
  return [wanted, { text, color }, note];
}

export function firewallTables(report: FirewallReport, color: boolean, zone: Zone): string {
  const { mode, checkedAt, error, groups, ports } = report;
  if (mode === "none" || mode === "unsupported") return unmanaged[mode];
  const section = (headings: string[], rows: Cell[][]): string[] =>
    rows.length === 0 ? [] : [table(headings, rows, { color })];
  const checked = checkedAt === null ? "never" : showMoment(checkedAt, zone);
  const rules = groups.flatMap(({ purpose, rules }) =>
    rules.map(({ rule, state }) => [purpose, rule, ...comparison(state)]),
  );
  const memberships = ports.flatMap(({ machine, missing, foreign }) => [
    ...missing.map((group) => [machine, group, ...comparison("missing")]),
    ...foreign.map((group) => [machine, group, ...comparison("foreign")]),
  ]);
  return [
    ...section(["Mode", "Checked", error ? "Error" : ""], [[mode, checked, { text: error ?? "", color: "red" }]]),
    ...section(
      ["Group", "Name", "ID", "Message"],
      groups.map(({ purpose, name, id, waiting }) => [purpose, name ?? "-", id ?? "-", waiting]),
    ),
    ...section(["Group", "Rule", "Wanted", "Actual", "Notes"], rules),
    ...section(["Machine", "Group", "Wanted", "Actual", "Notes"], memberships),
  ].join("\n");
}

function repairLines({ loss, missing, lastSeen, suspects, outcome }: Repair, zone: Zone): string[] {
  const suspected = suspects.flatMap(({ model, application, hooks }) => [
    `suspect: "${application}" in model "${model}" holds the cloud's credential, and ran ${hooks.length > 0 ? "these hooks" : "no hook"} in between`,
    ...hooks.map(({ unit, hook, since }) => `  ${showMoment(since, zone)}  ${unit}  ${hook}`),
  ]);
  return [
    loss,
    ...missing.map((each) => `missing: ${each}`),
    `last seen ${showMoment(lastSeen, zone)}; grigri did not remove it`,
    ...(suspects.length > 0 ? suspected : ["no application is trusted with the cloud's credential"]),
    outcome ? `outcome at ${showMoment(outcome.since, zone)}: ${outcome.text}` : "the repair is under way",
  ];
}

/** Oldest first. Each entry's details are indented under it. */
export function firewallTimeline({ changes, repairs }: FirewallHistory, zone: Zone): string {
  const entries = [
    ...changes.map(({ id, since, change, reason, requestId }) => {
      const request = `request: ${(requestId ?? "unknown, as the cloud's answer never came") || "the cloud gave no id"}`;
      return { id, since, kind: "change", lines: [change, `reason: ${reason}`, request] };
    }),
    ...repairs.map((repair) => ({ ...repair, kind: "REPAIR", lines: repairLines(repair, zone) })),
  ];
  return entries
    .sort((a, b) => a.id - b.id)
    .map(({ since, kind, lines }) => `${showMoment(since, zone)}  ${kind}  ${lines.map(oneLine).join("\n    ")}\n`)
    .join("");
}
