/** Operations and tasks, in the shapes that Juju prints. */
import { compareNames, machineTag, unitTag } from "../../base/names.ts";
import { without } from "../../base/records.ts";
import { isOver, outputOf, type Values } from "../../base/tasks.ts";
import type { OperationReport, TaskReport } from "../../protocol/tasks.ts";
import { table } from "./table.ts";
import { printable } from "./text.ts";
import { utcZone, wallTime, type Zone } from "./time.ts";

type Times = Readonly<Record<"enqueued" | "started" | "completed", number | null>>;

const taskIdsShown = 5;
const outputKeys = ["return-code", "stdout", "stderr", "stdout-encoding", "stderr-encoding"];

export function targetOf({ unit, machine }: TaskReport): string {
  return unit ?? machine;
}

export function tagOf({ unit, machine }: TaskReport): string {
  return unit === null ? machineTag(machine) : unitTag(unit);
}

/** As Go writes a time, to the second: `2024-03-23 12:36:37 +0000 UTC`. */
function goTime(time: number, zone: Zone): string {
  const { date, clock, offset } = wallTime(time, zone);
  const digits = offset.replace(":", "");
  return `${date} ${clock} ${offset === "Z" ? "+0000 UTC" : `${digits} ${digits}`}`;
}

function timing({ enqueued, started, completed }: Times, zone: Zone): Values {
  const known = Object.entries({ enqueued, started, completed }).flatMap(([key, time]) =>
    time === null ? [] : [[key, goTime(time, zone)]],
  );
  return Object.fromEntries(known);
}

function timesOf({ enqueued, status, tasks }: OperationReport): Times {
  const stamps = (key: "started" | "completed"): number[] => tasks.flatMap((task) => task[key] ?? []);
  const [starts, ends] = [stamps("started"), isOver(status) ? stamps("completed") : []];
  return {
    enqueued,
    started: starts.length > 0 ? Math.min(...starts) : null,
    completed: ends.length > 0 ? Math.max(...ends) : null,
  };
}

/** The fields that are left out when they are empty. */
function details({ log, message, results }: TaskReport, zone: Zone): Values {
  return {
    ...(log.length > 0 && { log: log.map(({ time, message }) => `${goTime(time, zone)} ${message}`) }),
    ...(message !== "" && { message }),
    ...(Object.keys(results).length > 0 && { results }),
  };
}

export function taskDocument({ enqueued }: OperationReport, task: TaskReport, zone: Zone): Values {
  return {
    id: String(task.id),
    ...details(task, zone),
    status: task.status,
    timing: timing({ ...task, enqueued }, zone),
    [task.unit === null ? "machine" : "unit"]: targetOf(task),
  };
}

function summaryOf({ action, tasks }: OperationReport): string {
  return `${action} run on ${tasks.map(tagOf).join(",")}`;
}

export function operationDocument(operation: OperationReport, zone: Zone): Values {
  const { action, params, status, enqueued } = operation;
  const tasks = operation.tasks.map((task) => [
    task.id,
    { host: targetOf(task), status: task.status, timing: timing({ ...task, enqueued }, zone), ...details(task, zone) },
  ]);
  return {
    summary: summaryOf(operation),
    status,
    action: { name: action, parameters: params },
    timing: timing(timesOf(operation), zone),
    tasks: Object.fromEntries(tasks),
  };
}

export function cancelledDocument({ action }: OperationReport, task: TaskReport): Values {
  const { date, clock } = wallTime(task.completed ?? 0, utcZone);
  return {
    action,
    "completed at": task.completed === null ? "n/a" : `${date} ${clock}`,
    id: String(task.id),
    status: task.status,
    [task.unit === null ? "machine" : "unit"]: targetOf(task),
  };
}

export function operationTable(operations: readonly OperationReport[], zone: Zone): string {
  const show = (time: number | null): string => {
    const { date, clock } = wallTime(time ?? 0, zone);
    return time === null ? "" : `${date}T${clock}`;
  };
  const rows = operations.map((operation) => {
    const { started, completed } = timesOf(operation);
    const ids = operation.tasks.map(({ id }) => id);
    const shown = ids.slice(0, taskIdsShown).join(",") + (ids.length > taskIdsShown ? "..." : "");
    return [operation.id, operation.status, show(started), show(completed), shown, summaryOf(operation)];
  });
  return table(["ID", "Status", "Started", "Finished", "Task IDs", "Summary"], rows, { right: ["ID"] });
}

/** A byte that is not UTF-8 becomes U+FFFD, so that one of them does not turn a whole log into base64. */
function printed({ results }: TaskReport): string {
  const streams = [outputOf(results, "stdout"), outputOf(results, "stderr")].map(String);
  return streams.map((text) => (text === "" || text.endsWith("\n") ? text : `${text}\n`)).join("");
}

/** What the commands printed, under their targets' names if there are several. */
export function plainExec(tasks: readonly TaskReport[]): string {
  const sorted = tasks.toSorted((a, b) => compareNames(targetOf(a), targetOf(b)));
  return sorted.map((task) => (tasks.length > 1 ? `${targetOf(task)}:\n${printed(task)}\n` : printed(task))).join("");
}

/** One task's failure, results and output, or a YAML map of several tasks'. */
export async function plainActions(tasks: readonly TaskReport[]): Promise<string> {
  const yaml = async (value: Values): Promise<string> =>
    Object.keys(value).length === 0 ? "" : (await import("../../charm/yaml.ts")).writeYaml(value);
  const resultsOf = (task: TaskReport): Promise<string> => yaml(without(task.results, outputKeys));
  const [task, second] = tasks;
  if (task && !second) {
    const { id, status } = task;
    // Unlike the output, this is for a person, who may be reading through a pipe.
    const message = printable(task.message);
    const failure = status === "failed" ? `Action id ${id} failed: ${message}\n` : undefined;
    const state = status === "completed" ? "" : `Task ${id} ${status}${message && `: ${message}`}\n`;
    return (failure ?? state) + (await resultsOf(task)) + printed(task);
  }
  const entries = tasks.map(async (each) => {
    const { id, status, message } = each;
    const output = (await resultsOf(each)) + printed(each);
    return [targetOf(each), { id: String(id), ...(message !== "" && { message }), output, status }];
  });
  return yaml(Object.fromEntries(await Promise.all(entries)));
}
