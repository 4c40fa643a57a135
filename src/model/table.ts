export interface TableSpec<Row, Index extends string> {
  key(row: Row): string | number;
  /** Each gives the values under which a row is found. */
  readonly indexes: Readonly<Record<Index, (row: Row) => readonly (string | number | null)[]>>;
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
  readonly #indexed = new Map<string, Set<string>>();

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
    return Array.from(this.#indexed.get(`${index} ${value}`) ?? [], (key) => this.need(key));
  }

  first(index: Index, value: string | number): Row | undefined {
    for (const key of this.#indexed.get(`${index} ${value}`) ?? []) return this.get(key);
    return undefined;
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
    const before = this.restore(key, undefined);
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
    const before = this.#rows.get(key);
    if (row === undefined) this.#rows.delete(key);
    else this.#rows.set(key, row);
    const [was, is] = [this.#entriesOf(before), this.#entriesOf(row)];
    for (const entry of was) {
      const keys = this.#indexed.get(entry);
      if (!is.includes(entry) && keys?.delete(key) && keys.size === 0) this.#indexed.delete(entry);
    }
    for (const entry of is) {
      if (!was.includes(entry)) this.#indexed.set(entry, (this.#indexed.get(entry) ?? new Set<string>()).add(key));
    }
    return before;
  }

  #entriesOf(row: Row | undefined): string[] {
    const entries: string[] = [];
    if (row === undefined) return entries;
    for (const index in this.#spec.indexes) {
      for (const value of this.#spec.indexes[index](row)) if (value !== null) entries.push(`${index} ${value}`);
    }
    return entries;
  }
}
