/** One connection to PostgreSQL. No wait on it is endless, and whatever it throws is a diagnosis. */
import { readFileSync } from "node:fs";
import { isIP } from "node:net";
import { type ConnectionOptions, checkServerIdentity } from "node:tls";
import pg from "pg";
import type { DatabaseUrl } from "../../base/database-url.ts";
import { diagnose } from "./diagnosis.ts";

const connectMs = 4000;
export const answerMs = 10_000;

/**
 * Every statement goes by a key, but a plan made while its table was empty would scan it for good. A commit must be
 * durable whatever the server's default, and a stronger default stands. Keep-alives free what a dead host held.
 */
const settings = `
  SET search_path = grigri; SET enable_seqscan = off; SET jit = off; SET extra_float_digits = 3; SET bytea_output = hex;
  SET default_transaction_isolation = 'read committed'; SET idle_in_transaction_session_timeout = '60s';
  SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3;
  SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') <> 'remote_apply'`;

const int8 = 20;
const types = new pg.TypeOverrides();
types.setTypeParser(int8, Number);

export const literal: (text: string) => string = pg.escapeLiteral;

export type Row = Record<string, unknown>;

export class Session {
  readonly #client: pg.Client;
  readonly #url: DatabaseUrl;
  readonly #prepared = new Map<string, string>();
  #open = true;

  private constructor(url: DatabaseUrl, ssl: ConnectionOptions | false) {
    const { host, port, database, user, password } = url;
    this.#url = url;
    // Each is given, so that the driver takes nothing from the environment or the home folder.
    this.#client = new pg.Client({
      ...{ host, port, database, user, ssl, types, password: () => password, options: " " },
      ...{ application_name: "grigri", client_encoding: "UTF8", connectionTimeoutMillis: connectMs, keepAlive: true },
    });
    this.#client.on("error", () => this.close());
  }

  static async open(url: DatabaseUrl, plain = url.sslmode === "disable" || url.host.startsWith("/")): Promise<Session> {
    let session: Session | undefined;
    try {
      session = new Session(url, !plain && tlsOf(url));
      await session.#client.connect();
      await session.query(settings);
      return session;
    } catch (error) {
      session?.close();
      const withoutTls = url.sslmode === "prefer" && !plain && /does not support SSL|pg_hba/.test(String(error));
      if (withoutTls) return Session.open(url, true);
      throw diagnose(error, url);
    }
  }

  get isOpen(): boolean {
    return this.#open;
  }

  /**
   * With values, it is one statement, which stays prepared. Without, it may be several: they travel as one message,
   * so that the server never waits for us between them, and the last one's rows are returned.
   */
  async query<T = Row>(text: string, values?: readonly unknown[], ms = answerMs): Promise<T[]> {
    if (values && !this.#prepared.has(text)) this.#prepared.set(text, `s${this.#prepared.size}`);
    let [answered, late] = [false, false];
    // An answer may be waiting behind a long turn of our own event loop.
    const giveUp = (): void => {
      late = !answered;
      if (late) this.close();
    };
    const timer = setTimeout(() => setImmediate(giveUp), ms);
    try {
      const result = await this.#client.query(
        values ? { text, values: [...values], name: this.#prepared.get(text) } : { text },
      );
      return (Array.isArray(result) ? result.at(-1) : result).rows;
    } catch (error) {
      // It may be in a broken transaction, which the server undoes when we leave.
      this.close();
      throw diagnose(late ? new Error(`no answer in ${ms / 1000} s`) : error, this.#url);
    } finally {
      answered = true;
      clearTimeout(timer);
    }
  }

  /** At once, even if the server cannot be reached. What is pending fails. */
  close(): void {
    if (!this.#open) return;
    this.#open = false;
    this.#client.end().catch(() => {});
    this.#client.connection.stream.destroy();
  }
}

/** As in libpq, `require` checks the issuer if it is given one. */
function tlsOf({ host, sslmode, sslrootcert, sslcert, sslkey }: DatabaseUrl): ConnectionOptions {
  const [ca, cert, key] = [sslrootcert, sslcert, sslkey].map((path) => path && readFileSync(path));
  return {
    ...{ ca, cert, key, ...(isIP(host) ? {} : { servername: host }) },
    rejectUnauthorized: sslmode === "verify-full" || (sslmode !== "prefer" && ca !== undefined),
    checkServerIdentity: (_, peer) => (sslmode === "verify-full" ? checkServerIdentity(host, peer) : undefined),
  };
}

/** Reads the database as it is at one moment, and holds up no writer. */
export async function atOneMoment<T>(url: DatabaseUrl, work: (session: Session) => Promise<T>): Promise<T> {
  const session = await Session.open(url);
  try {
    await session.query("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
    return await work(session);
  } finally {
    session.close();
  }
}

/** A session for one piece of work at a time, which is opened again whenever it has been lost. */
export class Line {
  readonly #connect: () => Promise<Session>;
  #session: Session | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #closed: Error | undefined;

  constructor(connect: () => Promise<Session>) {
    this.#connect = connect;
  }

  use<T>(work: (session: Session) => Promise<T>): Promise<T> {
    const result = this.#queue.then(async () => {
      if (!this.#closed && !this.#session?.isOpen) this.#session = await this.#connect();
      try {
        if (this.#closed || !this.#session) throw this.#closed;
        return await work(this.#session);
      } catch (error) {
        this.#session?.close();
        throw this.#closed ?? error;
      }
    });
    this.#queue = result.catch(() => {});
    return result;
  }

  query<T = Row>(text: string, values?: readonly unknown[], ms?: number): Promise<T[]> {
    return this.use((session) => session.query<T>(text, values, ms));
  }

  /** For good. What is pending, and whatever comes later, fails with the reason. */
  close(reason: Error): void {
    this.#closed ??= reason;
    this.#session?.close();
  }
}
