import { GrigriError } from "../../base/errors.ts";
import type { LaggingAgent } from "../../protocol/upgrade.ts";
import { lagOf } from "../agents/upgrade-rollout.ts";
import type { Context } from "../context.ts";
import type { Upgrades } from "../ports.ts";
import type { Handlers } from "./operation.ts";

export const upgradeOperations: Handlers<"upgrade-controller" | "upgrade-status"> = {
  async "upgrade-controller"(context, { version, program, dryRun }) {
    const plan = await upgradesOf(context).begin(version, program, dryRun);
    if (!dryRun && plan.from.id === plan.to.id) context.state.transact(() => forgetFailures(context));
    return plan;
  },

  "upgrade-status"(context) {
    const upgrades = upgradesOf(context);
    const lagging: LaggingAgent[] = [];
    let agents = 0;
    for (const model of context.world.models()) {
      const view = context.engine.view(model);
      for (const machine of model.machines.all()) {
        const agent = machine.facts?.agent;
        if (!agent) continue;
        agents++;
        const lag = lagOf(machine, upgrades.agent);
        const which = { model: model.row.name, machine: machine.id, version: agent.version };
        if (lag === "failed") lagging.push({ ...which, state: lag, reason: agent.failure?.reason });
        else if (lag) lagging.push({ ...which, state: view.awaySince(machine.id) === null ? "waiting" : "away" });
      }
    }
    return { ...upgrades.state(), agents, lagging };
  },
};

function upgradesOf({ ports }: Context): Upgrades {
  if (ports.upgrades) return ports.upgrades;
  throw new GrigriError("unsupported", "this controller has no folder to keep a release in");
}

function forgetFailures({ world }: Context): void {
  for (const model of world.models()) {
    for (const machine of model.machines.all()) {
      const { facts } = machine;
      if (!facts?.agent?.failure) continue;
      const { version, sha256 } = facts.agent;
      model.machines.update(machine, { facts: { ...facts, agent: { version, sha256 } } });
    }
  }
}
