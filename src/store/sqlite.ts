/** The `node:sqlite` API: Node's own where it has one, otherwise a package with the same API. */
import { createRequire } from "node:module";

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
  return new binding.DatabaseSync(path);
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
