/** Finds in the store what suits the machines that a deploy would use. */
import { GrigriError } from "../../base/errors.ts";
import { chooseBase, preferredBases } from "../../charm/base.ts";
import { basesOf } from "../../host/charmhub/definition.ts";
import { type Release, resolveRelease } from "../../host/charmhub/resolve.ts";
import { chooseResources } from "../../host/charmhub/resources.ts";
import type { Connection } from "../connection.ts";
import type { Located, Supplied } from "../deploy-source.ts";
import { type ResourceChoices, readResource, uploadResources } from "../resources.ts";
import { fetchArchive, fetchRelease } from "./fetch.ts";
import type { PlainName } from "./names.ts";
import type { Store } from "./store.ts";

/** A model, and its store. */
export type Destination = Readonly<{ connection: Connection; model: string; store: Store }>;

export interface Asked {
  readonly channel?: string | undefined;
  readonly revision?: number | undefined;
  readonly base?: string | undefined;
  readonly to?: string[];
  readonly constraints?: string | undefined;
  readonly force?: boolean;
}

export interface Lookup {
  readonly store: Store;
  readonly release: Release;
  /** If the name holds one. */
  readonly base: string | undefined;
  /** Throws if the charm cannot run where it would go. */
  checkBases(): void;
}

export async function lookUp(
  { connection, model, store }: Destination,
  named: PlainName,
  asked: Asked,
): Promise<Lookup> {
  if (named.base && asked.base && named.base !== asked.base) {
    throw new GrigriError("usage", `that name of ${named.name} is for ${named.base}, not ${asked.base}`, {
      hint: `write ${named.name}`,
    });
  }
  const { channel, revision, to, constraints, force = false } = asked;
  const target = await connection.call("deploy-target", { model, to, constraints });
  const base = asked.base ?? named.base ?? target.base;
  const architecture = named.architecture ?? target.architecture;
  const release = await resolveRelease(store, {
    name: named.name,
    channel,
    revision,
    base,
    architecture,
    preferredBases: preferredBases(target),
    force,
  });
  const built = { name: release.origin.name, bases: basesOf(release.summary) };
  return { store, release, base: named.base, checkBases: () => void chooseBase(built, base, { ...target, force }) };
}

async function fetchAndUpload(
  connection: Connection,
  { store, release }: Lookup,
  choices: ResourceChoices,
): Promise<Supplied> {
  const { origin, resources, ...charm } = await fetchRelease(store, release, choices);
  return { charm, origin, resources: await uploadResources(connection, charm.definition, resources) };
}

/** Takes the store's word for its resources, and downloads only the charm. */
async function describe({ store, release }: Lookup, choices: ResourceChoices): Promise<Supplied> {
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

export function locate(found: Lookup, asked: Asked, choices: ResourceChoices): Located {
  const { store, release, base } = found;
  if (release.kind === "bundle") return { bundle: () => fetchArchive(store, release) };
  const supply = async (connection: Connection, dryRun: boolean): Promise<Supplied> => {
    if (asked.revision !== undefined && asked.channel === undefined)
      throw new GrigriError("usage", "--revision needs --channel, which says what a later refresh follows", {
        hint: `add --channel ${release.origin.channel}`,
      });
    found.checkBases();
    const supplied = await (dryRun ? describe(found, choices) : fetchAndUpload(connection, found, choices));
    return base ? { ...supplied, base } : supplied;
  };
  return { name: release.origin.name, supply };
}
