import { Findings, quote } from "./findings.ts";
import { TreeReader } from "./tree.ts";
import { readTree } from "./yaml.ts";

/** A flat map of a secret's keys and values, as they were written. No message quotes a value. */
export function parseSecretFile(text: string, file: string): [key: string, value: string][] {
  const findings = new Findings();
  const read = new TreeReader(findings);
  const pairs = [...read.map(readTree(text, file, findings), "the file")].map(
    ([key, { at, value }]): [string, string] => {
      // A password that starts with # or & reads as nothing, and must not be stored as an empty one.
      if (value.kind === "null")
        findings.problem(at, `${quote(key)} has no value`, 'quote its value, or write "" for none');
      return [key, read.text(value, quote(key)) ?? ""];
    },
  );
  findings.settle(`cannot read ${file}`);
  return pairs;
}
