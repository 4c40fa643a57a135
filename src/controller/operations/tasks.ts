/** Queueing, listing, following and cancelling tasks. */

import { GrigriError } from "../../base/errors.ts";
import { applicationOf, compareNames } from "../../base/names.ts";
import { own } from "../../base/records.ts";
import { suggest } from "../../base/suggest.ts";
import { execAction, isOver, type TaskStatus, taskLimits } from "../../base/tasks.ts";
import { has, onModel } from "../../model/access.ts";
import { charmOf } from "../../model/applications.ts";
import type { OperationRow, TaskRow } from "../../model/task-rows.ts";
import { addOperation, dropTask, type Target } from "../../model/tasks.ts";
import type { Model } from "../../model/world.ts";
import type { LogLine, OperationReport, TaskEvents, TaskResults } from "../../protocol/tasks.ts";
import { settleParams } from "./action-params.ts";
import { follow } from "./follow.ts";
import {
  type CallContext,
  findApplication,
  findMachine,
  findModel,
  findUnit,
  type Handlers,
  type Params,
  requireLiveModel,
  type StreamHandlers,
} from "./operation.ts";

type Wanted = Pick<OperationRow, "action" | "params" | "parallel" | "executionGroup"> & { targets: Target[] };

/** An operation has the first of these that one of its tasks has. */
const telling: readonly TaskStatus[] = ["running", "aborting", "pending", "failed", "aborted", "cancelled"];

function logOf(model: Model, task: TaskRow): LogLine[] {
  return model.taskLogs.where("task", task.id).map(({ line, time, message }) => ({ line, time, message }));
}

function report(model: Model, operation: OperationRow, tasks: readonly TaskRow[], brief = false): OperationReport {
  const { id, action, params, enqueued } = operation;
  return {
    ...{ id, action, params: brief ? {} : params, enqueued },
    status: telling.find((status) => tasks.some((task) => task.status === status)) ?? "completed",
    tasks: tasks.map((task) => {
      const { id, machine, unit, status, started, completed, message } = task;
      const details = brief ? { results: {}, log: [] } : { results: task.results, log: logOf(model, task) };
      return { id, machine, unit, status, started, completed, message, ...details };
    }),
  };
}

/** A command and its output may hold any secret of the model, so only those who could run it see them. */
function shownTo({ world, caller }: CallContext, model: Model, operation: OperationReport): OperationReport {
  if (operation.action !== execAction || has(world, caller.user, "admin", onModel(model.row.uuid))) return operation;
  const tasks = operation.tasks.map(({ message, results: { "return-code": code }, ...task }) => ({
    ...task,
    message: message || "only the model's admins see a command and its output",
    results: code === undefined ? {} : { "return-code": code },
  }));
  return { ...operation, params: {}, tasks };
}

function enqueue(context: CallContext, name: string, decide: (model: Model) => Wanted): OperationReport {
  const model = findModel(context, name);
  try {
    requireLiveModel(model);
    const { targets, ...wanted } = decide(model);
    const distinct = [...new Map(targets.map((target) => [target.unit ?? target.machine, target])).values()];
    if (distinct.length === 0) throw new GrigriError("not-found", "there is no unit or machine to run it on");
    const operation = context.state.transact((at) => addOperation(model, { ...wanted, local: null }, distinct, at));
    return report(model, operation, model.tasks.where("operation", operation.id), true);
  } catch (error) {
    if (!(error instanceof GrigriError)) throw error;
    // jubilant takes "task failed", with nothing on standard output, to mean a bad target or action.
    throw GrigriError.fromJSON({ ...error.toJSON(), message: `the task failed to start: ${error.message}` });
  }
}

function targetOf(model: Model, unit: string): Target {
  const { name, machine } = findUnit(model, unit);
  return { machine, unit: name };
}

function decideRun(model: Model, { units, action, params }: Params<"run">): Wanted {
  const [application = "", other] = new Set(units.map(applicationOf));
  if (other !== undefined) throw new GrigriError("invalid", "all units must be of the same application");
  const targets = units.map((unit) => targetOf(model, unit));
  const { actions } = charmOf(model, application).definition;
  const spec = own(actions, action);
  if (!spec) {
    const hint = suggest(action, Object.keys(actions)) ?? "its charm has no actions";
    throw new GrigriError("not-found", `action "${action}" not defined on unit "${targets[0]?.unit}"`, { hint });
  }
  const { parallel, executionGroup, schema } = spec;
  return { targets, action, params: settleParams(action, schema, params), parallel, executionGroup };
}

function decideExec(model: Model, params: Params<"exec">): Wanted {
  const { command, timeoutMs, parallel, executionGroup } = params;
  const machines = params.all ? model.machines.keys().sort(compareNames) : params.machines;
  const units = params.applications.flatMap((name) =>
    model.units.where("application", findApplication(model, name).name).map((unit) => unit.name),
  );
  const targets = [
    ...[...units, ...params.units].map((unit) => targetOf(model, unit)),
    ...machines.map((id) => ({ machine: findMachine(model, id).id, unit: null })),
  ];
  return { targets, action: execAction, params: { command, timeout: timeoutMs * 1e6 }, parallel, executionGroup };
}

