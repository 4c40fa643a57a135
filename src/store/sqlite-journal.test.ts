import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { temporaryFolder } from "../client/stand-in.fixture.ts";
import { State } from "../engine/state.ts";
import { systemClock } from "../host/system.ts";
import { addModel, removeModel } from "../model/models.ts";
import { tableNames, World } from "../model/world.ts";
import { Scene } from "../plan/scene.fixture.ts";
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
const rowsOf = (world) =>
  [world.tables, ...world.models()].map((tables) => tableNames.map((name) => tables[name]?.all()));

/** Two related applications, one of them in the middle of a hook. */
function busyScene() {
  const scene = new Scene();
  scene.deploy("web", { units: 2, peers: true });
  scene.deploy("db");
  scene.relate("db", "web");
  scene.settle();
  scene.configure("web", 1);
  scene.failHook("web/0");
  scene.startHook("web/1");
  scene.change(() => scene.model.unitStates.put({ unit: "db/0", data: { "'; --": "\0 \u{1F9D7} \ud800" } }));
  return scene;
}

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

describe("a commit", () => {
  test("is read back exactly by the next process", async () => {
    const [path, scene] = [newPath(), busyScene()];
    const first = openJournal(path);
    await first.commit(scene.changes);
    first.close();
    expect(rowsOf(new World(await open(path).load()))).toEqual(rowsOf(scene.world));
  });

  test.each([
    { name: "a unit without its machine", change: ({ machines }) => machines.delete(machines.need("0")) },
    { name: "a leader that is no unit", change: (m) => m.applications.update({ name: "db" }, { leader: "db/9" }) },
    {
      name: "data without its relation",
      change: (m) => m.bags.put({ relation: 9, owner: "db", family: null, data: {}, version: 1 }),
    },
    { name: "rows without their model", change: ({ world, row }) => world.tables.models.delete(row) },
  ])("that would leave $name is refused whole", async ({ change }) => {
    const [journal, scene] = [open(), busyScene()];
    await journal.commit(scene.changes.splice(0));
    const before = rowsOf(scene.world);
    scene.configure("db", 2);
    scene.change(() => change(scene.model));
    await expect(journal.commit(scene.changes)).rejects.toThrow("FOREIGN KEY");
    await journal.commit([]);
    expect(rowsOf(new World(await journal.load()))).toEqual(before);
  });

  test("can give a removed model's name to a new one", async () => {
    const [journal, scene] = [open(), busyScene()];
    const { row } = scene.model;
    await journal.commit(scene.changes.splice(0));
    scene.change((at) => [addModel(scene.world, { ...row, uuid: "next" }, at), removeModel(scene.model)]);
    await journal.commit(scene.changes);
    expect(rowsOf(new World(await journal.load()))).toEqual(rowsOf(scene.world));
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
