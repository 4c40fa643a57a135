import { GrigriError, hasCode } from "../../base/errors.ts";
import { count } from "../../base/names.ts";
import { own } from "../../base/records.ts";
import { findStore, parseStorageDirective } from "../../charm/storage.ts";
import { charmOf } from "../../model/applications.ts";
import { findPool, kindsOf, settleTerms } from "../../model/pools.ts";
import {
  addStorage,
  destroyStorage,
  detachStorage,
  isPersistent,
  keptBy,
  newStorage,
  recordVolume,
  storeName,
} from "../../model/storage.ts";
import type { StorageRow } from "../../model/storage-rows.ts";
import { volumeKey } from "../../plan/volume.ts";
import { storageDocument } from "../views/storage.ts";
import { naming } from "./added.ts";
import { type Edit, edit, findModel, findUnit, type Handlers, requireAlive, requireLiveModel } from "./operation.ts";
import { attachExisting, findStorage } from "./unit-storage.ts";

/** `force` skips the hook, and the charm's minimum. */
function takeFromUnit({ model }: Edit, storage: StorageRow, force: boolean): void {
  if (storage.unit === null) return;
  const unit = model.units.need(storage.unit);
  const { name, minimum } = findStore(charmOf(model, unit.application).definition, storeName(storage.id));
  if (!force && !storage.leaving && unit.life === "alive" && keptBy(model, unit.name, name).length <= minimum) {
    const needs = `${unit.name} needs ${count(minimum, "instance")} of "${name}"`;
    throw new GrigriError("conflict", `cannot detach storage ${storage.id}: ${needs}`, {
      hint: "remove the unit, which keeps a volume; or add --force, which also skips the hook",
    });
  }
  if (force) detachStorage(model, storage);
  else model.storage.update(storage, { leaving: true });
}

export const storageOperations: Handlers<
  "storage" | "add-storage" | "attach-storage" | "detach-storage" | "remove-storage" | "import-filesystem"
> = {
  storage(context, params) {
    const model = findModel(context, params.model);
    const rows = params.ids.length > 0 ? params.ids.map((id) => findStorage(model, id)) : model.storage.all();
    return storageDocument(context.engine.view(model), rows);
  },

  "add-storage": naming("storage", (context, params) =>
    edit(context, params, ({ model, at, changes }) => {
      const unit = findUnit(model, params.unit);
      requireAlive(`unit ${unit.name}`, unit.life === "dying");
      for (const [name, text] of Object.entries(params.storage)) {
        const store = findStore(charmOf(model, unit.application).definition, name);
        const usual = own(model.applications.need(unit.application).storage, name);
        const terms = settleTerms(model, store, { ...usual, count: 1, ...(text && parseStorageDirective(text)) });
        for (const { id } of addStorage(model, unit, store, terms, at))
          changes.push(`Added storage ${id} to ${unit.name}`);
      }
    }),
  ),

  "attach-storage": (context, params) =>
    edit(context, params, (change) => {
      const unit = findUnit(change.model, params.unit);
      requireAlive(`unit ${unit.name}`, unit.life === "dying");
      for (const id of params.ids) attachExisting(change, unit, id);
    }),

  "detach-storage": (context, params) =>
    edit(context, params, (change) => {
      for (const id of new Set(params.ids)) {
        const storage = findStorage(change.model, id);
        if (params.unit !== undefined && storage.unit !== null && storage.unit !== params.unit)
          throw new GrigriError("conflict", `storage ${id} is attached to ${storage.unit}, not ${params.unit}`);
        if (!isPersistent(storage)) {
          const message = `cannot detach storage ${id}: it is from pool "${storage.pool.name}", and lives on its machine`;
          throw new GrigriError("conflict", message, { hint: `"grigri remove-storage ${id} --force" deletes it` });
        }
        takeFromUnit(change, storage, params.force);
        if (storage.unit !== null) change.changes.push(`Detaching storage ${id} from ${storage.unit}`);
      }
    }),

  "remove-storage": (context, params) =>
    edit(context, params, (change) => {
      const { model, changes } = change;
      for (const id of new Set(params.ids)) {
        const storage = findStorage(model, id);
        const refuse = (why: string, hint: string): never => {
          throw new GrigriError("conflict", `cannot remove storage ${id}: ${why}`, { hint });
        };
        if (!params.destroy && !isPersistent(storage))
          refuse("it lives on its machine, and cannot be kept", "leave out --no-destroy");
        if (storage.unit !== null && !storage.leaving && !params.force)
          refuse(`it is attached to ${storage.unit}`, "detach it first, or add --force");
        // As in Juju, forcing lets the hook run. Forcing again, when the hook is in the way, skips it.
        if (storage.unit !== null) model.storage.update(storage, { leaving: true });
        destroyStorage(model, storage, params.destroy ? "remove" : "release");
        if (storage.leaving && params.force) takeFromUnit(change, storage, true);
        changes.push(`${params.destroy ? "Removing" : "Releasing"} storage ${id}`);
      }
    }),

  async "import-filesystem"(context, params) {
    const { state, engine, ports } = context;
    const model = findModel(context, params.model);
    const pool = findPool(model, params.pool);
    const { volumes } = engine.observers.cloud(model.row.cloud);
    requireLiveModel(model);
    if (
      !volumes ||
      pool.provider !== model.cloud.facts.volumes?.provider ||
      !kindsOf(model, pool.provider).includes("filesystem")
    )
      throw new GrigriError("unsupported", `cannot import from pool "${pool.name}": it has no volumes`);
    if (!/^[a-z][\w-]{0,62}$/i.test(params.store))
      throw new GrigriError("invalid", `"${params.store}" is not a valid storage name`, {
        hint: "give the charm's name for the store",
      });

    // In the ledger first, and as holding data, so that whatever happens next it is neither lost nor deleted.
    const row = state.transact((at) => {
      const storage = newStorage(model, params.store, { kind: "filesystem", pool, size: 0 }, at);
      model.storage.update(storage, { used: true });
      return model.volumes.update(recordVolume(model, storage, ports.random.hex(3)), { holdsData: true });
    });
    const change = (work: (storage: StorageRow) => void): void => {
      const storage = context.world.model(model.row.uuid)?.storage.get(row.mark.storage);
      if (storage) state.transact(() => work(storage));
    };
    await state.durable();
    try {
      const { size } = await volumes.claim(params.source, row.mark);
      change((storage) => model.storage.update(storage, { size }));
    } catch (error) {
      if (!hasCode(error, "cloud-refused", "not-ours")) {
        // If the claim lands after all, this gives the volume back.
        engine.doubt(model, volumeKey(row));
        change((storage) => destroyStorage(model, storage, "release"));
      } else {
        change((storage) => {
          model.volumes.delete(row);
          model.storage.delete(storage);
        });
      }
      throw error;
    }
    await engine.observers.volumes(model.row.cloud).fresh();
    return { changes: [`Imported storage ${row.mark.storage}, as volume ${row.name}`], warnings: [] };
  },
};
