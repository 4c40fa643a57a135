/** Copies the model between the two engines, a table at a time, with whatever is never loaded into memory. */
import { GrigriError } from "../../base/errors.ts";
import { logLevels } from "../../base/log.ts";
import { migrations } from "../migrations.ts";
import { type Database, openDatabase, removeDatabase, type SqlValue } from "../sqlite.ts";
import { fromStored, toStored } from "../text.ts";
import { insertLogs, type LogRow, lastLogId, type Receipts, saveReceipts } from "./logs.ts";
import type { Row, Session } from "./session.ts";
import { pagesOf, rowsPerStatement } from "./table.ts";
import type { Writer } from "./tenure.ts";

type Column = Readonly<{ name: string; type: string }>;
/** `counter` is the column that orders the rows. */
type Table = Readonly<{ name: string; columns: readonly Column[]; counter: string }>;

const arrayTypes: Readonly<Record<string, string>> = { BIGINT: "float8", INTEGER: "int8", BOOLEAN: "bool" };
const listOf = (columns: readonly Column[]): string => columns.map(({ name }) => `"${name}"`).join();
const isCounter = ({ name, type }: Column): boolean => name === "id" && type === "INTEGER";

function tablesOf(database: Database): Table[] {
  const names = database.prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'");
  return (names.all() as { name: string }[]).map(({ name }) => {
    const columns = database.prepare(`PRAGMA table_info(${name})`).all() as Column[];
    return {
      name,
      columns: columns.filter((each) => !isCounter(each)),
      counter: columns.some(isCounter) ? "id" : "rowid",
    };
  });
}

/** A page at a time, in the order of their making. */
function* pagesInSqlite<T = Row>(database: Database, table: string, after = 0): Generator<T[]> {
  const select = database.prepare(
    `SELECT rowid AS "#", * FROM ${table} WHERE rowid > ? ORDER BY rowid LIMIT ${rowsPerStatement}`,
  );
  for (let last: unknown = after; last !== undefined; ) {
    const page = select.all(last as number) as Row[];
    last = page.at(-1)?.["#"];
    if (page.length > 0) yield page as T[];
  }
}

/** Inside a fenced transaction, which then holds this file's model and no other. Nothing may be writing the file. */
export async function importModel(session: Session, path: string): Promise<void> {
  const database = openDatabase(path);
  try {
    const { user_version: format } = database.prepare("PRAGMA user_version").get() as { user_version: number };
    if (format !== migrations.length) throw new GrigriError("internal", `${path} has format ${format}`);
    const tables = tablesOf(database);
    await session.query(tables.map(({ name }) => `DELETE FROM "${name}"`).join(";"), undefined, 600_000);
    for (const { name, columns } of tables) {
      const arrays = columns.map(({ type }, index) => `$${index + 1}::${arrayTypes[type] ?? "text"}[]`);
      const insert = `INSERT INTO "${name}" (${listOf(columns)}) SELECT * FROM unnest(${arrays.join()})`;
      for (const page of pagesInSqlite(database, name)) {
        const values = columns.map(({ name, type }) =>
          page.map(({ [name]: value }) => (type === "TEXT" && value !== null ? toStored(String(value)) : value)),
        );
        await session.query(insert, values);
      }
    }
  } finally {
    database.close();
  }
}

/** Adds the entries of a SQLite log book that are not there yet, a page to a transaction. It may be growing meanwhile. */
export async function importLogs(writer: Writer, path: string): Promise<void> {
  const database = openDatabase(path);
  try {
    for (const page of pagesInSqlite<Omit<LogRow, "level"> & { level: number }>(
      database,
      "entries",
      await writer.read(lastLogId),
    )) {
      const rows = page.map((row) => ({ ...row, level: logLevels[row.level] ?? "INFO" }));
      await writer.write((session) => insertLogs(session, rows));
    }
    const receipts = new Map<string, Receipts>();
    for (const page of pagesInSqlite<Record<"model" | "machine" | "stream", string> & { received: number }>(
      database,
      "receipts",
    )) {
      for (const { model, machine, stream, received } of page) {
        const earlier = receipts.get(`${model} ${machine}`)?.streams ?? [];
        receipts.set(`${model} ${machine}`, { model, machine, streams: [...earlier, [stream, received]] });
      }
    }
    const forwarded = [...pagesInSqlite(database, "forwarded")].flat();
    await writer.write(async (session) => {
      await saveReceipts(session, [...receipts.values()]);
      await session.query("DELETE FROM log_forwarded");
      for (const { model, id, dropped } of forwarded)
        await session.query("INSERT INTO log_forwarded VALUES ($1, $2, $3)", [model, id, dropped]);
      // A new entry with a lower id would pass for one that has been forwarded.
      await session.query("UPDATE log_end SET id = greatest(id, (SELECT max(id) FROM log_forwarded))");
    });
  } finally {
    database.close();
  }
}

/** Inside a transaction that sees one moment. Replaces the file. */
export async function exportModel(session: Session, path: string): Promise<void> {
  removeDatabase(path);
  const [stored] = await session.query<{ model: number }>("SELECT model FROM store_format");
  const applied = migrations.slice(0, stored?.model);
  const database = openDatabase(path);
  try {
    database.exec(`PRAGMA foreign_keys = OFF; BEGIN; ${applied.join(";")}; PRAGMA user_version = ${applied.length}`);
    for (const { name, columns, counter } of tablesOf(database)) {
      const insert = database.prepare(
        `INSERT INTO ${name} (${listOf(columns)}) VALUES (${columns.map(() => "?").join()})`,
      );
      for await (const page of pagesOf(session, `SELECT * FROM "${name}" ORDER BY ${counter}`))
        for (const row of page) insert.run(...columns.map((column) => toSqlite(row[column.name], column)));
    }
    database.exec("COMMIT");
  } finally {
    database.close();
  }
}

function toSqlite(value: unknown, { type }: Column): SqlValue {
  if (typeof value === "boolean") return Number(value);
  return type === "TEXT" && typeof value === "string" ? fromStored(value) : (value as SqlValue);
}
