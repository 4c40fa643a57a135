import type { Status } from "./entities.ts";
import { type HistoryKind, historyKey, type PastStatusRow } from "./status-log-rows.ts";
import type { Model, ModelView } from "./world.ts";

export const historyLimits = { entries: 100, messageLength: 1024 } as const;

/** As in Juju, a shorter gap between two hooks does not count as being idle. */
const shortestIdleMs = 2000;

/** Oldest first. */
export function historyOf(model: ModelView, kind: HistoryKind, entity: string): PastStatusRow[] {
  return model.pastStatuses.where("history", historyKey(kind, entity)).sort((a, b) => a.serial - b.serial);
}

/** Adds the status to its history, unless it is already the latest there. */
export function noteStatus(model: Model, kind: HistoryKind, entity: string, now: Status): void {
  const { status, since } = now;
  const message = now.message.slice(0, historyLimits.messageLength);
  const history = historyOf(model, kind, entity);
  const last = history.at(-1);
  if (last?.status === status && last.message === message) return;
  const replaces = last?.status === "idle" && since - last.since < shortestIdleMs;
  if (!replaces && history.length >= historyLimits.entries) model.pastStatuses.delete(history[0]);
  model.pastStatuses.put({ kind, entity, serial: (last?.serial ?? 0) + Number(!replaces), status, message, since });
}

export function forgetHistory(model: Model, kind: HistoryKind, entity: string): void {
  for (const row of historyOf(model, kind, entity)) model.pastStatuses.delete(row);
}
