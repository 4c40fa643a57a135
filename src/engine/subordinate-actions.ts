import type { UnitRow } from "../model/entities.ts";
import type { Action } from "../plan/step.ts";
import type { ActionContext } from "./effect.ts";

export function onSubordinates(_context: ActionContext, _unit: UnitRow, _action: Action): void {}
