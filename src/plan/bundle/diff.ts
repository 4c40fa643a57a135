/** A bundle beside a model, in the shape that Juju's `diff-bundle` prints. It needs none of the bundle's charms. */
import { compareNames, hostOf } from "../../base/names.ts";
import { mapValues, own, type Strings, same } from "../../base/records.ts";
import type { Bundle, BundleApplication } from "../../charm/bundle.ts";
import { withoutEmpty } from "../../charm/bundle-document.ts";
import { type BundleDiff, followedChannel, localCharmUrl, type MachineMap } from "../../charm/bundle-plan.ts";
import type { CharmDefinition, ConfigValue } from "../../charm/definition.ts";
import { Findings } from "../../charm/findings.ts";
import { effectiveConfig, parseOption } from "../../charm/options.ts";
import type { ApplicationRow } from "../../model/entities.ts";
import type { ModelView } from "../../model/world.ts";
import { listedRelations, liveApplications } from "./export.ts";
import { countedUnits, matchBundle } from "./matching.ts";
import { exposureOf } from "./settings.ts";

type Options = Readonly<{ names: Strings; machines: MachineMap; annotations: boolean }>;
type Sides = Readonly<{ bundle: unknown; model: unknown }>;

/** What the bundle leaves open is no difference. */
function sides(bundle: unknown, model: unknown): Sides | undefined {
  return bundle === undefined || same(bundle, model) ? undefined : { bundle, model };
}

function sidesByKey<T>(bundle: Readonly<Record<string, T>>, model: Readonly<Record<string, T>>, none: unknown): object {
  const keys = Object.keys({ ...bundle, ...model }).sort();
  return withoutEmpty(
    Object.fromEntries(keys.map((key) => [key, sides(own(bundle, key) ?? none, own(model, key) ?? none)])),
  );
}

function diffOptions({ options }: BundleApplication, { config }: ApplicationRow, charm: CharmDefinition): object {
  const typed = (name: string, text: string): ConfigValue =>
    new Findings().attempt("", () => parseOption(charm, name, text)) ?? text;
  const stated = Object.fromEntries(options.map(({ name, value }) => [name, typed(name, value)]));
  const [usual, actual] = [effectiveConfig(charm, {}), effectiveConfig(charm, config)];
  const telling = Object.entries(actual).filter(
    ([name, value]) => Object.hasOwn(stated, name) || value !== usual[name],
  );
  return sidesByKey(stated, Object.fromEntries(telling), null);
}

function diffApplication(
  model: ModelView,
  wanted: BundleApplication,
  present: ApplicationRow,
  options: Options,
): object {
  const { name, origin } = present;
  const charm = model.charms.need(present.charm);
  const deployed = origin?.name ?? localCharmUrl(charm);
  const isSameLocal = !origin && own(options.names, name) === charm.definition.name;
  const exposure = exposureOf(wanted);
  const networks = (each: ApplicationRow["exposure"]): Record<string, object> =>
    mapValues(each, (cidrs) => ({ expose_to_cidrs: cidrs.toSorted() }));
  const isSameChannel = wanted.channel && origin && followedChannel(wanted.channel, origin.channel) === origin.channel;
  return withoutEmpty({
    charm: isSameLocal ? undefined : sides(wanted.charm, deployed),
    base: sides(wanted.base, present.base),
    channel: isSameChannel ? undefined : sides(wanted.channel, origin?.channel ?? ""),
    revision: sides(wanted.revision, present.charmRevision),
    num_units: sides(wanted.units, countedUnits(model, name).length),
    expose: sides(!same(exposure, {}), present.exposed),
    exposed_endpoints: sidesByKey(networks(exposure), networks(present.exposure), null),
    options: diffOptions(wanted, present, charm.definition),
    annotations: options.annotations && sidesByKey(wanted.annotations ?? {}, present.annotations, ""),
    constraints: sides(wanted.constraints, present.constraints),
  });
}

function diffMachines(model: ModelView, bundle: Bundle, options: Options): object {
  const { machines } = matchBundle(model, bundle, options.machines);
  const unseen = new Set(model.machines.all().flatMap(({ id, life }) => (life === "alive" && !hostOf(id) ? id : [])));
  for (const id of machines.values()) unseen.delete(id);
  const listed = bundle.machines.map(({ id, base, annotations = {} }) => {
    // As in Juju, a machine that nothing else identifies goes by its number.
    const machine = model.machines.get(machines.get(`machine:${id}`) ?? (unseen.delete(id) ? id : ""));
    if (!machine) return [id, { missing: "model" }];
    const notes = options.annotations && sidesByKey(annotations, machine.annotations, "");
    return [machine.id, withoutEmpty({ annotations: notes, base: sides(base, machine.base) })];
  });
  const differing = listed.filter(([, diff]) => !same(diff, {}));
  return Object.fromEntries([...differing, ...Array.from(unseen, (id) => [id, { missing: "bundle" }])]);
}

function diffRelations(model: ModelView, bundle: Bundle): object {
  const present = listedRelations(model);
  const wanted = bundle.relations.map(({ ends }) => ends);
  // An end with no endpoint stands for any of its application's.
  const fits = (ends: readonly string[], actual: readonly string[]): boolean =>
    ends.every((end) => actual.some((each) => each === end || each.startsWith(`${end}:`)));
  const sorted = (pairs: readonly (readonly string[])[]): string[][] =>
    pairs.map((ends) => ends.toSorted()).sort((a, b) => compareNames(String(a), String(b)));
  return withoutEmpty({
    "bundle-additions": sorted(wanted.filter((ends) => !present.some((actual) => fits(ends, actual)))),
    "model-additions": sorted(present.filter((actual) => !wanted.some((ends) => fits(ends, actual)))),
  });
}

export function diffBundle(model: ModelView, bundle: Bundle, options: Options): BundleDiff {
  const wanted = new Map(bundle.applications.map((each) => [each.name, each]));
  const present = new Map(liveApplications(model).map((each) => [each.name, each]));
  const applications = [...new Set([...wanted.keys(), ...present.keys()])].sort().map((name) => {
    const [inBundle, inModel] = [wanted.get(name), present.get(name)];
    if (inBundle && inModel) return [name, diffApplication(model, inBundle, inModel, options)];
    return [name, { missing: inBundle ? "model" : "bundle" }];
  });
  return withoutEmpty({
    applications: withoutEmpty(Object.fromEntries(applications)),
    machines: diffMachines(model, bundle, options),
    relations: diffRelations(model, bundle),
  });
}
