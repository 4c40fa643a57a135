/** The log book's SQLite file. Every method may throw. */
import { rmSync } from "node:fs";
import { GrigriError } from "../../base/errors.ts";
import { type LogEntry, logLevels, type ModelLogEntry } from "../../base/log.ts";
import { type Database, openDatabase, type Statement } from "../../store/sqlite.ts";

const format = 1;

// `stored` is our own time of arrival: a machine's clock says nothing about an entry's age.
const schema = `
  BEGIN;
  CREATE TABLE entries (
    id INTEGER PRIMARY KEY, model TEXT NOT NULL, stored INTEGER NOT NULL, level INTEGER NOT NULL,
    time REAL NOT NULL, entity TEXT NOT NULL, module TEXT NOT NULL, message TEXT NOT NULL
  ) STRICT;
  CREATE INDEX entries_by_model ON entries (model, id, level);
  PRAGMA user_version = ${format};
  COMMIT`;

// NORMAL can lose the last entries in a power cut, but spares each append a wait for the disk.
const settings = `
  PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
  PRAGMA cache_size = -512; PRAGMA journal_size_limit = ${4 * 2 ** 20}`;

type Row = Omit<LogEntry, "level"> & { readonly id: number; readonly level: number };
type Stored = Readonly<{ id: number; entry: ModelLogEntry }>;
type Range = Readonly<{ after: number; upTo: number; size: number; newestFirst?: boolean }>;

export class LogFile {
  readonly #database: Database;
  readonly #insert: Statement;

  constructor(path: string) {
    this.#database = openDatabase(path);
    try {
      const found = this.#number("PRAGMA user_version");
      if (found > format) {
        throw new GrigriError("newer-format", `cannot read ${path}: it has format ${found}, newer than ${format}`, {
          hint: "a newer grigri wrote it; upgrade this one",
        });
      }
      this.#database.exec(settings);
      if (found === 0) this.#database.exec(schema);
      this.#insert = this.#database.prepare("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
    } catch (error) {
      this.close();
      throw error;
    }
  }

  static delete(path: string): void {
    for (const suffix of ["-wal", "-shm", ""]) rmSync(path + suffix, { force: true });
  }

  lastId(): number {
    return this.#number("SELECT max(id) FROM entries");
  }

  /** After a failure the transaction may be left open: close the file. */
  insert(model: string, entries: readonly LogEntry[], firstId: number, now: number): void {
    this.#database.exec("BEGIN");
    for (const [index, { level, time, entity, module, message }] of entries.entries()) {
      this.#insert.run(firstId + index, model, now, logLevels.indexOf(level), time, entity, module, message);
    }
    this.#database.exec("COMMIT");
  }

  /** Filters by model alone, which the index serves, so the work is bounded by the page's size. */
  page(model: string | null, { after, upTo, size, newestFirst }: Range): Stored[] {
    const [column, condition, whose] = model === null ? [", model", "", []] : ["", "model = ? AND", [model]];
    const sql = `SELECT id, time, entity, level, module, message${column} FROM entries
      WHERE ${condition} id > ? AND id <= ? ORDER BY id ${newestFirst ? "DESC" : "ASC"} LIMIT ?`;
    const rows = this.#database.prepare(sql).all(...whose, after, upTo, size);
    return (rows as Row[]).map(({ id, level, ...rest }) => ({
      id,
      entry: { ...rest, level: logLevels[level] ?? "INFO" },
    }));
  }

  forget(model: string): void {
    this.#database.prepare("DELETE FROM entries WHERE model = ?").run(model);
  }

  dropOlderThan(time: number): void {
    // Ids rise with time, so this reads only the rows that it deletes.
    const firstKept = this.#number("SELECT id FROM entries WHERE stored >= ? ORDER BY id LIMIT 1", time);
    this.#database.prepare("DELETE FROM entries WHERE id < ?").run(firstKept || this.lastId() + 1);
  }

  /** Drops the oldest entries. Their pages are used again, so the file stops growing. */
  shrinkTo(bytes: number): void {
    const used =
      "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
    const oldest = "DELETE FROM entries WHERE id IN (SELECT id FROM entries ORDER BY id LIMIT 200)";
    while (this.#number(used) > bytes && this.lastId() > 0) this.#database.exec(oldest);
  }

  close(): void {
    try {
      // On Node 20 a closed connection lingers, locks and all, until its statements are collected.
      this.#database.exec("ROLLBACK");
    } catch {
      // No transaction was open.
    }
    this.#database.close();
  }

  /** The query's one value, or 0 if it has none. */
  #number(sql: string, ...params: (string | number)[]): number {
    return Number(Object.values(this.#database.prepare(sql).get(...params) ?? {})[0] ?? 0);
  }
}
