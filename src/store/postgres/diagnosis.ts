/** Puts what the driver and the server say into the words of a diagnosis. */
import type { DatabaseUrl } from "../../base/database-url.ts";
import { describeError, type ErrorCode, GrigriError } from "../../base/errors.ts";

/** Matched against the SQLSTATE or Node's code, a space, and the message. The first match counts. */
const causes: readonly (readonly [RegExp, ErrorCode, string])[] = [
  [/^28P01|SASL|empty password/, "preflight-failed", "check the user and the password in the database URL"],
  [/^28/, "preflight-failed", "check that the user exists, and that pg_hba.conf admits it from here with this sslmode"],
  [/^3D000/, "preflight-failed", "create the database, with the URL's user as its owner: createdb --owner USER NAME"],
  [/^42501/, "preflight-failed", "make the URL's user the owner of the database"],
  [/^25006/, "unavailable", "it is read-only; the URL must lead to the primary server"],
  [/^2BP01/, "storage-failed", "those are not grigri's: drop them, or move them out of the schema grigri"],
  [/^53100/, "storage-failed", "free some space on the database server's disk"],
  [/^53300/, "unavailable", "raise max_connections; the owner needs up to 10, and each standby 1"],
  [/^(3F000|42P01)/, "not-found", "the controller's tables are gone: it was destroyed, or needs grigri restore-backup"],
  [/does not support SSL/, "preflight-failed", "turn on ssl in postgresql.conf, or lower the URL's sslmode"],
  [
    /^ENOENT.*open|^EACCES.*open|^EISDIR/,
    "preflight-failed",
    "each controller must be able to read the files that the URL names",
  ],
  [
    /^\w*(CERT|SSL|TLS|SIGNATURE)/,
    "preflight-failed",
    "check the server's certificate, its names, and the URL's sslrootcert",
  ],
  [/^(ENOTFOUND|EAI_AGAIN)/, "unavailable", "check the host's name in the database URL"],
  [
    /^(E[A-Z]{3,}|57P|08)|^ /,
    "unavailable",
    "check that PostgreSQL is running, listens there, and can be reached from here",
  ],
];

export function diagnose(error: unknown, url: DatabaseUrl): GrigriError {
  if (error instanceof GrigriError) return error;
  // A name with several addresses fails once for each.
  const first: unknown = error instanceof AggregateError ? error.errors[0] : error;
  const { code: state = "", detail: more } = (first ?? {}) as { code?: string; detail?: string };
  // Here the server's detail names objects. Elsewhere it can quote rows.
  const detail = state === "2BP01" && more ? more.split("\n").slice(0, 10).join("; ") : describeError(first);
  const said = `${state} ${detail}`;
  const [, code = "storage-failed", hint = "see the PostgreSQL server's log"] =
    causes.find(([sign]) => sign.test(said)) ?? [];
  // With no cause, since the driver's errors can hold rows, and the client with its password.
  return new GrigriError(code, `cannot use the database ${url.shown}`, { detail, hint });
}
