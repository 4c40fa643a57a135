/** The charms that a model has been sent or finds in its store, and their resources. */
import * as z from "zod";
import { hasCode } from "../../../base/errors.ts";
import { unitTag } from "../../../base/names.ts";
import { own } from "../../../base/records.ts";
import { seriesOfBase } from "../../../charm/base.ts";
import type { CharmDefinition, Endpoint, ResourceSpec } from "../../../charm/definition.ts";
import { storeCharmUrl } from "../../../charm/origin.ts";
import { isImplicit } from "../../../charm/relations.ts";
import type { KnownCharm } from "../../../protocol/contents.ts";
import type { ResourceContents } from "../../../protocol/resources.ts";
import { bulk, type Facade, method, type Visit } from "../facade.ts";
import { entities, flag, list, struct, text, untag } from "../params.ts";
import { announce } from "../pending-resources.ts";
import { charmRelation, time, wireBase } from "../shapes.ts";
import { askedOrigin, noStoreBundles, revision, wantedBy, wireOrigin } from "../store-charms.ts";

/** A model has no record of a store's charm until an application uses it. */
async function findCharm(visit: Visit, url: string): Promise<KnownCharm> {
  return visit.call("show-charm", { url }).catch(async (error) => {
    if (!url.startsWith("ch:") || !hasCode(error, "not-found")) throw error;
    const { origin, ...charm } = await visit.call("fetch-charm", { ...wantedBy(url), onlyNamed: true });
    return { ...charm, url, revision: origin.revision };
  });
}

const lookup = struct({ reference: text, "charm-origin": askedOrigin, "switch-charm": flag });

async function resolveCharm(visit: Visit, asked: z.output<typeof lookup>): Promise<object> {
  const { reference, "charm-origin": given, "switch-charm": isSwitch } = asked;
  const { applications } = await visit.call("model-contents", {});
  // A refresh names the charm by the URL that it has now, whose revision is not a wish.
  const isRefresh = !isSwitch && Object.values(applications).some(({ charmUrl }) => charmUrl === reference);
  const wanted = { ...wantedBy(reference, given), ...(isRefresh && { revision: given.revision }) };
  const { kind, origin, bases } = await visit.call("resolve-charm", wanted);
  if (kind === "bundle") noStoreBundles();
  return {
    url: storeCharmUrl(origin),
    "charm-origin": wireOrigin(origin, wanted.revision === undefined),
    "supported-bases": bases.map(wireBase),
    // python-libjuju takes the last.
    "supported-series": bases
      .toSorted((a, b) => Number(a === origin.base) - Number(b === origin.base))
      .flatMap((base) => seriesOfBase(base) ?? []),
  };
}

async function addCharm(visit: Visit, url: string, given: z.output<typeof askedOrigin>): Promise<object> {
  let wanted = wantedBy(url, given);
  // python-libjuju resolves a name before it tells of the user's base, which may have a revision of its own.
  if (given.isByChannel && given.base) {
    const { bases } = await visit.call("resolve-charm", wanted);
    if (bases.length > 0 && !bases.includes(given.base)) wanted = { ...wanted, revision: undefined };
  }
  // Whether it may run on that base is for the deploy to say, which alone is told of the user's `force`.
  const { origin } = await visit.call("fetch-charm", { ...wanted, force: true, onlyNamed: true });
  return { "charm-origin": wireOrigin({ ...origin, base: given.base ?? origin.base }) };
}

function byName<T extends { name: string }>(items: readonly T[], shape: (item: T) => object): object {
  return Object.fromEntries(items.map((item) => [item.name, shape(item)]));
}

function resourceMeta({ name, type, filename, description }: ResourceSpec): object {
  return { name, type, path: filename, description };
}

function charmMeta(charm: CharmDefinition): object {
  const { name, summary, description, subordinate } = charm;
  const endpoints = (role: Endpoint["role"]): object =>
    byName(
      charm.endpoints.filter((each) => each.role === role && !isImplicit(each)),
      charmRelation,
    );
  return {
    ...{ name, summary, description, subordinate },
    provides: endpoints("provider"),
    requires: endpoints("requirer"),
    peers: endpoints("peer"),
    "extra-bindings": Object.fromEntries(charm.extraBindings.map((each) => [each, each])),
    resources: byName(charm.resources, resourceMeta),
    storage: byName(charm.storage, (store) => ({
      name: store.name,
      type: store.kind,
      shared: store.shared,
      location: store.location,
      "read-only": store.readOnly,
      "count-min": store.minimum,
      "count-max": store.maximum ?? -1,
      "minimum-size": store.minimumSize,
    })),
  };
}

export function actionSpecs(actions: CharmDefinition["actions"]): object {
  return Object.fromEntries(
    Object.entries(actions).map(([name, { description, schema }]) => [name, { description, params: schema }]),
  );
}

export const charms: Facade = {
  versions: [6, 7],
  on: "model",
  methods: {
    CharmInfo: method(struct({ url: text }), async (visit, params) => {
      const { url, revision, definition } = await findCharm(visit, params.url);
      const bases = definition.bases.map(({ base, architectures }) => ({ ...wireBase(base), architectures }));
      const actions = { specs: actionSpecs(definition.actions) };
      return { url, revision, config: definition.options, meta: charmMeta(definition), actions, manifest: { bases } };
    }),
    ResolveCharms: method(struct({ resolve: list(lookup) }), async (visit, { resolve }, { each }) => ({
      Results: await each(resolve, (asked) => resolveCharm(visit, asked)),
    })),
    AddCharm: method(struct({ url: text, "charm-origin": askedOrigin }), (visit, params) =>
      addCharm(visit, params.url, params["charm-origin"]),
    ),
  },
};

export const resources: Facade = {
  versions: [3],
  on: "model",
  methods: {
    AddPendingResources: method(
      struct({
        resources: list(
          struct({ name: z.string().max(200), origin: text, path: z.string().max(4096).default(""), revision }),
        ),
      }),
      async (visit, { resources }) => {
        visit.controller.permit(visit.caller, "upload-to-model", visit.model);
        const ids = resources.map(({ name, origin, ...inStore }) =>
          announce(visit, name, origin === "store" ? inStore : undefined),
        );
        return { "pending-ids": ids };
      },
    ),

    ListResources: bulk(entities, "entities", async (visit, { tag }) => {
      const { application, declared, given, units } = await visit.call("resources", { of: untag("application", tag) });
      const shape = (spec: ResourceSpec, contents: ResourceContents): object => {
        const { revision = null, fingerprint = "", size = 0, since } = own(contents, spec.name) ?? {};
        return {
          ...resourceMeta(spec),
          ...{ id: `${application}/${spec.name}`, application, size, "pending-id": "", timestamp: time(since) },
          origin: revision === null ? "upload" : "store",
          revision: revision ?? 0,
          fingerprint: Buffer.from(fingerprint, "hex").toString("base64"),
        };
      };
      const listed = declared.map((spec) => shape(spec, given));
      return {
        resources: listed,
        // python-libjuju looks only here. Nothing newer is known of, so these are the same.
        "charm-store-resources": listed,
        "unit-resources": Object.entries(units).map(([unit, held]) => ({
          tag: unitTag(unit),
          resources: declared.flatMap((spec) => (own(held, spec.name) ? shape(spec, held) : [])),
        })),
      };
    }),
  },
};
