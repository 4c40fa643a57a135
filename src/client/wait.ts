import type { StreamParams } from "../protocol/operations.ts";
import type { Progress, StreamEvents } from "../protocol/results.ts";
import type { Connection } from "./connection.ts";
import { follow } from "./follow.ts";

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
