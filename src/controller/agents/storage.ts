/** A unit's storage, as its agent is told of it and as its hooks add to it. */
import { GrigriError } from "../../base/errors.ts";
import type { Hook } from "../../base/hooks.ts";
import { own } from "../../base/records.ts";
import type { StorageContext } from "../../base/volumes.ts";
import { findStore } from "../../charm/storage.ts";
import { charmOf } from "../../model/applications.ts";
import type { UnitRow } from "../../model/entities.ts";
import { settleTerms } from "../../model/pools.ts";
import { storageOf } from "../../model/runs.ts";
import { addStorage, isPersistent, isWithinReach } from "../../model/storage.ts";
import type { StorageRow } from "../../model/storage-rows.ts";
import type { Model, Moment } from "../../model/world.ts";
import type { HookRun } from "../../protocol/agent.ts";

export function storageForHook(model: Model, unit: UnitRow, hook: Hook): Pick<HookRun, "storage" | "release"> {
  const subject = storageOf(model, unit, hook);
  const all = model.storage.where("unit", unit.name);
  // A workload may use its storage until it has stopped, so a unit that is going lets go at its last hook.
  const isLast = hook.kind === "storage-detaching" && (subject?.leaving || unit.stage === "new");
  const releasable = hook.kind === "remove" ? all.filter((each) => each.used && isWithinReach(model, each)) : [];
  const release = subject && isLast ? [subject] : releasable;
  const storage = all.filter((each) => each.told || each === subject || release.includes(each));
  return { storage: storage.map((each) => contextOf(model, each)), release: release.map(({ id }) => id) };
}

function contextOf(model: Model, storage: StorageRow): StorageContext {
  const { id, kind, size, location, readOnly, used, pool } = storage;
  const serial = model.volumes.first("storage", id)?.attached?.serial ?? null;
  const source = isPersistent(storage) ? { provider: "volume", serial } : { provider: pool.provider };
  return { id, kind, size, location, readOnly, used, source: source as StorageContext["source"] };
}

/** From `storage-add`. Throws if the charm may not have it. */
export function addStorageFromHook(
  model: Model,
  unit: UnitRow,
  counts: Readonly<Record<string, number>>,
  at: Moment,
): void {
  for (const [name, count] of Object.entries(counts)) {
    if (unit.life === "dying") throw new GrigriError("conflict", "the unit is being removed");
    const store = findStore(charmOf(model, unit.application).definition, name);
    const usual = own(model.applications.need(unit.application).storage, name);
    addStorage(model, unit, store, settleTerms(model, store, { ...usual, count }), at);
  }
}
