/** From a bundle's files to a `Bundle`. What needs the whole bundle or its charms is left to `checkBundle`. */
import { baseOfSeries, parseBase } from "./base.ts";
import {
  type Bundle,
  type BundleApplication,
  type BundleMachine,
  type BundlePlacement,
  type BundleRelation,
  isLocal,
} from "./bundle.ts";
import { readExposure } from "./bundle-exposure.ts";
import { checkInertKeys, inertApplicationKeys, refuseUnsupportedSettings, warnOfIgnoredKeys } from "./bundle-keys.ts";
import { type Draft, mergeDocuments } from "./bundle-overlay.ts";
import { checkedChannel, parseCharmReference, parsePlacement } from "./bundle-syntax.ts";
import { formatConstraints, parseConstraints } from "./constraints.ts";
import { type Findings, invalid, quote } from "./findings.ts";
import { parseStorageDirective } from "./storage.ts";
import { type Fields, get, type Tree, TreeReader } from "./tree.ts";
import { readTrees } from "./yaml.ts";

/** The file system, as far as a bundle needs it. Each reader throws a diagnosis if it cannot read. */
export interface BundleFiles {
  /** The absolute form of a path that is written in the file `from`. */
  resolve(from: string, path: string): string;
  text(path: string): string;
  base64(path: string): string;
}

export interface ParsedBundle {
  readonly bundle: Bundle;
  /** Where each application names its charm. An application whose charm could not be read has an empty `charm`. */
  readonly charmPlaces: ReadonlyMap<string, string>;
}

/** The characters that all `include-` values may add up to. */
export const mostIncluded = 12 * 2 ** 20;

const topKeys = "applications machines relations saas default-base series bundle name description tags".split(" ");
const machineKeys = ["constraints", "base", "series", "annotations"];
const applicationKeys = [
  ..."charm num_units scale to options constraints base series expose exposed-endpoints storage bindings trust".split(
    " ",
  ),
  "channel",
  "revision",
  "resources",
  "annotations",
  ...inertApplicationKeys,
];

function seriesBase(series: string): string {
  if (series === "kubernetes") throw invalid("Kubernetes bundles are not supported", "use the version for machines");
  return baseOfSeries(series);
}

class BundleReader {
  private readonly charmPlaces = new Map<string, string>();
  private included = 0;
  private readonly read: TreeReader;
  private readonly files: BundleFiles;
  private readonly draft: Draft;
  private readonly defaultBase: string | undefined;

  constructor(read: TreeReader, files: BundleFiles, draft: Draft) {
    this.read = read;
    this.files = files;
    this.draft = draft;
    this.defaultBase = this.base(draft.settings, "default-base");
  }

  bundle(): ParsedBundle {
    const { read, draft } = this;
    read.warnOfUnknownKeys(draft.settings, topKeys);
    refuseUnsupportedSettings(read, draft.settings);
    const saas = read.map(get(draft.settings, "saas"), '"saas"');
    for (const [name, { at }] of draft.applications) {
      if (get(saas, name))
        read.findings.problem(at, `${quote(name)} is also a name under "saas"`, "rename one of them");
    }
    const machines = [...read.map(get(draft.settings, "machines"), '"machines"')].map(([id, { at, value }]) => ({
      id,
      at,
      fields: read.map(value, `machine ${quote(id)}`),
    }));
    warnOfIgnoredKeys(
      read,
      [...draft.applications.values(), ...machines].map(({ fields }) => fields),
    );
    const bundle = {
      applications: [...draft.applications].map(([name, { at, fields }]) => this.application(name, at, fields)),
      machines: machines.map(({ id, at, fields }) => this.machine(id, at, fields)),
      // Those with a saas end are left out: that key is refused, and they would only repeat the refusal.
      relations: draft.relations
        .flatMap((relation) => this.relation(relation) ?? [])
        .filter(({ ends }) => !ends.some((end) => get(saas, end.split(":")[0] ?? ""))),
    };
    return { bundle, charmPlaces: this.charmPlaces };
  }

