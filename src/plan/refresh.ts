import type { HookFailure, UnitRow } from "../model/entities.ts";
import type { Change, ModelView } from "../model/world.ts";
import type { Due, Key, Step, View } from "./step.ts";

export type RefreshAction = Readonly<{ do: "force-charm" }>;

export function* upgradeHooks(_model: ModelView, _unit: UnitRow): Generator<Due> {}

export function planForcedRefresh(_view: View, _unit: UnitRow, _failure: HookFailure): Step | undefined {
  return undefined;
}

export function wokenByRefresh(_model: ModelView, _change: Change): Key[] {
  return [];
}
