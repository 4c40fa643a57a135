/** A `CharmDefinition` in the keys of a charm's own files again. Empty values are left out. */
import { mapValues } from "../base/records.ts";
import { type Document, withoutEmpty } from "./bundle-document.ts";
import type { ActionSpec, CharmDefinition, Endpoint, Store } from "./definition.ts";
import { toManifest } from "./manifest.ts";
import { jujuInfo } from "./relations.ts";

function byName<T extends { readonly name: string }>(
  items: readonly T[],
  show: (item: T) => Document | null,
): Document {
  return Object.fromEntries(items.map((item) => [item.name, show(item)]));
}

function storeDocument({ kind, minimum, maximum, minimumSize, location, readOnly, shared }: Store): Document {
  const range = minimum === maximum ? `${minimum}` : `${minimum}-${maximum ?? ""}`;
  return withoutEmpty({
    type: kind,
    multiple: range !== "1" && { range },
    "minimum-size": minimumSize > 0 && `${minimumSize}M`,
    location,
    "read-only": readOnly,
    shared,
  });
}

function actionDocument({ parallel, executionGroup, schema }: ActionSpec): Document {
  const { type: _type, title: _title, properties, ...rest } = schema;
  return { ...rest, ...withoutEmpty({ params: properties, parallel, "execution-group": executionGroup }) };
}

export function charmDocument(charm: CharmDefinition): Document {
  const endpoints = (role: Endpoint["role"]): Document =>
    byName(
      charm.endpoints.filter((endpoint) => endpoint.role === role && endpoint !== jujuInfo),
      ({ scope, limit, optional, interface: protocol }) =>
        withoutEmpty({ interface: protocol, scope, limit, optional }),
    );
  return withoutEmpty({
    name: charm.name,
    summary: charm.summary,
    description: charm.description,
    subordinate: charm.subordinate,
    revision: charm.revision || undefined,
    ...toManifest(charm.bases),
    provides: endpoints("provider"),
    requires: endpoints("requirer"),
    peers: endpoints("peer"),
    "extra-bindings": Object.fromEntries(charm.extraBindings.map((name) => [name, null])),
    storage: byName(charm.storage, storeDocument),
    resources: byName(charm.resources, ({ type, filename, description }) =>
      withoutEmpty({ type, filename, description }),
    ),
    options: mapValues(charm.options, ({ description, ...rest }) => ({ ...rest, ...withoutEmpty({ description }) })),
    actions: mapValues(charm.actions, actionDocument),
    "lxd-profile": charm.lxdProfile && withoutEmpty({ ...charm.lxdProfile }),
  });
}
