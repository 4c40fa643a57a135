import type { Check } from "../../base/checks.ts";
import type { CheckUp } from "../../protocol/health.ts";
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

export function checkUp({ checks, findings }: CheckUp): string {
  const rows = checks.map(({ name, result, message }) => [name, result, message]);
  return [table(["Check", "Result", "Finding"], rows), ...findings.map((finding) => chainLines([finding]))].join("\n");
}

/** A row for each check, with the cloud's words and the advice below it. */
export function checkList(checks: readonly Check[]): string {
  const rows = checks.flatMap(({ name, result, message, detail, hint }) => [
    [name, result, message],
    ...[...(detail?.trimEnd().split("\n") ?? []), ...(hint ? [`hint: ${hint}`] : [])].map((line) => ["", "", line]),
  ]);
  return table(["Check", "Result", "Finding"], rows);
}
