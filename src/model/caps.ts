/** What bounds each table. A table that is missing here does not compile. */
import { accessLimits } from "../base/access.ts";
import { GrigriError } from "../base/errors.ts";
import { secretLimits } from "../base/secrets.ts";
import { mostRetired } from "./authorities.ts";
import { recordsKept } from "./firewall-record.ts";
import { timelineLimits } from "./history.ts";
import { reportsKept } from "./models.ts";
import type { Change, TableName, World } from "./world.ts";

export type Cap =
  /** A user or a charm that would pass it is refused. It counts in each model, unless the table is the controller's. */
  | Readonly<{ refusedPast: number; of: string }>
  /** The oldest rows make room. */
  | Readonly<{ newest: number; per: string }>
  /** Its rows come and go with those of other tables, a fixed number for each. */
  | Readonly<{ follows: readonly TableName[] }>;

const refusedPast = (most: number, of: string): Cap => ({ refusedPast: most, of });
const newest = (most: number, per: string): Cap => ({ newest: most, per });
const follows = (...tables: TableName[]): Cap => ({ follows: tables });

export const caps: Readonly<Record<TableName | "history" | "writeProbe", Cap>> = {
  controllers: newest(1, "controller"),
  authorities: newest(mostRetired + 2, "controller"),
  writeProbe: newest(1, "controller"),
  users: refusedPast(accessLimits.users, "users"),
  accounts: follows("users"),
  sessions: newest(accessLimits.sessions, "user"),
  grants: refusedPast(100_000, "grants of access"),
  definitions: refusedPast(1000, "clouds"),
  defaults: refusedPast(10_000, "sets of model defaults"),
  credentials: refusedPast(10_000, "credentials"),
  credentialOwners: follows("credentials"),
  clouds: follows("models"),
  models: refusedPast(2000, "models"),
  reports: newest(reportsKept, "controller, of models that are gone"),

  blocks: follows("models"),
  restores: follows("models"),
  counters: refusedPast(1_000_000, "names of applications and hosts, past and present"),
  charms: refusedPast(20_000, "charms"),
  machines: refusedPast(50_000, "machines"),
  attempts: refusedPast(100_000, "instances"),
  runs: follows("machines"),
  reboots: follows("machines"),
  applications: refusedPast(20_000, "applications"),
  refreshes: follows("applications"),
  resources: refusedPast(50_000, "resources"),
  units: refusedPast(100_000, "units"),
  unitStates: follows("units"),
  unitResources: follows("units", "resources"),
  relations: refusedPast(50_000, "relations"),
  members: follows("units", "relations"),
  bags: follows("units", "relations"),
  annotations: refusedPast(200_000, "annotated entities"),
  pools: refusedPast(1000, "storage pools"),
  storage: refusedPast(200_000, "storage instances"),
  volumes: refusedPast(400_000, "volumes"),
  groups: follows("applications"),
  firewallChanges: newest(recordsKept, "model"),
  repairs: newest(recordsKept, "model"),
  trustedRuns: newest(recordsKept, "model"),
  secrets: refusedPast(secretLimits.perModel, "secrets"),
  secretRevisions: refusedPast(500_000, "revisions of secrets"),
  secretGrants: refusedPast(500_000, "grants of secrets"),
  secretReaders: refusedPast(1_000_000, "readers of secrets"),
  operations: refusedPast(100_000, "operations"),
  tasks: refusedPast(200_000, "tasks"),
  taskLogs: refusedPast(1_000_000, "lines of actions' logs"),
  statusLogs: follows("units", "machines", "applications"),
  statusPages: follows("units", "machines", "applications"),
  history: newest(timelineLimits.eventsPerSource, "model and source"),
};

/** PostgreSQL cannot index much over 2,700 bytes. It holds on SQLite too, so that any controller can be moved. */
export const longestKeyBytes = 1024;

/** Measured as JSON, whose escapes are no shorter than those of the store. */
function refuseLongKey(key: string): void {
  if (key.length * 6 <= longestKeyBytes || new TextEncoder().encode(JSON.stringify(key)).length - 2 <= longestKeyBytes)
    return;
  throw new GrigriError("too-large", `the name that begins ${JSON.stringify(key.slice(0, 40))} is too long`, {
    hint: `use at most ${longestKeyBytes} bytes, counting the names of whatever it belongs to`,
  });
}

/** Only growth is refused, so whatever is over its cap can still be changed and removed. */
export function refuseOverCaps(world: World, changes: readonly Change[]): void {
  for (const { table, model: uuid, key, before } of changes) {
    if (before) continue;
    refuseLongKey(key);
    refuseOverCap(world, table, uuid);
  }
}

/** For a change that could outgrow memory before its end, where `refuseOverCaps` comes. */
export function refuseOverCap(world: World, table: TableName, uuid: string | null): void {
  const cap = caps[table];
  if (!("refusedPast" in cap)) return;
  const tables = (uuid === null ? world.tables : world.model(uuid)) as Record<string, { size: number }> | undefined;
  if ((tables?.[table]?.size ?? 0) <= cap.refusedPast) return;
  const holder = uuid === null ? "a controller" : "a model";
  throw new GrigriError("too-large", `${holder} holds at most ${cap.refusedPast} ${cap.of}`, {
    hint: `remove some, or use another ${uuid === null ? "controller" : "model"}`,
  });
}
