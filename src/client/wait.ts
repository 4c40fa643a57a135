import { formatDuration } from "../base/duration.ts";
import { GrigriError, type Problem } from "../base/errors.ts";
import type { StreamParams } from "../protocol/operations.ts";
import type { Progress, StreamEvents } from "../protocol/results.ts";
import type { Connection } from "./connection.ts";
import { follow } from "./follow.ts";

export const defaultWaitMs = 600_000;
/** Node fires a longer timer at once, so a longer wait has none. */
export const longestTimeoutMs = 2 ** 31 - 1;

export interface WaitOptions {
  /** With 0, the model is looked at once. */
  readonly timeoutMs: number;
  readonly progress?: (progress: Progress) => void;
  readonly onLost?: () => void;
}

export interface WaitOutcome {
  /** The controller's last word. After a time-out it is `waiting`, or absent. */
  readonly last: StreamEvents["wait"] | undefined;
  /** Whether the controller was away at the end. */
  readonly isLost: boolean;
}

/** Resolves once the model has settled, a hook has failed or the time is up. It outlasts a controller's restart. */
export async function waitForModel(
  connection: Connection,
  params: StreamParams<"wait">,
  { timeoutMs, progress, onLost }: WaitOptions,
): Promise<WaitOutcome> {
  const endsAt = performance.now() + timeoutMs;
  const deadline = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  let last: WaitOutcome["last"];
  let isLost = false;
  // Armed only after the first answer or outage, so that even the shortest time-out reports what is unmet.
  const arm = (): void => {
    if (timeoutMs > longestTimeoutMs) return;
    timer ??= setTimeout(() => deadline.abort(), Math.max(0, endsAt - performance.now()));
  };
  const events = follow(connection, "wait", () => params, {
    signal: deadline.signal,
    onLost() {
      isLost = true;
      arm();
      onLost?.();
    },
  });
  try {
    for await (last of events) {
      isLost = false;
      if (last.state !== "waiting" || timeoutMs === 0) break;
      arm();
      progress?.(last);
    }
  } finally {
    clearTimeout(timer);
  }
  return { last, isLost };
}

export function problemsOf({ unmet, total }: Progress): Problem[] {
  const listed = unmet.map(({ subject, reason, next }) => ({ at: subject, message: reason, hint: next }));
  return total > unmet.length ? [...listed, { message: `and ${total - unmet.length} more` }] : listed;
}

/** Rejects unless the model settles. Resolves with the units that are not active all the same. */
export async function settle(
  connection: Connection,
  params: StreamParams<"wait">,
  options: WaitOptions & { readonly name?: string },
): Promise<Problem[]> {
  const { last, isLost } = await waitForModel(connection, params, options);
  const name = options.name ?? params.model.slice(params.model.indexOf("/") + 1);
  const problems = last ? problemsOf(last) : [];
  const target = `-m ${connection.name}:${name}`;
  if (last?.state === "failed") {
    const hint = `for the hooks' output, run: grigri debug-log --replay --no-tail ${target}`;
    const isHalted = last.unmet.some(({ reason }) => /^its \w+ halted /.test(reason));
    const what = isHalted ? "a staged refresh has halted" : "a hook failed";
    throw new GrigriError("hook-failed", `${what} in model "${name}"`, { problems, hint });
  }
  if (last?.state !== "settled") {
    const detail = isLost ? "the controller is not answering; this is the last that it reported" : undefined;
    const message = `timed out after ${formatDuration(options.timeoutMs)} waiting for model "${name}"`;
    const hint = `give a longer --timeout, or follow each wait to its cause: grigri why ${target}`;
    throw new GrigriError("timeout", message, { detail, problems, hint });
  }
  return problems;
}
