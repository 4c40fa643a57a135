/** The bases in manifest.yaml, and those in charmcraft.yaml that it is made from. */
import { parseBase } from "./base.ts";
import type { CharmBase } from "./definition.ts";
import { type Fields, get, type Tree, type TreeReader } from "./tree.ts";

function texts(read: TreeReader, tree: Tree | undefined, what: string): string[] {
  return read.oneOrMore(tree, what).flatMap((each) => read.text(each, what) ?? []);
}

function charmBase(read: TreeReader, at: string, text: string, architectures: string[]): CharmBase[] {
  const base = read.findings.attempt(at, () => parseBase(text));
  return base ? [{ base, architectures: architectures.includes("all") ? [] : architectures }] : [];
}

/** Reads a `bases` list. An entry of charmcraft's long form stands for the bases that it runs on. */
export function readBases(read: TreeReader, fields: Fields): CharmBase[] {
  const entries = read.list(get(fields, "bases"), '"bases"').flatMap((entry) => {
    const nested = entry.kind === "map" && (get(entry.fields, "run-on") ?? get(entry.fields, "build-on"));
    return nested ? read.list(nested, '"run-on"') : [entry];
  });
  return entries.flatMap((entry) => {
    const base = read.map(entry, "a base");
    read.unknownKeys(base, ["name", "channel", "architectures", "build-on", "run-on"]);
    const [name, channel] = ["name", "channel"].map((key) => read.text(get(base, key), `"${key}"`));
    if (name && channel) {
      return charmBase(
        read,
        entry.at,
        `${name}@${channel}`,
        texts(read, get(base, "architectures"), "an architecture"),
      );
    }
    return (
      read.findings.problem(entry.at, "a base needs a name and a channel", 'write {name: ubuntu, channel: "24.04"}') ??
      []
    );
  });
}

/** Reads charmcraft's `base` and `platforms`, where a platform is `amd64` or `ubuntu@24.04:amd64`. */
export function readPlatforms(read: TreeReader, fields: Fields): CharmBase[] {
  const common = get(fields, "base");
  const commonBase = read.text(common, '"base"');
  const platforms = [...read.map(get(fields, "platforms"), '"platforms"')];
  if (platforms.length === 0) return common && commonBase ? charmBase(read, common.at, commonBase, []) : [];
  return platforms.flatMap(([label, { at, value }]) => {
    const platform = read.map(value, "a platform");
    read.unknownKeys(platform, ["build-on", "build-for"]);
    const named = texts(read, get(platform, "build-for"), '"build-for"');
    return (named.length > 0 ? named : [label]).flatMap((target) => {
      const [architecture = "", base = commonBase] = target.split(":").reverse();
      if (base) return charmBase(read, common?.at ?? at, base, [architecture]);
      return read.findings.problem(at, "this platform has no base", 'add "base: ubuntu@24.04" to the file') ?? [];
    });
  });
}

export function toManifest(bases: readonly CharmBase[]): { bases: unknown[] } {
  return {
    bases: bases.map(({ base, architectures }) => {
      const [name, channel] = base.split("@");
      return { name, channel, architectures: architectures.length > 0 ? architectures : ["all"] };
    }),
  };
}
