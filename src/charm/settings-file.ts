import { suggest } from "../base/suggest.ts";
import { Findings, quote } from "./findings.ts";
import { TreeReader } from "./tree.ts";
import { readTree } from "./yaml.ts";

/**
 * Reads `--config FILE`. With an application it has Juju's form, `{application: {option: value}}`; without, it is a
 * flat map, in which a key with no value reads as empty. Values come back as they were written.
 */
export function parseSettingsFile(text: string, file: string, application?: string): Record<string, string> {
  const findings = new Findings();
  const read = new TreeReader(findings);
  const tree = readTree(text, file, findings);
  let fields = read.map(tree, "the file");
  if (application !== undefined) {
    const section = fields.get(application);
    if (!section && findings.problems.length === 0) {
      const sections = [...fields].filter(([, { value }]) => value.kind === "map").map(([name]) => name);
      const hint = suggest(application, sections) ?? `indent the options under a line "${application}:"`;
      findings.problem(tree?.at ?? file, `there are no settings for application ${quote(application)}`, hint);
    }
    fields = read.map(section?.value, `the settings of ${quote(application)}`);
  }
  const settings = [...fields].map(([name, { at, value }]): [string, string] => {
    // For a charm's option, nothing could mean the default as well as the empty string.
    if (value.kind === "null" && application !== undefined) {
      findings.problem(at, `option ${quote(name)} has no value`, 'write "" for empty text, or remove the line');
    }
    return [name, read.text(value, quote(name)) ?? ""];
  });
  findings.settle(`cannot read ${file}`);
  return Object.fromEntries(settings);
}
