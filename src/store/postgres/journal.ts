import type { Journal } from "../../engine/journal.ts";
import { type Change, loadedTableNames, type StoredRow, type TableName } from "../../model/world.ts";
import { appendHistory, readHistory } from "./history.ts";
import { migrate } from "./schema.ts";
import { answerMs } from "./session.ts";
import { type Placed, readTables } from "./table.ts";
import type { Tenure } from "./tenure.ts";

/** Closes the tenure's earlier journal, and settles a commit that it left in doubt. */
export async function openPostgresJournal(tenure: Tenure): Promise<Journal> {
  const writer = tenure.writer("journal");
  const reader = tenure.writer("history");
  const tables = await writer.write((session) => migrate(session).then(() => readTables(session)));
  return {
    load: () =>
      writer.write(async (session) => {
        const pages: StoredRow[][] = [];
        for (const name of loadedTableNames)
          for await (const page of tables.get(name)?.load(session) ?? []) pages.push(page);
        return pages.flat();
      }),
    find: (table, model, where) =>
      reader.read(async (session) => (await tables.get(table)?.find(session, model, where)) ?? []),
    commit(changes, events = []) {
      const { deleted, put } = byTable(changes);
      // Keys are checked at the commit, which therefore takes time for each row.
      return writer.write(async (session) => {
        // Deletes go first, since a new row may take a unique name from an old one.
        for (const [table, rows] of deleted) await tables.get(table)?.delete(session, rows);
        for (const [table, rows] of put) await tables.get(table)?.put(session, rows);
        await appendHistory(session, events);
      }, answerMs + changes.length);
    },
    history: (query) => reader.read((session) => readHistory(session, query)),
    async probe() {
      const probe =
        "INSERT INTO write_probe VALUES (0, 0) ON CONFLICT (id) DO UPDATE SET count = write_probe.count + 1";
      await writer.write((session) => session.query(probe));
    },
    close() {
      writer.close();
      reader.close();
    },
  };
}

/** Only a row's last change counts. */
function byTable(changes: readonly Change[]): Record<"deleted" | "put", Map<TableName, Placed[]>> {
  const latest = new Map<string, Change>();
  for (const change of changes) latest.set(`${change.table} ${change.model} ${change.key}`, change);
  const sorted = { deleted: new Map<TableName, Placed[]>(), put: new Map<TableName, Placed[]>() };
  for (const { table, model, before, after } of latest.values()) {
    const [tables, row] = after ? [sorted.put, after] : [sorted.deleted, before];
    if (!tables.has(table)) tables.set(table, []);
    if (row) tables.get(table)?.push({ model, row });
  }
  return sorted;
}
