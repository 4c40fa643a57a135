/** From the text of a charm's files to its definition. */
import { readActionSpecs } from "./action-specs.ts";
import { type CharmDefinition, definitionFiles } from "./definition.ts";
import { Findings } from "./findings.ts";
import { readLxdProfile } from "./lxd-profile.ts";
import { readBases, readPlatforms, toManifest } from "./manifest.ts";
import { metadataKeys, readMetadata } from "./metadata.ts";
import { readOptionSpecs } from "./option-specs.ts";
import { type Field, type Fields, get, type Tree, TreeReader } from "./tree.ts";
import { readTree, writeTree, writeYaml } from "./yaml.ts";

/** What a source tree is defined by. */
export const sourceFiles = [...definitionFiles, "charmcraft.yaml"] as const;

export type CharmFile = (typeof sourceFiles)[number];

export interface ParsedCharm {
  readonly definition: CharmDefinition;
  /** The text of each file that charmcraft.yaml stands in for. Charms read these at run time. */
  readonly generated: ReadonlyMap<CharmFile, string>;
  /** Whether charmcraft.yaml asks for more than a copy of the tree. */
  readonly hasBuildSteps: boolean;
  readonly warnings: string[];
}

const linkKeys = {
  contact: "maintainers",
  documentation: "docs",
  issues: "issues",
  source: "source",
  website: "website",
};
const buildKeys = "type title links config actions base build-base bases platforms parts charm-libs".split(" ");

/** The metadata.yaml that a charmcraft.yaml stands for. */
function metadataOf(read: TreeReader, craft: Fields): Fields {
  const links = read.map(get(craft, "links"), '"links"');
  read.unknownKeys(links, Object.keys(linkKeys));
  const fields: [string, Field | undefined][] = [
    ...[...craft].filter(([key]) => metadataKeys.includes(key)),
    ["display-name", craft.get("title")],
    ...Object.entries(linkKeys).map(([link, key]): [string, Field | undefined] => [key, links.get(link)]),
  ];
  return new Map(fields.filter((entry): entry is [string, Field] => entry[1] !== undefined));
}

/** A part with no `plugin` uses the one that it is named after. */
function builds(name: string, part: Tree): boolean {
  const fields = part.kind === "map" ? part.fields : new Map<string, Field>();
  const text = (key: string, fallback: string): string => {
    const value = get(fields, key);
    return value?.kind === "scalar" ? value.text : fallback;
  };
  const onlyCopies = [...fields.keys()].every((key) => ["plugin", "source", "stage", "prime"].includes(key));
  return !(onlyCopies && ["nil", "dump"].includes(text("plugin", name)) && /^\.\/?$/.test(text("source", ".")));
}

/** `charm` is the folder or archive, for messages. Throws one error with every problem. */
export function parseCharm(files: ReadonlyMap<CharmFile, string>, charm: string): ParsedCharm {
  const findings = new Findings();
  const read = new TreeReader(findings);
  const generated = new Map<CharmFile, string>();
  const load = (name: CharmFile, standIn?: Tree): Tree | undefined => {
    const text = files.get(name);
    if (text !== undefined) return readTree(text, `${charm}/${name}`, findings);
    if (standIn) generated.set(name, writeTree(standIn));
    return standIn;
  };

  const craftTree = load("charmcraft.yaml");
  const craft = read.map(craftTree, "the file");
  read.unknownKeys(craft, [...metadataKeys, ...buildKeys]);
  const metadataTree = load(
    "metadata.yaml",
    craftTree && { ...craftTree, kind: "map", fields: metadataOf(read, craft) },
  );
  if (!metadataTree && findings.problems.length === 0) {
    findings.problem(
      `${charm}/${files.has("charmcraft.yaml") && !files.has("metadata.yaml") ? "charmcraft" : "metadata"}.yaml`,
      "the charm has no metadata",
      'start metadata.yaml or charmcraft.yaml with "name: NAME"',
    );
  }
  if (metadataTree?.kind === "map") read.unknownKeys(metadataTree.fields, metadataKeys);
  const metadata = metadataTree && readMetadata(read, metadataTree);
  const options = readOptionSpecs(read, load("config.yaml", get(craft, "config")));
  const actions = readActionSpecs(read, load("actions.yaml", get(craft, "actions")), metadata?.name ?? "");
  const lxdProfile = readLxdProfile(read, load("lxd-profile.yaml"));
  const revision = read.count(load("revision"), "the revision") ?? 0;

  const manifest = read.map(load("manifest.yaml"), "the file");
  read.unknownKeys(manifest, ["bases"]);
  const bases = files.has("manifest.yaml")
    ? readBases(read, manifest)
    : [...readBases(read, craft), ...readPlatforms(read, craft)];
  if (!files.has("manifest.yaml") && bases.length > 0) generated.set("manifest.yaml", writeYaml(toManifest(bases)));
  const hasBuildSteps = [...read.map(get(craft, "parts"), '"parts"')].some(([name, { value }]) => builds(name, value));

  if (!metadata || findings.problems.length > 0) throw findings.error(`cannot read charm ${charm}`);
  const definition = {
    ...metadata,
    options,
    actions,
    lxdProfile,
    revision,
    bases: bases.length > 0 ? bases : metadata.bases,
  };
  return { definition, generated, hasBuildSteps, warnings: findings.warnings };
}
