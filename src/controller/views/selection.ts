import { fitsPattern, hostOf } from "../../base/names.ts";
import type { MachineRow, UnitRow } from "../../model/entities.ts";
import { headOf } from "../../model/family.ts";
import type { ModelView } from "../../model/world.ts";

export type Selection = Readonly<Record<"units" | "applications" | "machines", { has(name: string): boolean }>>;

const everything = { has: () => true };

export type Statuses = Readonly<{ ofUnit(unit: UnitRow): string[]; ofMachine(machine: MachineRow): string[] }>;

/** What `status` shows for some selectors: whatever they name, with the units, applications and machines that go with it. */
export function select(model: ModelView, patterns: readonly string[], statuses: Statuses): Selection {
  if (patterns.length === 0) return { units: everything, applications: everything, machines: everything };
  const named = (name: string): boolean => patterns.some((pattern) => fitsPattern(pattern, name));
  // A word that names no application may be a status.
  const words = patterns.filter((pattern) => /^[a-z]+$/.test(pattern) && !model.applications.get(pattern));
  const isIn = (current: () => string[]): boolean => words.length > 0 && current().some((word) => words.includes(word));
  const withHost = (machine: string): string[] => [machine, hostOf(machine) ?? machine];
  const applications = model.applications
    .all()
    .filter(({ name, exposed }) => named(name) || isIn(() => (exposed ? ["exposed"] : [])));
  const machines = model.machines
    .all()
    .filter((machine) => withHost(machine.id).some(named) || isIn(() => statuses.ofMachine(machine)));
  const holders = new Set([...applications.map(({ name }) => name), ...machines.map(({ id }) => id)]);
  const isChosen = (unit: UnitRow): boolean =>
    holders.has(unit.application) ||
    holders.has(unit.machine) ||
    named(unit.name) ||
    (patterns.includes(`${unit.application}/leader`) &&
      model.applications.need(unit.application).leader === unit.name) ||
    isIn(() => statuses.ofUnit(unit));
  const all = model.units.all();
  const families = new Set(all.filter(isChosen).map(headOf));
  const units = all.filter((unit) => families.has(headOf(unit)));
  return {
    units: new Set(units.map((unit) => unit.name)),
    applications: new Set([...applications.map(({ name }) => name), ...units.map((unit) => unit.application)]),
    machines: new Set([...machines.map(({ id }) => id), ...units.map((unit) => unit.machine)].flatMap(withHost)),
  };
}
