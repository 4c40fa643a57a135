import { describeError, GrigriError } from "../base/errors.ts";
import type { Journal } from "../engine/journal.ts";
import { type Change, loadedTableNames, type StoredRow, type TableName, tableNames } from "../model/world.ts";
import { historyOn } from "./history.ts";
import { migrations } from "./migrations.ts";
import { SqlTable } from "./sql-table.ts";
import { type Database, openDatabase } from "./sqlite.ts";
import { refuseNewer } from "./upgrade-format.ts";
import { probeWriting } from "./write-probe.ts";

/** Until the commit. It makes SQLite prepare every statement anew, which costs more than running them. */
const deferKeys = "PRAGMA defer_foreign_keys = ON";
/** What the write-ahead log shrinks to after a large commit. */
const keptLogBytes = 16 * 2 ** 20;

/** Such a commit has certainly not landed. SQLite reports a quota, or no room for its index, as a failed write. */
export function isOutOfSpace(error: unknown): boolean {
  const [ioErrorWrite, ioErrorShmSize] = [778, 4874];
  const { errcode, sqliteExtendedCode = errcode } = Object(error);
  return /disk is full/.test(describeError(error)) || [ioErrorWrite, ioErrorShmSize].includes(sqliteExtendedCode);
}

/** The caller holds the lock that makes it the only writer. */
export function openJournal(path: string): Journal {
  let database: Database | undefined;
  try {
    refuseNewer(path, migrations.length);
    database = openDatabase(path);
    migrate(database);
    return journalOn(database);
  } catch (cause) {
    database?.close();
    if (cause instanceof GrigriError) throw cause;
    throw new GrigriError("storage-failed", `cannot open the database ${path}`, {
      cause,
      detail: describeError(cause),
      hint: "check its permissions and the disk's free space",
    });
  }
}

function migrate(database: Database): void {
  const { user_version: format } = database.prepare("PRAGMA user_version").get() as { user_version: number };
  database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON");
  database.exec(`PRAGMA journal_size_limit = ${keptLogBytes}`);
  if (format === migrations.length) return;
  inTransaction(database, () => {
    database.exec(deferKeys);
    database.exec(`${migrations.slice(format).join(";")}; PRAGMA user_version = ${migrations.length}`);
  });
}

function inTransaction(database: Database, work: () => void): void {
  database.exec("BEGIN IMMEDIATE");
  try {
    work();
    database.exec("COMMIT");
  } catch (error) {
    try {
      database.exec("ROLLBACK");
    } catch {
      // After some errors, a full disk among them, SQLite has rolled back already.
    }
    throw error;
  }
}

/** If a row comes before one that it refers to, all is done again with the keys checked at the commit. */
function inAnyOrder(database: Database, work: () => void): void {
  try {
    inTransaction(database, work);
  } catch (error) {
    if (!describeError(error).includes("FOREIGN KEY constraint failed")) throw error;
    // Not just the statement: SQLite can leave a refused upsert's row in place, where a second try would hide it.
    inTransaction(database, () => {
      database.exec(deferKeys);
      work();
    });
  }
}

function journalOn(database: Database): Journal {
  const tables = Object.fromEntries(tableNames.map((name) => [name, new SqlTable(database, name)])) as Record<
    TableName,
    SqlTable
  >;
  const history = historyOn(database);
  function* rows(): Generator<StoredRow> {
    for (const name of loadedTableNames) yield* tables[name].load();
  }
  return {
    load: async () => rows(),
    find: async (table, model, where) => tables[table].find(model, where),
    async commit(changes, events = []) {
      const latest = new Map<string, Change>();
      const stored = new Map<string, object | undefined>();
      for (const change of changes) {
        const id = `${change.table} ${change.model} ${change.key}`;
        if (!latest.has(id)) stored.set(id, change.before);
        latest.set(id, change);
      }
      const write = (): void => {
        // Deletes go first, since a new row may take a unique name from an old one.
        for (const { table, model, before, after } of latest.values())
          if (before && !after) tables[table].delete(model, before);
        for (const [id, { table, model, after }] of latest) if (after) tables[table].put(model, after, stored.get(id));
        history.append(events);
      };
      try {
        inAnyOrder(database, write);
      } catch (error) {
        if (!isOutOfSpace(error)) throw error;
        // The log then starts again at its beginning, in space that nobody else can take.
        database.exec("PRAGMA wal_checkpoint(RESTART)");
        inAnyOrder(database, write);
      }
    },
    history: history.read,
    probe: () => probeWriting(database),
    close: () => database.close(),
  };
}
