/** A principal unit has one unit of each subordinate application that it has entered a container-scoped relation with. */
import { GrigriError } from "../base/errors.ts";
import { applicationOf } from "../base/names.ts";
import type { UnitRow } from "../model/entities.ts";
import { isSubordinate, subordinatesOf } from "../model/family.ts";
import { relationKey, sideOf } from "../model/relations.ts";
import { checkSubordinateFits, isOrphan, tiesOf } from "../model/subordinates.ts";
import { type ModelView, within } from "../model/world.ts";
import { act, type Step, type View, type Wait, wait } from "./step.ts";

export type SubordinateAction = Readonly<{ do: "add-subordinate"; application: string } | { do: "retire-subordinate" }>;

/** What comes before any of the unit's hooks. */
export function planSubordinates({ model }: View, unit: UnitRow): Step | undefined {
  if (unit.life === "dying") return undefined;
  if (unit.principal === null) return stepsForMissing(model, unit).find((step) => step.is === "action");
  if (isOrphan(model, unit))
    return act({ do: "retire-subordinate" }, `no relation ties it to ${applicationOf(unit.principal)} any more`);
  // On a replaced machine both are new, and the subordinate counts on what its principal installs.
  if (unit.stage !== "new" || model.units.need(unit.principal).stage !== "new") return undefined;
  return wait(`its principal ${unit.principal} has to install first`, { on: { kind: "unit", name: unit.principal } });
}

/** What a principal with no hook left to run still waits for: its subordinates to go, or room for one to come. */
export function waitForSubordinates({ model }: View, unit: UnitRow): Step | undefined {
  if (unit.principal !== null) return undefined;
  if (unit.life === "alive") return stepsForMissing(model, unit)[0];
  const [subordinate] = subordinatesOf(model, unit);
  return subordinate && waitToGo(subordinate);
}

function waitToGo({ name }: UnitRow): Wait {
  return wait(`its subordinate ${name} has to go first`, { on: { kind: "unit", name } });
}

function stepsForMissing(model: ModelView, principal: UnitRow): Step[] {
  return tiesOf(model, principal.application).flatMap((relation) => {
    const application = sideOf(relation, principal.application).remoteApplication;
    if (!model.members.get(within(relation.id, principal.name)) || !isSubordinate(model, application)) return [];
    const present = subordinatesOf(model, principal).find((unit) => unit.application === application);
    if (present) return present.life === "dying" ? waitToGo(present) : [];
    try {
      checkSubordinateFits(model, principal, application);
    } catch (error) {
      if (!(error instanceof GrigriError)) throw error;
      const next = `remove relation "${relationKey(relation)}", or ${error.hint ?? "change the storage"}`;
      return wait(`it cannot have its subordinate ${application}: ${error.message}`, { trouble: "stuck", next });
    }
    return act({ do: "add-subordinate", application }, `it has entered relation "${relationKey(relation)}"`);
  });
}
