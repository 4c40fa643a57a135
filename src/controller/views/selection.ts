import { hostOf } from "../../base/names.ts";
import { headOf } from "../../model/family.ts";
import type { ModelView } from "../../model/world.ts";

export type Selection = Readonly<{
  units: ReadonlySet<string>;
  applications: ReadonlySet<string>;
  machines: ReadonlySet<string>;
}>;

/** `*` matches any text. No regular expression, so no pattern can take long. */
function matches(pattern: string, name: string): boolean {
  const [first = "", ...parts] = pattern.split("*");
  const last = parts.pop();
  if (last === undefined) return name === first;
  let from = name.startsWith(first) ? first.length : -1;
  for (const part of parts) {
    const found = from < 0 ? -1 : name.indexOf(part, from);
    from = found < 0 ? -1 : found + part.length;
  }
  return from >= 0 && name.length - from >= last.length && name.endsWith(last);
}

/** What `status` shows for some selectors: whatever they name, with the units, applications and machines that go with it. */
export function select(model: ModelView, patterns: readonly string[]): Selection {
  const named = (name: string): boolean => patterns.length === 0 || patterns.some((pattern) => matches(pattern, name));
  const withHost = (machine: string): string[] => [machine, hostOf(machine) ?? machine];
  const all = model.units.all();
  const families = new Set(
    all.filter((unit) => [unit.name, unit.application, ...withHost(unit.machine)].some(named)).map(headOf),
  );
  const units = all.filter((unit) => families.has(headOf(unit)));
  const machines = model.machines.keys().filter((id) => withHost(id).some(named));
  return {
    units: new Set(units.map((unit) => unit.name)),
    applications: new Set([...model.applications.keys().filter(named), ...units.map((unit) => unit.application)]),
    machines: new Set([...machines, ...units.map((unit) => unit.machine)].flatMap(withHost)),
  };
}
