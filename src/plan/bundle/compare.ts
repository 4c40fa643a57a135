/** Compares a bundle with a model. `plan` prints the steps, and `apply` and `deploy` take them. */
import type { Problem } from "../../base/errors.ts";
import { compareNames, count } from "../../base/names.ts";
import type { BundleApplication, BundleMachine, BundleRelation } from "../../charm/bundle.ts";
import { formatConstraints, mergeConstraints, parseConstraints } from "../../charm/constraints.ts";
import { Findings, invalid } from "../../charm/findings.ts";
import { formatEnd, matchEndpoints, parseRelationEnd, type RelationSide } from "../../charm/relations.ts";
import { relationKey } from "../../model/relations.ts";
import type { ModelView } from "../../model/world.ts";
import { countedUnits, type Matching, matchBundle } from "./matching.ts";
import { makesRoom, removals } from "./prune.ts";
import { compareCharms, compareResources, compareTerms, compareValues, noTerms, wantedTerms } from "./settings.ts";
import type { BundleStep, Desired, WantedCharm } from "./steps.ts";

export interface Comparison {
  /** In an order in which they can be taken. */
  readonly steps: readonly BundleStep[];
  /** The model's machine for each key that has one already. */
  readonly machines: ReadonlyMap<string, string>;
  /** The differences that no step can remove. */
  readonly warnings: readonly string[];
  readonly problems: readonly Problem[];
}

type Context = Desired & Readonly<{ model: ModelView; matching: Matching; findings: Findings }>;

const absent = "the model does not have it";

/** The bundle must have passed `checkBundle` with these charms. */
export function compareBundle(model: ModelView, desired: Desired): Comparison {
  const { bundle, charms } = desired;
  const findings = new Findings();
  const matching = matchBundle(model, bundle, desired.machines);
  const context = { ...desired, model, matching, findings };
  // Subordinates come last, to take their principals' base.
  const rank = ({ name }: BundleApplication): number => Number(charms.get(name)?.definition.subordinate);
  const applications = bundle.applications
    .toSorted((a, b) => rank(a) - rank(b))
    .flatMap((wanted) => findings.attempt(wanted.at, () => compareApplication(context, wanted)) ?? []);
  const relations = bundle.relations.flatMap(
    (each) => findings.attempt(each.at, () => relationOf(context, each)) ?? [],
  );
  const related = new Set(model.relations.all().flatMap((each) => (each.life === "alive" ? relationKey(each) : [])));
  const added = relations.filter(({ name }) => !related.has(name));
  const removed = desired.prune ? removals(model, desired, matching, new Set(relations.map(({ name }) => name))) : [];
  const early = new Set(removed.filter((step) => makesRoom(model, step, added)));
  const steps = [
    ...applications,
    ...bundle.machines.flatMap((listed) => compareMachine(context, listed)),
    ...newUnits(context),
    ...early,
    ...added,
    ...removed.filter((step) => !early.has(step)),
  ];
  warnOfPlaces(context);
  return { steps, machines: matching.machines, warnings: findings.warnings, problems: findings.problems };
}

function charmFor({ charms }: Context, application: string): WantedCharm {
  const charm = charms.get(application);
  if (!charm) throw new Error(`"${application}" has no charm`);
  return charm;
}

function compareApplication(context: Context, wanted: BundleApplication): BundleStep[] {
  const { model, prune, findings } = context;
  const { name, at } = wanted;
  const charm = charmFor(context, name);
  const present = model.applications.get(name);
  if (present?.life === "dying")
    throw invalid(`application "${name}" is being removed`, 'run "grigri wait" to see that finish');
  const deployed = present && model.charms.need(present.charm).definition.name;
  if (deployed && deployed !== charm.definition.name) {
    throw invalid(
      `application "${name}" already exists, with charm "${deployed}"`,
      `rename it in the bundle, or replace its charm with "grigri refresh ${name} --switch"`,
    );
  }
  const terms = wantedTerms(model, wanted, charm.definition, present ?? noTerms, prune);
  const resources = model.resources.where("application", name).map((row) => [row.name, row.content]);
  const settings = [
    ...compareCharms(model, wanted, present, charm),
    ...compareTerms(wanted, charm.definition, present ?? noTerms, terms),
    ...compareResources(wanted, Object.fromEntries(resources), charm.resources),
  ];
  const step = { at, wanted, charm, terms, settings };
  if (!present) return [{ kind: "add-application", ...step, ...surroundings(context, wanted), reason: absent }];
  if (wanted.base && wanted.base !== present.base)
    findings.warn(at, `"${name}" stays on ${present.base}: a deployed application cannot move to ${wanted.base}`);
  return settings.length > 0 ? [{ kind: "change-application", ...step, reason: "it differs from the bundle" }] : [];
}

