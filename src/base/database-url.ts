/** A PostgreSQL URL, as libpq reads one. It may hold a password, so no error here quotes it. */
import { GrigriError } from "./errors.ts";

const sslModes = ["disable", "prefer", "require", "verify-ca", "verify-full"] as const;
const parameters = ["sslmode", "sslrootcert", "sslcert", "sslkey", "host", "port", "user", "password"];
const longestUrl = 4096;
const form = "postgres://USER:PASSWORD@HOST:PORT/DATABASE?sslmode=MODE";

/** For hints. `DROP SCHEMA ... CASCADE` is shorter, but takes others' tables and views with it. */
export const dropByHand = 'see "Dropping the tables by hand" in docs/postgresql.md';

export interface DatabaseUrl {
  /** A name, an address, or the folder of a unix socket. */
  readonly host: string;
  readonly port: number;
  readonly database: string;
  readonly user: string;
  readonly password: string;
  readonly sslmode: (typeof sslModes)[number];
  /** These three are files on each controller. */
  readonly sslrootcert: string | undefined;
  readonly sslcert: string | undefined;
  readonly sslkey: string | undefined;
  /** The URL without its password, for people. */
  readonly shown: string;
}

const invalid = (why: string, hint = `write it as ${form}, with special characters percent-encoded`): GrigriError =>
  new GrigriError("invalid", `invalid database URL: ${why}`, { hint });

export function parseDatabaseUrl(text: string): DatabaseUrl {
  if (text.length > longestUrl) throw invalid(`it is longer than ${longestUrl} characters`);
  // A second @ means that a password spills into the parts that are shown.
  const parts = /^postgres(?:ql)?:\/\/(?:([^:@/?#]*)(?::([^@/?#]*))?@)?([^@/?#]*)\/([^@/?#]+)(?:\?([^#@]*))?$/.exec(
    text,
  );
  const place = /^(?:\[([\da-f:.]+)\]|([\w.%-]*))(?::(\d+))?$/i.exec(parts?.[3] ?? "");
  if (!parts || !place || /[\s\p{Cc}]/u.test(text)) throw invalid("it must name a user, one host and a database");
  const pairs = parts[5] ? parts[5].split("&") : [];
  const query = new Map(pairs.map(parameterOf));
  const database = decoded(parts[4]);
  const user = query.get("user") ?? decoded(parts[1]);
  const host = query.get("host") ?? place[1] ?? decoded(place[2]);
  const port = Number(query.get("port") ?? place[3] ?? 5432);
  if (!user || !host) throw invalid(`it names no ${user ? "host" : "user"}`);
  if (!Number.isInteger(port) || port < 1 || port > 65535) throw invalid("its port is not from 1 to 65535");
  const sslmode = sslModes.find((mode) => mode === (query.get("sslmode") ?? "prefer"));
  if (!sslmode) throw invalid("its sslmode is unknown", `use one of ${sslModes.join(", ")}`);
  const [sslrootcert, sslcert, sslkey] = ["sslrootcert", "sslcert", "sslkey"].map((name) => {
    const path = query.get(name);
    if (path !== undefined && !path.startsWith("/")) throw invalid(`${name} is not an absolute path`);
    return path;
  });
  if (!sslcert !== !sslkey) throw invalid("sslcert and sslkey go together");
  if (sslmode === "verify-ca" && !sslrootcert) throw invalid("sslmode=verify-ca needs sslrootcert");
  const open = pairs.filter((pair) => !pair.startsWith("password=")).join("&");
  const shown = `postgres://${parts[1] ? `${parts[1]}@` : ""}${parts[3]}/${parts[4]}${open && `?${open}`}`;
  const password = query.get("password") ?? decoded(parts[2]);
  return { host, port, database, user, password, sslmode, sslrootcert, sslcert, sslkey, shown };
}

/** Checks the URL, and gives it this password if it has none. So a password need not be on a command line. */
export function withPassword(text: string, password: string | undefined): string {
  if (parseDatabaseUrl(text).password || !password) return text;
  return `${text}${text.includes("?") ? "&" : "?"}password=${encodeURIComponent(password)}`.replace("?&", "?");
}

/** Whoever logs in, and however. */
export function isSameDatabase(first: string, second: string): boolean {
  const [a, b] = [parseDatabaseUrl(first), parseDatabaseUrl(second)];
  return a.host === b.host && a.port === b.port && a.database === b.database;
}

function parameterOf(pair: string): [string, string] {
  const [, name = "", value] = /^(\w{1,40})=(.*)$/.exec(pair) ?? [];
  if (parameters.includes(name)) return [name, decoded(value)];
  throw invalid(
    name ? `the parameter ${name} is not supported` : "a parameter is not NAME=VALUE",
    `it may have ${parameters.join(", ")}`,
  );
}

function decoded(text = ""): string {
  try {
    const plain = decodeURIComponent(text);
    if (!plain.includes("\0")) return plain;
  } catch {
    // Reported below.
  }
  throw invalid("a percent sign does not encode a character");
}
