/** What a user is told when the database cannot be used, and what each sslmode checks. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inspect } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parseDatabaseUrl } from "../../src/base/database-url.ts";
import { createCertificates } from "../../src/host/certificates.ts";
import { atOneMoment } from "../../src/store/postgres/session.ts";
import { SharedStore } from "../../src/store/postgres/shared-store.ts";
import { PostgresServer } from "./postgres-server.ts";

const folder = mkdtempSync(join(tmpdir(), "grigri-tls-"));
let server: PostgresServer;
let url: string;

beforeAll(async () => {
  const make = async (name: string) => {
    const made = await createCertificates(
      join(folder, `${name}.json`),
      name,
      { dns: ["localhost"], ip: [] },
      Date.now(),
    );
    writeFileSync(join(folder, name), made.authority.cert);
    return made.server;
  };
  await make("other");
  server = await PostgresServer.start({ tls: await make("right") });
  url = await server.createDatabase();
});
afterAll(async () => {
  rmSync(folder, { recursive: true });
  await server?.destroy();
});

/** "encrypted", "plain", or all that the refusal says. */
async function attempt(to: string): Promise<string> {
  const store = new SharedStore(to, "ours");
  try {
    await store.exists();
    const newest =
      "SELECT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE usename = 'grigri' ORDER BY backend_start DESC";
    return (await server.sql(url, newest))[0].ssl ? "encrypted" : "plain";
  } catch (error) {
    expect(inspect(error, { depth: 9 })).not.toContain("s3cret");
    return `${error.code}: ${error.message}: ${error.detail}; ${error.hint}`;
  } finally {
    store.close();
  }
}

test.each([
  ["127.0.0.1", "sslmode=disable", /^plain/],
  ["127.0.0.1", "sslmode=prefer", /^encrypted/],
  ["127.0.0.1", "sslmode=require", /^encrypted/],
  ["127.0.0.1", "sslmode=require&sslrootcert=/other", /^preflight-failed.*sslrootcert$/],
  ["127.0.0.1", "sslmode=verify-ca&sslrootcert=/right", /^encrypted/],
  ["127.0.0.1", "sslmode=verify-ca&sslrootcert=/other", /^preflight-failed.*sslrootcert$/],
  ["127.0.0.1", "sslmode=verify-full&sslrootcert=/right", /^preflight-failed.*does not match/],
  ["localhost", "sslmode=verify-full&sslrootcert=/right", /^encrypted/],
  ["localhost", "sslmode=verify-full", /^preflight-failed.*sslrootcert$/],
  ["localhost", "sslmode=verify-full&sslrootcert=/missing", /^preflight-failed.*able to read/],
])("%s with %s", async (host, query, outcome) => {
  expect(await attempt(`${url.replace("127.0.0.1", host)}?${query.replace("=/", `=${folder}/`)}`)).toMatch(outcome);
});

test.each([
  [
    "a wrong password",
    () => url.replace("s3cret", "s3cret2"),
    /authentication failed.*check the user and the password/,
  ],
  ["no password", () => url.replace(/:pg-.*@/, "@"), /check the user and the password/],
  ["no such database", () => `${url}x`, /does not exist.*createdb/],
  ["a database of another owner", () => url.replace(/\w+$/, "postgres"), /make the URL's user the owner/],
])("%s is diagnosed", async (_, to, outcome) => {
  expect(await attempt(to())).toMatch(outcome);
});

test.each([
  ["CREATE DATABASE latin OWNER grigri ENCODING LATIN1 TEMPLATE template0", "postgres", "latin", /encoding is LATIN1/],
  ["CREATE SCHEMA grigri AUTHORIZATION grigri; CREATE TABLE grigri.theirs ()", "db1", "db1", /holds something else/],
])("after %s, the database is refused", async (sql, on, name, outcome) => {
  await server.sql(on, sql);
  expect(await attempt(url.replace(/\w+$/, name))).toMatch(outcome);
});

test.each(["off", "remote_write"])("a commit is durable even where the server's default is %s", async (setting) => {
  const lax = await server.createDatabase();
  await server.sql(lax, `ALTER ROLE grigri SET synchronous_commit = ${setting}`);
  const shown = await atOneMoment(parseDatabaseUrl(lax), (session) => session.query("SHOW synchronous_commit"));
  expect(shown).toEqual([{ synchronous_commit: "on" }]);
});

test("require never falls back to plain text, and prefer does", async () => {
  const fresh = await server.createDatabase();
  await server.sql(url, "ALTER SYSTEM SET ssl = off");
  await server.restart();
  expect([await attempt(`${fresh}?sslmode=require`), await attempt(fresh)]).toEqual([
    expect.stringContaining("turn on ssl"),
    "plain",
  ]);
});