/** An application that names no base takes that of its machine, or else of the applications that share one with it. */
function surroundings(
  context: Context,
  { name, base }: BundleApplication,
): { base: string | undefined; beside: string[] } {
  const { model, bundle, matching } = context;
  if (base) return { base, beside: [] };
  if (charmFor(context, name).definition.subordinate) {
    const pairs = bundle.relations.map(({ ends }) => ends.map((end) => parseRelationEnd(end).application));
    return { base, beside: pairs.filter((pair) => pair.includes(name)).flat() };
  }
  const keys = new Set(matching.hosts.get(name));
  const bases = [
    ...[...keys].map((key) => model.machines.get(matching.machines.get(key) ?? "")?.base),
    ...bundle.machines.map((listed) => (keys.has(`machine:${listed.id}`) ? listed.base : undefined)),
  ];
  const beside = bundle.applications.filter((other) => matching.hosts.get(other.name)?.some((key) => keys.has(key)));
  return {
    base: bases.find(Boolean) ?? beside.find((other) => other.base)?.base,
    beside: beside.map((other) => other.name),
  };
}

function compareMachine({ model, matching, prune, findings }: Context, listed: BundleMachine): BundleStep[] {
  const machine = model.machines.get(matching.machines.get(`machine:${listed.id}`) ?? "");
  if (!machine) return [];
  const { at } = listed;
  const has = parseConstraints(machine.constraints);
  // Bindings add to the spaces that a machine is asked for.
  const { spaces: _, ...stated } = parseConstraints(listed.constraints);
  const asked = formatConstraints(mergeConstraints(has, stated));
  if (listed.base && listed.base !== machine.base)
    findings.warn(at, `machine ${machine.id} stays on ${machine.base}: ${listed.base} applies only to a new machine`);
  if (asked !== formatConstraints(has))
    findings.warn(at, `machine ${machine.id} stays as it is: "${listed.constraints}" applies only to a new machine`);
  const annotations = { ...(prune ? {} : machine.annotations), ...listed.annotations };
  const settings = compareValues("annotation", machine.annotations, annotations);
  const reason = `it is the bundle's machine ${listed.id}`;
  return settings.length > 0 ? [{ kind: "change-machine", name: machine.id, annotations, settings, at, reason }] : [];
}

/** Each unit that the model lacks, after the machines that it needs. */
function newUnits({ model, bundle, matching }: Context): BundleStep[] {
  const { missing, parents } = matching;
  const steps: BundleStep[] = [];
  const made = new Set(matching.machines.keys());
  const listedBy = new Map(bundle.machines.map((listed) => [`machine:${listed.id}`, listed]));
  const needs = bundle.applications.flatMap((wanted) =>
    (missing.get(wanted.name) ?? []).flatMap((key) => (made.has(key) ? [] : { key, wanted })),
  );
  const direct = new Map(needs.toReversed().map(({ key, wanted }) => [key, wanted]));
  const hosting = new Map(needs.toReversed().map(({ key, wanted }) => [parents.get(key), wanted]));
  const provide = (key: string, wanted: BundleApplication): void => {
    if (made.has(key)) return;
    made.add(key);
    const [listed, parent] = [listedBy.get(key), parents.get(key)];
    // A machine that is made for one application's unit has that one's constraints, whoever needs it first.
    const tenant = /^(?:new|host):(.*)\//.exec(key)?.[1] ?? wanted.name;
    const holdsOnlyContainers = !direct.has(key) && !key.startsWith("new:");
    if (parent !== undefined) provide(parent, wanted);
    const reason = listed
      ? `it is the bundle's machine ${listed.id}`
      : `${holdsOnlyContainers ? "a container" : "a unit"} of ${tenant} needs it`;
    steps.push({
      kind: "add-machine",
      key,
      tenant,
      listed,
      parent,
      holdsOnlyContainers,
      at: (listed ?? wanted).at,
      reason,
    });
  };
  // Listed machines come first and in order, so that in an empty model they keep the bundle's numbers.
  for (const key of [...listedBy.keys()].sort(compareNames)) {
    const tenant = direct.get(key) ?? hosting.get(key);
    if (tenant) provide(key, tenant);
  }
  for (const wanted of bundle.applications) {
    const { name, at, units } = wanted;
    const reason = `the bundle has ${count(units, "unit")}, and the model ${countedUnits(model, name).length}`;
    for (const key of missing.get(name) ?? []) {
      provide(key, wanted);
      steps.push({ kind: "add-unit", application: name, key, at, reason });
    }
  }
  return steps;
}

function relationOf(context: Context, { at, ends }: BundleRelation): BundleStep & { kind: "add-relation" } {
  const side = (text: string): RelationSide => {
    const end = parseRelationEnd(text);
    return { ...end, charm: charmFor(context, end.application).definition };
  };
  const { requirer, provider } = matchEndpoints(side(ends[0]), side(ends[1]));
  const named = [formatEnd(requirer), formatEnd(provider)] as const;
  const isScoped = [requirer, provider].some(({ endpoint }) => endpoint.scope === "container");
  const reason = isScoped ? `${absent}; it puts a subordinate unit beside each principal` : absent;
  return { kind: "add-relation", name: named.join(" "), ends: named, at, reason };
}

function warnOfPlaces({ bundle, matching, findings }: Context): void {
  for (const { name, to } of bundle.applications) {
    const units = matching.elsewhere.filter(({ application }) => application === name);
    const places = units.slice(0, 5).map((unit) => `${unit.name} stays on machine ${unit.machine}`);
    if (to[0] && units.length > 0)
      findings.warn(to[0].at, `a deployed unit is not moved to where the bundle places it, so ${places.join(", ")}`);
  }
}
