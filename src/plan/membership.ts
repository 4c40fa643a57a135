import type { RelationRow, UnitRow } from "../model/entities.ts";
import { isWithheld } from "../model/refreshes.ts";
import { belongsIn, isPeer, membershipsOf, relationsOf, sideOf } from "../model/relations.ts";
import { type ModelView, within } from "../model/world.ts";
import { hearsOf } from "./relation-hooks.ts";
import { act, type Step } from "./step.ts";

/** A unit enters relations once it is installed, and leaves those that owe it no `broken` hook. */
export function planMembership(model: ModelView, unit: UnitRow): Step | undefined {
  for (const { relation, member } of membershipsOf(model, unit)) {
    if (unit.life === "alive" && relation.life === "alive") continue;
    const silent = unit.stage === "new" || !hearsOf(relation, unit);
    if (silent || (isPeer(relation) && Object.keys(member.known).length === 0)) {
      return act({ do: "leave-relation", relation: relation.id }, "it has no hooks left to run there");
    }
  }
  if (unit.life === "dying" || unit.stage === "new") return undefined;
  const missing = relationsOf(model, unit.application).find(
    (relation) =>
      relation.life === "alive" &&
      !model.members.get(within(relation.id, unit.name)) &&
      belongsIn(model, unit, relation) &&
      !waitsForCharm(model, unit, relation) &&
      hasRoom(model, unit, relation),
  );
  return missing && act({ do: "enter-relation", relation: missing.id }, "its application is in the relation");
}

/** Every charm has `juju-info`, declared or not. */
function waitsForCharm(model: ModelView, unit: UnitRow, relation: RelationRow): boolean {
  const { endpoint } = sideOf(relation, unit.application);
  return endpoint !== "juju-info" && isWithheld(model, unit, "endpoints", endpoint);
}

/** A charm never sees more relations than its endpoint's limit, so those that are dying must be left first. */
function hasRoom(model: ModelView, unit: UnitRow, wanted: RelationRow): boolean {
  const { endpoint } = sideOf(wanted, unit.application);
  const held = membershipsOf(model, unit).filter(
    ({ relation }) => sideOf(relation, unit.application).endpoint === endpoint,
  );
  if (held.every(({ relation }) => relation.life === "alive")) return true;
  const { endpoints } = model.charms.need(model.applications.need(unit.application).charm).definition;
  return held.length < (endpoints.find(({ name }) => name === endpoint)?.limit ?? Infinity);
}