function missing(model: Model, kind: "operation" | "task", id: number): GrigriError {
  const other = kind === "task" ? model.operations.get(id) && "operation" : model.tasks.get(id) && "task";
  const hint = other
    ? `that is the id of ${other === "task" ? "a" : "an"} ${other}: see "grigri show-${other} ${id}"`
    : `"grigri operations" lists those that are kept, at most ${taskLimits.operations}`;
  return new GrigriError("not-found", `${kind} ${id} not found`, { hint });
}

function findTask(model: Model, id: number): TaskRow {
  const task = model.tasks.get(id);
  if (!task) throw missing(model, "task", id);
  return task;
}

export const taskOperations: Handlers<keyof TaskResults> = {
  actions(context, params) {
    const model = findModel(context, params.model);
    return charmOf(model, findApplication(model, params.application).name).definition.actions;
  },

  run: (context, params) => enqueue(context, params.model, (model) => decideRun(model, params)),

  exec: (context, params) => enqueue(context, params.model, (model) => decideExec(model, params)),

  operations(context, { model: name, applications, machines, actions, statuses, offset, limit, brief, ...params }) {
    const model = findModel(context, name);
    // Any other name may be of a unit that has gone.
    const units = params.units.map((unit) => (unit.endsWith("/leader") ? findUnit(model, unit).name : unit));
    const allows = <T>(wanted: readonly T[], value: T): boolean => wanted.length === 0 || wanted.includes(value);
    const anywhere = applications.length + units.length + machines.length === 0;
    const isTarget = ({ unit, machine }: TaskRow): boolean =>
      unit === null ? machines.includes(machine) : units.includes(unit) || applications.includes(applicationOf(unit));
    const matches = model.operations.all().flatMap((operation) => {
      if (operation.local || !allows(actions, operation.action)) return [];
      const tasks = model.tasks.where("operation", operation.id);
      const fits = (anywhere || tasks.some(isTarget)) && allows(statuses, report(model, operation, tasks, true).status);
      return fits ? [{ operation, tasks }] : [];
    });
    const page = matches.slice(offset, offset + limit);
    return {
      operations: page.map(({ operation, tasks }) => shownTo(context, model, report(model, operation, tasks, brief))),
      truncated: matches.length > offset + limit,
    };
  },

  "cancel-task"(context, params) {
    const model = findModel(context, params.model);
    return context.state.transact((at) =>
      [...new Set(params.tasks)].map((id) => {
        const task = findTask(model, id);
        const operation = model.operations.need(task.operation);
        if (isOver(task.status)) throw new GrigriError("conflict", `cannot cancel task ${id}: it is ${task.status}`);
        // A `juju-exec` that waits on the machine hears of its end only through its agent.
        if (task.run === null && operation.local) throw missing(model, "task", id);
        if (task.run === null) dropTask(model, task, "a user cancelled it", at);
        else model.tasks.update(task, { status: "aborting" });
        return report(model, operation, [model.tasks.need(id)], true);
      }),
    );
  },
};

export const taskFeeds: StreamHandlers<keyof TaskEvents> = {
  "watch-operation"(context, params, signal) {
    const { id, of } = params;
    const { uuid } = findModel(context, params.model).row;
    let { fromLine } = params;
    let isFirst = true;
    const tasksIn = (model: Model | undefined): TaskRow[] =>
      (of === "task" ? [model?.tasks.get(id) ?? []].flat() : model?.tasks.where("operation", id)) ?? [];
    const look = (): TaskEvents["watch-operation"] => {
      const model = findModel(context, params.model);
      const tasks = tasksIn(model);
      const [first, second] = tasks;
      if (!first) throw missing(model, of, id);
      const unfinished = tasks
        .filter(({ status }) => !isOver(status))
        .map(({ unit, machine }) => (unit === null ? `machine ${machine}` : `unit ${unit}`));
      const log = second ? [] : logOf(model, first).filter(({ line }) => line >= fromLine);
      fromLine = Math.max(fromLine, ...log.map(({ line }) => line + 1));
      const whole = isFirst || unfinished.length === 0;
      isFirst = false;
      return {
        unfinished,
        log,
        ...(whole && {
          operation: shownTo(context, model, report(model, model.operations.need(first.operation), tasks)),
        }),
      };
    };
    return follow(context, signal, {
      concerns: (models) => models.has(uuid),
      urgent: () => tasksIn(context.world.model(uuid)).every(({ status }) => isOver(status)),
      look,
      isLast: ({ unfinished }) => unfinished.length === 0,
    });
  },
};
