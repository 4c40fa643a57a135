import { expect, test } from "vitest";
import { refusalOf } from "../../test/support/charm-fixtures.ts";
import { parseDatabaseUrl, withPassword } from "./database-url.ts";

test.each([
  ["postgres://ann:hunter2@db/main", { host: "db", port: 5432, sslmode: "prefer", shown: "postgres://ann@db/main" }],
  ["postgresql://a%40b:hunter2@[fd00::1]:6432/m%20n", { user: "a@b", host: "fd00::1", port: 6432, database: "m n" }],
  ["postgres://ann@/main?host=/run/postgresql&password=hunter2", { host: "/run/postgresql" }],
  ["postgres://ann@db/main?password=hunter2&sslmode=require", { shown: "postgres://ann@db/main?sslmode=require" }],
])("reads %s", (url, parts) => {
  expect(parseDatabaseUrl(url)).toMatchObject({ ...parts, password: "hunter2" });
  expect(parseDatabaseUrl(url).shown).not.toContain("hunter2");
});

test.each([
  ["mysql://ann:hunter2@db/main", "must name"],
  ["postgres://ann:hunter2@db", "must name"],
  ["postgres://ann:x@hunter2@db/main", "must name"],
  ["postgres://ann:1/hunter2@db/main", "must name"],
  ["postgres://ann:hunter2@one,two/main", "one host"],
  ["postgres://db/main?password=hunter2", "no user"],
  ["postgres://ann:hunter2%@db/main", "percent sign"],
  ["postgres://ann:hunter2@db:70000/main", "port"],
  ["postgres://ann@db/main?password=x&hunter2", "NAME=VALUE"],
  ["postgres://ann:hunter2@db/main?options=x", "options is not supported"],
  ["postgres://ann:hunter2@db/main?sslmode=allow", "sslmode"],
  ["postgres://ann:hunter2@db/main?sslmode=verify-ca", "needs sslrootcert"],
  ["postgres://ann:hunter2@db/main?sslrootcert=ca.pem", "absolute"],
  ["postgres://ann:hunter2@db/main?sslcert=/cert.pem", "go together"],
])("refuses %s without repeating its password", (url, why) => {
  const refusal = refusalOf(() => parseDatabaseUrl(url));
  expect(refusal).toContain(why);
  expect(refusal).not.toContain("hunter2");
});

test.each([
  ["postgres://ann@db/main", "a&b@?c"],
  ["postgres://ann@db/main?", "a&b@?c"],
  ["postgres://ann@db/main?sslmode=require", "a&b@?c"],
  ["postgres://ann:own@db/main", "own"],
])("%s takes a password only if it has none", (url, password) => {
  expect(parseDatabaseUrl(withPassword(url, "a&b@?c")).password).toBe(password);
});
