/** An agent's calls about the tasks on its machine. */
import { GrigriError } from "../../base/errors.ts";
import type { RelationHook } from "../../base/hooks.ts";
import { applicationOf } from "../../base/names.ts";
import { own, without } from "../../base/records.ts";
import { execAction } from "../../base/tasks.ts";
import type { UnitRow } from "../../model/entities.ts";
import { membershipsOf, sideOf } from "../../model/relations.ts";
import { commitWrites } from "../../model/runs.ts";
import { addOperation, askForReboot, endTask, logInTask } from "../../model/tasks.ts";
import type { Model } from "../../model/world.ts";
import type { AgentParams } from "../../protocol/agent.ts";
import { limits } from "../../protocol/wire.ts";
import { type AgentHandlers, runningTask } from "./caller.ts";
import { admitWrites } from "./writes.ts";

export const taskHandlers: AgentHandlers<"finish-task" | "action-log" | "exec"> = {
  "finish-task"(context, { run, outcome: { writes, reboot, status, message, results } }) {
    const { model, machine, at } = context;
    const task = runningTask(context, run);
    if (!task) return null;
    const unit = model.units.get(task.unit ?? "");
    const refusal = unit && writes && admitWrites(context, unit, writes);
    if (unit && writes && !refusal) commitWrites(model, unit, writes);
    if (unit && reboot && !refusal) askForReboot(model, machine, unit.name);
    const failure = refusal ? `cannot commit its changes: ${refusal}` : null;
    // Without its return code of 0, by which clients would take it for a success.
    if (failure)
      endTask(model, task, { status: "failed", message: failure, results: without(results, ["return-code"]) }, at);
    else endTask(model, task, { status, message, results }, at);
    return failure;
  },

  "action-log"(context, { run, line, message }) {
    const task = runningTask(context, run);
    if (!task) throw new GrigriError("conflict", "this action has been cancelled");
    const entry = { task: task.id, line, time: context.at.wall, message: message.slice(0, limits.statusLength) };
    logInTask(context.model, entry);
    return null;
  },

  exec({ model, machine, at }, params) {
    const { ticket, command } = params;
    if (model.operations.first("ticket", ticket)) return null;
    if (model.row.teardown) throw new GrigriError("conflict", "the model is being destroyed");
    const unit = model.units.get(params.unit ?? "");
    if (params.unit !== null && unit?.machine !== machine)
      throw new GrigriError("not-found", `unit "${params.unit}" not found on this machine`);
    const local = { ticket, relation: unit && params.relation ? relationOf(model, unit, params.relation) : null };
    const wanted = { action: execAction, params: { command }, parallel: false, executionGroup: "", local };
    addOperation(model, wanted, [{ machine, unit: params.unit }], at);
    return null;
  },
};

/** What the relation tools of a `juju-exec -r` default to. */
function relationOf(model: Model, unit: UnitRow, asked: NonNullable<AgentParams<"exec">["relation"]>): RelationHook {
  const found = membershipsOf(model, unit).find(({ relation }) => relation.id === asked.id);
  if (!found) throw new GrigriError("not-found", `unknown relation id: ${asked.id}`);
  const { known } = found.member;
  const side = sideOf(found.relation, unit.application);
  const [only, another] = Object.keys(known);
  const possible = `possibilities are [${Object.keys(known).join(" ")}]`;
  const application = asked.remoteApplication ?? applicationOf(asked.remoteUnit ?? side.remoteApplication);
  if (!asked.force) {
    if (asked.remoteUnit !== undefined && own(known, asked.remoteUnit) === undefined)
      throw new GrigriError("not-found", `unknown remote unit ${asked.remoteUnit}; ${possible}`);
    if (application !== side.remoteApplication)
      throw new GrigriError("not-found", `the remote application is ${side.remoteApplication}, not ${application}`);
    if (asked.remoteUnit === undefined && asked.remoteApplication === undefined && another !== undefined)
      throw new GrigriError("invalid", `ambiguous remote unit; ${possible}`);
  }
  const inferred = asked.force || asked.remoteApplication !== undefined ? undefined : only;
  const remoteUnit = asked.remoteUnit ?? inferred;
  return {
    kind: "relation-changed",
    relation: asked.id,
    endpoint: side.endpoint,
    remoteApplication: application,
    ...(remoteUnit !== undefined && { remoteUnit }),
  };
}
