import { formatDuration } from "../../base/duration.ts";
import { GrigriError } from "../../base/errors.ts";
import type { Clock } from "../../base/ports.ts";
import type { Poller } from "../../engine/poller.ts";

/** A cloud that hangs must not cost the rest of the report. */
const patienceMs = 30_000;

export function inTime<T>(clock: Clock, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const late = `it did not answer within ${formatDuration(patienceMs)}`;
    const cancel = clock.after(patienceMs, () => reject(new GrigriError("timeout", late)));
    work.then(resolve, reject).finally(cancel);
  });
}

/** Resolves to why the read failed, if it did. */
export function readAfresh(
  clock: Clock,
  poller: Pick<Poller<unknown>, "fresh" | "error">,
): Promise<string | undefined> {
  return inTime(clock, poller.fresh()).then(
    () => poller.error,
    (late: GrigriError) => late.message,
  );
}
