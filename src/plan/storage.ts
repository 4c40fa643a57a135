/** A storage instance wants one volume, unless it lives on the machine, and goes after its unit and its volume. */
import { formatDuration } from "../base/duration.ts";
import { storageOf } from "../model/runs.ts";
import { instanceFor, isPersistent, isWithinReach } from "../model/storage.ts";
import type { StorageRow } from "../model/storage-rows.ts";
import { runOf } from "../model/units.ts";
import { evidenceIn, failuresToReport } from "./sighting.ts";
import { act, deadline, type Key, rest, type Step, type View, wait } from "./step.ts";

export function planStorage(view: View, storage: StorageRow): Step {
  const { model } = view;
  if (storage.unit === null) return storage.fate ? planRemoval(view, storage, storage.fate) : rest;
  const unit = model.units.need(storage.unit);
  const on: Key = { kind: "unit", name: unit.name };
  if (storage.leaving) {
    // Even a `storage-attached` that failed may have put it to use.
    const unfinished = runOf(model, unit)?.delivery ?? unit.failure?.delivery;
    if (storage.told || (unfinished && storageOf(model, unit, unfinished.hook) === storage)) {
      const next = `"grigri detach-storage ${storage.id} --force" skips the hook`;
      return wait(`${unit.name} has to let go of it first`, { on, next });
    }
    return act({ do: "detach-storage" }, `${unit.name} has no hooks left to run for it`);
  }
  if (storage.fate) return wait(`unit ${unit.name} has to go first`, { on });
  if (!isPersistent(storage) || unit.life === "dying" || isWithinReach(model, storage)) return rest;
  if (instanceFor(model, storage) === null)
    return wait(`machine ${unit.machine} is not ready`, { on: { kind: "machine", name: unit.machine } });
  const volume = model.volumes.first("storage", storage.id);
  if (volume) return wait("its volume is not attached yet", { on: { kind: "volume", name: volume.name } });
  return planCreation(view, storage);
}

function planCreation(view: View, { id, failure }: StorageRow): Step {
  if (failure) {
    const until = deadline(view, failure.retryMs, failure.failedAt);
    const reason = `${failure.cause} (attempt ${failure.count}; next try in ${formatDuration(until - view.now)})`;
    if (view.now < until)
      return wait(reason, { until, trouble: failure.count >= failuresToReport ? "stuck" : undefined });
  }
  const key: Key = { kind: "storage", name: id };
  const listing = evidenceIn(view, key, view.volumes(key));
  return "is" in listing ? listing : act({ do: "create-volume" }, failure?.cause ?? "it has no volume");
}

function planRemoval({ model }: View, { id }: StorageRow, fate: "remove" | "release"): Step {
  if (model.volumes.first("storage", id))
    return act({ do: "give-up-volume", fate }, `the storage is being ${fate === "remove" ? "destroyed" : "released"}`);
  const left = model.volumes.first("origin", id);
  if (left) return wait(`volume ${left.name} has to go first`, { on: { kind: "volume", name: left.name } });
  return act({ do: "remove-storage" }, "it has no unit and no volume");
}
