/** Moves one table's rows to and from SQL. The schema itself says which columns there are, and of what kind. */

import type { Strings } from "../base/records.ts";
import type { StoredRow, TableName } from "../model/world.ts";
import type { Database, SqlValue, Statement } from "./sqlite.ts";
import { fromStored } from "./text.ts";

const modelColumn = "model_uuid";
const rowsPerPage = 500;

type Stored = Readonly<{ position: number; json: string }>;
type Column = Readonly<{ name: string; field: string; type: string; pk: number }>;

export class SqlTable {
  readonly #table: TableName;
  readonly #columns: readonly Column[];
  readonly #key: readonly Column[];
  readonly #statements: Readonly<Record<"select" | "upsert" | "delete", () => Statement>>;
  /** By the columns that they set. */
  readonly #updates = new Map<string, Statement>();
  readonly #prepareUpdate: (changed: readonly Column[]) => Statement;
  readonly #select: (by: readonly Column[]) => Statement;

  constructor(database: Database, table: TableName) {
    const name = table.replaceAll(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
    const declared = database.prepare(`PRAGMA table_info(${name})`).all() as Omit<Column, "field">[];
    this.#table = table;
    this.#columns = declared.map(({ name, type, pk }) => {
      return { name, type, pk, field: name.replaceAll(/_([a-z])/g, (_, letter: string) => letter.toUpperCase()) };
    });
    this.#key = this.#columns.filter((column) => column.pk > 0);
    const list = (columns: readonly Column[], each: (name: string) => string, between = ", "): string =>
      columns.map((column) => each(`"${column.name}"`)).join(between);
    const rest = this.#columns.filter((column) => column.pk === 0);
    // Most tables are never written, and preparing their statements would slow every start.
    const lazily = (sql: string): (() => Statement) => {
      let statement: Statement | undefined;
      return () => (statement ??= database.prepare(sql));
    };
    const equal = (column: string): string => `${column} = ?`;
    this.#prepareUpdate = (changed) =>
      database.prepare(`UPDATE ${name} SET ${list(changed, equal)} WHERE ${list(this.#key, equal, " AND ")}`);
    const select = `SELECT rowid AS position, ${pairAsJson(this.#columns)} AS json FROM ${name}`;
    this.#select = (by) => database.prepare(`${select} WHERE ${list(by, equal, " AND ")}`);
    this.#statements = {
      select: lazily(`${select} WHERE rowid > ? ORDER BY rowid LIMIT ${rowsPerPage}`),
      upsert: lazily(
        `INSERT INTO ${name} VALUES (${list(this.#columns, () => "?")}) ON CONFLICT (${list(this.#key, String)})
         DO UPDATE SET ${list(rest, (column) => `${column} = excluded.${column}`)}`,
      ),
      delete: lazily(`DELETE FROM ${name} WHERE ${list(this.#key, equal, " AND ")}`),
    };
  }

  *load(): Generator<StoredRow> {
    for (let after: number | undefined = 0; after !== undefined; ) {
      const page = this.#statements.select().all(after) as Stored[];
      for (const [model, row] of page.map((stored) => decode(this.#columns, stored)))
        yield { table: this.#table, model, row };
      after = page[rowsPerPage - 1]?.position;
    }
  }

  find(model: string, where: Strings): object[] {
    const columns = this.#columns.filter(({ name, field }) => name === modelColumn || Object.hasOwn(where, field));
    const found = this.#select(columns).all(...encode(columns, model, where)) as Stored[];
    return found.map((stored) => decode(this.#columns, stored)[1]);
  }

  /** Given the row as it is `stored`, only the columns that differ are written, which spares the others' keys and indexes. */
  put(model: string | null, row: object, stored?: object): void {
    if (stored && this.#update(model, row as Record<string, unknown>, stored as Record<string, unknown>)) return;
    this.#statements.upsert().run(...encode(this.#columns, model, row));
  }

  delete(model: string | null, row: object): void {
    this.#statements.delete().run(...encode(this.#key, model, row));
  }

  #update(model: string | null, row: Record<string, unknown>, stored: Record<string, unknown>): boolean {
    const changed = this.#columns.filter(({ field }) => row[field] !== stored[field]);
    if (changed.length === 0) return false;
    const names = changed.map(({ name }) => name).join();
    const statement = this.#updates.get(names) ?? this.#prepareUpdate(changed);
    this.#updates.set(names, statement);
    return Number(statement.run(...encode(changed.concat(this.#key), model, row)).changes) > 0;
  }
}

/** SQLite writes the JSON, since parsing that takes half the time and memory of fetching a row's values one by one. */
function pairAsJson(columns: readonly Column[]): string {
  const value = ({ name, type }: Column): string => {
    if (type === "BOOLEAN") return `CASE "${name}" WHEN 1 THEN 'true' ELSE 'false' END`;
    return type === "JSON_TEXT" ? `coalesce("${name}", 'null')` : `json_quote("${name}")`;
  };
  const model = columns.find(({ name }) => name === modelColumn);
  const fields = columns.filter((column) => column !== model);
  const layout = `[%s,{${fields.map(({ field }) => `"${field}":%s`).join()}}]`;
  return `format('${layout}', ${model ? value(model) : "'null'"}, ${fields.map(value).join()})`;
}

function decode(columns: readonly Column[], { json }: Stored): [model: string | null, row: object] {
  const pair = JSON.parse(json);
  if (!json.includes("\\u0001")) return pair;
  // Inside the JSON, a text is still as it is stored.
  const [, row] = pair;
  for (const { field, type } of columns) if (type === "TEXT" && row[field]) row[field] = fromStored(row[field]);
  return pair;
}

function encode(columns: readonly Column[], model: string | null, row: object): SqlValue[] {
  return columns.map(({ name, field, type }) => {
    const value = name === modelColumn ? model : (row as Record<string, unknown>)[field];
    if (value === null) return null;
    return type === "JSON_TEXT" ? JSON.stringify(value) : type === "BOOLEAN" ? Number(value) : (value as SqlValue);
  });
}
