/** Whom an agent's call acts for. */
import { GrigriError } from "../../base/errors.ts";
import type { UnitRow } from "../../model/entities.ts";
import type { Model, Moment } from "../../model/world.ts";
import type { AgentCall, AgentParams, AgentResults } from "../../protocol/agent.ts";
import type { Context } from "../context.ts";

export type AgentContext = Context & Readonly<{ model: Model; machine: string; at: Moment }>;

export type AgentHandlers<Names extends AgentCall> = {
  [C in Names]: (context: AgentContext, params: AgentParams<C>) => AgentResults[C];
};

export function runningUnit({ model, machine }: AgentContext, id: number): UnitRow {
  const run = model.runs.get(machine);
  if (run?.id !== id) throw new GrigriError("conflict", "this hook has been cancelled");
  return model.units.need(run.unit);
}

export function runningLeader(context: AgentContext, id: number): UnitRow {
  const unit = runningUnit(context, id);
  if (!isLeader(context.model, unit)) throw new GrigriError("unauthorized", "this unit is not the leader");
  return unit;
}

export function isLeader(model: Model, unit: UnitRow): boolean {
  return model.applications.need(unit.application).leader === unit.name;
}
