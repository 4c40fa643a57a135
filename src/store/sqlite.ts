/** The `node:sqlite` API: Node's own where it has one, otherwise a package with the same API. */
import { rmSync } from "node:fs";
import { createRequire } from "node:module";
import { fromStored, toStored } from "./text.ts";

export type SqlValue = string | number | bigint | Uint8Array | null;

export interface Statement {
  run(...values: SqlValue[]): { changes: number | bigint; lastInsertRowid: number | bigint };
  get(...values: SqlValue[]): unknown;
  all(...values: SqlValue[]): unknown[];
}

export interface Database {
  exec(sql: string): void;
  prepare(sql: string): Statement;
  close(): void;
}

type Binding = { DatabaseSync: new (path: string) => Database };

let binding: Binding | undefined;

function loadBinding(): Binding {
  const load = createRequire(import.meta.url);
  const { emitWarning } = process;
  // Node 22 and 24 call the module experimental, on stderr, each time that it is loaded.
  process.emitWarning = () => {};
  try {
    return load("node:sqlite");
  } catch {
    return load("@photostructure/sqlite");
  } finally {
    process.emitWarning = emitWarning;
  }
}

export function openDatabase(path: string): Database {
  binding ??= loadBinding();
  const database = new binding.DatabaseSync(path);
  return {
    exec: (sql) => database.exec(sql),
    prepare: (sql) => keepingText(database.prepare(sql)),
    close: () => database.close(),
  };
}

function keepingText(statement: Statement): Statement {
  return {
    run: (...values) => statement.run(...values.map(escaped)),
    get: (...values) => restored(statement.get(...values.map(escaped))),
    all: (...values) => statement.all(...values.map(escaped)).map(restored),
  };
}

function escaped(value: SqlValue): SqlValue {
  return typeof value === "string" ? toStored(value) : value;
}

function restored(found: unknown): unknown {
  const row = found as Record<string, unknown>;
  for (const name in row) {
    const value = row[name];
    if (typeof value === "string" && value.includes("\x01")) row[name] = fromStored(value);
  }
  return found;
}

/** What SQLite keeps beside a database, and would replay onto another of that name. */
export const logSuffixes: readonly string[] = ["-wal", "-shm", "-journal"];

export function removeDatabase(path: string): void {
  for (const suffix of [...logSuffixes, ""]) rmSync(path + suffix, { force: true });
}

/** Writes all that is committed, its log included, to one new file. A writer may be at work meanwhile. */
export function copyDatabase(from: string, to: string): void {
  const database = openDatabase(from);
  try {
    // Not prepared, since a statement can keep the connection open past its close.
    database.exec(`VACUUM INTO '${to.replaceAll("'", "''")}'`);
  } finally {
    database.close();
  }
}
