/** The statuses that units, machines and applications have had. Each history goes with its entity. */
import type { Status } from "./entities.ts";
import { spec } from "./table.ts";

/** Juju's names: a unit's workload and its agent, a machine's instance and its agent, and what a leader has set. */
export type HistoryKind = "workload" | "juju-unit" | "machine" | "juju-machine" | "application";

/** `serial` rises within one history. */
export type PastStatusRow = Status & Readonly<{ kind: HistoryKind; entity: string; serial: number }>;

export function historyKey(kind: HistoryKind, entity: string): string {
  return `${kind} ${entity}`;
}

export const statusLogSpecs = {
  pastStatuses: spec<PastStatusRow, "history">((row) => `${historyKey(row.kind, row.entity)} ${row.serial}`, {
    history: (row) => [historyKey(row.kind, row.entity)],
  }),
};
