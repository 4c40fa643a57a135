/** Files of model settings: plain `key: value`, or as `model-config` and `model-defaults` print them. */
import type { Strings } from "../base/records.ts";
import { Findings, quote } from "../charm/findings.ts";
import { type Fields, type Tree, TreeReader } from "../charm/tree.ts";
import { readTree } from "../charm/yaml.ts";
import { fixedKeys, modelConfigDefaults } from "../model/model-config.ts";

/** `region` picks one region's values out of what `model-defaults` printed. */
export function modelSettingsFile(ignoreReadOnly: boolean, region?: string): (text: string, file: string) => Strings {
  return (text, file) => {
    const findings = new Findings();
    const read = new TreeReader(findings);
    const field = (fields: Fields, key: string): Tree | undefined =>
      (fields.get(key) ?? fields.get(key.replace(/^./, (letter) => letter.toUpperCase())))?.value;

    /** Undefined for a setting that nobody had chosen. */
    const chosen = (name: string, entry: Tree): Tree | undefined => {
      if (entry.kind !== "map") return entry;
      const { fields } = entry;
      const value = field(fields, "value");
      if (value) {
        const isDefault = read.text(value, quote(name)) === `${modelConfigDefaults[name]}`;
        return isDefault && read.text(field(fields, "source"), "source") === "default" ? undefined : value;
      }
      if (!["default", "controller", "regions"].some((key) => fields.has(key))) return entry;
      if (region === undefined) return field(fields, "controller");
      const regions = read.list(field(fields, "regions"), "regions").map((each) => read.map(each, "a region"));
      return regions.find((each) => read.text(field(each, "name"), "name") === region)?.get("value")?.value;
    };

    const settings = [...read.map(readTree(text, file, findings), "the file")].flatMap(([name, { value: entry }]) => {
      const value = ignoreReadOnly && fixedKeys.includes(name) ? undefined : chosen(name, entry);
      return value ? [[name, read.text(value, quote(name)) ?? ""]] : [];
    });
    findings.settle(`cannot read ${file}`);
    return Object.fromEntries(settings);
  };
}
