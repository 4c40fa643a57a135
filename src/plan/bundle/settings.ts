/** The settings that an application has, those that a bundle gives it, and how the two differ. */
import { parseCidr } from "../../base/cidr.ts";
import { mapValues, own, type Strings, without } from "../../base/records.ts";
import type { BundleApplication } from "../../charm/bundle.ts";
import type { Difference, Field } from "../../charm/bundle-plan.ts";
import { formatConstraints, parseConstraints } from "../../charm/constraints.ts";
import type { CharmDefinition, ConfigValue } from "../../charm/definition.ts";
import { Findings } from "../../charm/findings.ts";
import { effectiveConfig, parseOption } from "../../charm/options.ts";
import type { Origin } from "../../charm/origin.ts";
import { findStore, parseStorageDirective } from "../../charm/storage.ts";
import type { ApplicationRow } from "../../model/entities.ts";
import { anyone } from "../../model/firewall.ts";
import { settleTerms } from "../../model/pools.ts";
import { spaceOf } from "../../model/spaces.ts";
import type { StorageTerms } from "../../model/storage-rows.ts";
import type { ModelView } from "../../model/world.ts";
import type { ResourceId, Terms, WantedCharm } from "./steps.ts";

type Values = Readonly<Record<string, ConfigValue | null>>;

export const noTerms: Terms = {
  config: {},
  constraints: "",
  bindings: {},
  storage: {},
  exposure: {},
  trusted: false,
  annotations: {},
};

export function exposureOf({ expose, exposedEndpoints = {} }: BundleApplication): Terms["exposure"] {
  if (expose) return { "": anyone };
  return mapValues(exposedEndpoints, (cidrs) => (cidrs.length > 0 ? [...new Set(cidrs.map(parseCidr))] : anyone));
}

/** Without what the charm, which may be a new one, has no place for. */
function fitted(terms: Terms, charm: CharmDefinition): Terms {
  const endpoints = ["", ...charm.endpoints.map(({ name }) => name), ...charm.extraBindings];
  const gone = Object.keys({ ...terms.bindings, ...terms.exposure }).filter((key) => !endpoints.includes(key));
  const options = Object.entries(terms.config).flatMap(
    ([name, value]) => new Findings().attempt("", () => [[name, parseOption(charm, name, String(value))]]) ?? [],
  );
  const [bindings, exposure] = [without(terms.bindings, gone), without(terms.exposure, gone)];
  return { ...terms, config: Object.fromEntries(options), bindings, exposure };
}

/** The bundle's settings, over those that stay: all the others, or when pruning, only what an application must have. */
export function wantedTerms(
  model: ModelView,
  wanted: BundleApplication,
  charm: CharmDefinition,
  present: Terms,
  prune: boolean,
): Terms {
  const usualSpace = own(present.bindings, "");
  const kept = prune ? { ...noTerms, bindings: usualSpace ? { "": usualSpace } : {} } : fitted(present, charm);
  const options = wanted.options.map(({ name, value }) => [name, parseOption(charm, name, value)]);
  const storage = mapValues(wanted.storage ?? {}, (directive, store) =>
    settleTerms(model, findStore(charm, store), parseStorageDirective(directive)),
  );
  // A plain `expose: true` must not undo the limits that a user has set since.
  const isLimited = wanted.expose && Object.keys(kept.exposure).length > 0;
  return {
    config: { ...kept.config, ...Object.fromEntries(options) },
    constraints: formatConstraints(parseConstraints(wanted.constraints)) || kept.constraints,
    bindings: model.cloud.facts.spaces ? { ...kept.bindings, ...wanted.bindings } : present.bindings,
    storage: { ...present.storage, ...storage },
    exposure: isLimited ? kept.exposure : { ...kept.exposure, ...exposureOf(wanted) },
    trusted: wanted.trust || kept.trusted,
    annotations: { ...kept.annotations, ...wanted.annotations },
  };
}

export function formatStorage({ pool, count, size }: StorageTerms): string {
  return `${pool},${count},${size}M`;
}

