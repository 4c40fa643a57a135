/** What the controller's logic needs of the place where logs are kept. */
import type { LogEntry, ModelLogEntry } from "../base/log.ts";
import type { LogFilter } from "../base/log-filter.ts";

export interface LogQuery extends LogFilter {
  /** With null, every model's entries, each with its model's UUID. */
  readonly model: string | null;
  /** Start this many matching entries from the end, or with null, at the beginning. */
  readonly backlog: number | null;
  readonly follow: boolean;
}

/** One process of a machine's agent, which numbers its entries from 0. */
export type LogSource = Readonly<{ machine: string; stream: string }>;
export type Receipt = LogSource & Readonly<{ received: number }>;

/** Bounded, and kept apart from the model: losing logs never loses state. */
export interface LogBook {
  /** Never throws. The receipt is stored with the entries, or not at all. */
  append(model: string, entries: readonly LogEntry[], receipt?: Receipt): void;
  /** How many entries the source's latest receipt counts, or 0. Undefined if that cannot be told. */
  received?(model: string, source: LogSource): number | undefined;
  /** Where appends are stored later: resolves once those so far have been, or have failed to be. */
  flushed?(): Promise<void> | undefined;
  /** Batches in order, without gaps or repeats, until the log ends or, when following, until the signal fires. */
  read(query: LogQuery, signal: AbortSignal): AsyncIterable<readonly ModelLogEntry[]>;
  forget(model: string): void;
}
