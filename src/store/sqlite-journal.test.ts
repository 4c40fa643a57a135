import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { temporaryFolder } from "../client/stand-in.fixture.ts";
import { State } from "../engine/state.ts";
import { systemClock } from "../host/system.ts";
import { World } from "../model/world.ts";
import { migrations } from "./migrations.ts";
import { openDatabase } from "./sqlite.ts";
import { openJournal } from "./sqlite-journal.ts";

const newPath = () => join(temporaryFolder(), "state.db");

function open(path = newPath()) {
  const journal = openJournal(path);
  onTestFinished(() => journal.close());
  return journal;
}

/** Looks at the file through a connection of its own. */
function inspect(path, look) {
  const database = openDatabase(path);
  try {
    return look(database);
  } finally {
    database.close();
  }
}

const pragma = (path, name) => inspect(path, (database) => database.prepare(`PRAGMA ${name}`).get()[name]);
const userNames = (path) => inspect(path, (db) => db.prepare("SELECT name FROM users").all()).map(({ name }) => name);

test("a text comes back exactly, and is a key of its own, whatever it holds", () => {
  const texts = ["a", "a\0b", "a\0c", "\ud83e", "\uddd7", "\x010000", "\x01", "🧗"];
  const database = openDatabase(":memory:");
  database.exec("CREATE TABLE texts (text TEXT PRIMARY KEY)");
  for (const text of texts) database.prepare("INSERT INTO texts VALUES (?)").run(text);
  const find = database.prepare("SELECT text FROM texts WHERE text = ?");
  expect(texts.map((text) => find.get(text).text)).toEqual(texts);
  expect(texts.flatMap((text) => find.all(text)).map(({ text }) => text)).toEqual(texts);
  database.close();
});

describe("formats", () => {
  test.each(migrations.map((_, format) => format))("format %i is brought up to date, once", (format) => {
    const [path, fresh] = [newPath(), newPath()];
    inspect(path, (database) =>
      database.exec(`${migrations.slice(0, format).join(";")}; PRAGMA user_version = ${format}`),
    );
    for (const each of [path, path, fresh]) openJournal(each).close();
    const schema = (database) => database.prepare("SELECT sql FROM sqlite_schema ORDER BY name").all();
    expect(inspect(path, schema)).toEqual(inspect(fresh, schema));
    expect([pragma(path, "user_version"), pragma(path, "journal_mode")]).toEqual([migrations.length, "wal"]);
  });

  test("a migration that fails leaves none of itself", () => {
    const path = newPath();
    inspect(path, (database) => database.exec("CREATE TABLE runs (other)"));
    expect(() => openJournal(path)).toThrow(`cannot open the database ${path}`);
    const names = inspect(path, (database) => database.prepare("SELECT name FROM sqlite_schema").all());
    expect([names.map(({ name }) => name), pragma(path, "user_version")]).toEqual([["runs"], 0]);
  });

  const newer = (mode) => (path) =>
    inspect(path, (db) => db.exec(`PRAGMA journal_mode = ${mode}; PRAGMA user_version = ${migrations.length + 1}`));

  test.each([
    { name: "a newer format", make: newer("WAL"), code: "newer-format" },
    { name: "a newer format in another journal mode", make: newer("DELETE"), code: "newer-format" },
    {
      name: "a file that is no database",
      make: (path) => writeFileSync(path, "text\n".repeat(99)),
      code: "storage-failed",
    },
  ])("$name is refused, and left untouched", ({ make, code }) => {
    const path = newPath();
    make(path);
    const before = readFileSync(path);
    expect(() => openJournal(path)).toThrow(expect.objectContaining({ code }));
    expect(readFileSync(path)).toEqual(before);
  });
});

describe("transactions", () => {
  function stateOn(path) {
    const journal = open(path);
    const [commit, failed] = [vi.fn(journal.commit), vi.fn()];
    const state = new State(new World(), { journal: { ...journal, commit }, clock: systemClock(), failed });
    const addUser = (name, password = "") => state.transact(() => state.world.tables.users.put({ name, password }));
    return { state, commit, failed, addUser };
  }

  test("of one moment share a commit, and are durable only after it", async () => {
    const path = newPath();
    const { state, commit, addUser } = stateOn(path);
    for (const name of ["a", "b", "c"]) addUser(name);
    expect(userNames(path)).toEqual([]);
    await state.durable();
    expect(userNames(path)).toEqual(["a", "b", "c"]);
    expect(commit).toHaveBeenCalledOnce();
  });

  test("fail together, and none is taken afterwards", async () => {
    const path = newPath();
    const { state, failed, addUser } = stateOn(path);
    addUser("a");
    addUser("b", null);
    await expect(state.durable()).rejects.toMatchObject({ code: "storage-failed" });
    expect(() => addUser("c")).toThrow("cannot save its state");
    expect(userNames(path)).toEqual([]);
    expect(failed).toHaveBeenCalledOnce();
  });

  test("fail, and do not wait, if another connection is writing", async () => {
    const path = newPath();
    const { state, addUser } = stateOn(path);
    const rival = openDatabase(path);
    onTestFinished(() => rival.close());
    rival.exec("BEGIN IMMEDIATE");
    addUser("a");
    await expect(state.durable()).rejects.toMatchObject({ detail: expect.stringContaining("locked") });
  });
});
