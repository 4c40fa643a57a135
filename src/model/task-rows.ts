/** Actions and commands that were asked for, and the reboots that charms have asked for. Times are wall time. */
import type { RelationHook } from "../base/hooks.ts";
import { isOver, type TaskStatus, type Values } from "../base/tasks.ts";
import { spec } from "./table.ts";

/** One action or command, with a task for each of its targets. */
export type OperationRow = Readonly<{
  id: number;
  action: string;
  params: Values;
  /** Its tasks do not take the machine lock. */
  parallel: boolean;
  /** On a machine, the tasks of one group take turns. Empty for none. */
  executionGroup: string;
  enqueued: number;
  /** Set if `juju-exec` asked for it on the machine. No user sees such an operation, and it goes when it is over. */
  local: Readonly<{ ticket: string; relation: RelationHook | null }> | null;
  /** Roughly the characters that it and its finished tasks hold. */
  size: number;
}>;

/** It outlives its unit and its machine. */
export type TaskRow = Readonly<{
  id: number;
  operation: number;
  machine: string;
  /** Null for a command on the machine itself. */
  unit: string | null;
  status: TaskStatus;
  /** From the same sequence as the ids of hooks' runs, once it has started. */
  run: number | null;
  started: number | null;
  /** Stays null if it ended because its unit or machine went. */
  completed: number | null;
  message: string;
  results: Values;
}>;

/** From `action-log`. The agent numbers a task's lines from 0, so that a repeated call adds nothing. */
export type TaskLogRow = Readonly<{ task: number; line: number; time: number; message: string }>;

/** Nothing starts on the machine until it has left this boot. */
export type RebootRow = Readonly<{ machine: string; boot: string; askedBy: string }>;

export function logKey(task: number, line: number): string {
  return `${task} ${line}`;
}

export const taskSpecs = {
  operations: spec<OperationRow, "ticket">((row) => row.id, { ticket: (row) => [row.local?.ticket ?? null] }),
  tasks: spec<TaskRow, "operation" | "unfinished">((row) => row.id, {
    operation: (row) => [row.operation],
    unfinished: (row) => [isOver(row.status) ? null : row.machine],
  }),
  taskLogs: spec<TaskLogRow, "task">((row) => logKey(row.task, row.line), { task: (row) => [row.task] }),
  reboots: spec<RebootRow>((row) => row.machine),
};
