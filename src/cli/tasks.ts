/** What the commands that start, or wait for, tasks have in common. */
import { GrigriError } from "../base/errors.ts";
import { count } from "../base/names.ts";
import { isOver } from "../base/tasks.ts";
import type { Connection } from "../client/connection.ts";
import { lookAtTasks, type Subject, waitForTasks } from "../client/tasks.ts";
import type { LogLine, OperationReport, TaskReport } from "../protocol/tasks.ts";
import { duration, type Flag, type FlagValues, refuseTogether, toggle, usageError } from "./flags.ts";
import { emitDocument, emitPlain, formatFlags, utcFlag, zoneOf } from "./output.ts";
import { tagOf, targetOf, taskDocument } from "./render/tasks.ts";
import { wallTime, type Zone } from "./render/time.ts";
import { modelFlag, noteReconnecting, openModel } from "./session.ts";
import { note } from "./terminal.ts";

/** A negative duration is Juju's way to say something else. */
function waitFlag(help: string, negative: number | undefined): Flag<number | undefined> {
  const flag = duration(help);
  const read = (values: readonly string[]): number | undefined => {
    const ms = flag.read(values.map((value) => value.replace(/^-/, "")));
    return values.at(-1)?.startsWith("-") ? negative : ms;
  };
  return { ...flag, read };
}

export function startFlags(waitHelp: string): typeof commonStartFlags & { wait: Flag<number | undefined> } {
  return { ...commonStartFlags, wait: waitFlag(`${waitHelp}; -1s sets no limit`, Number.POSITIVE_INFINITY) };
}

const commonStartFlags = {
  ...modelFlag,
  ...formatFlags("plain", "json", "yaml"),
  ...utcFlag,
  background: toggle("Queue it, print its id, and do not wait"),
  "no-color": toggle("Use no colour (none ever is)"),
};

export const lookFlags = {
  ...modelFlag,
  ...utcFlag,
  wait: waitFlag("Wait this long for it to finish; 0 sets no limit", undefined),
  watch: toggle("Wait until it finishes"),
};

export function readId(word: string, kind: string): number {
  if (!/^\d{1,15}$/.test(word)) throw usageError(`"${word}" is not the id of ${kind}`, 'see "grigri operations"');
  return Number(word);
}

function noteLog(zone: Zone): (line: LogLine) => void {
  return ({ time, message }) => note(`${wallTime(time, zone).clock} ${message}`);
}

export async function lookOrWait(
  of: Subject["of"],
  word: string,
  flags: FlagValues<typeof lookFlags>,
): Promise<OperationReport> {
  refuseTogether(flags, ["wait", "watch"]);
  const id = readId(word, of === "task" ? "a task" : "an operation");
  const { connection, model } = await openModel(flags.model);
  const now = await lookAtTasks(connection, { model, id, of });
  if ((flags.wait === undefined && !flags.watch) || isOver(now.status)) return now;
  const how = { timeoutMs: flags.wait || Number.POSITIVE_INFINITY, log: noteLog(zoneOf(flags)) };
  return waitForTasks(connection, { model, id, of }, { ...how, onLost: noteReconnecting });
}

type Presentation = Readonly<{
  timeoutMs: number;
  /** Whether to say what it is waiting for. */
  narrates: boolean;
  plain(tasks: readonly TaskReport[]): string | Promise<string>;
}>;

/** Sees an operation that has just been queued to its end, and prints it. */
export async function attend(
  { connection, model }: Readonly<{ connection: Connection; model: string }>,
  queued: OperationReport,
  flags: FlagValues<typeof commonStartFlags>,
  { timeoutMs, narrates, plain }: Presentation,
): Promise<void> {
  const { format, output } = flags;
  if (flags.background) return announce(queued, flags);
  if (narrates) {
    const tasks = queued.tasks.map((task) => `  - task ${task.id} on ${tagOf(task)}\n`).join("");
    const waiting = `Waiting for task${queued.tasks.length > 1 ? "s" : ""} ${queued.tasks.map(({ id }) => id).join(", ")}...`;
    note(`Running operation ${queued.id} with ${count(queued.tasks.length, "task")}\n${tasks}\n${waiting}`);
  }
  const zone = zoneOf(flags);
  const unfinished = queued.tasks.map((task) => `${task.unit === null ? "machine" : "unit"} ${targetOf(task)}`);
  const how = { timeoutMs, unfinished, log: noteLog(zone), onLost: noteReconnecting };
  const done = await waitForTasks(connection, { model, id: queued.id, of: "operation" }, how);
  const documents = done.tasks.map((task) => [targetOf(task), taskDocument(done, task, zone)]);
  if (format === "plain") await emitPlain(await plain(done.tasks), output);
  else await emitDocument(Object.fromEntries(documents), { format, output });
  requireSuccess(done.tasks);
}

async function announce({ id, tasks }: OperationReport, flags: FlagValues<typeof commonStartFlags>): Promise<void> {
  const only = tasks.length === 1 ? tasks[0]?.id : undefined;
  note(`Scheduled operation ${id} with ${only === undefined ? count(tasks.length, "task") : `task ${only}`}`);
  if (only === undefined || flags.format !== "plain" || flags.output !== undefined) {
    const ids = Object.fromEntries(tasks.map((task) => [targetOf(task), { id: String(task.id) }]));
    await emitDocument(ids, { format: flags.format === "json" ? "json" : "yaml", output: flags.output });
  }
  note(`Check operation status with 'grigri show-operation ${id}'`);
  note(`Check task status with 'grigri show-task ${only ?? "ID"}'`);
}

/** As in Juju, an action that calls `action-fail` and exits with 0 does not fail the command. */
function requireSuccess(tasks: readonly TaskReport[]): void {
  const problems = tasks.flatMap(({ id, status, message, results }) => {
    const code = results["return-code"];
    if (code === 0) return [];
    const ending = code
      ? `with return code ${code}`
      : `${status === "failed" ? "failed" : `was ${status}`}: ${message}`;
    return [{ message: `- id "${id}" ${ending}` }];
  });
  if (problems.length === 0) return;
  // jubilant looks for "task failed".
  throw new GrigriError("hook-failed", `the following task${problems.length > 1 ? "s" : ""} failed:`, {
    problems,
    hint: 'for the details, run "grigri show-task ID"',
  });
}
