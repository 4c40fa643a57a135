import { GrigriError } from "../../base/errors.ts";
import { hostOf } from "../../base/names.ts";
import type { UnitRow } from "../../model/entities.ts";
import { withSubordinates } from "../../model/family.ts";
import { markDone } from "../../model/runs.ts";
import { destroyStorage, isPersistent } from "../../model/storage.ts";
import { destroyUnit, goesWith, runOf } from "../../model/units.ts";
import { describeHook } from "../../plan/next-hook.ts";
import { naming } from "./added.ts";
import { type Edit, edit, findApplication, findUnit, type Handlers, requireAlive } from "./operation.ts";
import { addUnits, grow } from "./placement.ts";
import { requireRemovable } from "./subordinates.ts";

/** Says what goes with the units, and condemns their volumes if that was asked for. */
export function prepareRemoval(
  { model, changes, removing }: Edit,
  units: readonly UnitRow[],
  withVolumes: boolean,
): void {
  const leaving = new Set(withSubordinates(model, units).map((unit) => unit.name));
  for (const name of leaving) changes.push(`${removing} unit ${name}`);
  for (const storage of [...leaving].flatMap((name) => model.storage.where("unit", name))) {
    const goes = withVolumes || !isPersistent(storage) || storage.fate === "remove";
    changes.push(goes ? `${removing} storage ${storage.id}` : `Storage ${storage.id} is detached and kept`);
    if (withVolumes) destroyStorage(model, storage, "remove");
  }
  for (const id of new Set(units.flatMap(({ machine }) => [machine, hostOf(machine) ?? machine]))) {
    if (goesWith(model, model.machines.need(id), leaving)) changes.push(`${removing} machine ${id}`);
  }
}

export const unitOperations: Handlers<"add-unit" | "remove-unit" | "resolved"> = {
  "add-unit": naming("units", (context, params) =>
    grow(context, params, (change) => {
      const application = findApplication(change.model, params.application);
      requireAlive(`application "${application.name}"`, application.life === "dying");
      addUnits(change, application, params.units, params.to, params.attachStorage);
    }),
  ),

  "remove-unit": (context, params) =>
    edit(context, params, (change) => {
      const units = params.units.map((name) => findUnit(change.model, name));
      for (const unit of units) requireRemovable(unit);
      prepareRemoval(change, units, params.destroyStorage);
      for (const unit of units) destroyUnit(change.model, unit, params.force);
    }),

  resolved: (context, params) =>
    edit(context, params, ({ model, at, changes }) => {
      const named = [...new Set(params.units.map((name) => findUnit(model, name)))];
      for (const unit of params.all ? model.units.all().filter(({ failure }) => failure) : named) {
        const { failure, name } = unit;
        if (!failure) throw new GrigriError("conflict", `unit "${name}" is not in an error state`);
        const hook = describeHook(failure.delivery);
        if (!params.retry) markDone(model, unit, failure.delivery, at);
        // A retry that is already running may have begun before the user's fix, so another follows if it fails.
        else model.units.update(unit, { failure: { ...failure, resolved: true } });
        changes.push(
          `${name}: ${params.retry ? (runOf(model, unit) ? "already retrying" : "retrying") : "skipped"} the ${hook}`,
        );
      }
    }),
};
