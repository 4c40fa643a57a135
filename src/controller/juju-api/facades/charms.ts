/** The charms that a model has been sent, and their resources. */
import * as z from "zod";
import { unitTag } from "../../../base/names.ts";
import { own } from "../../../base/records.ts";
import type { CharmDefinition, Endpoint, ResourceSpec } from "../../../charm/definition.ts";
import { isImplicit } from "../../../charm/relations.ts";
import type { KnownCharm } from "../../../protocol/contents.ts";
import type { ResourceContents } from "../../../protocol/resources.ts";
import { refuse } from "../errors.ts";
import { bulk, type Facade, method, type Visit } from "../facade.ts";
import { entities, list, struct, text, untag } from "../params.ts";
import { announce } from "../pending-resources.ts";
import { charmRelation, time, wireBase } from "../shapes.ts";

/** Only a client talks to Charmhub, so that a controller needs no way out. */
export async function noStore(): Promise<never> {
  return refuse(
    "charms from a store",
    'deploy it with "grigri deploy", or fetch it with "grigri download" and give its path',
  );
}

export async function findCharm(visit: Visit, url: string): Promise<KnownCharm> {
  return url.startsWith("local:") ? visit.call("show-charm", { url }) : noStore();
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
      const { url, revision, definition } = await visit.call("show-charm", params);
      const bases = definition.bases.map(({ base, architectures }) => ({ ...wireBase(base), architectures }));
      const actions = { specs: actionSpecs(definition.actions) };
      return { url, revision, config: definition.options, meta: charmMeta(definition), actions, manifest: { bases } };
    }),
    ResolveCharms: noStore,
    AddCharm: noStore,
  },
};

export const resources: Facade = {
  versions: [3],
  on: "model",
  methods: {
    AddPendingResources: method(
      struct({ resources: list(struct({ name: z.string().max(200), origin: text })) }),
      async (visit, { resources }) => {
        visit.controller.permit(visit.caller, "upload-to-model", visit.model);
        if (resources.some(({ origin }) => origin === "store")) return noStore();
        return { "pending-ids": resources.map(({ name }) => announce(visit, name)) };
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
