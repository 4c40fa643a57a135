import type { Status } from "./entities.ts";
import { type HistoryKind, historyKey, type StatusLogRow, type StatusPageRow } from "./status-log-rows.ts";
import type { Model, ModelView } from "./world.ts";

const historyLimits = { entries: 100, messageLength: 1024 } as const;

const pageEntries = 5;
const slots = historyLimits.entries / pageEntries;
/** As in Juju, a shorter gap between two hooks does not count as being idle. */
const shortestIdleMs = 2000;

/** A charm may pass through `maintenance` in every hook. */
export function isLasting({ status }: Status): boolean {
  return status === "active" || status === "blocked" || status === "waiting";
}

export function lastLasting(model: ModelView, kind: HistoryKind, entity: string): Status | undefined {
  const log = model.statusLogs.get(historyKey(kind, entity));
  return log?.entries.findLast(isLasting) ?? log?.lasting ?? undefined;
}

/** Oldest first. The pages may have been read later than the log, and so include newer ones. */
export function wholeHistory(log: StatusLogRow, pages: readonly StatusPageRow[]): Status[] {
  const earlier = pages.filter(({ page }) => page < log.page).sort((a, b) => a.page - b.page);
  return [...earlier, log].flatMap(({ entries }) => entries).slice(-historyLimits.entries);
}

/** Adds the status to its history, unless it is already the latest there. */
export function noteStatus(model: Model, kind: HistoryKind, entity: string, now: Status): void {
  const { status, since } = now;
  const message = now.message.slice(0, historyLimits.messageLength);
  const log = model.statusLogs.get(historyKey(kind, entity));
  const last = log?.entries.at(-1);
  if (last?.status === status && last.message === message) return;
  const entry = { status, message, since };
  const { page = 0, entries = [], lasting = null } = log ?? {};
  const replaces = last?.status === "idle" && since - last.since < shortestIdleMs;
  const kept = replaces ? entries.slice(0, -1) : entries;
  if (kept.length < pageEntries) {
    model.statusLogs.put({ kind, entity, page, entries: kept.concat(entry), lasting });
    return;
  }
  model.statusPages.put({ kind, entity, slot: page % slots, page, entries });
  const latest = entries.findLast(isLasting) ?? lasting;
  model.statusLogs.put({ kind, entity, page: page + 1, entries: [entry], lasting: latest });
}

export function forgetHistory(model: Model, kind: HistoryKind, entity: string): void {
  const log = model.statusLogs.get(historyKey(kind, entity));
  for (let slot = 0; slot < Math.min(log?.page ?? 0, slots); slot++)
    model.statusPages.delete({ kind, entity, slot, page: slot, entries: [] });
  model.statusLogs.delete(log);
}
