import { copyFileSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../client/stand-in.fixture.ts";
import { migrations } from "./migrations.ts";
import { openDatabase } from "./sqlite.ts";
import { openJournal } from "./sqlite-journal.ts";

/** The files of a database whose writer was killed after running `sql`. */
function crashed(sql) {
  const root = temporaryFolder();
  const folder = join(root, "crashed");
  mkdirSync(folder);
  openJournal(join(root, "db")).close();
  const database = openDatabase(join(root, "db"));
  database.exec(sql);
  for (const name of ["db", "db-wal", "db-shm"]) copyFileSync(join(root, name), join(folder, name));
  database.close();
  const contents = () => readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "base64")]);
  return { path: join(folder, "db"), contents };
}

const newer = `PRAGMA user_version = ${migrations.length + 1}`;

test.each([
  { name: "only in its log", sql: newer },
  { name: "in the file, with later writes in its log", sql: `${newer}; PRAGMA wal_checkpoint; CREATE TABLE later (a)` },
])("a newer format that is $name is refused, and no byte of any file changes", ({ sql }) => {
  const { path, contents } = crashed(sql);
  const before = contents();
  expect(() => openJournal(path)).toThrow(expect.objectContaining({ code: "newer-format" }));
  expect(contents()).toEqual(before);
});

test("a migration that never committed does not count", () => {
  const spill = "CREATE TABLE later (a); INSERT INTO later VALUES (zeroblob(1000000))";
  const { path } = crashed(`PRAGMA cache_size = 1; BEGIN; ${newer}; ${spill}`);
  expect(() => openJournal(path).close()).not.toThrow();
});
