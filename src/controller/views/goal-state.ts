import { isPeer, relationsOf, sideOf } from "../../model/relations.ts";
import type { ModelView } from "../../model/world.ts";
import type { AgentResults, Goals } from "../../protocol/agent.ts";
import { workloadStatus } from "./workload.ts";

function goal(status: string, since: number): Goals[string] {
  return { status, since: `${new Date(since).toISOString().slice(0, 19).replace("T", " ")}Z` };
}

/** The units that an application and its related applications are meant to have, running or not. */
export function goalState(model: ModelView, application: string): AgentResults["goal-state"] {
  const unitsOf = (name: string): Goals =>
    Object.fromEntries(
      model.units.where("application", name).map((unit) => {
        const { status, since } = workloadStatus(model, unit);
        return [unit.name, goal(unit.life === "dying" ? "dying" : status, since)];
      }),
    );
  const relations = new Map<string, Goals>();
  for (const relation of relationsOf(model, application)) {
    if (isPeer(relation)) continue;
    const { endpoint, remoteApplication } = sideOf(relation, application);
    const state = goal(relation.life === "dying" ? "dying" : "joined", relation.since);
    relations.set(endpoint, { ...relations.get(endpoint), [remoteApplication]: state, ...unitsOf(remoteApplication) });
  }
  return { units: unitsOf(application), relations: Object.fromEntries(relations) };
}
