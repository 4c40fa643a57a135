import type { ApplicationRow, UnitRow } from "./entities.ts";
import type { Model } from "./world.ts";

export function forgetUnitResources(model: Model, unit: UnitRow): void {
  for (const row of model.unitResources.where("unit", unit.name)) model.unitResources.delete(row);
}

/** All of them, but for those named in `kept`. */
export function forgetApplicationResources(
  model: Model,
  application: ApplicationRow,
  kept: readonly string[] = [],
): void {
  const goes = ({ name }: { name: string }): boolean => !kept.includes(name);
  for (const row of model.resources.where("application", application.name).filter(goes)) model.resources.delete(row);
  for (const unit of model.units.where("application", application.name)) {
    for (const row of model.unitResources.where("unit", unit.name).filter(goes)) model.unitResources.delete(row);
  }
}
