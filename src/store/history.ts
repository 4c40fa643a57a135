/** Models' timelines in SQLite. A model's goes with it, by its foreign key. */
import { applicationOf, isUnitName } from "../base/names.ts";
import { type HistoryEvent, type HistoryQuery, timelineLimits } from "../model/history.ts";
import type { Database, Statement } from "./sqlite.ts";

export interface StoredHistory {
  /** Inside a transaction, after its rows. */
  append(events: readonly HistoryEvent[]): void;
  read(query: HistoryQuery): HistoryEvent[];
}

export type HistoryRow = Omit<HistoryEvent, "entities"> & { entities: string };

const sql = {
  // It finds no row for a model that has just been removed.
  next: `SELECT 1 + coalesce((SELECT max(serial) FROM history WHERE model_uuid = uuid AND source = ?), 0) AS serial
         FROM models WHERE uuid = ?`,
  insert: "INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
  trim: "DELETE FROM history WHERE model_uuid = ? AND source = ? AND serial <= ?",
};

/** Entities are stored with a space on each side, so that a name matches only as a whole. */
export function entitiesText(entities: readonly string[]): string {
  return ` ${entities.join(" ")} `;
}

export function eventOfRow(row: HistoryRow): HistoryEvent {
  return { ...row, entities: row.entities.split(" ").filter(Boolean) };
}

export function needlesOf(entity: string): string[] {
  return [` ${entity} `, isUnitName(entity) ? ` ${applicationOf(entity)} ` : ` ${entity}/`];
}

export function historyOn(database: Database): StoredHistory {
  const prepared: Partial<Record<keyof typeof sql, Statement>> = {};
  const statement = (name: keyof typeof sql): Statement => (prepared[name] ??= database.prepare(sql[name]));
  return {
    append(events) {
      for (const { model, source, time, by, entities, what, why } of events) {
        const next = statement("next").get(source, model) as { serial: number } | undefined;
        if (!next) continue;
        statement("insert").run(model, source, next.serial, time, by, entitiesText(entities), what, why);
        const outgrown = next.serial - timelineLimits.eventsPerSource;
        if (outgrown > 0) statement("trim").run(model, source, outgrown);
      }
    },
    read({ model, entities, since = 0, until = Number.MAX_SAFE_INTEGER, last }) {
      const needles = entities.flatMap(needlesOf);
      const rows = database
        .prepare(
          `SELECT model_uuid AS model, time, source, actor AS "by", entities, what, why FROM history
           WHERE model_uuid = ? AND time BETWEEN ? AND ? AND (${needles.map(() => "instr(entities, ?)").join(" OR ") || "1"})
           ORDER BY id DESC LIMIT ?`,
        )
        .all(model, since, until, ...needles, last) as HistoryRow[];
      return rows.reverse().map(eventOfRow);
    },
  };
}
