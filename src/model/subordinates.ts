/** When a subordinate unit is wanted, and what it comes with. */
import { applicationOf } from "../base/names.ts";
import { own } from "../base/records.ts";
import type { Store } from "../charm/definition.ts";
import { charmOf } from "./applications.ts";
import type { RelationRow, UnitRow } from "./entities.ts";
import { findPool } from "./pools.ts";
import { sideOf } from "./relations.ts";
import { addStorage, settleMount } from "./storage.ts";
import type { StorageTerms } from "./storage-rows.ts";
import { addUnit } from "./units.ts";
import type { Model, ModelView, Moment } from "./world.ts";

/** The application's container-scoped relations that are not being removed. */
export function tiesOf(model: ModelView, application: string): RelationRow[] {
  return model.relations
    .where("application", application)
    .filter(({ scope, life }) => scope === "container" && life === "alive");
}

/** A subordinate lasts only while some container-scoped relation joins its application to its principal's. */
export function isOrphan(model: ModelView, { application, principal }: UnitRow): boolean {
  if (principal === null) return false;
  return !tiesOf(model, application).some(
    (relation) => sideOf(relation, application).remoteApplication === applicationOf(principal),
  );
}

function storesOf(model: ModelView, application: string): { store: Store; terms: StorageTerms }[] {
  return charmOf(model, application).definition.storage.flatMap((store) => {
    const terms = own(model.applications.need(application).storage, store.name);
    return terms && terms.count > 0 ? [{ store, terms }] : [];
  });
}

/** Throws whatever `addSubordinate` would: no user is there to be told when that runs. */
export function checkSubordinateFits(model: ModelView, { machine }: UnitRow, application: string): void {
  const mounts: { id: string; location: string; leaving: boolean }[] = [];
  let number = model.counters.get("storage")?.next ?? 0;
  for (const { store, terms } of storesOf(model, application)) {
    const storage = { id: `${store.name}/${number}`, pool: findPool(model, terms.pool) };
    const location = settleMount(model, storage, { name: application, machine }, store, mounts);
    mounts.push({ id: storage.id, location, leaving: false });
    number += terms.count;
  }
}

export function addSubordinate(model: Model, principal: UnitRow, application: string, at: Moment): void {
  const unit = addUnit(model, application, principal.machine, at, principal.name);
  for (const { store, terms } of storesOf(model, application)) addStorage(model, unit, store, terms, at);
}
