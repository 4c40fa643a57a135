import { GrigriError } from "../base/errors.ts";
import type { LogLine, OperationReport } from "../protocol/tasks.ts";
import type { Connection } from "./connection.ts";
import { follow } from "./follow.ts";
import { longestTimeoutMs } from "./wait.ts";

export type Subject = Readonly<{ model: string; id: number; of: "operation" | "task" }>;

export interface TaskWait {
  /** Infinite for no limit. It counts from now, and ends the wait whatever the controller is doing. */
  readonly timeoutMs: number;
  /** Where the tasks are, for a time-out that comes before any news. */
  readonly unfinished?: readonly string[];
  log?(line: LogLine): void;
  onLost?(): void;
}

/** As it is now. */
export async function lookAtTasks(connection: Connection, subject: Subject): Promise<OperationReport> {
  for await (const { operation } of connection.stream("watch-operation", subject)) if (operation) return operation;
  throw new GrigriError("unavailable", "the controller is stopping", { hint: "try again in a moment" });
}

/** Once it is over. It outlasts a controller's restart. */
export async function waitForTasks(connection: Connection, subject: Subject, how: TaskWait): Promise<OperationReport> {
  let { unfinished = [`${subject.of} ${subject.id}`] } = how;
  let fromLine = 0;
  const signal =
    how.timeoutMs > longestTimeoutMs ? undefined : AbortSignal.timeout(Math.max(0, Math.ceil(how.timeoutMs)));
  const options = { signal, onLost: () => how.onLost?.() };
  for await (const event of follow(connection, "watch-operation", () => ({ ...subject, fromLine }), options)) {
    for (const line of event.log) {
      how.log?.(line);
      fromLine = line.line + 1;
    }
    if (event.operation && event.unfinished.length === 0) return event.operation;
    unfinished = event.unfinished;
  }
  throw new GrigriError("timeout", `timed out waiting for results from: ${unfinished.join(", ")}`, {
    hint: `to see how it ends, run: grigri show-${subject.of} ${subject.id} --watch`,
  });
}
