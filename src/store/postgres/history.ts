/** Models' timelines in PostgreSQL, in the same table as SQLite's. */
import { type HistoryEvent, type HistoryQuery, timelineLimits } from "../../model/history.ts";
import { entitiesText, eventOfRow, type HistoryRow, needlesOf } from "../history.ts";
import { fromStored, toStored } from "../text.ts";
import type { Session } from "./session.ts";
import { batchesOf } from "./table.ts";

// The join leaves out a model that has just been removed.
const insert = `
  WITH added AS (
    INSERT INTO history (model_uuid, source, serial, time, actor, entities, what, why)
    SELECT model, source, row_number() OVER (PARTITION BY model, source ORDER BY place)
        + coalesce((SELECT max(serial) FROM history h WHERE h.model_uuid = model AND h.source = given.source), 0),
      time, actor, entities, what, why
    FROM unnest($1::text[], $2::text[], $3::float8[], $4::text[], $5::text[], $6::text[], $7::text[])
      WITH ORDINALITY AS given (model, source, time, actor, entities, what, why, place)
    JOIN models ON uuid = model ORDER BY place RETURNING model_uuid, source, serial
  )
  SELECT model_uuid AS model, source, max(serial) - ${timelineLimits.eventsPerSource} AS outgrown FROM added
  GROUP BY 1, 2 HAVING max(serial) > ${timelineLimits.eventsPerSource}`;

const trim = "DELETE FROM history WHERE model_uuid = $1 AND source = $2 AND serial <= $3";

const selectHistory = `SELECT model_uuid AS model, time, source, actor AS "by", entities, what, why FROM history`;

/** Inside a transaction, after its rows. */
export async function appendHistory(session: Session, events: readonly HistoryEvent[]): Promise<void> {
  for (const batch of batchesOf(events)) {
    const texts = (of: (event: HistoryEvent) => string): string[] => batch.map((event) => toStored(of(event)));
    const full = await session.query(insert, [
      texts(({ model }) => model),
      texts(({ source }) => source),
      batch.map(({ time }) => time),
      texts(({ by }) => by),
      texts(({ entities }) => entitiesText(entities)),
      texts(({ what }) => what),
      texts(({ why }) => why),
    ]);
    for (const { model, source, outgrown } of full) await session.query(trim, [model, source, outgrown]);
  }
}

export async function readHistory(session: Session, query: HistoryQuery): Promise<HistoryEvent[]> {
  const { model, entities, since = 0, until = Number.MAX_SAFE_INTEGER, last } = query;
  const rows = await session.query<HistoryRow>(
    `${selectHistory} WHERE model_uuid = $1 AND time BETWEEN $2 AND $3
       AND (cardinality($4::text[]) = 0 OR EXISTS (SELECT FROM unnest($4) AS needle WHERE strpos(entities, needle) > 0))
     ORDER BY id + 0 DESC LIMIT $5`,
    [model, since, until, entities.flatMap(needlesOf).map(toStored), last],
  );
  return rows.reverse().map(decodeEvent);
}

function decodeEvent(row: HistoryRow): HistoryEvent {
  const { by, entities, what, why } = row;
  return eventOfRow({
    ...row,
    by: fromStored(by),
    entities: fromStored(entities),
    what: fromStored(what),
    why: fromStored(why),
  });
}
