/** Finds in the store what suits the machines that a deploy would use. */
import { chooseBase } from "../charm/base.ts";
import { basesOf } from "../client/charmhub/definition.ts";
import { chooseResources, fetchArchive, fetchRelease } from "../client/charmhub/fetch.ts";
import { type Release, resolveRelease } from "../client/charmhub/resolve.ts";
import type { Store } from "../client/charmhub/store.ts";
import type { Connection } from "../client/connection.ts";
import { readResource, uploadResources } from "../client/resources.ts";
import type { Located, Supplied } from "./deploy-source.ts";
import { usageError } from "./flags.ts";
import type { ResourceWords } from "./resource-flags.ts";
import { openModel } from "./session.ts";
import { openStore, readStoreName } from "./store.ts";

export interface Asked {
  readonly model: string | undefined;
  readonly channel?: string | undefined;
  readonly revision?: number | undefined;
  readonly base?: string | undefined;
  readonly to?: string[];
  readonly constraints?: string | undefined;
  readonly force?: boolean;
}

interface Lookup {
  readonly store: Store;
  readonly release: Release;
  /** If the name holds one. */
  readonly base: string | undefined;
  /** Throws if the charm cannot run where it would go. */
  checkBases(): void;
}

export async function lookUp(source: string, asked: Asked): Promise<Lookup> {
  const named = readStoreName(source);
  if (named.base && asked.base && named.base !== asked.base)
    throw usageError(`${source} is for ${named.base}, not ${asked.base}`, `write ${named.name}`);
  const { connection, model } = await openModel(asked.model);
  const { channel, revision, to, constraints, force = false } = asked;
  const store = await openStore(connection, model);
  const target = await connection.call("deploy-target", { model, to, constraints });
  const base = asked.base ?? named.base ?? target.base;
  const architecture = named.architecture ?? target.architecture;
  const { modelDefault, bases, inContainer } = target;
  const isOffered = modelDefault && (inContainer || !bases || bases.includes(modelDefault));
  const preferredBases = [...(isOffered ? [modelDefault] : []), ...(bases ?? [])];
  const release = await resolveRelease(store, {
    name: named.name,
    channel,
    revision,
    base,
    architecture,
    preferredBases,
    force,
  });
  const built = { name: release.origin.name, bases: basesOf(release.summary) };
  return { store, release, base: named.base, checkBases: () => void chooseBase(built, base, { ...target, force }) };
}

async function fetchAndUpload(
  connection: Connection,
  { store, release }: Lookup,
  choices: ResourceWords,
): Promise<Supplied> {
  const { origin, resources, ...charm } = await fetchRelease(store, release, choices);
  return { charm, origin, resources: await uploadResources(connection, charm.definition, resources) };
}

/** Takes the store's word for its resources, and downloads only the charm. */
async function describe({ store, release }: Lookup, choices: ResourceWords): Promise<Supplied> {
  const none = Object.fromEntries(release.resources.map(({ name }) => [name, null]));
  const { origin, resources: _, ...charm } = await fetchRelease(store, release, none);
  const chosen = [...(await chooseResources(store, release, charm.definition.resources, choices))];
  const listed = chosen.map(async ([name, each]) => [
    name,
    "path" in each
      ? await readResource(each)
      : { sha256: each.download["hash-sha-256"], size: each.download.size, revision: each.revision },
  ]);
  return { charm, origin, resources: Object.fromEntries(await Promise.all(listed)) };
}

export async function locate(source: string, asked: Asked, choices: ResourceWords): Promise<Located> {
  const found = await lookUp(source, asked);
  const { store, release, base } = found;
  if (release.kind === "bundle") return { bundle: () => fetchArchive(store, release) };
  const supply = async (connection: Connection, dryRun: boolean): Promise<Supplied> => {
    if (asked.revision !== undefined && asked.channel === undefined)
      throw usageError(
        "--revision needs --channel, which says what a later refresh follows",
        `add --channel ${release.origin.channel}`,
      );
    found.checkBases();
    const supplied = await (dryRun ? describe(found, choices) : fetchAndUpload(connection, found, choices));
    return base ? { ...supplied, base } : supplied;
  };
  return { name: release.origin.name, supply };
}
