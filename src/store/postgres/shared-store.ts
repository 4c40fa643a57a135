/** A controller's database in PostgreSQL, as each of its members sees it: who is there, and who holds the lease. */
import { randomUUID } from "node:crypto";
import { type DatabaseUrl, parseDatabaseUrl } from "../../base/database-url.ts";
import { GrigriError, hasCode } from "../../base/errors.ts";
import type { RowOf, TableName } from "../../model/world.ts";
import { create, droppingIf, holds, isReadable } from "./schema.ts";
import { Line, literal, Session } from "./session.ts";
import { readTables } from "./table.ts";
import { endingSessionsUpTo, expiryIn, Tenure } from "./tenure.ts";

/** One controller's folder. Its `id` is random, and never given to another folder. */
export interface Member {
  readonly id: string;
  /** Where the others reach it. */
  readonly address: string;
  /** Whatever else they should know, as JSON. */
  readonly details?: Readonly<Record<string, unknown>>;
}

export type KnownMember = Required<Member> & Readonly<{ silentMs: number }>;
export type Owner = Readonly<{ id: string; address: string; term: number; remainingMs: number }>;

/** Short, so that a standby whose connection has gone dead soon tries a new one. */
const lookMs = 3000;
/** Nobody waits to take over from a copy, which shares its event loop with a large model. */
const seizedMs = 30_000;
/** A retired member's row is what keeps its folder from joining again, should that still exist. */
export const mostRetiredMembers = 1000;
const msSince = (later: string, earlier: string): string =>
  `(extract(epoch FROM ${later} - ${earlier}) * 1000)::float8`;

/** Connects when it is used, and again after any failure. Every method may reject with a diagnosis. */
export class SharedStore {
  readonly url: DatabaseUrl;
  readonly #controller: string;
  readonly #line: Line;

  /** `controller` is its UUID. */
  constructor(url: string, controller: string) {
    this.url = parseDatabaseUrl(url);
    this.#controller = controller;
    this.#line = new Line(() => Session.open(this.url));
  }

  /** False if the database is empty. Rejects if it cannot be used, or is another controller's. Writes nothing. */
  exists(): Promise<boolean> {
    return this.#line.use((session) => holds(session, this.url, this.#controller));
  }

  /** Makes this controller's tables, unless they are there. */
  async create(): Promise<void> {
    if (await this.exists()) return;
    await this.#line
      .use((session) => create(session, this.#controller))
      .catch(async (error) => {
        if (!(await this.exists())) throw error;
      });
  }

  /** Undefined while nobody holds the lease. */
  async owner(): Promise<Owner | undefined> {
    const [owner] = await this.#ask<Owner>(
      `SELECT member AS id, address, term, ${msSince("expires", "clock_timestamp()")} AS "remainingMs"
       FROM lease WHERE expires > clock_timestamp() AND ${this.#isOurs}`,
    );
    return owner;
  }

  /** Adds the member, or says that it is still there. Rejects as `forbidden` once it has been retired. */
  async announce({ id, address, details = {} }: Member): Promise<void> {
    const rows = await this.#ask(
      `INSERT INTO controller_members AS known
       SELECT ${[id, address, JSON.stringify(details)].map(literal).join()}, clock_timestamp() WHERE ${this.#isOurs} AND ${isReadable}
       ON CONFLICT (id) DO UPDATE SET address = excluded.address, details = excluded.details, seen = excluded.seen
       WHERE NOT known.retired RETURNING id`,
    );
    if (rows.length > 0) return;
    await this.exists();
    throw new GrigriError("forbidden", `this controller has been retired from the database ${this.url.shown}`, {
      hint: "it was removed, or a backup was restored in its place; stop it, and delete its folder",
    });
  }

