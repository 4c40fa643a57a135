/** Brings charms, bundles and resources from the store to this computer. */
import { GrigriError } from "../../base/errors.ts";
import type { CharmDefinition } from "../../charm/definition.ts";
import type { Origin } from "../../charm/origin.ts";
import { maxArchiveBytes } from "../../host/charm-archive.ts";
import { type LocalCharm, readCharm } from "../../host/charm-source.ts";
import type { Release } from "../../host/charmhub/resolve.ts";
import { chooseResources } from "../../host/charmhub/resources.ts";
import type { StoreResource } from "../../host/charmhub/shapes.ts";
import { limits } from "../../protocol/wire.ts";
import type { ResourceSource } from "../resources.ts";
import { cached } from "./cache.ts";
import type { Store } from "./store.ts";

/** By name: a revision in the store, a file of the user's, or null to leave that resource out. */
export type ResourceChoices = Readonly<Record<string, number | ResourceSource | null>>;

export interface StoreCharm extends LocalCharm {
  /** Its `base` is the one that was chosen. */
  readonly origin: Origin;
  readonly resources: Readonly<Record<string, ResourceSource>>;
}

/** The path of a charm's or a bundle's zip. */
export function fetchArchive(store: Store, { origin: { name, revision }, download }: Release): Promise<string> {
  const label = `"${name}", revision ${revision}`;
  return cached(store, { label, name: `${name}_r${revision}`, download, mostBytes: maxArchiveBytes });
}

export async function fetchResource(
  store: Store,
  charm: string,
  { name, revision, download }: StoreResource,
): Promise<ResourceSource> {
  const label = `resource "${name}", revision ${revision}`;
  const file = { label, name: `${charm}_${name}_r${revision}`, download, mostBytes: limits.resourceBytes };
  return { path: await cached(store, file), revision };
}

export async function fetchResources(
  store: Store,
  release: Pick<Release, "origin" | "resources">,
  declared: CharmDefinition["resources"],
  choices?: ResourceChoices,
): Promise<Record<string, ResourceSource>> {
  const sources = new Map<string, ResourceSource>();
  for (const [name, each] of await chooseResources(store, release, declared, choices))
    sources.set(name, "path" in each ? each : await fetchResource(store, release.origin.name, each));
  return Object.fromEntries(sources);
}

export async function fetchRelease(store: Store, release: Release, choices?: ResourceChoices): Promise<StoreCharm> {
  const { kind, origin } = release;
  if (kind !== "charm") throw new GrigriError("invalid", `"${origin.name}" is a bundle, and a charm is needed here`);
  const charm = await readCharm(await fetchArchive(store, release));
  const resources = await fetchResources(store, release, charm.definition.resources, choices);
  // The charm's own warnings are dropped: slips in its published files are not the user's to mend.
  const warnings = release.isChannelEmpty
    ? [`"${origin.name}" has no release to follow in channel ${origin.channel}; see "grigri info ${origin.name}"`]
    : [];
  return { ...charm, warnings, origin, resources };
}
