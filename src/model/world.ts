/** Everything that a controller intends, in memory: its own tables, and a set of tables for each model. */

import { applicationOf, hostOf, sshPrefix } from "../base/names.ts";
import type { Pool } from "../base/volumes.ts";
import { accessControllerSpecs, accessSpecs } from "./access-rows.ts";
import { annotationSpecs } from "./annotation-rows.ts";
import { authoritySpecs } from "./authority-rows.ts";
import type * as E from "./entities.ts";
import type * as F from "./firewall-rows.ts";
import { refreshSpecs } from "./refresh-rows.ts";
import { resourceSpecs } from "./resource-rows.ts";
import { restoreSpecs } from "./restore-rows.ts";
import { secretSpecs } from "./secret-rows.ts";
import { statusLogSpecs } from "./status-log-rows.ts";
import type * as S from "./storage-rows.ts";
import { type ReadonlyTable, spec, Table, type TableSpec } from "./table.ts";
import { taskSpecs } from "./task-rows.ts";

/** The key of a member or a bag, and with an application, the `side` index of members. */
export function within(relation: number, name: string): string {
  return `${relation} ${name}`;
}

export function credentialKey(cloud: string, name: string): string {
  return `${cloud}/${name}`;
}

export function defaultsKey(cloud: string, region: string): string {
  return `${cloud} ${region}`;
}

const controllerSpecs = {
  controllers: spec<E.ControllerRow>((row) => row.uuid),
  users: spec<E.UserRow>((row) => row.name),
  definitions: spec<E.DefinitionRow>((row) => row.name),
  defaults: spec<E.DefaultsRow, "cloud">((row) => defaultsKey(row.cloud, row.region), { cloud: (row) => [row.cloud] }),
  credentials: spec<E.CredentialRow, "cloud">((row) => credentialKey(row.cloud, row.name), {
    cloud: (row) => [row.cloud],
  }),
  clouds: spec<E.CloudRow, "name">((row) => row.id, { name: (row) => [row.name] }),
  models: spec<E.ModelRow, "name" | "cloud">((row) => row.uuid, {
    name: (row) => [row.name],
    cloud: (row) => [row.cloud],
  }),
  reports: spec<E.ReportRow>((row) => row.model),

  ...accessControllerSpecs,
  ...authoritySpecs,
};

const modelSpecs = {
  counters: spec<E.CounterRow>((row) => row.name),
  charms: spec<E.CharmRow>((row) => row.sha256),
  machines: spec<E.MachineRow, "kind">((row) => row.id, {
    kind: (row) => [hostOf(row.id) !== undefined ? "container" : row.placement?.startsWith(sshPrefix) ? "added" : null],
  }),
  attempts: spec<E.AttemptRow, "machine" | "origin">((row) => row.name, {
    machine: (row) => [row.machine],
    origin: (row) => [row.mark.machine],
  }),
  applications: spec<E.ApplicationRow, "charm">((row) => row.name, { charm: (row) => [row.charm] }),
  units: spec<E.UnitRow, "application" | "machine" | "principal" | "charm">((row) => row.name, {
    application: (row) => [row.application],
    machine: (row) => [row.machine],
    principal: (row) => [row.principal],
    charm: (row) => [row.told.charm || null],
  }),
  unitStates: spec<E.UnitStateRow>((row) => row.unit),
  relations: spec<E.RelationRow, "application">((row) => row.id, {
    application: (row) => [row.provider, row.requirer],
  }),
  members: spec<E.MemberRow, "side">((row) => within(row.relation, row.unit), {
    side: (row) => [within(row.relation, applicationOf(row.unit))],
  }),
  bags: spec<E.BagRow, "relation">((row) => within(row.relation, row.owner), { relation: (row) => [row.relation] }),
  runs: spec<E.RunRow>((row) => row.machine),
  pools: spec<Pool>((row) => row.name),
  storage: spec<S.StorageRow, "unit">((row) => row.id, { unit: (row) => [row.unit] }),
  volumes: spec<S.VolumeRow, "storage" | "origin" | "instance">((row) => row.name, {
    storage: (row) => [row.storage],
    origin: (row) => [row.mark.storage],
    instance: (row) => [row.instance],
  }),
  groups: spec<F.GroupRow>((row) => row.name),
  firewallChanges: spec<F.FirewallChangeRow>((row) => row.id),
  repairs: spec<F.RepairRow, "open">((row) => row.id, { open: (row) => [row.outcome ? null : row.subject] }),
  trustedRuns: spec<F.TrustedRunRow>((row) => row.id),
  ...secretSpecs,
  ...taskSpecs,
  ...resourceSpecs,
  ...refreshSpecs,
  ...annotationSpecs,
  ...accessSpecs,

  ...restoreSpecs,
  ...statusLogSpecs,
};

/** Parents come before their children. */
export const modelTableNames = Object.keys(modelSpecs) as readonly (keyof typeof modelSpecs)[];

type Specs = typeof controllerSpecs & typeof modelSpecs;
export type TableName = keyof Specs;
export type RowOf<T extends TableName> = Parameters<Specs[T]["key"]>[0];
type IndexOf<T extends TableName> = keyof Specs[T]["indexes"] & string;
type Tables<Names extends TableName> = { readonly [T in Names]: Table<RowOf<T>, IndexOf<T>> };
type ReadonlyTables<Names extends TableName> = { readonly [T in Names]: ReadonlyTable<RowOf<T>, IndexOf<T>> };

