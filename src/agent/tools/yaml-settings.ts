/** Apart from settings.ts so that the YAML parser is loaded only for a charm that needs it. */
import { GrigriError } from "../../base/errors.ts";
import type { Strings } from "../../base/records.ts";
import { Findings } from "../../charm/findings.ts";
import { readTree } from "../../charm/yaml.ts";

/** Each scalar keeps its source text, so `1.10` and `no` arrive as written. Null stands for the empty string. */
export function yamlStrings(text: string, file: string): Strings {
  const findings = new Findings();
  const tree = readTree(text, file, findings);
  const [problem] = findings.problems;
  if (problem) throw new GrigriError("invalid", `${problem.at}: ${problem.message}`);
  if (tree === undefined) return {};
  if (tree.kind !== "map") throw new GrigriError("invalid", `${tree.at}: expected a map of settings`);
  const entries = [...tree.fields].map(([key, { at, value }]) => {
    if (value.kind === "scalar") return [key, value.text];
    if (value.kind === "null") return [key, ""];
    throw new GrigriError("invalid", `${at}: the value of "${key}" is a ${value.kind}, not a string`);
  });
  return Object.fromEntries(entries);
}
