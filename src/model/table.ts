export interface TableSpec<Row, Index extends string> {
  key(row: Row): string | number;
  /** Each gives the values under which a row is found. */
  readonly indexes: Readonly<Record<Index, (row: Row) => readonly (string | number | null)[]>>;
  /** Its rows are written, and never kept in memory. Only the journal can find them. */
  readonly onDiskOnly?: boolean;
}

export function spec<Row, Index extends string = never>(
  key: (row: Row) => string | number,
  indexes = {} as TableSpec<Row, Index>["indexes"],
): TableSpec<Row, Index> {
  return { key, indexes };
}

export interface ReadonlyTable<Row, Index extends string> {
  readonly size: number;
  get(key: string | number): Row | undefined;
  /** For a row that a foreign key guarantees. */
  need(key: string | number): Row;
  all(): Row[];
  keys(): string[];
  find(matches: (row: Row) => boolean): Row | undefined;
  where(index: Index, value: string | number): Row[];
  /** Any one match, without gathering the rest. */
  first(index: Index, value: string | number): Row | undefined;
}

/** Rows in memory, indexed. Every write is reported, so that it can be stored or undone. */
export class Table<Row extends object, Index extends string = never> implements ReadonlyTable<Row, Index> {
  readonly #spec: TableSpec<Row, Index>;
  readonly #written: (key: string, before: Row | undefined, after: Row | undefined) => void;
  readonly #rows = new Map<string, Row>();
  /** By index, value and key. An index is made for its first row, since most tables of most models are empty. */
  readonly #indexed: Partial<Record<Index, Map<string, Map<string, Row>>>> = {};

  constructor(
    spec: TableSpec<Row, Index>,
    written: (key: string, before: Row | undefined, after: Row | undefined) => void,
  ) {
    this.#spec = spec;
    this.#written = written;
  }

  get size(): number {
    return this.#rows.size;
  }

  get(key: string | number): Row | undefined {
    return this.#rows.get(String(key));
  }

  need(key: string | number): Row {
    const row = this.get(key);
    if (row === undefined) throw new Error(`the model refers to "${key}", which does not exist`);
    return row;
  }

  all(): Row[] {
    return [...this.#rows.values()];
  }

  keys(): string[] {
    return [...this.#rows.keys()];
  }

  find(matches: (row: Row) => boolean): Row | undefined {
    for (const row of this.#rows.values()) if (matches(row)) return row;
    return undefined;
  }

  where(index: Index, value: string | number): Row[] {
    const rows = this.#indexed[index]?.get(String(value));
    return rows ? [...rows.values()] : [];
  }

  first(index: Index, value: string | number): Row | undefined {
    return this.#indexed[index]?.get(String(value))?.values().next().value;
  }

  put(row: Row): Row {
    const key = String(this.#spec.key(row));
    this.#written(key, this.restore(key, row), row);
    return row;
  }

  /** Applies the patch to the row as it is now, so that a caller's older copy cannot undo a later write. */
  update(row: Row, patch: Partial<Row>): Row {
    return this.put({ ...this.need(this.#spec.key(row)), ...patch });
  }

  delete(row: Row | undefined): void {
    if (row === undefined) return;
    const key = String(this.#spec.key(row));
    const before = this.#spec.onDiskOnly ? row : this.restore(key, undefined);
    if (before !== undefined) this.#written(key, before, undefined);
  }

  clear(): void {
    for (const row of this.all()) this.delete(row);
  }

  /** Takes a row from the disk, unreported. */
  load(row: Row): void {
    this.restore(String(this.#spec.key(row)), row);
  }

  /** Sets or clears a key, unreported, and returns what was there. */
  restore(key: string, row: Row | undefined): Row | undefined {
    if (this.#spec.onDiskOnly) return undefined;
    const before = this.#rows.get(key);
    if (row === undefined) this.#rows.delete(key);
    else this.#rows.set(key, row);
    for (const index in this.#spec.indexes) this.#reindex(index, key, before, row);
    return before;
  }

  #reindex(index: Index, key: string, before: Row | undefined, row: Row | undefined): void {
    const valuesOf = this.#spec.indexes[index];
    const values = row ? valuesOf(row) : [];
    const byValue = this.#indexed[index] ?? new Map<string, Map<string, Row>>();
    this.#indexed[index] = byValue;
    for (const value of before ? valuesOf(before) : []) {
      if (value === null || values.includes(value)) continue;
      const rows = byValue.get(String(value));
      if (rows?.delete(key) && rows.size === 0) byValue.delete(String(value));
    }
    for (const value of values) {
      if (value === null || !row) continue;
      const rows = byValue.get(String(value));
      if (rows) rows.set(key, row);
      else byValue.set(String(value), new Map([[key, row]]));
    }
  }
}