  private application(name: string, at: string, fields: Fields): BundleApplication {
    const { read } = this;
    read.warnOfUnknownKeys(fields, applicationKeys);
    const charm = this.charm(name, at, fields);
    checkInertKeys(read, fields);
    const to = read.oneOrMore(get(fields, "to"), '"to"').map((entry) => this.placement(entry));
    return {
      at,
      name,
      charm,
      units: this.units(fields) ?? Math.max(1, to.length),
      to,
      base: this.base(fields, "base") ?? this.defaultBase,
      constraints: this.constraints(fields),
      options: [...read.map(get(fields, "options"), '"options"')].flatMap(([option, field]) => {
        const value = read.parsed(field.value, `option ${quote(option)}`, (text) => this.include(text, field.value));
        return value === undefined ? [] : [{ at: field.at, name: option, value }];
      }),
      ...readExposure(read, fields),
      storage: this.storage(fields),
      bindings: this.bindings(fields),
      trust: read.flag(get(fields, "trust"), '"trust"'),
      ...this.release(fields, charm),
      resources: this.resources(fields),
      annotations: this.annotations(fields),
    };
  }

  private charm(application: string, at: string, fields: Fields): string {
    const tree = get(fields, "charm");
    if (!tree) {
      this.read.findings.problem(at, `application ${quote(application)} has no charm`, 'add "charm: ./PATH" under it');
      return "";
    }
    const reference = this.read.parsed(tree, '"charm"', parseCharmReference);
    if (!reference) return "";
    const charm = reference.kind === "path" ? this.files.resolve(tree.file, reference.path) : reference.name;
    this.charmPlaces.set(application, tree.at);
    return charm;
  }

  private release(fields: Fields, charm: string): Pick<BundleApplication, "channel" | "revision"> {
    const { read } = this;
    const [channelTree, revisionTree] = [get(fields, "channel"), get(fields, "revision")];
    const channel = read.parsed(channelTree, '"channel"', checkedChannel);
    const revision = read.count(revisionTree, '"revision"');
    if (isLocal({ charm })) {
      const first = channelTree ?? revisionTree;
      if (first) read.findings.warn(first.at, '"channel" and "revision" are ignored for a local charm');
      return {};
    }
    if (revisionTree && revision !== undefined && !channelTree && charm !== "")
      read.findings.problem(revisionTree.at, 'a "revision" needs a "channel"', 'add one, as in "channel: stable"');
    return { channel, revision };
  }

  /** Digits are a revision, quoted or not: a file of such a name is written `./3`. Juju's -1 means the latest. */
  private resources(fields: Fields): BundleApplication["resources"] {
    const entries = [...this.read.map(get(fields, "resources"), '"resources"')].flatMap(([name, { value }]) => {
      const text = this.read.text(value, `resource ${quote(name)}`);
      if (!text || text === "-1") return [];
      return [[name, /^\d{1,9}$/.test(text) ? Number(text) : this.files.resolve(value.file, text)]];
    });
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }

  private annotations(fields: Fields): BundleApplication["annotations"] {
    const entries = [...this.read.map(get(fields, "annotations"), '"annotations"')].flatMap(([key, { value }]) => {
      const text = this.read.parsed(value, `annotation ${quote(key)}`, (text) => this.include(text, value));
      return text === undefined ? [] : [[key, text]];
    });
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }

  private storage(fields: Fields): BundleApplication["storage"] {
    const entries = [...this.read.map(get(fields, "storage"), '"storage"')].flatMap(([store, { at, value }]) => {
      if (value.kind === "null")
        this.read.findings.warn(at, `storage ${quote(store)} has no directive, so it gets the default`);
      const directive = this.read.parsed(value, "a storage directive", (text) => parseStorageDirective(text) && text);
      return directive ? [[store, directive]] : [];
    });
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }

  /** An endpoint with no value is left to the default, as in Juju. */
  private bindings(fields: Fields): BundleApplication["bindings"] {
    const entries = [...this.read.map(get(fields, "bindings"), '"bindings"')].flatMap(([endpoint, { value }]) => {
      const space = this.read.text(value, "a space");
      return space ? [[endpoint, space]] : [];
    });
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }

