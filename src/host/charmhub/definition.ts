/** What the store says of a charm without its archive, which alone has its actions and its LXD profile. */
import { parseCharm } from "../../charm/charm-files.ts";
import type { CharmBase, CharmDefinition } from "../../charm/definition.ts";
import { baseName, type Release } from "./resolve.ts";

export function basesOf({ bases }: Release["summary"]): CharmBase[] {
  return bases.flatMap((each) => {
    const base = baseName(each);
    return base ? [{ base, architectures: each.architecture === "all" ? [] : [each.architecture] }] : [];
  });
}

export function definitionOf(summary: Release["summary"], name: string): CharmDefinition {
  const files = new Map([
    ["metadata.yaml", summary["metadata-yaml"]],
    ["config.yaml", summary["config-yaml"] || "{}"],
  ] as const);
  return { ...parseCharm(files, `ch:${name}`).definition, bases: basesOf(summary) };
}
