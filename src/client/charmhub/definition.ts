import { parseCharm } from "../../charm/charm-files.ts";
import type { CharmDefinition } from "../../charm/definition.ts";
import { baseName, type Release } from "./resolve.ts";

/** What the store says of a charm without its archive, which alone has its actions and its LXD profile. */
export function definitionOf(
  { "metadata-yaml": metadata, "config-yaml": config, bases }: Release["summary"],
  name: string,
): CharmDefinition {
  const files = new Map([
    ["metadata.yaml", metadata],
    ["config.yaml", config || "{}"],
  ] as const);
  const built = bases.flatMap((each) => {
    const base = baseName(each);
    return base ? [{ base, architectures: each.architecture === "all" ? [] : [each.architecture] }] : [];
  });
  return { ...parseCharm(files, `ch:${name}`).definition, bases: built };
}
