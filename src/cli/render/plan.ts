/** A bundle's plan, as a diff: a sign, what changes, and after a `#`, why. */
import { count } from "../../base/names.ts";
import type { BundleChange, Difference } from "../../charm/bundle-plan.ts";
import type { BundlePlan } from "../../protocol/bundles.ts";
import { oneLine, paint, printableJson, widthOf } from "./text.ts";

const styles = {
  add: { sign: "+", color: "green" },
  change: { sign: "~", color: "yellow" },
  remove: { sign: "-", color: "red" },
} as const;

const longestValue = 60;
const reasonColumn = 48;

type Line = Readonly<{ action: BundleChange["action"]; depth: number; text: string; reason?: string | undefined }>;

/** Of a long value, the part from `start` on. */
function show({ field }: Difference, value: Difference["to"], start = 0): string {
  if (typeof value !== "string") return String(value);
  const from = value.length > longestValue ? start : 0;
  const part = `${from > 0 ? "..." : ""}${value.slice(from, from + longestValue)}`;
  const text = from + longestValue < value.length ? `${part}...` : part;
  return field === "option" || field === "annotation" ? printableJson(text) : value;
}

function settingLine(setting: Difference): Line {
  const { field, key, from, to, reason } = setting;
  const label = [field, key].filter(Boolean).join(" ");
  const line = (action: Line["action"], values: string): Line => ({
    action,
    depth: 1,
    text: `${label}: ${values}`,
    reason,
  });
  if (from === null) return line("add", show(setting, to));
  if (to === null) return line("remove", show(setting, from));
  // Two long values are shown from just before where they part.
  const [before, after] = [String(from), String(to)];
  const parting = before.split("").findIndex((character, index) => character !== after[index]);
  const start = Math.max(0, (parting < 0 ? before.length : parting) - longestValue / 4);
  return line("change", `${show(setting, from, start)} -> ${show(setting, to, start)}`);
}

function linesOf({ action, kind, name, reason, settings }: BundleChange): Line[] {
  const place = settings.find(({ field }) => field === "machine");
  const text = `${kind} ${name}${place ? ` on machine ${place.to}` : ""}`;
  return [{ action, depth: 0, text, reason }, ...settings.filter((each) => each !== place).map(settingLine)];
}

export function renderPlan(changes: readonly BundleChange[], color: boolean): string {
  if (changes.length === 0) return "No changes.\n";
  const lines = changes.flatMap(linesOf).map(({ action, depth, text, reason }) => {
    const { sign, color: tint } = styles[action];
    const what = `${"    ".repeat(depth)}${sign} ${oneLine(text)}`;
    const why = reason ? `${" ".repeat(Math.max(2, reasonColumn - widthOf(what)))}# ${oneLine(reason)}` : "";
    return paint(what, color ? tint : undefined) + why;
  });
  const totals = Object.keys(styles).map(
    (action) => `${changes.filter((each) => each.action === action).length} to ${action}`,
  );
  return `${lines.join("\n")}\n\nPlan: ${totals.join(", ")}.\n`;
}

export function describePrunable(prunable: number): string {
  return `The model also has what the bundle does not: --prune would make ${count(prunable, "more change")}.`;
}

/** What to ask before a plan that prunes, or undefined if it takes nothing away. */
export function questionFor({ changes, prunable }: Pick<BundlePlan, "changes" | "prunable">): string | undefined {
  const removed = changes.filter(({ action }) => action === "remove");
  const lost = removed.flatMap(({ kind, name }) => (kind === "storage" ? name : []));
  if (lost.length > 0) return `Apply this plan, and delete the data in storage ${lost.join(", ")} for good?`;
  return removed.length > 0 || prunable > 0 ? "Apply this plan, with its removals?" : undefined;
}
