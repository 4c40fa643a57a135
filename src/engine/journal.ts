import type { HistoryEvent, HistoryQuery } from "../model/history.ts";
import type { Change, StoredRow } from "../model/world.ts";

/** Where the world is kept. One writer at a time. */
export interface Journal {
  /** Every row, parents before their children. */
  load(): Promise<Iterable<StoredRow>>;
  /** All or nothing, and on disk once it resolves. After a rejection, either may be true. */
  commit(changes: readonly Change[], events?: readonly HistoryEvent[]): Promise<void>;
  /** Oldest first. */
  history?(query: HistoryQuery): HistoryEvent[] | Promise<HistoryEvent[]>;
  /** Writes something that nobody reads, and throws if it cannot. */
  probe?(): void | Promise<void>;
  close(): void;
}
