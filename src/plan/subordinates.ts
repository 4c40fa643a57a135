import type { UnitRow } from "../model/entities.ts";
import type { Step, View } from "./step.ts";

export type SubordinateAction = Readonly<{ do: "add-subordinate"; application: string }>;

export function planSubordinates(_view: View, _unit: UnitRow): Step | undefined {
  return undefined;
}

export function waitForSubordinates(_view: View, _unit: UnitRow): Step | undefined {
  return undefined;
}
