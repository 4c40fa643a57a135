/** Moves one table's rows to and from PostgreSQL, many to a statement. The catalogue says which columns there are. */
import type { Strings } from "../../base/records.ts";
import { type StoredRow, type TableName, tableNames } from "../../model/world.ts";
import { fromStored, toStored } from "../text.ts";
import type { Row, Session } from "./session.ts";

const modelColumn = "model_uuid";
/** Bounds a statement's size and time, and so the pauses of the event loop. */
export const rowsPerStatement = 2000;

type Column = Readonly<{ name: string; field: string; type: string; key: boolean }>;
export type Placed = Omit<StoredRow, "table">;

const snakeCase = (name: string): string => name.replaceAll(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const camelCase = (name: string): string => name.replaceAll(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());

export function* batchesOf<T>(items: readonly T[]): Generator<readonly T[]> {
  for (let start = 0; start < items.length; start += rowsPerStatement)
    yield items.slice(start, start + rowsPerStatement);
}

/** Parents come before their children. */
export async function readTables(session: Session): Promise<Map<TableName, PostgresTable>> {
  const columns = await session.query<Omit<Column, "field"> & { table: string }>(
    `SELECT relname AS table, attname AS name, typname AS type, coalesce(attnum = ANY (conkey), false) AS key
     FROM pg_class c JOIN pg_attribute ON attrelid = c.oid JOIN pg_type t ON t.oid = atttypid
       LEFT JOIN pg_constraint ON conrelid = c.oid AND contype = 'p'
     WHERE relnamespace = 'grigri'::regnamespace AND relkind = 'r' AND attnum > 0 AND attname <> 'rowid' ORDER BY attnum`,
  );
  return new Map(
    tableNames.map((name) => {
      const stored = snakeCase(name);
      const own = columns
        .filter(({ table }) => table === stored)
        .map((each) => ({ ...each, field: camelCase(each.name) }));
      return [name, new PostgresTable(name, own)];
    }),
  );
}

class PostgresTable {
  readonly name: string;
  readonly #table: TableName;
  readonly #columns: readonly Column[];
  readonly #key: readonly Column[];
  readonly #upsert: string;
  readonly #delete: string;

  constructor(table: TableName, columns: readonly Column[]) {
    this.name = `"${snakeCase(table)}"`;
    this.#table = table;
    this.#columns = columns;
    this.#key = columns.filter(({ key }) => key);
    const names = (some: readonly Column[], of = ""): string => some.map(({ name }) => `${of}"${name}"`).join();
    const given = (some: readonly Column[]): string =>
      `unnest(${some.map(({ type }, index) => `$${index + 1}::${type}[]`).join()}) AS given (${names(some)})`;
    const rest = columns.filter(({ key }) => !key);
    this.#upsert = `INSERT INTO ${this.name} (${names(columns)}) SELECT * FROM ${given(columns)} ON CONFLICT (${names(this.#key)})
      DO ${rest.length > 0 ? `UPDATE SET (${names(rest)}) = ROW (${names(rest, "excluded.")})` : "NOTHING"}`;
    this.#delete = `DELETE FROM ${this.name} AS kept USING ${given(this.#key)}
      WHERE (${names(this.#key, "kept.")}) = (${names(this.#key, "given.")})`;
  }

  /** Inside a transaction. */
  async *load(session: Session): AsyncGenerator<StoredRow[]> {
    for await (const page of pagesOf(session, `SELECT * FROM ${this.name} ORDER BY rowid`))
      yield page.map((row) => this.#decode(row));
  }

  async find(session: Session, model: string, where: Strings): Promise<object[]> {
    const by = this.#columns.filter(({ name, field }) => name === modelColumn || Object.hasOwn(where, field));
    const matches = by.map(({ name }, index) => `"${name}" = $${index + 1}`).join(" AND ");
    const found = await session.query(
      `SELECT * FROM ${this.name} WHERE ${matches}`,
      encode(by, [{ model, row: where }]).flat(),
    );
    return found.map((stored) => this.#decode(stored).row);
  }

  async put(session: Session, rows: readonly Placed[]): Promise<void> {
    for (const batch of batchesOf(rows)) await session.query(this.#upsert, encode(this.#columns, batch));
  }

  async delete(session: Session, rows: readonly Placed[]): Promise<void> {
    for (const batch of batchesOf(rows)) await session.query(this.#delete, encode(this.#key, batch));
  }

  #decode(stored: Row): StoredRow {
    const row: Row = {};
    for (const { name, field, type } of this.#columns) {
      const value = stored[name];
      if (name === modelColumn) continue;
      row[field] = typeof value !== "string" ? value : type === "json_text" ? JSON.parse(value) : fromStored(value);
    }
    return { table: this.#table, model: (stored[modelColumn] as string | undefined) ?? null, row };
  }
}

/** Inside a transaction, and to the end. A small result takes one exchange. */
export async function* pagesOf<T = Row>(session: Session, select: string): AsyncGenerator<T[]> {
  const fetch = `FETCH ${rowsPerStatement} FROM pages`;
  let page = await session.query<T>(
    `CLOSE ALL; DECLARE pages NO SCROLL CURSOR FOR ${select}; ${fetch}`,
    undefined,
    60_000,
  );
  for (; page.length === rowsPerStatement; page = await session.query<T>(fetch)) yield page;
  yield page;
}

/** An array for each column. */
function encode(columns: readonly Column[], rows: readonly Placed[]): unknown[][] {
  return columns.map(({ name, field, type }) =>
    rows.map(({ model, row }) => {
      const value = name === modelColumn ? model : (row as Row)[field];
      if (value === null) return null;
      return type === "json_text" ? JSON.stringify(value) : typeof value === "string" ? toStored(value) : value;
    }),
  );
}
