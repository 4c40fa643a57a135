/** The pace of a stream that follows models. */
import { same } from "../../base/records.ts";
import type { Reason } from "../../plan/explain.ts";
import type { Progress } from "../../protocol/results.ts";
import type { Context } from "../context.ts";

/** Countdowns in reasons move with the clock alone. */
const tickMs = 1000;
const leastGapMs = 200;
const unmetSent = 100;

export type Follow<Event> = Readonly<{
  concerns(models: ReadonlySet<string>): boolean;
  /** A cheap test, made after every change, for whether the next look should skip the queue. */
  urgent?(): boolean;
  look(): Event;
  isLast?(event: Event): boolean;
}>;

/** Yields what `look` sees, whenever that changes, but no more often than people can read. */
export async function* follow<Event>(context: Context, signal: AbortSignal, how: Follow<Event>): AsyncIterable<Event> {
  const { clock } = context.ports;
  let last: Event | undefined;
  let wake = (): void => {};
  let missed: "nothing" | "a change" | "an urgent change" = "nothing";
  const stopListening = context.engine.onQuiet((models) => {
    if (!how.concerns(models)) return;
    missed = how.urgent?.() ? "an urgent change" : "a change";
    wake();
  });
  const abort = (): void => wake();
  const pause = (ms: number, over: () => boolean): Promise<void> =>
    new Promise((resolve) => {
      const cancel = clock.after(ms, resolve);
      wake = () => {
        if (!over() && !signal.aborted) return;
        cancel();
        resolve();
      };
      wake();
    });
  signal.addEventListener("abort", abort);
  try {
    while (!signal.aborted) {
      missed = "nothing";
      const event = how.look();
      if (!same(event, last)) yield event;
      if (how.isLast?.(event)) return;
      last = event;
      await pause(leastGapMs, () => missed === "an urgent change");
      await pause(tickMs - leastGapMs, () => missed !== "nothing");
      // Fails once this controller has stopped, which ends the stream.
      await context.state.durable();
    }
  } finally {
    stopListening();
    signal.removeEventListener("abort", abort);
  }
}

export function progressOf(reasons: readonly Reason[], more = 0): Progress {
  return {
    unmet: reasons.slice(0, unmetSent).map(({ subject, reason, next }) => ({ subject, reason, next })),
    total: reasons.length + more,
  };
}
