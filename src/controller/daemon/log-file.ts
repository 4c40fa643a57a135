/** The log book's SQLite file. Every method may throw. */
import { type Forwarded, type LogEntry, type LogRange, logLevels, type StoredEntry } from "../../base/log.ts";
import { type Database, openDatabase, type Statement } from "../../store/sqlite.ts";
import { refuseNewer } from "../../store/upgrade-format.ts";
import type { LogSource, Receipt } from "../log-port.ts";
import { entryOverheadBytes, mostReceipts } from "./log-limits.ts";

const format = 1;

// `stored` is our own time of arrival: a machine's clock says nothing about an entry's age.
const schema = `
  BEGIN;
  CREATE TABLE entries (
    id INTEGER PRIMARY KEY, model TEXT NOT NULL, stored INTEGER NOT NULL, level INTEGER NOT NULL,
    time REAL NOT NULL, entity TEXT NOT NULL, module TEXT NOT NULL, message TEXT NOT NULL
  ) STRICT;
  CREATE INDEX entries_by_model ON entries (model, id, level);
  CREATE TABLE receipts (
    model TEXT NOT NULL, machine TEXT NOT NULL, stream TEXT NOT NULL, received INTEGER NOT NULL,
    UNIQUE (model, machine, stream)
  ) STRICT;
  CREATE TABLE forwarded (model TEXT PRIMARY KEY, id INTEGER NOT NULL, dropped INTEGER NOT NULL) STRICT;
  CREATE TRIGGER count_dropped AFTER DELETE ON entries BEGIN
    UPDATE forwarded SET dropped = dropped + 1 WHERE model = old.model AND id < old.id;
  END;
  PRAGMA user_version = ${format};
  COMMIT`;

// NORMAL can lose the last entries in a power cut, but spares each append a wait for the disk.
const settings = `
  PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
  PRAGMA cache_size = -512; PRAGMA journal_size_limit = ${4 * 2 ** 20}`;

const weight = `length(message) + ${entryOverheadBytes}`;

type Row = Omit<LogEntry, "level"> & { readonly id: number; readonly level: number };

export class LogFile {
  readonly #database: Database;
  readonly #insert: Statement;
  /** About how much each model holds. It takes reading the whole file, so it is not known until that is full. */
  #shares: Map<string, number> | undefined;

  constructor(path: string) {
    refuseNewer(path, format);
    this.#database = openDatabase(path);
    try {
      const found = this.#number("PRAGMA user_version");
      this.#database.exec(settings);
      if (found === 0) this.#database.exec(schema);
      this.#insert = this.#database.prepare("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
    } catch (error) {
      this.close();
      throw error;
    }
  }

  lastId(): number {
    return this.#number("SELECT max(id) FROM entries");
  }

  /** No new entry may have this id or a lower one, or it would pass for one that has been forwarded. */
  highestId(): number {
    return Math.max(this.lastId(), this.#number("SELECT max(id) FROM forwarded"));
  }

  received(model: string, { machine, stream }: LogSource): number {
    const sql = "SELECT received FROM receipts WHERE model = ? AND machine = ? AND stream = ?";
    return this.#number(sql, model, machine, stream);
  }

  /** From the first call on, what is dropped is counted. */
  forwarded(model: string): Forwarded {
    this.#database.prepare("INSERT OR IGNORE INTO forwarded VALUES (?, 0, 0)").run(model);
    return this.#database.prepare("SELECT id, dropped FROM forwarded WHERE model = ?").get(model) as Forwarded;
  }

  /** `dropped` is how many the receiver has now been told of. */
  advance(model: string, { id, dropped }: Forwarded): void {
    const sql = "UPDATE forwarded SET id = ?, dropped = max(0, dropped - ?) WHERE model = ?";
    this.#database.prepare(sql).run(id, dropped, model);
  }

  /** When the oldest entry that is yet to be forwarded arrived, or 0. */
  unforwardedSince(model: string): number {
    const sql = `SELECT stored FROM entries
      WHERE model = ? AND id > (SELECT id FROM forwarded WHERE model = ?) ORDER BY id LIMIT 1`;
    return this.#number(sql, model, model);
  }

  /** After a failure the transaction may be left open: close the file. */
  insert(model: string, entries: readonly LogEntry[], firstId: number, now: number, receipt?: Receipt): void {
    this.#database.exec("BEGIN");
    for (const [index, { level, time, entity, module, message }] of entries.entries()) {
      this.#insert.run(firstId + index, model, now, logLevels.indexOf(level), time, entity, module, message);
      this.#shares?.set(model, (this.#shares.get(model) ?? 0) + message.length + entryOverheadBytes);
    }
    if (receipt) this.#keep(model, receipt);
    this.#database.exec("COMMIT");
  }

  #keep(model: string, { machine, stream, received }: Receipt): void {
    const replace = "INSERT OR REPLACE INTO receipts VALUES (?, ?, ?, ?)";
    this.#database.prepare(replace).run(model, machine, stream, received);
    const prune = `DELETE FROM receipts WHERE rowid IN (
      SELECT rowid FROM receipts WHERE model = ? AND machine = ? ORDER BY rowid DESC LIMIT -1 OFFSET ${mostReceipts})`;
    this.#database.prepare(prune).run(model, machine);
  }

  /** Filters by model alone, which the index serves, so the work is bounded by the page's size. */
  page(model: string | null, { after, upTo, size, newestFirst }: LogRange): StoredEntry[] {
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
    this.#shares?.delete(model);
    for (const table of ["forwarded", "receipts", "entries"])
      this.#database.prepare(`DELETE FROM ${table} WHERE model = ?`).run(model);
  }

  forgetMachine(model: string, machine: string): void {
    this.#database.prepare("DELETE FROM receipts WHERE model = ? AND machine = ?").run(model, machine);
  }

  dropOlderThan(time: number): void {
    // Ids rise with time, so this reads only the rows that it deletes.
    const firstKept = this.#number("SELECT id FROM entries WHERE stored >= ? ORDER BY id LIMIT 1", time);
    this.#drop("id < ?", firstKept || this.lastId() + 1);
  }

  /** Takes from the model that holds most, so that a flood costs no other its log. The pages are used again. */
  shrinkTo(bytes: number): void {
    const used =
      "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
    while (this.#number(used) > bytes && this.lastId() > 0) {
      this.#shares ??= new Map(this.#weigh("1"));
      const [largest = ""] = [...this.#shares].sort((a, b) => b[1] - a[1])[0] ?? [];
      const oldest = "id IN (SELECT id FROM entries WHERE model = ? ORDER BY id LIMIT 200)";
      if (this.#drop(oldest, largest) === 0 && !this.#shares.delete(largest)) this.#shares = undefined;
    }
  }

  #weigh(condition: string, ...params: (string | number)[]): [string, number][] {
    // The plus keeps SQLite from walking the whole index by model.
    const sql = `SELECT model, sum(${weight}) AS bytes FROM entries WHERE ${condition} GROUP BY +model`;
    const rows = this.#database.prepare(sql).all(...params) as { model: string; bytes: number }[];
    return rows.map(({ model, bytes }) => [model, bytes]);
  }

  /** Returns how many entries went. */
  #drop(condition: string, param: string | number): number {
    for (const [model, bytes] of this.#shares ? this.#weigh(condition, param) : [])
      this.#shares?.set(model, (this.#shares.get(model) ?? 0) - bytes);
    return Number(this.#database.prepare(`DELETE FROM entries WHERE ${condition}`).run(param).changes);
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
