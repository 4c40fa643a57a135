/** What a model has and its bundle does not. */
import { compareNames, count, hostOf } from "../../base/names.ts";
import type { UnitRow } from "../../model/entities.ts";
import { destinationOf } from "../../model/machines.ts";
import { isPeer, relationKey } from "../../model/relations.ts";
import type { ModelView } from "../../model/world.ts";
import { countedUnits, type Matching } from "./matching.ts";
import type { BundleStep, Desired, StepOf } from "./steps.ts";

const unlisted = "the bundle does not have it";

/** `related` has the keys of the bundle's relations. */
export function removals(
  model: ModelView,
  { bundle }: Desired,
  matching: Matching,
  related: ReadonlySet<string>,
): BundleStep[] {
  const wanted = new Map(bundle.applications.map(({ name, units }) => [name, units]));
  const relations = model.relations
    .all()
    .filter((each) => each.life === "alive" && !isPeer(each) && !related.has(relationKey(each)))
    .sort((a, b) => a.id - b.id);
  const applications = model.applications
    .all()
    .flatMap(({ name, life }) => (life === "alive" && !wanted.has(name) ? name : []))
    .sort(compareNames);
  const units = [...matching.surplus, ...applications.flatMap((name) => countedUnits(model, name))];
  const whyGoes = ({ application }: UnitRow): string => {
    const kept = wanted.get(application);
    return kept === undefined ? "its application goes" : `the bundle has ${count(kept, "unit")} of ${application}`;
  };
  return [
    ...relations.map(
      (each): BundleStep => ({ kind: "remove-relation", name: relationKey(each), id: each.id, reason: unlisted }),
    ),
    ...units.map((unit): BundleStep => ({ kind: "remove-unit", name: unit.name, reason: whyGoes(unit) })),
    ...applications.map((name): BundleStep => ({ kind: "remove-application", name, reason: unlisted })),
    ...idleMachines(model, matching, new Set(units)).map(
      (name): BundleStep => ({ kind: "remove-machine", name, reason: "no unit of the bundle is on it" }),
    ),
  ];
}

/**
 * Whether the step removes a relation from an endpoint that a new one takes. It then comes first, since the endpoint may
 * have a limit. A subordinate that stays with its principal is never left without a relation.
 */
export function makesRoom(model: ModelView, step: BundleStep, added: readonly StepOf<"add-relation">[]): boolean {
  if (step.kind !== "remove-relation") return false;
  const { scope, provider, requirer } = model.relations.need(step.id);
  const isSamePair = (ends: readonly string[]): boolean =>
    ends.every((end) => end.startsWith(`${provider}:`) || end.startsWith(`${requirer}:`));
  if (scope === "container" && added.some(({ ends }) => isSamePair(ends))) return false;
  return step.name.split(" ").some((end) => added.some(({ ends }) => ends.includes(end)));
}

/** Containers come before their hosts. A bundle cannot describe an added host or the controller's machine, so they stay. */
function idleMachines(model: ModelView, matching: Matching, leaving: ReadonlySet<UnitRow>): string[] {
  const { machines, missing, parents } = matching;
  const staying = model.units.all().filter((unit) => unit.life === "alive" && !unit.principal && !leaving.has(unit));
  const coming = [...missing.values()]
    .flat()
    .flatMap((key) => machines.get(key) ?? machines.get(parents.get(key) ?? "") ?? []);
  const mapped = [...machines.values()].filter((id) => model.machines.need(id).purpose === "user");
  const used = new Set(
    [...staying.map(({ machine }) => machine), ...coming, ...mapped].flatMap((id) => [id, hostOf(id)]),
  );
  return model.machines
    .all()
    .filter((each) => each.life === "alive" && each.purpose !== "controller" && !destinationOf(each))
    .flatMap(({ id }) => (used.has(id) ? [] : id))
    .sort((a, b) => Number(!hostOf(a)) - Number(!hostOf(b)) || compareNames(a, b));
}