export const tableNames = [...Object.keys(controllerSpecs), ...modelTableNames] as readonly TableName[];

/** Those that are read into memory at each start. */
export const loadedTableNames = tableNames.filter((name) => !{ ...controllerSpecs, ...modelSpecs }[name].onDiskOnly);

/** One row's change. `model` is null in the controller's own tables. */
export type Change = {
  [T in TableName]: Readonly<{
    table: T;
    model: string | null;
    key: string;
    before: RowOf<T> | undefined;
    after: RowOf<T> | undefined;
  }>;
}[TableName];

export type StoredRow = Readonly<{ table: TableName; model: string | null; row: object }>;

export type ModelView = ReadonlyTables<keyof typeof modelSpecs> & Readonly<{ row: E.ModelRow; cloud: E.CloudRow }>;
export type Model = Tables<keyof typeof modelSpecs> & Readonly<{ row: E.ModelRow; cloud: E.CloudRow; world: World }>;

type Owned = Model & Readonly<{ uuid: string }>;

/** Shared by all models. With getters of its own, each would be a hash table to V8, and planners do little but read them. */
const currentRows = {
  row: {
    get(this: Owned): E.ModelRow {
      return this.world.tables.models.need(this.uuid);
    },
  },
  cloud: {
    get(this: Owned): E.CloudRow {
      return this.world.tables.clouds.need(this.row.cloud);
    },
  },
};

export class World {
  readonly tables: Tables<keyof typeof controllerSpecs> = this.#makeTables(controllerSpecs, null);
  readonly #models = new Map<string, Model>();
  #open: { changes: Change[]; undo: (() => void)[] } | undefined;

  constructor(stored: Iterable<StoredRow> = []) {
    for (const { table, model, row } of stored) {
      const tables = (model === null ? this.tables : this.model(model)) as unknown as Record<TableName, Table<object>>;
      tables[table].load(row);
    }
  }

  get controller(): E.ControllerRow {
    const [row] = this.tables.controllers.all();
    if (row === undefined) throw new Error("the controller has no row");
    return row;
  }

  model(uuid: string): Model | undefined {
    if (this.tables.models.get(uuid) === undefined) return undefined;
    const known = this.#models.get(uuid);
    if (known) return known;
    const own = Object.defineProperties(this.#makeTables(modelSpecs, uuid), currentRows);
    const model = Object.defineProperties(own, { uuid: { value: uuid }, world: { value: this } }) as Model;
    this.#models.set(uuid, model);
    return model;
  }

  models(): Model[] {
    return this.tables.models.keys().map((uuid) => this.model(uuid) as Model);
  }

  /** Runs `work` as a whole: if it or `check` throws, or `keep` is false, nothing has changed. */
  transact<T>(
    work: () => T,
    keep = true,
    check?: (changes: readonly Change[]) => void,
  ): { result: T; changes: readonly Change[] } {
    if (this.#open) throw new Error("transactions do not nest");
    const open = { changes: [] as Change[], undo: [] as (() => void)[] };
    this.#open = open;
    let kept = false;
    try {
      const result = work();
      if (open.changes.length > 0) check?.(open.changes);
      kept = keep;
      return { result, changes: kept ? open.changes : [] };
    } finally {
      this.#open = undefined;
      if (!kept) for (const undo of open.undo.reverse()) undo();
      for (const { table, key } of open.changes) {
        if (table === "models" && !this.tables.models.get(key)) this.#models.delete(key);
      }
    }
  }

  /** Inside a transaction: if `work` throws, its own changes are undone, and the earlier ones stand. */
  tentatively(work: () => void): void {
    const open = this.#open;
    if (!open) throw new Error("there is no transaction");
    const mark = open.changes.length;
    try {
      work();
    } catch (error) {
      open.changes.length = mark;
      for (const undo of open.undo.splice(mark).reverse()) undo();
      throw error;
    }
  }

  #makeTables<Names extends TableName>(specs: Pick<Specs, Names>, model: string | null): Tables<Names> {
    const entries = Object.entries(specs as unknown as Record<string, TableSpec<object, string>>).map(
      ([name, spec]) => {
        const table: Table<object, string> = new Table(spec, (key, before, after) => {
          if (!this.#open) throw new Error(`${name} was written outside a transaction`);
          this.#open.changes.push({ table: name, model, key, before, after } as Change);
          this.#open.undo.push(() => table.restore(key, before));
        });
        return [name, table];
      },
    );
    return Object.fromEntries(entries);
  }
}

/** The next number of a sequence that never repeats within the model. */
export function nextNumber(model: Model, name: string): number {
  // After a restore even a new sequence starts high, since it may have been in use after the backup was taken.
  const number = (model.counters.get(name) ?? model.counters.get("floor"))?.next ?? 0;
  model.counters.put({ name, next: number + 1 });
  return number;
}

/** The time of a change, on both clocks. */
export type Moment = Readonly<{ wall: number; steady: number }>;
