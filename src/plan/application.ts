/** An application has one leader, and goes after its units and relations. */
import { formatDuration } from "../base/duration.ts";
import { compareNames } from "../base/names.ts";
import type { ApplicationRow, RelationRow } from "../model/entities.ts";
import { membersOf, relationKey } from "../model/relations.ts";
import { runOf } from "../model/units.ts";
import { planRollout } from "./refresh-rollout.ts";
import { act, deadline, rest, type Step, type View, wait } from "./step.ts";

/** A charm may trust `is-leader` for 30 s, so a silent leader keeps its place for twice that. */
const leaderPatienceMs = 60_000;
/** After a start or a stall, a leader's agent may be queueing behind all others. This is a few times what each takes. */
const returnMsPerAgent = 20;

export function planApplication(view: View, application: ApplicationRow): Step {
  if (application.life === "alive") return planAlive(view, application);
  const { units, relations } = view.model;
  const unit = units.first("application", application.name);
  if (unit) return wait(`unit ${unit.name} has to go first`, { on: { kind: "unit", name: unit.name } });
  const relation = relations.first("application", application.name);
  if (!relation) return act({ do: "remove-application" }, "its units and relations are gone");
  return wait(`relation "${relationKey(relation)}" has to go first`, {
    on: { kind: "relation", name: String(relation.id) },
  });
}

function planAlive(view: View, application: ApplicationRow): Step {
  const leader = planLeader(view, application);
  if (leader.is === "action") return leader;
  const rollout = planRollout(view, application) ?? leader;
  if (rollout.is === "action" || leader.until === undefined) return rollout;
  return { ...rollout, until: Math.min(leader.until, rollout.until ?? leader.until) };
}

function planLeader(view: View, application: ApplicationRow): Step {
  const { model } = view;
  const leader = application.leader === null ? undefined : model.units.need(application.leader);
  let reason = "it has no leader";
  if (leader) {
    const awaySince = view.awaySince(leader.machine);
    if (awaySince !== null) {
      // An agent cannot be blamed for failing to reach a controller that keeps stalling.
      const { stalledAt = 0, crowd = 0 } = view;
      const until = Math.max(
        deadline(view, leaderPatienceMs, awaySince, stalledAt),
        deadline(view, crowd * returnMsPerAgent, stalledAt),
      );
      if (view.now < until) return { is: "rest", until };
      reason = `the agent of ${leader.name} has been away for ${formatDuration(view.now - awaySince)}`;
    } else if (leader.life === "dying" && !runOf(model, leader)) {
      reason = `${leader.name} is being removed`;
    } else {
      return rest;
    }
  }
  const [heir] = model.units
    .where("application", application.name)
    .filter((unit) => unit.life === "alive" && view.awaySince(unit.machine) === null)
    .sort((a, b) => Number(a.failure !== null) - Number(b.failure !== null) || compareNames(a.name, b.name));
  return heir ? act({ do: "elect", unit: heir.name }, reason) : rest;
}

export function planRelation(view: View, relation: RelationRow): Step {
  if (relation.life === "alive") return rest;
  const [member] = membersOf(view.model, relation);
  if (!member) return act({ do: "remove-relation" }, "every unit has left it");
  return wait(`unit ${member.unit} has to leave it first`, { on: { kind: "unit", name: member.unit } });
}