/** `stated` has the keys that the bundle gives. */
export function compareValues(field: Field, before: Values, after: Values, stated: object = after): Difference[] {
  return Object.keys({ ...before, ...after })
    .sort()
    .flatMap((key) => {
      const [from, to] = [own(before, key) ?? null, own(after, key) ?? null];
      const reason = Object.hasOwn(stated, key) ? "the bundle sets it" : "the bundle does not set it";
      return from === to ? [] : { field, key, from, to, reason };
    });
}

function compareValue(field: Field, from: ConfigValue | null, to: ConfigValue | null): Difference[] {
  return compareValues(field, { "": from }, to === null ? {} : { "": to }).map(({ key: _, ...rest }) => rest);
}

/** Options and bindings are compared by their effect, so spelling out a default changes nothing. */
export function compareTerms(
  wanted: BundleApplication,
  charm: CharmDefinition,
  before: Terms,
  after: Terms,
): Difference[] {
  const endpoints = { ...before.bindings, ...after.bindings };
  const spaces = (terms: Terms): Strings => mapValues(endpoints, (_, key) => spaceOf(terms as ApplicationRow, key));
  const networks = ({ exposure }: Terms): Strings => mapValues(exposure, (cidrs) => cidrs.toSorted().join(","));
  const stated = Object.fromEntries(wanted.options.map(({ name, value }) => [name, value]));
  const stores = ({ storage }: Terms): Strings => mapValues(storage, formatStorage);
  return [
    ...compareValue("constraints", before.constraints || null, after.constraints || null),
    ...compareValues("option", effectiveConfig(charm, before.config), effectiveConfig(charm, after.config), stated),
    ...compareValues("binding", spaces(before), spaces(after), wanted.bindings ?? {}),
    ...compareValues("storage", stores(before), stores(after)).map((each) => ({
      ...each,
      reason: `${each.reason}, for units added from now on`,
    })),
    ...compareValues("exposure", networks(before), networks(after)),
    ...compareValue("trust", before.trusted || null, after.trusted || null),
    ...compareValues("annotation", before.annotations, after.annotations),
  ];
}

function describeCharm(sha256: string, { name }: CharmDefinition, origin: Origin | null): string {
  return origin ? `${origin.name} revision ${origin.revision}` : `local ${name} ${sha256.slice(0, 12)}`;
}

function whyAnotherCharm({ revision }: BundleApplication, from: Origin | null, to: Origin | null): string {
  if (!to) return from ? "the bundle names a local charm" : "its files differ from those deployed";
  if (!from) return "the bundle names a charm in the store";
  return revision === undefined ? `that is the latest in ${to.channel}` : "the bundle names that revision";
}

export function compareCharms(
  model: ModelView,
  wanted: BundleApplication,
  present: ApplicationRow | undefined,
  { sha256, definition, origin }: WantedCharm,
): Difference[] {
  const from = present
    ? describeCharm(present.charm, model.charms.need(present.charm).definition, present.origin)
    : null;
  const to = describeCharm(sha256, definition, origin);
  const reason = whyAnotherCharm(wanted, present?.origin ?? null, origin);
  return [
    ...(from === to && present?.charm === sha256 ? [] : [{ field: "charm", from, to, reason } as const]),
    ...compareValue("channel", present?.origin?.channel ?? null, origin?.channel ?? null),
  ];
}

type Resources = Readonly<Record<string, ResourceId>>;

export function describeResource({ sha256, revision }: ResourceId): string {
  return revision === null ? `file ${sha256.slice(0, 12)}` : `revision ${revision}`;
}

export function compareResources(wanted: BundleApplication, present: Resources, given: Resources): Difference[] {
  const describe = (resources: Resources): Strings => mapValues(resources, describeResource);
  return compareValues("resource", describe(present), describe({ ...present, ...given })).map((each) =>
    own(wanted.resources ?? {}, each.key ?? "") === undefined ? { ...each, reason: "it comes with the charm" } : each,
  );
}
