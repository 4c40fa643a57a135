/** Folds a bundle's documents into one, before any value is interpreted. */
import { quote } from "./findings.ts";
import { type Field, type Fields, get, type Tree, type TreeReader } from "./tree.ts";

export interface Draft {
  /** The top level, less what is listed below. */
  readonly settings: Fields;
  readonly applications: ReadonlyMap<string, { readonly at: string; readonly fields: Fields }>;
  /** One for each pair, with juju-deployer's `[a, [b, c]]` written out. */
  readonly relations: readonly Tree[];
  /** A juju-deployer file has other defaults. */
  readonly isDeployer: boolean;
}

/** Setting one of a pair in an overlay also drops the other from below. */
const synonyms = [
  ["series", "base"],
  ["series", "default-base"],
  ["num_units", "scale"],
];

/** Maps merge by key, one level down, and a key with no value there is removed. Anything else is replaced. */
function overlaid(below: Fields, above: Fields): Map<string, Field> {
  const result = new Map(below);
  for (const key of synonyms.filter((pair) => pair.some((each) => above.has(each))).flat()) result.delete(key);
  for (const [key, { at, value }] of above) {
    const old = result.get(key)?.value;
    if (old?.kind === "map" && value.kind === "map" && key !== "machines") {
      const kept = [...new Map([...old.fields, ...value.fields])];
      const fields = new Map(kept.filter(([name]) => value.fields.get(name)?.value.kind !== "null"));
      result.set(key, { at, value: { ...value, fields } });
    } else {
      result.set(key, { at, value });
    }
  }
  return result;
}

function pairsOf(relation: Tree): Tree[] {
  const [first, second, ...rest] = relation.kind === "list" ? relation.items : [];
  if (first?.kind !== "scalar" || second?.kind !== "list" || second.items.length === 0 || rest.length > 0)
    return [relation];
  return second.items.map((other) => ({ kind: "list", file: other.file, at: other.at, items: [first, other] }));
}

function mentions(relation: Tree, applications: ReadonlySet<string>): boolean {
  const ends = relation.kind === "list" ? relation.items : [];
  return ends.some((end) => end.kind === "scalar" && applications.has(end.text.trim().split(":")[0] ?? ""));
}

function apply(read: TreeReader, draft: Draft, document: Fields, isOverlay: boolean): Draft {
  const legacy = document.get("services");
  if (legacy && document.has("applications")) {
    read.findings.problem(legacy.at, '"services" is the old name of "applications"', "list them all under one key");
  }
  const applications = new Map(draft.applications);
  const removed = new Set<string>();
  for (const key of ["services", "applications"]) {
    for (const [name, { at, value }] of read.map(get(document, key), `"${key}"`)) {
      const old = applications.get(name);
      if (isOverlay && value.kind === "null") {
        if (!applications.delete(name)) read.findings.warn(at, `there is no application ${quote(name)} to remove`);
        removed.add(name);
      } else {
        const fields = read.map(value, `application ${quote(name)}`);
        const exposure = isOverlay ? undefined : fields.get("exposed-endpoints");
        if (exposure) {
          const hint = 'move it to an --overlay, or below a "---" line in this file';
          read.findings.problem(exposure.at, '"exposed-endpoints" is allowed only in an overlay', hint);
        }
        applications.set(name, { at: old?.at ?? at, fields: overlaid(old?.fields ?? new Map(), fields) });
      }
    }
  }
  for (const [name, { value }] of isOverlay ? read.map(get(document, "saas"), '"saas"') : []) {
    if (value.kind === "null" && !applications.has(name)) removed.add(name);
  }
  const settings = [...document].filter(
    ([key, { value }]) => value.kind !== "null" && !["applications", "services", "relations"].includes(key),
  );
  return {
    ...draft,
    settings: overlaid(draft.settings, new Map(settings)),
    applications,
    relations: [
      ...draft.relations.filter((relation) => !mentions(relation, removed)),
      ...read.list(get(document, "relations"), '"relations"').flatMap(pairsOf),
    ],
  };
}

/**
 * A juju-deployer file holds named bundles that inherit from each other. Returns the one that nothing inherits from,
 * after its ancestors. Returns none for a file of any other form, and undefined if there is no such single one.
 */
function deployerLayers(read: TreeReader, document: Fields): Fields[] | undefined {
  if (document.has("applications") || document.has("services")) return [];
  const named = new Map<string, { at: string; fields: Fields; parents: readonly Tree[] }>();
  for (const [name, { at, value }] of document) {
    if (value.kind !== "map" || !["services", "applications", "inherits"].some((key) => value.fields.has(key)))
      continue;
    const fields = new Map([...value.fields].filter(([key]) => key !== "inherits"));
    named.set(name, { at, fields, parents: read.oneOrMore(get(value.fields, "inherits"), '"inherits"') });
  }
  const [first] = named.values();
  if (!first) return [];
  const nameOf = (parent: Tree): string => (parent.kind === "scalar" ? parent.text : "");
  const inherited = new Set([...named.values()].flatMap(({ parents }) => parents.map(nameOf)));
  const leaves = [...named.keys()].filter((name) => !inherited.has(name));
  if (leaves.length !== 1 || named.size > mostDocuments) {
    const hint = `keep one of ${[...named.keys()].slice(0, 8).map(quote).join(", ")}, and those that it inherits`;
    return read.findings.problem(first.at, "this juju-deployer file does not hold exactly one bundle to deploy", hint);
  }
  const layers = new Map<string, Fields>();
  const visit = (name: string, at: string, descendants: readonly string[]): void => {
    const bundle = named.get(name);
    if (!bundle || descendants.includes(name)) {
      read.findings.problem(at, `cannot inherit from ${quote(name)}`, "name another bundle in this file, with no loop");
    } else if (!layers.has(name)) {
      for (const parent of bundle.parents) visit(nameOf(parent), parent.at, [...descendants, name]);
      layers.set(name, bundle.fields);
    }
  };
  for (const leaf of leaves) visit(leaf, first.at, []);
  return [...layers.values()];
}

const mostDocuments = 100;

/** The first document is the base, and the rest are overlays. Undefined if they cannot be merged. */
export function mergeDocuments(read: TreeReader, documents: readonly Tree[]): Draft | undefined {
  const excess = documents[mostDocuments];
  if (excess)
    return read.findings.problem(excess.at, `there are over ${mostDocuments} documents`, "merge some overlays");
  const [base = new Map(), ...overlays] = documents.map((document) => read.map(document, "a bundle"));
  const layers = deployerLayers(read, base);
  if (!layers) return undefined;
  const isDeployer = layers.length > 0;
  const empty: Draft = {
    settings: new Map(),
    applications: new Map(),
    relations: [],
    isDeployer,
  };
  return [...(isDeployer ? layers : [base]), ...overlays].reduce(
    (draft, document, position) => apply(read, draft, document, position > 0),
    empty,
  );
}
