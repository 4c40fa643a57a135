/** Whether an application, with the relations and storage that it has, can take another charm. */
import type { Problem } from "../../base/errors.ts";
import type { CharmDefinition, Endpoint } from "../../charm/definition.ts";
import type { ApplicationRow, RelationRow } from "../../model/entities.ts";
import { isPeer, relationKey, relationsOf, sideOf } from "../../model/relations.ts";
import { storeName } from "../../model/storage.ts";
import type { ModelView } from "../../model/world.ts";

export function* refreshProblems(
  model: ModelView,
  application: ApplicationRow,
  next: CharmDefinition,
): Generator<Problem> {
  const old = model.charms.need(application.charm).definition;
  if (old.subordinate !== next.subordinate)
    yield { message: "cannot change an application's subordinacy", hint: "deploy it as another application" };
  yield* relationProblems(model, application.name, old, next);
  yield* storageProblems(model, application.name, old, next);
}

/** Whether the new charm has the relation's endpoint, as the old one declared it. */
export function survives(
  relation: RelationRow,
  application: string,
  old: CharmDefinition,
  next: CharmDefinition,
): boolean {
  const { endpoint } = sideOf(relation, application);
  const find = ({ endpoints }: CharmDefinition): Endpoint | undefined =>
    endpoints.find(({ name }) => name === endpoint);
  const [was, is] = [find(old), find(next)];
  return is?.interface === relation.interface && is.role === was?.role && is.scope === was.scope;
}

function* relationProblems(
  model: ModelView,
  name: string,
  old: CharmDefinition,
  next: CharmDefinition,
): Generator<Problem> {
  const relations = relationsOf(model, name).filter((relation) => !isPeer(relation));
  for (const relation of relations.filter((each) => !survives(each, name, old, next))) {
    const key = relationKey(relation);
    const first = relation.life === "dying" ? "grigri wait" : `grigri remove-relation ${key}`;
    yield { message: `would break relation "${key}"`, hint: `its endpoint is gone or differs: first run "${first}"` };
  }
  for (const { name: endpoint, limit } of next.endpoints) {
    const used = relations.filter((relation) => sideOf(relation, name).endpoint === endpoint).length;
    if (limit !== null && used > limit)
      yield {
        message: `endpoint "${endpoint}" has ${used} relations, and would take ${limit}`,
        hint: "remove some first",
      };
  }
}

function* storageProblems(
  model: ModelView,
  name: string,
  old: CharmDefinition,
  next: CharmDefinition,
): Generator<Problem> {
  const held = model.units.where("application", name).flatMap((unit) => model.storage.where("unit", unit.name));
  for (const was of old.storage) {
    const is = next.storage.find((store) => store.name === was.name);
    const store = `storage "${was.name}"`;
    if (!is) {
      const used = held.find(({ id }) => storeName(id) === was.name);
      if (was.minimum > 0) yield { message: `required ${store} removed`, hint: "deploy it as another application" };
      else if (used) yield { message: `in-use ${store} removed`, hint: `first run "grigri remove-storage ${used.id}"` };
      continue;
    }
    const hint = "declare it as before, or deploy the charm as another application";
    for (const [field, key] of fixedFields) {
      if (was[field] !== is[field])
        yield { message: `existing ${store} ${key} changed from "${was[field]}" to "${is[field]}"`, hint };
    }
    if ((is.maximum ?? Number.POSITIVE_INFINITY) < (was.maximum ?? Number.POSITIVE_INFINITY))
      yield { message: `existing ${store} range contracted: it would take at most ${is.maximum}`, hint };
    // A lone instance is mounted at the location itself, and each of several below it.
    if (was.location && was.maximum === 1 && is.maximum !== 1)
      yield { message: `existing ${store} with location changed from single to multiple`, hint };
  }
}

const fixedFields = [
  ["kind", "type"],
  ["shared", "shared"],
  ["readOnly", "read-only"],
  ["location", "location"],
] as const;
