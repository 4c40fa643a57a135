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
import { type Document, type Remainder, withoutEmpty } from "./bundle-document.ts";
import { namesSpaces, readExposure } from "./bundle-exposure.ts";
import { inertApplicationKeys, readBundleType, readInertKeys, readSaas, warnOfIgnoredKeys } from "./bundle-keys.ts";
import { type Draft, mergeDocuments } from "./bundle-overlay.ts";
import { checkedChannel, parseCharmReference, parsePlacement, unknownApplication } from "./bundle-syntax.ts";
import { formatConstraints, parseConstraints } from "./constraints.ts";
import { type Findings, invalid, quote } from "./findings.ts";
import { readBareScalar } from "./scalars.ts";
import { parseStorageDirective } from "./storage.ts";
import { type Fields, get, type Scalar, type Tree, TreeReader, toValue } from "./tree.ts";
import { readTrees } from "./yaml.ts";

/** The file system, as far as a bundle needs it. Each reader throws a diagnosis if it cannot read. */
export interface BundleFiles {
  /** The absolute form of a path that is written in the file `from`. */
  resolve(from: string, path: string): string;
  exists(path: string): boolean;
  text(path: string): string;
  base64(path: string): string;
}

export interface ParsedBundle {
  readonly bundle: Bundle;
  /** Where each application names its charm. An application whose charm could not be read has an empty `charm`. */
  readonly charmPlaces: ReadonlyMap<string, string>;
  readonly remainder: Remainder;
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

/**
 * An option's likely type when its charm is not at hand. A number is one, quoted or not, only if it would be spelt
 * the same again, so `1.30` and `007` stay text.
 */
function likelyValue(text: string, { bare }: Scalar): unknown {
  const value = readBareScalar(text);
  if (typeof value === "boolean") return bare ? value : text;
  return typeof value === "number" && `${value}` === text ? value : text;
}

class BundleReader {
  private readonly charmPlaces = new Map<string, string>();
  private readonly remainders = new Map<string, Document>();
  private readonly legacyUrls: string[] = [];
  private included = 0;
  private readonly read: TreeReader;
  private readonly files: BundleFiles;
  private readonly draft: Draft;
  private readonly isKubernetes: boolean;
  private readonly defaultBase: string | undefined;

  constructor(read: TreeReader, files: BundleFiles, draft: Draft) {
    this.read = read;
    this.files = files;
    this.draft = draft;
    this.isKubernetes = readBundleType(read, draft.settings);
    this.defaultBase = this.base(draft.settings, "default-base");
  }

