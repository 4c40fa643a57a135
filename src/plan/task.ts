/**
 * When tasks start. A unit does one thing at a time, so its own planner starts its tasks between its hooks. What is
 * left falls to the machine's `tasks` key: commands for the machine itself, reboots, and teardown.
 */
import { formatDuration } from "../base/duration.ts";
import type { UnitRow } from "../model/entities.ts";
import type { TaskRow } from "../model/task-rows.ts";
import { describeTask, isJujuExec, lockingTaskOn, runningOn, runningTaskOf, unfinishedOn } from "../model/tasks.ts";
import type { Change, ModelView } from "../model/world.ts";
import { nextHook } from "./next-hook.ts";
import { absenceOf } from "./sighting.ts";
import { act, deadline, type Key, rest, type Step, type View, type Wait, wait } from "./step.ts";

export type TaskAction = Readonly<{ do: "start-task" | "drop-task"; task: number }> | Readonly<{ do: "end-reboot" }>;

/** The hooks that go before a task. Juju's, and `upgrade-charm`, so that a task runs the charm that it was checked against. */
const urgentHooks = /^(start|relation-created|leader-|secret-|upgrade-charm)/;

const tasksKey = (machine: string): Key => ({ kind: "tasks", name: machine });
const keyOf = ({ unit, machine }: TaskRow): Key => (unit === null ? tasksKey(machine) : { kind: "unit", name: unit });

export function planMachineTasks(view: View, machine: string): Step {
  const { model } = view;
  const { teardown } = model.row;
  const reboot = model.reboots.get(machine);
  if (reboot) {
    if (teardown) return act({ do: "end-reboot" }, "the model is being destroyed");
    if (model.machines.need(machine).facts?.boot !== reboot.boot) return act({ do: "end-reboot" }, "it has rebooted");
    const ahead = lockingTaskOn(model, machine);
    if (ahead) return waitForTask(view, ahead, `the reboot that ${reboot.askedBy} asked for is due, but it is `);
    return wait(`machine ${machine} is rebooting, as ${reboot.askedBy} asked`, {
      next: `if this lasts, read /var/log/juju/machine-${machine}.log on it`,
    });
  }
  const tasks = unfinishedOn(model, machine);
  const [first] = tasks;
  if (teardown && first) {
    const pending = tasks.find(({ run }) => run === null);
    const until = deadline(view, teardown.graceMs, teardown.startedAt);
    if (pending || teardown.force || view.now >= until)
      return act({ do: "drop-task", task: (pending ?? first).id }, "the model is being destroyed");
    const reason = `running ${describeTask(model, first)}; aborting it in ${formatDuration(until - view.now)}`;
    return wait(reason, { until, next: "repeat the command with --force to abort it now" });
  }
  const own = tasks.filter(({ unit }) => unit === null);
  const running = own.find(({ run }) => run !== null);
  const queue = planQueue(view, own);
  return running && queue?.is !== "action" ? waitForTask(view, running) : (queue ?? rest);
}

/** Undefined if the unit has no task, or has a hook to run first. It is running no hook. */
export function planUnitTasks(view: View, unit: UnitRow): Step | undefined {
  const { model } = view;
  const running = runningTaskOf(model, unit);
  if (running) return waitForTask(view, running);
  const own = unfinishedOn(model, unit.machine).filter((task) => task.unit === unit.name);
  if (own.length === 0 || model.row.teardown) return undefined;
  if (unit.failure) return planQueue(view, own);
  if (unit.stage !== "started" && unit.stage !== "stopped") return undefined;
  const due = nextHook(model, unit)?.hook.kind;
  if (due === undefined) return planQueue(view, own);
  if (urgentHooks.test(due)) return undefined;
  // Daemons that call `juju-exec` in a loop would otherwise keep the hooks waiting for ever.
  const byUsers = own.filter((task) => !isJujuExec(model, task));
  return planQueue(view, byUsers);
}

/** Starts the oldest that can start, or says why the oldest cannot. */
function planQueue(view: View, tasks: readonly TaskRow[]): Step | undefined {
  let oldest: Wait | undefined;
  for (const task of tasks.filter(({ run }) => run === null)) {
    const obstacle = waitToStart(view, task);
    if (!obstacle) return act({ do: "start-task", task: task.id }, `${describeTask(view.model, task)} was asked for`);
    oldest ??= obstacle;
  }
  return oldest;
}

function waitToStart(view: View, task: TaskRow): Wait | undefined {
  const { model } = view;
  const { parallel, executionGroup } = model.operations.need(task.operation);
  const due = `${describeTask(model, task)} is due`;
  const obstacle = waitForMachine(view, task.machine, due, !parallel);
  if (obstacle || executionGroup === "") return obstacle;
  const isInGroup = (other: TaskRow): boolean =>
    model.operations.need(other.operation).executionGroup === executionGroup;
  const ahead = runningOn(model, task.machine).find(isInGroup);
  return ahead && wait(`${due}, but task ${ahead.id} of group "${executionGroup}" is running`, { on: keyOf(ahead) });
}

/** What keeps a hook or a task, which is `due`, off its machine. */
export function waitForMachine(view: View, machine: string, due: string, needsLock = true): Wait | undefined {
  const { model } = view;
  if (model.reboots.get(machine)) return wait(`${due}, but machine ${machine} is rebooting`, { on: tasksKey(machine) });
  if (view.awaySince(machine) !== null)
    return wait(`${due}, but machine ${machine} is not ready`, { on: absenceOf(view, machine) });
  if (!needsLock) return undefined;
  const unit = model.runs.get(machine)?.unit;
  if (unit) return wait(`${due}, but ${unit} holds the machine lock`, { on: { kind: "unit", name: unit } });
  const task = lockingTaskOn(model, machine);
  return task && wait(`${due}, but task ${task.id} holds the machine lock`, { on: keyOf(task) });
}

function waitForTask(view: View, task: TaskRow, lead = ""): Wait {
  const doing = `${lead}${task.status} ${describeTask(view.model, task)}`;
  if (view.model.row.teardown) return wait(doing, { on: tasksKey(task.machine) });
  if (view.awaySince(task.machine) !== null)
    return wait(`${doing}, but its agent is away`, { on: absenceOf(view, task.machine) });
  return wait(doing, { next: `"grigri cancel-task ${task.id}" ends it` });
}

export function wokenByTasks(model: ModelView, change: Change): Key[] {
  if (change.table === "runs") return change.after ? [] : taskKeysOn(model, change.key);
  if (change.table !== "tasks" && change.table !== "reboots") return [];
  const machine = (change.after ?? change.before)?.machine ?? "";
  // As when a hook frees the lock, whoever has waited longest is asked first.
  const queue = model.units.where("machine", machine).sort((a, b) => a.lastRun - b.lastRun);
  const units = queue.map(({ name }): Key => ({ kind: "unit", name }));
  // The machine's own commands take turns with its units, so that a stream of them cannot keep hooks waiting.
  const hadTurn = change.table === "tasks" && change.before?.unit === null;
  return hadTurn ? [...units, tasksKey(machine)] : [tasksKey(machine), ...units];
}

export function taskKeysOn(model: ModelView, machine: string): Key[] {
  return model.tasks.first("unfinished", machine) || model.reboots.get(machine) ? [tasksKey(machine)] : [];
}
