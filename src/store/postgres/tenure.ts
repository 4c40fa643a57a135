/** One unbroken holding of the lease. Every write goes through it, and none commits once a successor has begun. */
import type { DatabaseUrl } from "../../base/database-url.ts";
import { describeError, GrigriError } from "../../base/errors.ts";
import { Line, literal, Session } from "./session.ts";

const renewalsPerLease = 6;

/** Each has one session, so that a large file or a flood of logs holds up no commit. */
const purposes = ["journal", "history", "files", "logs", "log-reads"] as const;
export type Purpose = (typeof purposes)[number];

/** A tenure's sessions each hold an advisory lock, by which they are found: this class, and a key from the term. */
const lockClass = 0x67726967;
const keysPerTerm = 8;

/** SQL that ends the sessions whose key meets the condition. Their transactions are undone, and their locks freed. */
function ending(condition: string): string {
  return `SELECT pg_terminate_backend(pid) FROM pg_locks
    WHERE locktype = 'advisory' AND classid = ${lockClass} AND pid <> pg_backend_pid() AND objid::int8 ${condition}
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`;
}

/** `term` is SQL. */
export function endingSessionsUpTo(term: string): string {
  return ending(`/ ${keysPerTerm} <= ${term}`);
}

export function expiryIn(ms: number): string {
  return `clock_timestamp() + interval '${ms} milliseconds'`;
}

/** `askedAt` is when we asked for it, on `performance.now()`. */
export type Grant = Readonly<{ term: number; token: string; lastsMs: number; askedAt: number }>;

export interface Writer {
  /** One transaction, which fails unless the lease is ours. After a rejection it may have committed, or not. */
  write<T>(work: (session: Session) => Promise<T>, commitMs?: number): Promise<T>;
  /** Sees every earlier write of this purpose, one that was in doubt included. */
  read<T>(work: (session: Session) => Promise<T>): Promise<T>;
  close(): void;
}

export class Tenure {
  /** Rises with each tenure, of whichever controller. */
  readonly term: number;
  readonly url: DatabaseUrl;
  readonly #lastsMs: number;
  /** SQL: the lease's row, if it is ours. The token tells us from a successor on a replica that missed our term. */
  readonly #ours: string;
  readonly #renewals: Line;
  readonly #lines = new Map<Purpose, Line>();
  readonly #ended = new AbortController();
  readonly #timer: NodeJS.Timeout;
  #until: number;
  #renewing = false;
  #trouble: string | undefined;

  constructor(url: DatabaseUrl, { term, token, lastsMs, askedAt }: Grant) {
    this.term = term;
    this.url = url;
    this.#lastsMs = lastsMs;
    this.#ours = `term = ${term} AND token = ${literal(token)} AND expires > clock_timestamp()`;
    this.#renewals = new Line(() => Session.open(url));
    this.#until = askedAt + lastsMs;
    this.#timer = setInterval(() => void this.#renew(), lastsMs / renewalsPerLease);
  }

  /** Fires once, when the lease has run out, been taken or been released. Its reason is a GrigriError. */
  get lost(): AbortSignal {
    return this.#ended.signal;
  }

  /** Counted from before each renewal was sent, so it is false before a successor can begin, even just after a pause. */
  held(): boolean {
    if (performance.now() >= this.#until) this.#end("it could not be renewed in time", this.#trouble);
    return !this.lost.aborted;
  }

  /** Closes the earlier writer of this purpose. */
  writer(purpose: Purpose): Writer {
    const closed = (): GrigriError => new GrigriError("unavailable", "the controller is stopping");
    const line = new Line(() => this.#connect(purpose));
    this.#lines.get(purpose)?.close(closed());
    this.#lines.set(purpose, line);
    if (!this.held()) line.close(this.lost.reason);
    return {
      write: (work, commitMs) =>
        line.use(async (session) => {
          const rows = this.held()
            ? await session.query(`BEGIN; SELECT FROM lease WHERE ${this.#ours} FOR KEY SHARE`)
            : [];
          if (rows.length === 0) throw this.#end("it has run out, or another controller has it");
          const result = await work(session);
          await session.query("COMMIT", undefined, commitMs);
          return result;
        }),
      read: (work) => line.use(work),
      close: () => line.close(closed()),
    };
  }

  /** Lets a successor begin at once. It never rejects, since the lease runs out anyway. */
  async release(): Promise<void> {
    if (!this.held()) return;
    this.#stop("it was given up");
    await this.#renewals
      .query(`UPDATE lease SET expires = 'epoch' WHERE ${this.#ours}`, undefined, 1000)
      .catch(() => {});
    this.#renewals.close(this.lost.reason);
  }

  /** A session that we gave up on may yet commit. The lock is ours only once it has gone. */
  async #connect(purpose: Purpose): Promise<Session> {
    const key = this.term * keysPerTerm + purposes.indexOf(purpose);
    const session = await Session.open(this.url);
    await session.query(`${ending(`= ${key}`)}; SELECT pg_advisory_lock(${lockClass}, ${key})`);
    return session;
  }

  async #renew(): Promise<void> {
    if (!this.held() || this.#renewing) return;
    this.#renewing = true;
    const askedAt = performance.now();
    try {
      const renewal = `UPDATE lease SET expires = ${expiryIn(this.#lastsMs)} WHERE ${this.#ours} RETURNING term`;
      const rows = await this.#renewals.query(renewal, undefined, this.#lastsMs / 2);
      if (rows.length === 0) this.#end("it has run out, or another controller has it");
      [this.#until, this.#trouble] = [askedAt + this.#lastsMs, undefined];
    } catch (error) {
      this.#trouble = describeError(error);
    } finally {
      this.#renewing = false;
    }
  }

  #end(why: string, detail?: string): GrigriError {
    if (!this.lost.aborted) {
      this.#stop(why, detail);
      this.#renewals.close(this.lost.reason);
    }
    return this.lost.reason;
  }

  #stop(why: string, detail?: string): void {
    const reason = new GrigriError("unavailable", `this controller no longer holds the lease: ${why}`, {
      detail,
      hint: "try again in a moment",
    });
    clearInterval(this.#timer);
    for (const line of this.#lines.values()) line.close(reason);
    this.#ended.abort(reason);
  }
}
