/** Finds the charm and the resources of each of a bundle's applications. It only looks: each says how to fetch it. */
import { GrigriError } from "../base/errors.ts";
import { own } from "../base/records.ts";
import type { Bundle, BundleApplication } from "../charm/bundle.ts";
import { asDeployed, followedChannel, localCharmUrl } from "../charm/bundle-plan.ts";
import { parseConstraints } from "../charm/constraints.ts";
import type { CharmDefinition } from "../charm/definition.ts";
import { invalid, quote } from "../charm/findings.ts";
import type { Origin } from "../charm/origin.ts";
import { findFileResource } from "../charm/resources.ts";
import { withBundleFile } from "../host/bundle-source.ts";
import { type LocalCharm, readCharm } from "../host/charm-source.ts";
import type { Release, Wanted } from "../host/charmhub/resolve.ts";
import type { StoreResource } from "../host/charmhub/shapes.ts";
import type { DeployedCharms } from "../protocol/bundles.ts";
import type { SuppliedResources } from "../protocol/resources.ts";
import type { Store } from "./charmhub/store.ts";
import { type ResourceSource, readResource } from "./resources.ts";

export interface BundleCharm {
  readonly sha256: string;
  readonly definition: CharmDefinition;
  readonly origin: Origin | null;
  /** Absent if the model has the archive. */
  readonly fetch?: () => Promise<LocalCharm>;
  /** The store's resources that come with it. */
  readonly released?: readonly StoreResource[];
}

export interface BundleResource {
  readonly id: SuppliedResources[string];
  /** Its file lasts as long as `job`. Absent if the application has it. */
  readonly withFile?: <T>(job: (source: ResourceSource) => Promise<T>) => Promise<T>;
}

/** The store's client loads zod, which a bundle of local charms does without. */
async function storeClient() {
  const parts = [
    import("../host/charmhub/resolve.ts"),
    import("./charmhub/fetch.ts"),
    import("../host/charmhub/definition.ts"),
  ] as const;
  const [resolve, fetch, definition] = await Promise.all(parts);
  return { ...resolve, ...fetch, ...definition };
}

export class CharmFinder {
  readonly #deployed: DeployedCharms;
  readonly #openStore: () => Promise<Store>;
  readonly #asked = new Map<string, Promise<BundleCharm>>();
  #opened: Promise<Store> | undefined;

  constructor(deployed: DeployedCharms, openStore: () => Promise<Store>) {
    this.#deployed = deployed;
    this.#openStore = openStore;
  }

  /** For a charm that is not a path. `bases` are those of what the application is placed with, best first. */
  async find(application: BundleApplication, bases: readonly string[] = []): Promise<BundleCharm> {
    const { name, charm, revision, constraints } = application;
    if (charm.startsWith("local:")) return this.#inModel(application);
    const { target, applications } = this.#deployed;
    const present = own(applications, name);
    const origin = present?.origin?.name === charm ? present.origin : undefined;
    const channel = origin ? followedChannel(application.channel, origin.channel) : application.channel;
    // A pinned revision that is deployed needs no store, so an exported bundle can be planned anywhere.
    if (present && origin && channel && origin.revision === revision)
      return this.#held(present.sha256, { ...origin, channel });
    const wanted: Wanted = {
      name: charm,
      channel,
      revision,
      base: origin?.base ?? present?.base ?? application.base,
      architecture: origin?.architecture ?? parseConstraints(constraints).arch ?? target.architecture,
      preferredBases: [...bases, target.modelDefault ?? [], target.bases ?? []].flat(),
      force: target.force,
    };
    const key = JSON.stringify(wanted);
    const found = this.#asked.get(key) ?? this.#inStore(wanted);
    this.#asked.set(key, found);
    return (await found).sha256 === present?.sha256 ? this.#held(present.sha256, (await found).origin) : found;
  }

