import type { UnitRow } from "../../model/entities.ts";
import { belongsIn, isPeer, relationsOf, sideOf, unitsFacing } from "../../model/relations.ts";
import type { ModelView } from "../../model/world.ts";
import type { AgentResults, Goals } from "../../protocol/agent.ts";
import { workloadStatus } from "./workload.ts";

function goal(status: string, since: number): Goals[string] {
  return { status, since: `${new Date(since).toISOString().slice(0, 19).replace("T", " ")}Z` };
}

/** The units that the asker's application is meant to have, and those that it is meant to see, running or not. */
export function goalState(model: ModelView, asker: UnitRow): AgentResults["goal-state"] {
  const goalsOf = (units: readonly UnitRow[]): Goals =>
    Object.fromEntries(
      units.map((unit) => {
        const { status, since } = workloadStatus(model, unit);
        return [unit.name, goal(unit.life === "dying" ? "dying" : status, since)];
      }),
    );
  const relations = new Map<string, Goals>();
  for (const relation of relationsOf(model, asker.application)) {
    if (isPeer(relation) || !belongsIn(model, asker, relation)) continue;
    const { endpoint, remoteApplication } = sideOf(relation, asker.application);
    const state = goal(relation.life === "dying" ? "dying" : "joined", relation.since);
    const units = goalsOf(unitsFacing(model, relation, asker));
    relations.set(endpoint, { ...relations.get(endpoint), [remoteApplication]: state, ...units });
  }
  const units = goalsOf(model.units.where("application", asker.application));
  return { units, relations: Object.fromEntries(relations) };
}
