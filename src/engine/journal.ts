import type { Change, StoredRow } from "../model/world.ts";

/** Where the world is kept. One writer at a time. */
export interface Journal {
  /** Every row, parents before their children. */
  load(): Promise<Iterable<StoredRow>>;
  /** All or nothing, and on disk once it resolves. After a rejection, either may be true. */
  commit(changes: readonly Change[]): Promise<void>;
  close(): void;
}
