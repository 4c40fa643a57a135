import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { longestLogMessage } from "../../base/log.ts";
import { openDatabase } from "../../store/sqlite.ts";
import { SqliteLogBook } from "./log-book.ts";

const bounds = { bytes: 2 ** 20, ageMs: 1000 };
let folder: string;
let path: string;
let now: number;
let notes: string[];
let book: SqliteLogBook;

const open = () => new SqliteLogBook(path, { now: () => now }, (text) => notes.push(text), bounds);
const entry = (message, level = "INFO") => ({ time: 1.5, entity: "machine-0", level, module: "m", message });
const numbers = (count) => Array.from({ length: count }, (_, i) => `${i}`);
const append = (model, ...messages) =>
  book.append(
    model,
    messages.map((message) => entry(message)),
  );
const reader = (query = {}, signal = new AbortController().signal) =>
  book.read({ model: "a", backlog: null, follow: false, ...query }, signal);

async function messages(query = {}) {
  const all = [];
  for await (const batch of reader(query)) all.push(...batch.map(({ message }) => message));
  return all;
}

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "grigri-logs-"));
  path = join(folder, "logs.db");
  [now, notes] = [0, []];
  book = open();
});
afterEach(() => {
  book.close();
  rmSync(folder, { recursive: true });
});

test("keeps entries whole across a restart", async () => {
  book.append("a", [entry("héllo\n'world'", "ERROR")]);
  book.close();
  book = open();
  append("a", "later");
  expect((await reader().next()).value).toEqual([entry("héllo\n'world'", "ERROR"), entry("later")]);
});

test.each([
  { query: {}, found: ["one", "two", "three"] },
  { query: { backlog: 2 }, found: ["two", "three"] },
  { query: { backlog: 0 }, found: [] },
  { query: { backlog: 99 }, found: ["one", "two", "three"] },
  { query: { level: "WARNING", backlog: 2 }, found: ["one", "two"] },
  { query: { model: "c" }, found: [] },
])("reads $query", async ({ query, found }) => {
  book.append("a", [entry("one", "ERROR"), entry("two", "WARNING"), entry("three", "DEBUG")]);
  append("b", "another model's");
  expect(await messages(query)).toEqual(found);
});

test.each([
  { query: { backlog: 2 }, found: ["500", "750"] },
  { query: { backlog: 99 }, found: ["0", "250", "500", "750"] },
  { query: {}, found: ["0", "250", "500", "750"] },
  { query: { backlog: 1, exclude: ["0"] }, found: [] },
])("counts only matching entries, however far apart: $query", async ({ query, found }) => {
  book.append(
    "a",
    numbers(1000).map((n) => ({ ...entry(n), module: n % 250 === 0 ? "rare.child" : "m" })),
  );
  expect(await messages({ includeModules: ["rare"], ...query })).toEqual(found);
});

test.each([null, 10])("lets other work run while it finds nothing, with backlog %s", async (backlog) => {
  append("a", ...numbers(2500));
  let [turns, done] = [0, false];
  const reading = messages({ backlog, level: "ERROR" }).finally(() => {
    done = true;
  });
  for (; !done; turns++) await new Promise(setImmediate);
  expect(await reading).toEqual([]);
  expect(turns).toBeGreaterThanOrEqual(10);
});

test("follows all models at once, and says whose each entry is", async () => {
  append("a", "one");
  const follower = reader({ model: null, follow: true });
  expect((await follower.next()).value).toEqual([{ ...entry("one"), model: "a" }]);
  const next = follower.next();
  for (const _ of [1, 2]) await new Promise(setImmediate);
  append("b", "two");
  expect((await next).value).toEqual([{ ...entry("two"), model: "b" }]);
});

test("reads in pages, and ends where the log ended when asked", async () => {
  append("a", ...numbers(1000));
  const batches = [];
  for await (const batch of reader()) {
    batches.push(batch);
    append("a", "more");
  }
  expect(batches.length).toBeGreaterThan(1);
  expect(batches.flat().map(({ message }) => message)).toEqual(numbers(1000));
});

test("follows without gaps or repeats, until the signal fires", async () => {
  const stop = new AbortController();
  append("a", "old");
  const follower = reader({ follow: true, backlog: 0 }, stop.signal);
  const first = follower.next();
  append("b", "other");
  append("a", "one");
  expect((await first).value).toEqual([entry("one")]);
  append("a", "two");
  expect((await follower.next()).value).toEqual([entry("two")]);
  now = 5000;
  book.trim();
  append("a", "after the file was emptied");
  expect((await follower.next()).value).toEqual([entry("after the file was emptied")]);
  const last = follower.next();
  stop.abort();
  expect((await last).done).toBe(true);
});

test("drops entries by age, and a forgotten model's", async () => {
  append("a", "old");
  now = 900;
  append("a", "young");
  append("b", "forgotten");
  now = 1500;
  book.trim();
  book.forget("b");
  expect([await messages(), await messages({ model: "b" })]).toEqual([["young"], []]);
});

test("stays within its size by dropping the oldest", async () => {
  const written = numbers(5000).map((number) => number.padEnd(1000));
  for (const message of written) append("a", message);
  const kept = await messages();
  expect(kept.length).toBeGreaterThan(300);
  expect(kept).toEqual(written.slice(-kept.length));
  const database = openDatabase(path);
  database.exec("PRAGMA wal_checkpoint");
  database.close();
  expect(statSync(path).size).toBeLessThan(bounds.bytes * 1.1);
});

test("a flood in one model costs another none of its log", async () => {
  append("a", "old and quiet");
  for (let batch = 0; batch < 40; batch++) append("b", ...numbers(100).map((number) => number.padEnd(1000)));
  expect(await messages()).toEqual(["old and quiet"]);
  expect((await messages({ model: "b" })).length).toBeLessThan(1100);
});

test("cuts a long message, with a marker", async () => {
  append("a", "x".repeat(longestLogMessage + 1));
  const [message] = await messages();
  expect([message.length, message.endsWith("[cut]")]).toEqual([longestLogMessage, true]);
});

test("replaces a damaged file", async () => {
  book.close();
  path = join(folder, "damaged.db");
  writeFileSync(path, "rubbish".repeat(1000));
  book = open();
  append("a", "fresh");
  expect(await messages()).toEqual(["fresh"]);
  expect(notes).toEqual([expect.stringContaining("damaged")]);
});

test("carries on after a batch that fails half-way", async () => {
  book.append("a", [entry("lost"), { ...entry("unstorable"), time: null }]);
  append("a", "kept");
  expect(await messages()).toEqual(["kept"]);
});

test("an unusable file costs only the logs, and is noted once", async () => {
  book.close();
  path = join(folder, "no/such/folder");
  book = open();
  append("a", "lost");
  append("a", "lost too");
  expect(notes).toEqual([expect.stringContaining("logs are being lost")]);
  await expect(messages()).rejects.toMatchObject({ code: "storage-failed" });
});

test("refuses a newer release's file", () => {
  book.close();
  const database = openDatabase(path);
  database.exec("PRAGMA user_version = 2");
  database.close();
  expect(open).toThrow(/newer than 1/);
});