  /** Undefined if it is unreadable. */
  private units(fields: Fields): number | undefined {
    const [units, scale] = [get(fields, "num_units"), get(fields, "scale")];
    if (units && scale) this.read.findings.problem(scale.at, '"scale" repeats "num_units"', "keep one of them");
    return units || scale ? this.read.count(units ?? scale, "the number of units") : this.draft.defaultUnits;
  }

  /** A bad one stands as `new`, so that those after it keep their units. */
  private placement(entry: Tree): BundlePlacement {
    if (entry.kind === "null")
      this.read.findings.problem(entry.at, "this placement is empty", 'write "new" or remove it');
    return { at: entry.at, ...(this.read.parsed(entry, "a placement", parsePlacement) ?? { target: { kind: "new" } }) };
  }

  private include(text: string, { file }: Tree): string {
    const [, form, path] = /^include-(file|base64):\/\/(.*)$/.exec(text) ?? [];
    if (path === undefined) return text;
    const content =
      this.included > mostIncluded
        ? ""
        : this.files[form === "file" ? "text" : "base64"](this.files.resolve(file, path));
    this.included += content.length;
    if (this.included <= mostIncluded) return content;
    throw invalid(`included files add up to more than ${mostIncluded / 2 ** 20} MiB`, "include less");
  }

  private machine(id: string, at: string, fields: Fields): BundleMachine {
    this.read.warnOfUnknownKeys(fields, machineKeys);
    return {
      at,
      id,
      base: this.base(fields, "base") ?? this.defaultBase,
      constraints: this.constraints(fields),
      annotations: this.annotations(fields),
    };
  }

  private relation(tree: Tree): BundleRelation | undefined {
    const [a, b, ...rest] = tree.kind === "list" ? tree.items : [];
    if (a?.kind === "scalar" && b?.kind === "scalar" && rest.length === 0)
      return { at: tree.at, ends: [a.text, b.text] };
    const hint = 'write it as in "- [web:db, store:db]", with no space after a colon';
    return this.read.findings.problem(tree.at, "a relation must be a pair of ends", hint);
  }

  private base(fields: Fields, key: string): string | undefined {
    const series = get(fields, "series");
    const named = this.read.parsed(get(fields, key), `"${key}"`, parseBase);
    const implied = this.read.parsed(series, '"series"', seriesBase);
    if (series && named && implied && named !== implied) {
      this.read.findings.problem(series.at, `"series" means ${implied}, but "${key}" is ${named}`, 'remove "series"');
    }
    return named ?? implied;
  }

  private constraints(fields: Fields): string {
    return formatConstraints(this.read.parsed(get(fields, "constraints"), '"constraints"', parseConstraints) ?? {});
  }
}

/**
 * Reads a bundle and then its overlays. A faulty part is recorded and left out, so that the rest can still be checked.
 * Returns undefined if there is nothing sound to check.
 */
export function parseBundle(
  paths: readonly string[],
  files: BundleFiles,
  findings: Findings,
): ParsedBundle | undefined {
  const [main = ""] = paths;
  const trees = paths.map((path) => findings.attempt(path, () => readTrees(files.text(path), path, findings)));
  if (trees.includes(undefined)) return undefined;
  const start = trees[0]?.[0];
  if (!start) return findings.problem(main, "the bundle is empty", 'start it with "applications:"');
  for (const [index, path] of paths.entries()) if (!trees[index]?.length) findings.warn(path, "the overlay is empty");
  const read = new TreeReader(findings);
  const draft = mergeDocuments(
    read,
    trees.flatMap((documents) => documents ?? []),
  );
  if (draft?.applications.size === 0) {
    const hint = 'list at least one under "applications:"; to deploy a charm, give its folder';
    findings.problem(start.at, "the bundle has no applications", hint);
  }
  return draft && new BundleReader(read, files, draft).bundle();
}
