import type { Check } from "../../base/checks.ts";
import type { CallResults, Unmet } from "../../protocol/results.ts";
import { table } from "./table.ts";
import { oneLine } from "./text.ts";

/** Each link is indented under the one that it explains, and the deepest advice closes the chain. */
function chainLines(chain: readonly Unmet[]): string {
  const lines = chain.map(({ subject, reason }) => `${subject}: ${reason}`);
  const next = chain.findLast((link) => link.next)?.next;
  if (next) lines.push(`next: ${next}`);
  return lines.map((line, depth) => `${"  ".repeat(depth)}${oneLine(line)}\n`).join("");
}

export function explanation({ subject, summary, chains }: CallResults["why"]): string {
  return [`${oneLine(`${subject}: ${summary}`)}\n`, ...chains.map(chainLines)].join("\n");
}

export function checkUp({ clouds, findings }: CallResults["doctor"]): string {
  const checked = oneLine(`Checked ${clouds.join(", ") || "no cloud"}`);
  if (findings.length === 0) return `${checked}: nothing is amiss.\n`;
  return [`${checked}.\n`, ...findings.map((finding) => chainLines([finding]))].join("\n");
}

/** A row for each check, with the cloud's words and the advice below it. */
export function checkList(checks: readonly Check[]): string {
  const rows = checks.flatMap(({ name, result, message, detail, hint }) => [
    [name, result, message],
    ...[...(detail?.trimEnd().split("\n") ?? []), ...(hint ? [`hint: ${hint}`] : [])].map((line) => ["", "", line]),
  ]);
  return table(["Check", "Result", "Finding"], rows);
}