  bundle(): ParsedBundle {
    const { read, draft } = this;
    read.warnOfUnknownKeys(draft.settings, topKeys);
    const saas = readSaas(read, draft.settings);
    for (const [name, { at }] of draft.applications) {
      if (saas.has(name)) read.findings.problem(at, `${quote(name)} is also a name under "saas"`, "rename one of them");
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
    const applications = [...draft.applications].map(([name, { at, fields }]) => this.application(name, at, fields));
    const [legacyUrl] = this.legacyUrls;
    if (legacyUrl)
      read.findings.warn(
        legacyUrl,
        'the Charm Store is closed, so each "cs:" charm is taken from Charmhub, without its revision',
      );
    const relations = draft.relations.flatMap((relation) => this.relation(relation) ?? []);
    const bundle = {
      applications,
      machines:
        machines.length === 0 && draft.isDeployer
          ? this.impliedMachines(applications)
          : machines.map(({ id, at, fields }) => this.machine(id, at, fields)),
      relations: relations.filter((relation) => !this.consumes(relation, saas)),
    };
    const top = withoutEmpty({
      relations: relations.map(({ ends }) => ends),
      saas: Object.fromEntries(saas),
      bundle: this.isKubernetes && "kubernetes",
    });
    return { bundle, charmPlaces: this.charmPlaces, remainder: { top, applications: this.remainders } };
  }

  /** Whether one end is another model's offer. A `Bundle` has no such relation, so the other end is checked here. */
  private consumes({ at, ends }: BundleRelation, saas: ReadonlyMap<string, unknown>): boolean {
    const own = ends.map((end) => end.split(":")[0] ?? "").filter((name) => !saas.has(name));
    if (own.length === 2) return false;
    const { applications } = this.draft;
    for (const name of own.filter((each) => !applications.has(each)))
      this.read.findings.caught(at, unknownApplication(name, applications.keys()));
    return true;
  }

  /** juju-deployer's numbers meant machines that the model already had. */
  private impliedMachines(applications: readonly BundleApplication[]): BundleMachine[] {
    const placements = applications.flatMap(({ to }) => to);
    const places = new Map(
      placements.flatMap(({ at, target }) => (target.kind === "machine" ? [[target.id, at]] : [])),
    );
    return [...places].map(([id, at]) => this.machine(id, at, new Map()));
  }

  private application(name: string, at: string, fields: Fields): BundleApplication {
    const { read, isKubernetes } = this;
    read.warnOfUnknownKeys(fields, applicationKeys);
    const { charm, base } = this.charm(name, at, fields);
    const options = [...read.map(get(fields, "options"), '"options"')].flatMap(([option, { at, value: tree }]) => {
      if (tree.kind === "null")
        read.findings.warn(at, `option ${quote(option)} has no value, so it is left out; write "" for empty text`);
      const value = read.parsed(tree, `option ${quote(option)}`, (text) => this.include(text, tree));
      if (value === undefined || tree.kind !== "scalar") return [];
      return { at, name: option, value, likely: value === tree.text ? likelyValue(value, tree) : value };
    });
    const exposure = get(fields, "exposed-endpoints");
    this.remainders.set(name, {
      ...readInertKeys(read, fields, isKubernetes),
      options: Object.fromEntries(options.map((option) => [option.name, option.likely])),
      ...(exposure && namesSpaces(exposure) && { "exposed-endpoints": toValue(exposure) }),
    });
    const to = isKubernetes ? [] : read.oneOrMore(get(fields, "to"), '"to"').map((entry) => this.placement(entry));
    return {
      at,
      name,
      charm,
      units: this.units(fields) ?? Math.max(1, to.length),
      to,
      base: this.base(fields, "base") ?? base ?? this.defaultBase,
      constraints: this.constraints(fields),
      options: options.map(({ likely: _, ...option }) => option),
      ...readExposure(read, fields),
      storage: this.storage(fields),
      bindings: this.bindings(fields),
      trust: read.flag(get(fields, "trust"), '"trust"'),
      ...this.release(fields, charm),
      resources: isKubernetes ? undefined : this.resources(fields),
      annotations: this.annotations(fields),
    };
  }

  private charm(application: string, at: string, fields: Fields): { charm: string; base?: string | undefined } {
    const { read, files } = this;
    // juju-deployer named the charm after the application.
    const named: Scalar = { kind: "scalar", file: "", at, text: application, bare: true };
    const tree = get(fields, "charm") ?? (this.draft.isDeployer ? named : undefined);
    if (!tree) {
      const hint =
        'add "charm: NAME" or "charm: ./PATH" under it; an overlay needs its bundle, and goes after --overlay';
      read.findings.problem(at, `application ${quote(application)} has no charm`, hint);
    }
    const found = read.parsed(tree, '"charm"', (text) => {
      const reference = parseCharmReference(text);
      if (reference.kind === "store") {
        if (reference.legacy) this.legacyUrls.push(tree?.at ?? at);
        const isBeside = (name: string): boolean => files.exists(files.resolve(tree?.file ?? "", `${text}/${name}`));
        if (text === reference.name && ["metadata.yaml", "charmcraft.yaml"].some(isBeside)) {
          const hint = `write ./${text} for the folder of that name, or ch:${text} for the store's`;
          read.findings.warn(tree?.at ?? at, `${quote(text)} is taken from the store; ${hint}`);
        }
        return { charm: reference.name, base: reference.base };
      }
      const path = files.resolve(tree?.file ?? "", reference.path);
      return { charm: reference.kind === "path" || files.exists(path) ? path : `local:${reference.path}` };
    });
    if (tree && found) this.charmPlaces.set(application, tree.at);
    return found ?? { charm: "" };
  }

  private release(fields: Fields, charm: string): Pick<BundleApplication, "channel" | "revision"> {
    const { read } = this;
    const [channelTree, revisionTree] = [get(fields, "channel"), get(fields, "revision")];
    const channel = read.parsed(channelTree, '"channel"', checkedChannel);
    const revision = read.count(revisionTree, '"revision"');
    if (isLocal({ charm }) || charm.startsWith("local:")) {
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
      const source = this.read.parsed(value, `resource ${quote(name)}`, (text) => {
        if (text === "" || text === "-1") return undefined;
        if (/^\d{1,9}$/.test(text)) return Number(text);
        const path = this.files.resolve(value.file, text);
        if (this.files.exists(path)) return path;
        throw invalid(
          `resource ${quote(name)} names ${path}, which does not exist`,
          "give a file's path, or a revision",
        );
      });
      return source === undefined ? [] : [[name, source]];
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
    return units || scale ? this.read.count(units ?? scale, "the number of units") : Number(this.draft.isDeployer);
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
      return { at: tree.at, ends: [a.text.trim(), b.text.trim()] };
    const hint = 'write it as in "- [web:db, store:db]", with no space after a colon';
    return this.read.findings.problem(tree.at, "a relation must be a pair of ends", hint);
  }

  private base(fields: Fields, key: string): string | undefined {
    const series = get(fields, "series");
    const named = this.read.parsed(get(fields, key), `"${key}"`, parseBase);
    const implied = this.read.parsed(series, '"series"', (text) =>
      this.isKubernetes && text === "kubernetes" ? undefined : baseOfSeries(text.trim()),
    );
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
