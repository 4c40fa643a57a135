import { formatDuration } from "../base/duration.ts";
import { GrigriError } from "../base/errors.ts";
import type { Reporter } from "./reporter.ts";

const patienceMs = 60_000;
const firstNoticeMs = 1500;
const laterNoticesMs = 5000;

/**
 * Runs work that is usually quick. If it is not, the user is told what is awaited, and after a minute the signal
 * fires with a `timeout` error as its reason.
 */
export async function waitingFor<T>(
  wait: { subject: string; hint: string; reporter: Reporter },
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const { subject, hint, reporter } = wait;
  const started = performance.now();
  const deadline = new AbortController();
  const notify = (): void => {
    const leftMs = patienceMs - (performance.now() - started);
    if (leftMs <= 0) {
      deadline.abort(new GrigriError("timeout", `gave up waiting for ${subject}`, { hint }));
      return;
    }
    reporter.step(`Waiting for ${subject} (up to ${formatDuration(leftMs)} more)`);
    timer = setTimeout(notify, laterNoticesMs);
  };
  let timer = setTimeout(notify, firstNoticeMs);
  try {
    return await work(deadline.signal);
  } finally {
    clearTimeout(timer);
  }
}

/** Rejects as `timeout` if the work takes longer. The work itself goes on. */
export async function within<T>(ms: number, work: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new GrigriError("timeout", `no answer in ${ms / 1000}s`)), ms);
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}
