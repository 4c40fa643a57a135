/** What a log book holds, whichever engine keeps it. */
import { type LogEntry, longestLogMessage } from "../../base/log.ts";

export interface LogBounds {
  readonly bytes: number;
  readonly ageMs: number;
}

export const defaultBounds: LogBounds = { bytes: 256 * 2 ** 20, ageMs: 14 * 86_400_000 };
/** About what an entry takes besides its message. */
export const entryOverheadBytes = 200;
/** For each machine. An agent sends again only what its latest few predecessors left. */
export const mostReceipts = 32;
const cutMarker = " [cut]";

export function cutToSize(entry: LogEntry): LogEntry {
  if (entry.message.length <= longestLogMessage) return entry;
  return { ...entry, message: entry.message.slice(0, longestLogMessage - cutMarker.length) + cutMarker };
}
