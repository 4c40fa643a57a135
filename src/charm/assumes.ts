/** A charm's `assumes`: the features that it needs of the controller. */
import { compareNames } from "../base/names.ts";
import { jujuVersion } from "../base/version.ts";
import { quote } from "./findings.ts";
import { type Fields, get, type Tree, type TreeReader } from "./tree.ts";

const kubernetes = "k8s-api";

interface Unmet {
  readonly text: string;
  /** No machine model could meet it. */
  readonly needsKubernetes: boolean;
}

function isAtLeast(version: string): boolean {
  const [major, minor = "0", patch = "0"] = /^[\d.]*\d/.exec(version)?.[0].split(".") ?? [];
  return compareNames(jujuVersion, `${major}.${minor}.${patch}`) >= 0;
}

function unmetFeature(read: TreeReader, at: string, text: string): Unmet[] {
  const [, name, operator, version = ""] = /^([a-z][a-z\d-]*)(?:\s*(>=|<)\s*(\d[\w.-]{0,40}))?$/.exec(text) ?? [];
  if (name === undefined) {
    const hint = 'write a feature, alone or with ">=" or "<", as in "juju >= 3.4"';
    return read.findings.problem(at, `${quote(text)} is not an assumption`, hint) ?? [];
  }
  if (name !== "juju") return [{ text: `the feature ${quote(name)}`, needsKubernetes: name === kubernetes }];
  if (!operator || isAtLeast(version) === (operator === ">=")) return [];
  return [{ text: `juju ${operator} ${version}`, needsKubernetes: false }];
}

function unmetOf(read: TreeReader, tree: Tree): Unmet[] {
  if (tree.kind === "scalar") return unmetFeature(read, tree.at, tree.text.trim());
  if (tree.kind === "list") return tree.items.flatMap((item) => unmetOf(read, item));
  return [...read.map(tree, "an assumption")].flatMap(([key, { at, value }]) => {
    const kind = read.choice({ kind: "scalar", file: tree.file, at, text: key, bare: true }, "this key", [
      "any-of",
      "all-of",
    ]);
    const choices = kind ? read.list(value, quote(key)).map((item) => unmetOf(read, item)) : [];
    if (kind === "all-of") return choices.flat();
    if (choices.length === 0 || choices.some((unmet) => unmet.length === 0)) return [];
    return {
      text: choices.map((unmet) => unmet.map(({ text }) => text).join(" and ")).join(", or "),
      needsKubernetes: choices.every((unmet) => unmet.some(({ needsKubernetes }) => needsKubernetes)),
    };
  });
}

/** Each assumption that does not hold here. Older charms write `min-juju-version`. */
export function readAssumes(read: TreeReader, metadata: Fields): Unmet[] {
  const [assumes, least] = [get(metadata, "assumes"), get(metadata, "min-juju-version")];
  const version = read.text(least, '"min-juju-version"');
  return [
    ...(assumes ? unmetOf(read, assumes) : []),
    ...(least && version ? unmetFeature(read, least.at, `juju >= ${version}`) : []),
  ];
}
