/** The one run of an action or a command, from fetching its charm to its outcome in Juju's terms. */

import { formatDuration } from "../base/duration.ts";
import { describeError } from "../base/errors.ts";
import { longestLogMessage } from "../base/log.ts";
import type { Cancel } from "../base/ports.ts";
import { execAction, type Values } from "../base/tasks.ts";
import { cut } from "../base/text.ts";
import type { TaskOutcome, TaskRun } from "../protocol/agent.ts";
import { Execution, type Services } from "./execution.ts";
import type { TaskExit } from "./ports.ts";
import type { Secrets } from "./secrets.ts";
import { RunningAction } from "./tools/actions.ts";

const exitMs = 2000;

export function failedTask(message: string, results: TaskOutcome["results"] = {}): TaskOutcome {
  return { status: "failed", message: cut(message, longestLogMessage), results };
}

/** An action's results and standard output are its answer, which may be a password. Its errors and traces are a log. */
function withErrorsMasked(output: Values, secrets: Secrets): Values {
  if (typeof output.stderr !== "string") return output;
  const masked = output["stderr-encoding"] ? btoa(secrets.mask(atob(output.stderr))) : secrets.mask(output.stderr);
  return { ...output, stderr: masked };
}

/** Never rejects. Its processes have been killed if it was cut short. */
export async function runTask(task: TaskRun, services: Services, cancel: AbortController): Promise<TaskOutcome> {
  const { runner, saved, clock } = services.ports;
  const { signal } = cancel;
  const execution = new Execution(services, signal);
  const action = task.action === execAction ? undefined : new RunningAction(task.params);
  const timeoutMs = action ? 0 : Number(task.params.timeout ?? 0) / 1e6;
  let cancelTimer: Cancel | undefined;
  let timedOut = false;
  const record = (processes: string): void => {
    saved.writeTask({ version: 1, id: task.id, processes });
    if (timeoutMs === 0) return;
    cancelTimer = clock.after(timeoutMs, () => {
      timedOut = true;
      cancel.abort();
    });
  };
  let exit: TaskExit | undefined;
  let trouble = "";
  try {
    const context = task.context && !signal.aborted ? await execution.open(task.context, action) : undefined;
    if (!signal.aborted) {
      const running = runner.runTask({ ...task, context: context?.run ?? null }, execution.host(task.action, record));
      await Promise.race([running, execution.interrupted]);
      if (signal.aborted) await execution.kill();
      // What it printed before it was killed is worth a short wait, but one that cannot be killed must still end.
      const patience = signal.aborted
        ? [new Promise<undefined>((over) => clock.after(exitMs, () => over(undefined)))]
        : [];
      exit = await Promise.race([running, ...patience]);
    }
  } catch (error) {
    trouble = describeError(error);
  }
  execution.close();
  cancelTimer?.();

  const { context } = execution;
  const printed = exit?.output ?? {};
  const results = { ...action?.results, ...(action && context ? withErrorsMasked(printed, context.secrets) : printed) };
  if (timedOut) return failedTask(`it timed out after ${formatDuration(timeoutMs)}, and was killed`, results);
  // One that finished just before it could be killed keeps its true result.
  if (signal.aborted && exit?.code !== 0) return { status: "aborted", message: "a user cancelled it", results };
  if (!exit) return failedTask(trouble, results);
  if (context?.reboot === "now")
    return { status: "completed", message: "", results: { ...results, "return-code": 0 }, reboot: true };
  const ended = { ...results, "return-code": exit.code };
  const failure = action && (exit.code === 0 ? action.failure : exit.ending);
  return {
    ...(failure === undefined ? { status: "completed", message: "", results: ended } : failedTask(failure, ended)),
    ...(context && exit.code === 0 && { writes: context.writes(), reboot: context.reboot !== undefined }),
  };
}
