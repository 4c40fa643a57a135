/** Whom an agent's call acts for. */
import { GrigriError } from "../../base/errors.ts";
import type { UnitRow } from "../../model/entities.ts";
import type { TaskRow } from "../../model/task-rows.ts";
import { runningOn } from "../../model/tasks.ts";
import type { Model, Moment } from "../../model/world.ts";
import type { AgentCall, AgentParams, AgentResults } from "../../protocol/agent.ts";
import type { Context } from "../context.ts";

export type AgentContext = Context & Readonly<{ model: Model; machine: string; at: Moment }>;

export type AgentHandlers<Names extends AgentCall> = {
  [C in Names]: (context: AgentContext, params: AgentParams<C>) => AgentResults[C];
};

export function runningTask({ model, machine }: AgentContext, id: number): TaskRow | undefined {
  return runningOn(model, machine).find(({ run }) => run === id);
}

export function runningUnit(context: AgentContext, id: number): UnitRow {
  const run = context.model.runs.get(context.machine);
  const unit = run?.id === id ? run.unit : runningTask(context, id)?.unit;
  if (!unit) throw new GrigriError("conflict", "this hook has been cancelled");
  return context.model.units.need(unit);
}

export function runningLeader(context: AgentContext, id: number): UnitRow {
  const unit = runningUnit(context, id);
  if (!isLeader(context.model, unit)) throw new GrigriError("unauthorized", "this unit is not the leader");
  return unit;
}

export function isLeader(model: Model, unit: UnitRow): boolean {
  return model.applications.need(unit.application).leader === unit.name;
}
