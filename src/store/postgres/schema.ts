/** What a controller keeps in PostgreSQL, all in the schema `grigri`, and the versions of it. */
import { type DatabaseUrl, dropByHand } from "../../base/database-url.ts";
import { GrigriError } from "../../base/errors.ts";
import { migrations } from "../migrations.ts";
import { translate } from "./dialect.ts";
import { literal, type Session } from "./session.ts";

/** The version of the tables below. The model's tables have SQLite's format, which is the number of migrations. */
const layout = 1;

// The lease's term is a key, so that a writer's KEY SHARE lock holds up a new owner, but not a renewal.
const sharedTables = `
  CREATE DOMAIN json_text AS text;
  CREATE TABLE store_format (controller text PRIMARY KEY, layout int NOT NULL, model int NOT NULL);
  CREATE TABLE controller_members (
    id text PRIMARY KEY, address text NOT NULL, details json_text NOT NULL, seen timestamptz NOT NULL,
    retired boolean NOT NULL DEFAULT false
  );
  CREATE TABLE lease (term int PRIMARY KEY, token text, member text, address text, expires timestamptz NOT NULL);
  INSERT INTO lease VALUES (0, NULL, NULL, NULL, 'epoch');
  CREATE TABLE stored_files (kind text, sha256 text, size int8, PRIMARY KEY (kind, sha256));
  CREATE TABLE stored_chunks (
    kind text, sha256 text, serial int, content bytea NOT NULL, PRIMARY KEY (kind, sha256, serial),
    FOREIGN KEY (kind, sha256) REFERENCES stored_files ON DELETE CASCADE
  );
  ALTER TABLE stored_chunks ALTER content SET STORAGE EXTERNAL;
  CREATE TABLE log_entries (
    id int8 PRIMARY KEY, model text COLLATE "C" NOT NULL, stored float8 NOT NULL,
    level text NOT NULL, time float8 NOT NULL, entity text NOT NULL, module text NOT NULL, message text NOT NULL
  );
  CREATE INDEX ON log_entries (model, id);
  CREATE TABLE log_receipts (model text, machine text, streams json_text NOT NULL, PRIMARY KEY (model, machine));
  CREATE TABLE log_forwarded (model text COLLATE "C" PRIMARY KEY, id int8 NOT NULL, dropped int8 NOT NULL);
  CREATE TABLE log_shares (model text COLLATE "C" PRIMARY KEY, bytes int8 NOT NULL);
  CREATE TABLE log_end (id int8 NOT NULL);
  INSERT INTO log_end VALUES (0)`;

/** A user named grigri makes its own tables in this schema too, by default. So ours are marked, as they are made. */
const mark = "'grigri drops this table with its controller'";
const tablesHere = "FROM pg_class WHERE relnamespace = 'grigri'::regnamespace AND relkind = 'r'";
const markNewTables = `DO $$ DECLARE made regclass; BEGIN
  FOR made IN SELECT oid ${tablesHere} AND xmin = pg_current_xact_id()::xid LOOP
    EXECUTE format('COMMENT ON TABLE %s IS %L', made, ${mark});
  END LOOP; END $$`;

/** SQL. Nothing cascades, so it fails as a whole if the schema holds anything else, or anything else depends on it. */
export function droppingIf(condition: string): string {
  return `DO ${literal(`BEGIN IF ${condition} THEN
    EXECUTE (SELECT concat('DROP TABLE ', coalesce(string_agg(oid::regclass::text, ','), 'store_format')) ${tablesHere}
      AND obj_description(oid, 'pg_class') = ${mark});
    DROP DOMAIN json_text;
    DROP SCHEMA grigri;
  END IF; END`)}`;
}

type Format = Readonly<{ controller: string; layout: number; model: number }>;

/** False if the database holds no controller. Throws if it holds another, or a format that is too new. Writes nothing. */
export async function holds(session: Session, url: DatabaseUrl, controller: string): Promise<boolean> {
  const [server] = await session.query<{
    encoding: string;
    version: number;
    taken: boolean;
    ours: boolean;
    fsync: string;
    allowed: boolean;
  }>(
    `SELECT current_setting('server_encoding') AS encoding, current_setting('server_version_num')::int AS version, current_setting('fsync') AS fsync,
       has_database_privilege(current_database(), 'CREATE') AS allowed,
       EXISTS (SELECT FROM pg_depend
         WHERE refclassid = 'pg_namespace'::regclass AND refobjid = to_regnamespace('grigri') AND deptype = 'n') AS taken,
       to_regclass('grigri.store_format') IS NOT NULL AS ours`,
  );
  const refuse = (code: GrigriError["code"], why: string, hint: string): never => {
    throw new GrigriError(code, `cannot use the database ${url.shown}: ${why}`, { hint });
  };
  if (!server || server.version < 130_000)
    return refuse("unsupported", "its server is too old", "use PostgreSQL 13 or later");
  if (server.encoding !== "UTF8" && server.encoding !== "SQL_ASCII")
    refuse(
      "unsupported",
      `its encoding is ${server.encoding}`,
      "make one with: createdb --encoding UTF8 --template template0",
    );
  if (server.fsync !== "on")
    refuse("unsupported", "its server has fsync off, so a power cut would lose changes", "set fsync = on");
  if (!server.allowed)
    refuse(
      "preflight-failed",
      `the user ${url.user} may not create a schema in it`,
      "make the URL's user the owner of the database",
    );
  if (!server.taken) return false;
  const [found] = server.ours ? await session.query<Format>("SELECT * FROM store_format") : [];
  const own = "each controller needs a database of its own";
  if (!found) return refuse("conflict", "its schema grigri holds something else", own);
  if (found.layout > layout || found.model > migrations.length) {
    const why = `it has format ${found.layout}.${found.model}, newer than ${layout}.${migrations.length}`;
    refuse("newer-format", why, "a newer grigri wrote it, and it has been left untouched; upgrade this one");
  }
  if (found.controller !== controller)
    refuse(
      "conflict",
      `it holds another controller, ${found.controller}`,
      `${own}; if that one is gone, ${dropByHand}`,
    );
  return true;
}

/** All or nothing. Of two that try at once, one fails. */
export async function create(session: Session, controller: string): Promise<void> {
  const format = `INSERT INTO store_format VALUES (${literal(controller)}, ${layout}, ${migrations.length})`;
  await session.query(
    ["CREATE SCHEMA IF NOT EXISTS grigri", sharedTables, ...migrations.map(translate), format, markNewTables].join(";"),
    undefined,
    60_000,
  );
}

/** True in SQL unless a newer release has migrated the database. */
export const isReadable = `EXISTS (SELECT FROM store_format WHERE layout <= ${layout} AND model <= ${migrations.length})`;

/** Inside a fenced transaction. */
export async function migrate(session: Session): Promise<void> {
  const [found] = await session.query<Format>("SELECT * FROM store_format");
  const due = migrations.slice(found?.model).map(translate);
  const format = `UPDATE store_format SET model = ${migrations.length}`;
  if (due.length > 0) await session.query([...due, format, markNewTables].join(";"), undefined, 600_000);
}
