import type { Delivery, UnitRow } from "../model/entities.ts";
import type { Change, ModelView } from "../model/world.ts";
import type { Key, View, Wait } from "./step.ts";

export type ProfileAction = Readonly<{ do: "apply-profiles" }>;

export function waitForProfile(_view: View, _unit: UnitRow, _delivery: Delivery): Wait | undefined {
  return undefined;
}

export function wokenByProfiles(_model: ModelView, _change: Change): Key[] {
  return [];
}
