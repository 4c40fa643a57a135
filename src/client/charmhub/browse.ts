/** Searches the store, and describes what it has, in the documents that Juju's `find` and `info` print. */
import { hasCode } from "../../base/errors.ts";
import { compareNames } from "../../base/names.ts";
import type { Strings } from "../../base/records.ts";
import type { CharmDefinition } from "../../charm/definition.ts";
import { storeArchitectures } from "../../charm/origin.ts";
import { definitionOf } from "../../host/charmhub/definition.ts";
import { call } from "../../host/charmhub/http.ts";
import { baseName, unknownName } from "../../host/charmhub/resolve.ts";
import { type ChannelRelease, findReply, type Info, infoReply, type StoreBase } from "../../host/charmhub/shapes.ts";
import type { Store } from "./store.ts";

export type System = Readonly<{ name: string; channel: string }>;

interface Listed {
  readonly type: "charm" | "bundle";
  readonly id: string;
  readonly name: string;
  readonly publisher: string;
  readonly summary: string;
  readonly supports: System[] | undefined;
  readonly "store-url": string;
}

export interface FindEntry extends Listed {
  readonly version: string;
  readonly architectures: string[] | undefined;
  readonly os: string[] | undefined;
}

export interface RevisionEntry {
  readonly track: string;
  readonly risk: string;
  readonly version: string;
  readonly revision: number;
  readonly "released-at": string;
  readonly size: number;
  readonly architectures: string[];
  readonly bases: System[];
}

export interface InfoDocument extends Listed {
  readonly description: string;
  readonly tags: string[] | undefined;
  readonly charm?: {
    readonly config?: { readonly options: CharmDefinition["options"] } | undefined;
    readonly relations?: Readonly<Record<"provides" | "requires", Strings | undefined>> | undefined;
    readonly subordinate?: true | undefined;
  };
  readonly bundle?: { readonly charms: { name: string }[] };
  /** By track and risk, the newest first. */
  readonly channels: Readonly<Record<string, Readonly<Record<string, RevisionEntry[]>>>>;
  readonly tracks: string[];
}

const under = (parent: string, fields: string): string[] => fields.split(/\s+/).map((field) => `${parent}.${field}`);
const listedFields = under("result", "publisher.display-name summary store-url");
const revisionFields = "bases.architecture bases.name bases.channel version";
const releaseFields = (parent: string): string[] => [
  ...under(`${parent}.channel`, "track risk released-at base.architecture base.name base.channel"),
  ...under(`${parent}.revision`, `${revisionFields} revision download.size`),
];

const distinct = (items: readonly string[]): string[] => [...new Set(items)];
const orNone = <T>(items: T[]): T[] | undefined => (items.length > 0 ? items : undefined);

function systemsOf(bases: readonly StoreBase[]): System[] {
  return [...new Map(bases.map(({ name, channel }) => [`${name}@${channel}`, { name, channel }])).values()];
}

function listed({ type, id, name, result }: Pick<Info, "type" | "id" | "name" | "result">, bases: StoreBase[]): Listed {
  const { summary, publisher, "store-url": url } = result;
  return {
    type,
    id,
    name,
    publisher: publisher?.["display-name"] ?? "",
    summary,
    supports: orNone(systemsOf(bases)),
    "store-url": url,
  };
}

function query(fields: readonly string[], rest: Readonly<Record<string, string | undefined>>): URLSearchParams {
  const given = Object.entries(rest).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return new URLSearchParams([...given, ["fields", fields.join(",")]]);
}

export type Search = Readonly<Record<"q" | "category" | "channel" | "type" | "publisher", string | undefined>>;

export async function search(store: Store, asked: Search): Promise<FindEntry[]> {
  const fields = [...listedFields, ...under("default-release.revision", revisionFields)];
  const { results } = await call(
    store,
    "search the store",
    `find?${query(fields, { ...asked, q: asked.q ?? "" })}`,
    findReply,
  );
  return results.map((found) => {
    const { version = "", bases = [] } = found["default-release"]?.revision ?? {};
    const all = (key: keyof StoreBase): string[] | undefined => orNone(distinct(bases.map((base) => base[key])).sort());
    return { ...listed(found, bases), version, architectures: all("architecture"), os: all("name") };
  });
}

