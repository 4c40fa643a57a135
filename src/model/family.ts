/** A family is a principal unit, with the subordinate units that run beside it. */
import type { UnitRow } from "./entities.ts";
import type { ModelView } from "./world.ts";

export function isSubordinate(model: ModelView, application: string): boolean {
  return model.charms.need(model.applications.need(application).charm).definition.subordinate;
}

/** The name of the family's principal. */
export function headOf(unit: UnitRow): string {
  return unit.principal ?? unit.name;
}

export function subordinatesOf(model: ModelView, unit: UnitRow): UnitRow[] {
  return model.units.where("principal", unit.name);
}

/** The principal comes first. */
export function familyOf(model: ModelView, unit: UnitRow): UnitRow[] {
  const principal = model.units.need(headOf(unit));
  return [principal, ...subordinatesOf(model, principal)];
}

/** The units, each once, with the subordinates that go when they do. */
export function withSubordinates(model: ModelView, units: readonly UnitRow[]): UnitRow[] {
  return [...new Set(units.flatMap((unit) => [unit, ...subordinatesOf(model, unit)]))];
}