  /** Those that the bundle at `source` names, and those that come with a new charm unless the user has uploaded their own. */
  async resources(
    source: string,
    application: BundleApplication,
    charm: BundleCharm,
  ): Promise<Record<string, BundleResource>> {
    const deployed = own(this.#deployed.applications, application.name);
    const present = deployed?.resources ?? {};
    const found = new Map<string, BundleResource>();
    for (const resource of charm.released ?? []) {
      const isDeclared = charm.definition.resources.some(({ name, type }) => name === resource.name && type === "file");
      if (isDeclared && own(present, resource.name)?.revision !== null)
        found.set(resource.name, this.#stored(application, resource));
    }
    for (const [name, choice] of Object.entries(application.resources ?? {})) {
      findFileResource(charm.definition, name);
      // A revision of another charm's resource is another file.
      const held = deployed?.origin?.id === charm.origin?.id ? own(present, name) : undefined;
      if (typeof choice === "string") {
        const withFile: BundleResource["withFile"] = (job) =>
          withBundleFile(source, choice, (path) => job({ path, revision: null }));
        found.set(name, { id: await withFile(readResource), withFile });
      } else if (held?.revision === choice)
        found.set(name, { id: { sha256: held.sha256, size: held.size, revision: choice } });
      else if (charm.origin) {
        const { resolveResource } = await storeClient();
        found.set(
          name,
          this.#stored(application, await resolveResource(await this.#store(), charm.origin, name, choice)),
        );
      } else throw invalid(`resource ${quote(name)} of a local charm cannot be a revision`, "give the path of a file");
    }
    return Object.fromEntries(found);
  }

  /** The bases that suit an application that names none: its machines', and if it is a subordinate, its principals'. */
  basesAround(bundle: Bundle, { name, to }: BundleApplication, found: ReadonlyMap<string, BundleCharm>): string[] {
    const machines = to.flatMap(({ container, target }) => (!container && target.kind === "machine" ? target.id : []));
    const followed = to.flatMap(({ container, target }) =>
      !container && target.kind === "unit" ? target.application : [],
    );
    const pairs = bundle.relations.map(({ ends }) => ends.map((end) => end.split(":")[0]));
    const related = found.get(name)?.definition.subordinate ? pairs.filter((pair) => pair.includes(name)).flat() : [];
    const neighbours = bundle.applications.filter(
      (each) => each.name !== name && [...followed, ...related].includes(each.name),
    );
    return [
      ...bundle.machines.flatMap(({ id, base }) => (machines.includes(id) && base) || []),
      ...neighbours.flatMap(
        (each) =>
          own(this.#deployed.applications, each.name)?.base ?? each.base ?? found.get(each.name)?.origin?.base ?? [],
      ),
    ];
  }

  #store(): Promise<Store> {
    this.#opened ??= this.#openStore();
    return this.#opened;
  }

  #held(sha256: string, origin: Origin | null): BundleCharm {
    const charm = this.#deployed.charms[sha256];
    if (!charm) throw new Error(`the model has no charm ${sha256}`);
    return { sha256, origin, definition: asDeployed(charm.definition) };
  }

  #inModel({ name, charm }: BundleApplication): BundleCharm {
    const { applications, charms } = this.#deployed;
    const local = [own(applications, name) ?? [], Object.values(applications)].flat().filter(({ origin }) => !origin);
    const urls = new Map(
      local.flatMap(({ sha256 }) => (charms[sha256] ? [[localCharmUrl(charms[sha256]), sha256]] : [])),
    );
    const sha256 = urls.get(charm);
    if (sha256) return this.#held(sha256, null);
    const others = urls.size > 0 ? `; the model has ${[...urls.keys()].slice(0, 8).join(", ")}` : "";
    throw new GrigriError("not-found", `${quote(charm)} is neither a path here nor a charm of this model`, {
      hint: `give the path of its folder or .charm file${others}`,
    });
  }

  async #inStore(wanted: Wanted): Promise<BundleCharm> {
    const [{ resolveRelease, fetchArchive, definitionOf }, store] = await Promise.all([storeClient(), this.#store()]);
    const release: Release = await resolveRelease(store, wanted);
    const { kind, sha256, origin, summary, resources: released } = release;
    if (kind !== "charm")
      throw invalid(`"${origin.name}" is a bundle, and a charm is needed here`, "deploy it on its own");
    const fetch = async (): Promise<LocalCharm> => readCharm(await fetchArchive(store, release));
    const definition = summary["metadata-yaml"] ? definitionOf(summary, origin.name) : (await fetch()).definition;
    return { sha256, origin, definition, fetch, released };
  }

  #stored({ charm }: BundleApplication, resource: StoreResource): BundleResource {
    const { revision, download } = resource;
    return {
      id: { sha256: download["hash-sha-256"], size: download.size, revision },
      withFile: async (job) => job(await (await storeClient()).fetchResource(await this.#store(), charm, resource)),
    };
  }
}