/** `channel` says which release is described. The others narrow the list of releases. */
export type InfoFilter = Readonly<
  Partial<Record<"channel" | "track" | "base" | "architecture", string>> & { revision?: number }
>;

/** The store lists a release once for each of its bases. */
function revisionsOf(releases: readonly ChannelRelease[], filter: InfoFilter): RevisionEntry[] {
  const entries = releases.flatMap(({ channel, revision: { revision, version, bases, download } }) => {
    const track = channel.track || "latest";
    const fits = (base: StoreBase): boolean =>
      [base.architecture, undefined].includes(base.architecture === "all" ? undefined : filter.architecture) &&
      [filter.base, undefined].includes(filter.base && baseName(base));
    if ((filter.track ?? track) !== track || (filter.revision ?? revision) !== revision) return [];
    if (bases.length > 0 && !bases.some(fits)) return [];
    const built = bases.flatMap(({ architecture }) => (architecture === "all" ? storeArchitectures : architecture));
    const { risk, "released-at": at } = channel;
    const size = download?.size ?? 0;
    return {
      track,
      risk,
      version,
      revision,
      "released-at": at,
      size,
      architectures: distinct(built).sort(),
      bases: systemsOf(bases),
    };
  });
  return [...new Map(entries.map((each) => [`${each.track}/${each.risk} ${each.revision}`, each])).values()].sort(
    (a, b) => compareNames(b["released-at"], a["released-at"]) || b.revision - a.revision,
  );
}

function grouped<T>(
  entries: readonly RevisionEntry[],
  key: "track" | "risk",
  inner: (group: RevisionEntry[]) => T,
): Record<string, T> {
  const names = distinct(entries.map((each) => each[key]));
  return Object.fromEntries(names.map((name) => [name, inner(entries.filter((each) => each[key] === name))]));
}

function charmOf({ name, "default-release": release }: Info, warn: (message: string) => void): InfoDocument["charm"] {
  if (!release?.revision?.["metadata-yaml"]) return {};
  try {
    const { endpoints, options, subordinate } = definitionOf(release.revision, name);
    const [provides, requires] = ["provider", "requirer"].map((role) => {
      const declared = endpoints.filter(
        (each) => each.role === role && !(role === "provider" && each.name === "juju-info"),
      );
      return orNone(declared) && Object.fromEntries(declared.map((each) => [each.name, each.interface]));
    });
    return {
      config: orNone(Object.keys(options)) && { options },
      relations: (provides ?? requires) && { provides, requires },
      subordinate: subordinate || undefined,
    };
  } catch (error) {
    if (!hasCode(error, "invalid")) throw error;
    warn(`cannot read the charm's relations and settings: ${error.problems?.[0]?.message ?? error.message}`);
    return {};
  }
}

export async function describe(
  store: Store,
  name: string,
  filter: InfoFilter,
  warn: (message: string) => void,
): Promise<InfoDocument> {
  const fields = [
    ...listedFields,
    ...under("result", "description categories.name contains-charms.name"),
    ...releaseFields("channel-map"),
    ...releaseFields("default-release"),
    ...under("default-release.revision", "metadata-yaml config-yaml"),
  ];
  const path = `info/${name}?${query(fields, { channel: filter.channel })}`;
  const info = await call(store, `look up "${name}"`, path, infoReply).catch((error: unknown) => {
    throw hasCode(error, "not-found") ? unknownName(name, error.detail) : error;
  });
  if (filter.channel !== undefined && !info["default-release"]?.revision)
    warn(`"${name}" has no release in channel ${filter.channel}, so none is described`);
  const { description, categories, "contains-charms": charms } = info.result;
  const revisions = revisionsOf(info["channel-map"], filter);
  const tracks = distinct(info["channel-map"].map(({ channel }) => channel.track || "latest"));
  return {
    ...listed(info, info["default-release"]?.revision?.bases ?? []),
    description,
    tags: orNone(categories.map((each) => each.name)),
    ...(info.type === "charm" ? { charm: charmOf(info, warn) } : { bundle: { charms } }),
    channels: grouped(revisions, "track", (ofTrack) => grouped(ofTrack, "risk", (ofRisk) => ofRisk)),
    tracks: tracks.filter((track) => revisions.some((each) => each.track === track)),
  };
}
