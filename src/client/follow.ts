/** Streams that outlive a controller's restart. */
import { setTimeout as pause } from "node:timers/promises";
import { type GrigriError, hasCode } from "../base/errors.ts";
import type { LogEntry } from "../base/log.ts";
import { backOff } from "../base/ports.ts";
import { same } from "../base/records.ts";
import type { Stream, StreamParams } from "../protocol/operations.ts";
import type { StreamEvents } from "../protocol/results.ts";
import type { Connection } from "./connection.ts";

export interface FollowOptions {
  readonly signal?: AbortSignal | undefined;
  /** Called once for each outage. */
  readonly onLost?: (error: GrigriError | undefined) => void;
  /** How long an outage may last. By default, until the signal aborts. */
  readonly patienceMs?: number;
}

/**
 * Opens the stream again whenever it breaks or ends, so the caller stops at the event that it was waiting for.
 * A controller that has never answered is an error at once.
 */
export async function* follow<S extends Stream>(
  connection: Connection,
  name: S,
  params: () => StreamParams<S>,
  { signal, onLost, patienceMs = Number.POSITIVE_INFINITY }: FollowOptions = {},
): AsyncGenerator<StreamEvents[S]> {
  let failures = 0;
  let lostAt = 0;
  while (!signal?.aborted) {
    let failure: GrigriError | undefined;
    let heard = false;
    try {
      for await (const event of connection.stream(name, params(), signal)) {
        [heard, failures] = [true, 0];
        yield event;
      }
    } catch (error) {
      // A controller that is shutting down breaks off its streams as `unavailable`.
      const isOutage = hasCode(error, "unreachable") || (heard && hasCode(error, "unavailable"));
      if (!isOutage || !connection.hasAnswered) throw error;
      if (failures > 0 && performance.now() - lostAt > patienceMs) throw error;
      failure = error;
    }
    if (signal?.aborted) return;
    if (failures++ === 0) {
      lostAt = performance.now();
      onLost?.(failure);
    }
    const pauseMs = backOff(failures, { firstMs: 100, capMs: 2000 }, Math.random());
    await pause(pauseMs, undefined, { signal }).catch(() => {});
  }
}

/** Follows a model's log. After an outage it reads the log from the start, and leaves out what came before. */
export async function* followLog(
  connection: Connection,
  params: Omit<StreamParams<"debug-log">, "follow">,
  options?: FollowOptions,
): AsyncGenerator<readonly LogEntry[]> {
  const startedAt = Date.now();
  let last: LogEntry | undefined;
  /** How many entries in a row, ending with the last, were alike. */
  let repeats = 0;
  let repeatsToSkip = 0;
  let newest = 0;
  let opened = false;
  const nextParams = (): StreamParams<"debug-log"> => {
    const resuming = opened;
    opened = true;
    if (resuming) repeatsToSkip = last ? repeats : 1;
    return { ...params, follow: true, ...(resuming && { backlog: null }) };
  };
  const isNew = (entry: LogEntry): boolean => {
    // The last entry may have been pruned meanwhile. Anything later than all that we have seen is new regardless.
    if (entry.time > (last ? newest : startedAt)) repeatsToSkip = 0;
    if (repeatsToSkip > 0) {
      if (same(entry, last)) repeatsToSkip--;
      return false;
    }
    repeats = same(entry, last) ? repeats + 1 : 1;
    last = entry;
    newest = Math.max(newest, entry.time);
    return true;
  };
  for await (const entries of follow(connection, "debug-log", nextParams, options)) yield entries.filter(isNew);
}
