/** Actions and commands: an operation is what a user asked for, and has a task for each target. */
import * as z from "zod";
import { type TaskStatus, taskStatuses, type Values } from "../base/tasks.ts";
import type { ActionSpec } from "../charm/definition.ts";
import { listOf, mapOf } from "./collections.ts";
import { flag, model, names, text } from "./fields.ts";

const id = z.int().min(0);
const some = names.default([]);

export const taskCalls = {
  actions: z.object({ model, application: text }),
  /** Either every unit gets its task, or none does. */
  run: z.object({ model, units: names.min(1), action: text, params: mapOf(z.string(), z.unknown()).default({}) }),
  exec: z.object({
    model,
    command: z.string().min(1),
    /** Every machine. */
    all: flag,
    machines: some,
    applications: some,
    units: some,
    /** The command is killed after running for this long. 0 sets no limit. */
    timeoutMs: z
      .int()
      .min(0)
      .max(2 ** 31 - 1)
      .default(0),
    parallel: z.boolean().default(true),
    executionGroup: text.default(""),
  }),
  /** Those with a task on any of the targets, oldest first. An empty list selects everything. */
  operations: z.object({
    model,
    applications: some,
    units: some,
    machines: some,
    actions: some,
    statuses: z.array(z.enum(taskStatuses)).default([]),
    offset: id.default(0),
    limit: id.default(50),
    /** Leaves out the parameters, results and logs. */
    brief: flag,
  }),
  "cancel-task": z.object({ model, tasks: listOf(id, 10_000) }),
};

export const taskStreams = {
  /** Follows an operation, or with `task` one task, and ends after the event in which that is over. */
  "watch-operation": z.object({
    model,
    id,
    of: z.enum(["operation", "task"]),
    /** The first line of the log that is wanted. */
    fromLine: id.default(0),
  }),
};

export type LogLine = Readonly<{ line: number; time: number; message: string }>;

/** Times are ms since 1970. */
export type TaskReport = Readonly<{
  id: number;
  machine: string;
  unit: string | null;
  status: TaskStatus;
  started: number | null;
  completed: number | null;
  message: string;
  results: Values;
  log: readonly LogLine[];
}>;

export type OperationReport = Readonly<{
  id: number;
  action: string;
  params: Values;
  status: TaskStatus;
  enqueued: number;
  tasks: readonly TaskReport[];
}>;

export interface TaskResults {
  actions: Readonly<Record<string, ActionSpec>>;
  run: OperationReport;
  exec: OperationReport;
  operations: { readonly operations: readonly OperationReport[]; readonly truncated: boolean };
  /** An operation for each task, holding only that one. */
  "cancel-task": readonly OperationReport[];
}

export interface TaskEvents {
  "watch-operation": {
    /** In the first event and the last. */
    readonly operation?: OperationReport;
    /** Where its unfinished tasks are, as in `unit web/0`. */
    readonly unfinished: readonly string[];
    /** New lines, if there is only one task. */
    readonly log: readonly LogLine[];
  };
}