  /** Those that are not retired, however long they have been silent. */
  async members(): Promise<KnownMember[]> {
    const rows = await this.#ask<Omit<KnownMember, "details"> & { details: string }>(
      `SELECT id, address, details, ${msSince("clock_timestamp()", "seen")} AS "silentMs"
       FROM controller_members WHERE NOT retired AND ${this.#isOurs} ORDER BY id`,
    );
    return rows.map((row) => ({ ...row, details: JSON.parse(row.details) }));
  }

  /** The member never holds the lease again, and loses it if it does now. With no id, every member so far. */
  async retire(id?: string): Promise<void> {
    await this.#ask(
      `UPDATE controller_members SET retired = true, seen = clock_timestamp()
       WHERE NOT retired AND ${id === undefined ? "true" : `id = ${literal(id)}`} AND ${this.#isOurs};
       UPDATE lease SET expires = 'epoch' WHERE member IN (SELECT id FROM controller_members WHERE retired);
       DELETE FROM controller_members WHERE ${this.#isOurs} AND id IN (
         SELECT id FROM controller_members WHERE retired ORDER BY seen DESC OFFSET ${mostRetiredMembers})`,
    );
  }

  /**
   * Announces the member, and takes the lease if it is free or the member's own. The earlier owner's sessions are ended,
   * so one that is frozen inside a transaction holds up nobody. Undefined if another member has it.
   */
  async acquire(member: Member, lastsMs: number): Promise<Tenure | undefined> {
    await this.announce(member);
    const [id, token, askedAt] = [literal(member.id), randomUUID(), performance.now()];
    const free = `(expires <= clock_timestamp() OR member = ${id}) AND ${this.#isOurs} AND ${isReadable}
      AND EXISTS (SELECT FROM controller_members WHERE id = ${id} AND NOT retired)`;
    const [won] = await this.#ask<{ term: number }>(
      `SET LOCAL lock_timeout = 1000; ${endingSessionsUpTo(`(SELECT term FROM lease WHERE ${free})`)};
       UPDATE lease SET term = term + 1, token = '${token}', member = ${id}, address = ${literal(member.address)},
         expires = ${expiryIn(lastsMs)} WHERE ${free} RETURNING term`,
    );
    return won && new Tenure(this.url, { term: won.term, token, lastsMs, askedAt });
  }

  /** Takes the lease by force, to replace the state. Every member so far is retired. */
  async seize(): Promise<Tenure> {
    await this.retire();
    const [token, askedAt] = [randomUUID(), performance.now()];
    const allowed = `${this.#isOurs} AND ${isReadable}`;
    const [won] = await this.#line.query<{ term: number }>(
      `${endingSessionsUpTo(`(SELECT term FROM lease WHERE ${allowed})`)};
       UPDATE lease SET term = term + 1, token = '${token}', member = '', address = '', expires = ${expiryIn(seizedMs)}
       WHERE ${allowed} RETURNING term`,
    );
    if (won) return new Tenure(this.url, { term: won.term, token, lastsMs: seizedMs, askedAt });
    await this.exists();
    throw new GrigriError("conflict", `the database ${this.url.shown} has changed hands`);
  }

  /** Whether a member has ever joined. Until then, the database holds at most a copy. */
  async hasServed(): Promise<boolean> {
    return (await this.#ask("SELECT FROM controller_members LIMIT 1")).length > 0;
  }

  /** One of the model's small tables, as last committed, for a member that does not hold the lease. */
  rows<T extends TableName>(table: T): Promise<RowOf<T>[]> {
    return this.#line.use(async (session) => {
      const rows: object[] = [];
      await session.query("BEGIN", undefined, lookMs);
      for await (const page of (await readTables(session)).get(table)?.load(session) ?? [])
        rows.push(...page.map(({ row }) => row));
      await session.query("COMMIT");
      return rows as RowOf<T>[];
    });
  }

  /** Deletes all that this controller keeps in the database, and nothing of another's. Repeating it does no harm. */
  async drop(): Promise<void> {
    // A client may be older than the controller that it destroys, and need not understand the tables.
    const isOurs = await this.exists().catch(async (error) => {
      if (hasCode(error, "newer-format") && (await this.#ask(`SELECT WHERE ${this.#isOurs}`)).length > 0) return true;
      throw error;
    });
    if (!isOurs) return;
    await this.retire();
    const ending = endingSessionsUpTo(`(SELECT term FROM lease WHERE ${this.#isOurs})`);
    await this.#line.query(`${ending}; ${droppingIf(this.#isOurs)}`, undefined, 60_000);
  }

  /** A tenure has connections of its own, and must be released too. */
  close(): void {
    this.#line.close(new GrigriError("unavailable", "the controller is stopping"));
  }

  /** SQL. The database may have been emptied, and given to another controller, since we last looked. */
  get #isOurs(): string {
    return `EXISTS (SELECT FROM store_format WHERE controller = ${literal(this.#controller)})`;
  }

  #ask<T>(sql: string): Promise<T[]> {
    return this.#line.query<T>(sql, undefined, lookMs);
  }
}
