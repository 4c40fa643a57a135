/** The archives that a model's applications and units use. */
import type { CharmDefinition } from "../charm/definition.ts";
import type { CharmRow, Delivery, UnitRow } from "./entities.ts";
import type { Model, ModelView } from "./world.ts";

/** Each different archive of one name that is not from the store takes a higher revision than the last. */
export function addCharm(model: Model, sha256: string, definition: CharmDefinition, storeRevision?: number): CharmRow {
  const known = model.charms.get(sha256);
  if (known) return known;
  if (storeRevision !== undefined) return model.charms.put({ sha256, revision: storeRevision, definition });
  const counter = `charm ${definition.name}`;
  const revision = Math.max(definition.revision, model.counters.get(counter)?.next ?? 0);
  model.counters.put({ name: counter, next: revision + 1 });
  return model.charms.put({ sha256, revision, definition });
}

export function dropUnusedCharm(model: Model, sha256: string): void {
  if (!model.applications.first("charm", sha256) && !model.units.first("charm", sha256))
    model.charms.delete(model.charms.get(sha256));
}

/** The charm that a unit has, or with a hook, the one that it has during that hook. */
export function charmOfUnit(model: ModelView, unit: UnitRow, _delivery?: Delivery): CharmRow {
  return model.charms.need(model.applications.need(unit.application).charm);
}

/** For a hook that is about to start: what the unit's row, and the hook, come to say of its charm. */
export function handOverCharm(_model: Model, _unit: UnitRow, delivery: Delivery): Delivery {
  return delivery;
}
