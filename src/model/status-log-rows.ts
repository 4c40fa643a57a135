/** The statuses that units, machines and applications have had. Each history goes with its entity. */
import type { Status } from "./entities.ts";
import { spec } from "./table.ts";

/** Juju's names: a unit's workload and its agent, a machine's instance and its agent, and what a leader has set. */
export type HistoryKind = "workload" | "juju-unit" | "machine" | "juju-machine" | "application";

/** The newest page of a history, oldest entry first. It is never empty. */
export type StatusLogRow = Readonly<{
  kind: HistoryKind;
  entity: string;
  /** How many pages have been filled before it. */
  page: number;
  entries: readonly Status[];
  /** The latest entry of those pages that was `active`, `blocked` or `waiting`. */
  lasting: Status | null;
}>;

/** A full page. Pages take their slots in turn, so the newest replaces the oldest. */
export type StatusPageRow = Omit<StatusLogRow, "lasting"> & Readonly<{ slot: number }>;

export function historyKey(kind: HistoryKind, entity: string): string {
  return `${kind} ${entity}`;
}

export const statusLogSpecs = {
  statusLogs: spec<StatusLogRow>((row) => historyKey(row.kind, row.entity)),
  // Every hook adds an entry, so these would outweigh all other rows together.
  statusPages: { ...spec<StatusPageRow>((row) => `${historyKey(row.kind, row.entity)} ${row.slot}`), onDiskOnly: true },
};
