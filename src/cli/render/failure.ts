import type { GrigriError } from "../../base/errors.ts";
import { indent } from "./text.ts";

export function describeFailure({ message, detail, problems = [], hint }: GrigriError): string {
  const lines = [`ERROR ${message}`];
  if (detail) lines.push(indent(detail.trimEnd()));
  for (const problem of problems) {
    const text = problem.at ? `${problem.at}: ${problem.message}` : problem.message;
    lines.push(`  ${indent(text, "      ").trimStart()}`);
    if (problem.hint) lines.push(indent(problem.hint, "    "));
  }
  if (hint) lines.push(`hint: ${hint}`);
  return lines.join("\n");
}
