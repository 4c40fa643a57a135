import type { Strings } from "../base/records.ts";
import type { Shortage } from "../base/shortage.ts";
import type { HistoryEvent, HistoryQuery } from "../model/history.ts";
import type { Change, StoredRow, TableName } from "../model/world.ts";

/** Where the world is kept. One writer at a time. */
export interface Journal {
  /** Every row that is kept in memory, parents before their children. */
  load(): Promise<Iterable<StoredRow>>;
  /** The committed rows of a model that have these values, for a table that is kept on disk only. */
  find(table: TableName, model: string, where: Strings): Promise<object[]>;
  /** All or nothing, and on disk once it resolves. After a rejection, either may be true. */
  commit(changes: readonly Change[], events?: readonly HistoryEvent[]): Promise<void>;
  /** Oldest first. */
  history?(query: HistoryQuery): HistoryEvent[] | Promise<HistoryEvent[]>;
  /** Writes something that nobody reads, and throws if it cannot. */
  probe?(): void | Promise<void>;
  /** Undefined while its disk has room. It is asked often. */
  shortage?(): Shortage | undefined;
  close(): void;
}
