/** A task's life: queued, started, over, and at last forgotten. */
import { GrigriError } from "../base/errors.ts";
import { execAction, isOver, taskLimits, type Values } from "../base/tasks.ts";
import type { UnitRow } from "./entities.ts";
import { endTrustedRun, recordTrustedRun } from "./firewall-record.ts";
import { logKey, type OperationRow, type TaskLogRow, type TaskRow } from "./task-rows.ts";
import { type Model, type ModelView, type Moment, nextNumber } from "./world.ts";

export type Target = Pick<TaskRow, "machine" | "unit">;
export type Ending = Pick<TaskRow, "status" | "message"> & Partial<Pick<TaskRow, "results">>;

/** Operations and tasks share one sequence, which starts at 1. */
const nextId = (model: Model): number => nextNumber(model, "task") + 1;

/** In the order in which they were queued, which the index loses when a transaction is undone. */
export function unfinishedOn(model: ModelView, machine: string): TaskRow[] {
  return model.tasks.where("unfinished", machine).sort((a, b) => a.id - b.id);
}

export function runningOn(model: ModelView, machine: string): TaskRow[] {
  return unfinishedOn(model, machine).filter(({ run }) => run !== null);
}

/** The task that holds the machine lock. */
export function lockingTaskOn(model: ModelView, machine: string): TaskRow | undefined {
  return runningOn(model, machine).find(({ operation }) => !model.operations.need(operation).parallel);
}

export function isJujuExec(model: ModelView, task: TaskRow): boolean {
  return model.operations.need(task.operation).local !== null;
}

export function runningTaskOf(model: ModelView, { name, machine }: UnitRow): TaskRow | undefined {
  return runningOn(model, machine).find(({ unit }) => unit === name);
}

/** As in `action backup (task 2)`. */
export function describeTask(model: ModelView, task: TaskRow): string {
  const { action, local } = model.operations.need(task.operation);
  return `${action !== execAction ? `action ${action}` : local ? execAction : "a command"} (task ${task.id})`;
}

export function addOperation(
  model: Model,
  wanted: Omit<OperationRow, "id" | "enqueued" | "size">,
  targets: readonly Target[],
  at: Moment,
): OperationRow {
  const size = JSON.stringify(wanted.params).length;
  if (size > taskLimits.valueCharacters)
    throw new GrigriError("too-large", `the parameters are larger than ${taskLimits.valueCharacters / 2 ** 20} MiB`);
  const operation = model.operations.put({ ...wanted, id: nextId(model), enqueued: at.wall, size });
  for (const { machine, unit } of targets) {
    if (unfinishedOn(model, machine).length >= taskLimits.unfinishedPerMachine) {
      const message = `machine ${machine} already has ${taskLimits.unfinishedPerMachine} unfinished tasks`;
      throw new GrigriError("conflict", message, { hint: 'see "grigri operations --status pending,running"' });
    }
    const unstarted = { status: "pending", run: null, started: null, completed: null, message: "" } as const;
    model.tasks.put({ ...unstarted, id: nextId(model), operation: operation.id, machine, unit, results: {} });
  }
  if (!wanted.local) prune(model);
  return operation;
}

/** Only when an operation is added, so that a result stays until someone has had the time to read it. */
function prune(model: Model): void {
  const oldestFirst = model.operations.all();
  let size = oldestFirst.reduce((sum, operation) => sum + operation.size, 0);
  const fits = (): boolean =>
    size <= taskLimits.keptCharacters &&
    model.operations.size <= taskLimits.operations &&
    model.tasks.size <= taskLimits.tasks;
  for (const operation of oldestFirst) {
    if (fits()) return;
    if (!model.tasks.where("operation", operation.id).every(({ status }) => isOver(status))) continue;
    size -= operation.size;
    forgetOperation(model, operation);
  }
}

function forgetOperation(model: Model, operation: OperationRow): void {
  for (const task of model.tasks.where("operation", operation.id)) {
    for (const line of model.taskLogs.where("task", task.id)) model.taskLogs.delete(line);
    model.tasks.delete(task);
  }
  model.operations.delete(operation);
}

export function startTask(model: Model, task: TaskRow, at: Moment): void {
  const run = nextNumber(model, "run");
  if (task.unit !== null) {
    model.units.update(model.units.need(task.unit), { lastRun: run, since: at.wall });
    recordTrustedRun(model, { id: run, unit: task.unit, hook: describeTask(model, task) }, at);
  }
  model.tasks.update(task, { status: "running", run, started: at.wall });
}

export function logInTask(model: Model, entry: TaskLogRow): void {
  if (model.taskLogs.get(logKey(entry.task, entry.line))) return;
  model.taskLogs.delete(model.taskLogs.get(logKey(entry.task, entry.line - taskLimits.logLines)));
  model.taskLogs.put(entry);
}

export function endTask(model: Model, task: TaskRow, { results = {}, ...ending }: Ending, at?: Moment): void {
  const operation = model.operations.need(task.operation);
  if (at && task.run !== null && task.unit !== null) {
    model.units.update(model.units.need(task.unit), { since: at.wall });
    endTrustedRun(model, task.run, at);
  }
  if (operation.local) {
    forgetOperation(model, operation);
    return;
  }
  const log = model.taskLogs.where("task", task.id);
  const sizeWith = (values: Values, lines: readonly TaskLogRow[]): number =>
    lines.reduce((sum, { message }) => sum + message.length, ending.message.length + JSON.stringify(values).length);
  // Pruning takes only whole operations, and one with many targets could fill the controller's memory by itself.
  const fits = operation.size + sizeWith(results, log) <= taskLimits.keptCharacters;
  const kept = fits ? results : withoutOutput(results);
  if (!fits) for (const line of log) model.taskLogs.delete(line);
  model.operations.update(operation, { size: operation.size + sizeWith(kept, fits ? log : []) });
  model.tasks.update(task, { ...ending, results: kept, completed: at?.wall ?? null });
}

function withoutOutput({ "return-code": code }: Values): Values {
  const stderr = `[results dropped: an operation keeps at most ${taskLimits.keptCharacters / 2 ** 20} MiB]\n`;
  return { ...(typeof code === "number" && { "return-code": code }), stderr };
}

/** Ends a task without its agent's word. If it is running, the agent kills it on finding it no longer assigned. */
export function dropTask(model: Model, task: TaskRow, message: string, at?: Moment): void {
  endTask(model, task, { status: task.run === null ? "cancelled" : "aborted", message }, at);
}

export function forgetUnitTasks(model: Model, unit: UnitRow): void {
  for (const task of unfinishedOn(model, unit.machine))
    if (task.unit === unit.name) dropTask(model, task, `unit ${unit.name} was removed`);
}

export function abandonTasksOn(model: Model, machine: string): void {
  for (const task of unfinishedOn(model, machine)) dropTask(model, task, `machine ${machine} was removed or replaced`);
  model.reboots.delete(model.reboots.get(machine));
}

/** A teardown takes no reboot, since it could wait for ever for the machine to come back. */
export function askForReboot(model: Model, machine: string, askedBy: string): boolean {
  if (model.row.teardown) return false;
  model.reboots.put({ machine, boot: model.machines.need(machine).facts?.boot ?? "", askedBy });
  return true;
}
