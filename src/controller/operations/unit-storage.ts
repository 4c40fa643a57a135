/** The storage that applications and units are given when they are added. */

import { GrigriError } from "../../base/errors.ts";
import { own, type Strings } from "../../base/records.ts";
import { notFound } from "../../base/suggest.ts";
import type { CharmDefinition } from "../../charm/definition.ts";
import { checkCount, findStore, parseStorageDirective } from "../../charm/storage.ts";
import { charmOf } from "../../model/applications.ts";
import { refuseOverCap } from "../../model/caps.ts";
import type { ApplicationRow, UnitRow } from "../../model/entities.ts";
import { settleTerms } from "../../model/pools.ts";
import { addStorage, attachStorage, checkRoomFor, keptBy, storeName } from "../../model/storage.ts";
import type { StorageRow } from "../../model/storage-rows.ts";
import type { Model } from "../../model/world.ts";
import { type Edit, requireAlive } from "./operation.ts";

export function findStorage(model: Model, id: string): StorageRow {
  const storage = model.storage.get(id);
  if (!storage) throw notFound("storage", id, model.storage.keys());
  return storage;
}

export function settleStorage(model: Model, charm: CharmDefinition, directives: Strings): ApplicationRow["storage"] {
  for (const name of Object.keys(directives)) findStore(charm, name);
  const entries = charm.storage.map((store) => {
    const text = own(directives, store.name);
    const terms = settleTerms(model, store, text === undefined ? undefined : parseStorageDirective(text));
    checkCount(store, terms.count);
    return [store.name, terms];
  });
  return Object.fromEntries(entries);
}

export function attachExisting({ model, at, changes }: Edit, unit: UnitRow, id: string): void {
  const storage = findStorage(model, id);
  const store = findStore(charmOf(model, unit.application).definition, storeName(id));
  const refuse = (why: string, hint: string): never => {
    throw new GrigriError("conflict", `cannot attach storage ${id} to ${unit.name}: ${why}`, { hint });
  };
  requireAlive(`storage ${id}`, storage.fate !== null);
  if (storage.unit === unit.name && !storage.leaving) return;
  if (storage.unit !== null && !storage.leaving && model.units.need(storage.unit).life === "alive")
    refuse(`it is attached to ${storage.unit}`, `first run "grigri detach-storage ${id}"`);
  if (storage.unit !== null || model.volumes.first("storage", id)?.instance)
    refuse("it is still being detached", 'run "grigri wait" to see that finish');
  if (storage.kind !== store.kind) refuse(`it is ${storage.kind} storage`, `the charm needs ${store.kind} storage`);
  if (storage.size < store.minimumSize) refuse(`it has ${storage.size}M`, `the charm needs ${store.minimumSize}M`);
  checkRoomFor(model, unit, store, 1);
  attachStorage(model, storage, unit, store, at);
  changes.push(`Attaching storage ${id} to ${unit.name}`);
}

/** Storage that is attached takes the place of as much new storage. */
export function giveStorage(change: Edit, application: ApplicationRow, unit: UnitRow, attach: readonly string[]): void {
  const { model, at, changes } = change;
  for (const id of attach) attachExisting(change, unit, id);
  for (const store of charmOf(model, application.name).definition.storage) {
    const terms = own(application.storage, store.name);
    const count = (terms?.count ?? 0) - keptBy(model, unit.name, store.name).length;
    if (!terms || count <= 0) continue;
    for (const { id } of addStorage(model, unit, store, { ...terms, count }, at))
      changes.push(`Added storage ${id} to ${unit.name}: ${terms.size}M from pool "${terms.pool}"`);
    refuseOverCap(model.world, "storage", model.row.uuid);
  }
}
