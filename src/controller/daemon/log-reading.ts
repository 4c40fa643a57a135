/** Reads a log book a page at a time, whichever engine keeps it. */
import { setImmediate as yieldToIo } from "node:timers/promises";
import type { LogEntry, LogRange, ModelLogEntry, StoredEntry } from "../../base/log.ts";
import { logMatcher } from "../../base/log-filter.ts";
import type { LogQuery } from "../log-port.ts";

/** Entries examined between turns of the event loop, whether or not they match. */
export const pageSize = 250;

export interface LogPages {
  lastId(): number;
  page(model: string | null, range: LogRange): StoredEntry[] | Promise<StoredEntry[]>;
  grown(model: string | null, signal: AbortSignal): Promise<void>;
}

type Search = Readonly<{ model: string | null; upTo: number; matches(entry: LogEntry): boolean }>;

/** `last` is the id at which the log ended when the reader asked. */
export async function* readLog(
  pages: LogPages,
  last: number,
  query: LogQuery,
  signal: AbortSignal,
): AsyncGenerator<readonly ModelLogEntry[]> {
  const { model, backlog } = query;
  const matches = logMatcher(query);
  let after = backlog === 0 ? last : 0;
  if (backlog) after = await idBeforeLast(pages, backlog, { model, upTo: last, matches }, signal);
  // Without following, the log ends where it ended when asked, however fast it grows.
  const end = query.follow ? Number.POSITIVE_INFINITY : last;
  while (!signal.aborted && after < end) {
    const upTo = Math.min(end, pages.lastId());
    if (after >= upTo) {
      await pages.grown(model, signal);
      continue;
    }
    const rows = await pages.page(model, { after, upTo, size: pageSize });
    after = rows[pageSize - 1]?.id ?? upTo;
    const entries = rows.map(({ entry }) => entry).filter(matches);
    if (entries.length > 0) yield entries;
    await yieldToIo();
  }
}

/** The id after which the last `count` matching entries come, or all of them if there are fewer. */
async function idBeforeLast(
  pages: LogPages,
  count: number,
  { model, upTo, matches }: Search,
  signal: AbortSignal,
): Promise<number> {
  let [before, unread, wanted] = [upTo, upTo, count];
  while (!signal.aborted && unread > 0) {
    const rows = await pages.page(model, { after: 0, upTo: unread, size: pageSize, newestFirst: true });
    for (const { id, entry } of rows) {
      if (!matches(entry)) continue;
      before = id - 1;
      if (--wanted === 0) return before;
    }
    unread = (rows[pageSize - 1]?.id ?? 1) - 1;
    await yieldToIo();
  }
  return before;
}
