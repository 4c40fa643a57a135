import type { UnitRow } from "../model/entities.ts";
import { subordinatesOf } from "../model/family.ts";
import { noteInReport } from "../model/models.ts";
import { addSubordinate } from "../model/subordinates.ts";
import { destroyUnit } from "../model/units.ts";
import type { Action } from "../plan/step.ts";
import { unfinishedHooks } from "../plan/unit-teardown.ts";
import type { ActionContext } from "./effect.ts";

export function onSubordinates(context: ActionContext, unit: UnitRow, action: Action): void {
  const { model, at } = context;
  if (action.do === "add-subordinate") addSubordinate(model, unit, action.application, at);
  if (action.do === "retire-subordinate") destroyUnit(model, unit, false);
  if (action.do === "remove-unit") for (const each of subordinatesOf(model, unit)) noteSkipped(context, each);
}

/** A principal that is cut short takes its subordinates with it, and what they miss is named too. */
function noteSkipped({ model, reason, log }: ActionContext, unit: UnitRow): void {
  const skipped = unfinishedHooks(model, unit).join(", ");
  if (skipped === "") return;
  noteInReport(model, `${unit.name}: skipped the ${skipped}, because it went with ${unit.principal}: ${reason}`);
  log("WARNING", `removing its subordinate ${unit.name} without the ${skipped}`);
}
