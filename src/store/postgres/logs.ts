/** The log book's tables in PostgreSQL. Whatever writes is called inside a fenced transaction. */
import type { Forwarded, LogEntry, LogRange, ModelLogEntry, StoredEntry } from "../../base/log.ts";
import { fromStored, toStored } from "../text.ts";
import type { Session } from "./session.ts";
import { batchesOf, pagesOf } from "./table.ts";

/** `stored` is our own time of arrival: a machine's clock says nothing about an entry's age. */
export type LogRow = LogEntry & Readonly<{ id: number; model: string; stored: number }>;
/** How many entries have come from each of a machine's streams, the latest stream last. With none, the row goes. */
export type Receipts = Readonly<{ model: string; machine: string; streams: readonly (readonly [string, number])[] }>;

/** About what an entry takes, with its indexes. */
const weight = "octet_length(message) + 200";
const droppedAtOnce = 200;

/** It never falls, so an id is not used again. */
export async function lastLogId(session: Session): Promise<number> {
  return (await session.query<{ id: number }>("SELECT id FROM log_end"))[0]?.id ?? 0;
}

/** Rows that are there already are left out, so a commit that was in doubt can be repeated. */
export async function insertLogs(session: Session, rows: readonly LogRow[]): Promise<void> {
  const columns = ["id", "model", "stored", "level", "time", "entity", "module", "message"] as const;
  for (const batch of batchesOf(rows)) {
    await session.query(
      `WITH added AS (
         INSERT INTO log_entries SELECT * FROM
           unnest($1::int8[], $2::text[], $3::float8[], $4::text[], $5::float8[], $6::text[], $7::text[], $8::text[]) AS given (id)
         WHERE id > (SELECT id FROM log_end) RETURNING id, model, ${weight} AS bytes
       ), counted AS (
         INSERT INTO log_shares SELECT model, sum(bytes) FROM added GROUP BY model
         ON CONFLICT (model) DO UPDATE SET bytes = log_shares.bytes + excluded.bytes
       )
       UPDATE log_end SET id = greatest(id, (SELECT max(id) FROM added))`,
      columns.map((name) => batch.map(({ [name]: value }) => (typeof value === "string" ? toStored(value) : value))),
    );
  }
}

export async function pageOfLogs(
  session: Session,
  model: string | null,
  { after, upTo, size, newestFirst }: LogRange,
): Promise<StoredEntry[]> {
  const [column, condition, whose] = model === null ? [", model", "", []] : ["", "model = $4 AND", [model]];
  const rows = await session.query<ModelLogEntry & { id: number }>(
    `SELECT id, time, entity, level, module, message${column} FROM log_entries
     WHERE ${condition} id > $1 AND id <= $2 ORDER BY id ${newestFirst ? "DESC" : "ASC"} LIMIT $3`,
    [after, upTo, size, ...whose],
  );
  return rows.map(({ id, ...row }) => {
    const texts = { entity: fromStored(row.entity), module: fromStored(row.module), message: fromStored(row.message) };
    return { id, entry: { ...row, ...texts } };
  });
}

/** Inside a transaction. */
export async function readReceipts(session: Session): Promise<Receipts[]> {
  const all: Receipts[] = [];
  for await (const page of pagesOf<Record<keyof Receipts, string>>(session, "SELECT * FROM log_receipts"))
    for (const row of page) all.push({ ...row, streams: JSON.parse(row.streams) });
  return all;
}

export async function saveReceipts(session: Session, receipts: readonly Receipts[]): Promise<void> {
  for (const batch of batchesOf(receipts)) {
    await session.query(
      `WITH given AS (SELECT * FROM unnest($1::text[], $2::text[], $3::text[]) AS each (model, machine, streams)),
       gone AS (DELETE FROM log_receipts WHERE (model, machine) IN (SELECT model, machine FROM given WHERE streams = '[]'))
       INSERT INTO log_receipts SELECT * FROM given WHERE streams <> '[]'
       ON CONFLICT (model, machine) DO UPDATE SET streams = excluded.streams`,
      [
        batch.map(({ model }) => model),
        batch.map(({ machine }) => machine),
        batch.map(({ streams }) => JSON.stringify(streams)),
      ],
    );
  }
}

/** From the first call on, what is dropped is counted. `since` is when the oldest entry that is yet to go arrived. */
export async function forwardingOf(session: Session, model: string): Promise<Forwarded & { since: number | null }> {
  await session.query("INSERT INTO log_forwarded VALUES ($1, 0, 0) ON CONFLICT DO NOTHING", [model]);
  const [row] = await session.query<Forwarded & { since: number | null }>(
    `SELECT id, dropped, (SELECT stored FROM log_entries e WHERE model = $1 AND e.id > f.id ORDER BY id LIMIT 1) AS since
     FROM log_forwarded f WHERE model = $1`,
    [model],
  );
  return row ?? { id: 0, dropped: 0, since: null };
}

/** `dropped` is how many the receiver has now been told of. */
export async function advanceForwarding(session: Session, model: string, { id, dropped }: Forwarded): Promise<void> {
  const sql = "UPDATE log_forwarded SET id = $2, dropped = greatest(0, dropped - $3) WHERE model = $1";
  await session.query(sql, [model, id, dropped]);
}

export async function forgetLogs(session: Session, model: string): Promise<void> {
  for (const table of ["log_forwarded", "log_receipts", "log_shares", "log_entries"])
    await session.query(`DELETE FROM ${table} WHERE model = $1`, [model], 60_000);
}

/**
 * Drops some of the entries that came before `oldest`, or else some of the oldest of the model that holds most, so that
 * a flood costs no other its log. False once the log is within its bounds.
 */
export async function trimLogs(session: Session, oldest: number, bytes: number): Promise<boolean> {
  // Ids rise with time, so this reads little more than it deletes.
  const aged = `SELECT id FROM (SELECT id, stored FROM log_entries ORDER BY id LIMIT ${droppedAtOnce}) AS first WHERE stored < $1`;
  const surplus = `SELECT id FROM log_entries WHERE (SELECT sum(bytes) FROM log_shares) > $1
    AND model = (SELECT model FROM log_shares ORDER BY bytes DESC LIMIT 1) ORDER BY id LIMIT ${droppedAtOnce}`;
  return (await drop(session, aged, oldest)) || drop(session, surplus, bytes);
}

async function drop(session: Session, ids: string, bound: number): Promise<boolean> {
  const models = await session.query(
    `WITH gone AS (DELETE FROM log_entries WHERE id = ANY (ARRAY(${ids})) RETURNING id, model, ${weight} AS bytes),
     missed AS (
       UPDATE log_forwarded f SET dropped = dropped + (SELECT count(*) FROM gone WHERE model = f.model AND id > f.id)
       WHERE model IN (SELECT model FROM gone)
     )
     UPDATE log_shares s SET bytes = bytes - (SELECT sum(bytes) FROM gone WHERE model = s.model)
     WHERE model IN (SELECT model FROM gone) RETURNING model`,
    [bound],
  );
  return models.length > 0;
}
