import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { packageFile } from "../host/installation.ts";
import { caps, refuseOverCaps } from "../model/caps.ts";
import { Scene } from "../plan/scene.fixture.ts";
import { migrations } from "./migrations.ts";
import { openDatabase } from "./sqlite.ts";

const snake = (name) => name.replaceAll(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const manual = readFileSync(packageFile("docs/limits.md"), "utf8").split("\n");
const rowOf = (table) => manual.find((line) => line.startsWith("|") && line.split("|")[1].includes(`\`${table}\``));

test("every table has a cap, which the manual states", () => {
  const database = openDatabase(":memory:");
  database.exec(migrations.join(";"));
  const tables = database.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").all();
  database.close();
  expect(Object.keys(caps).map(snake).sort()).toEqual(tables.map(({ name }) => name).sort());
  for (const [table, cap] of Object.entries(caps)) {
    const stated = cap.follows?.map(snake) ?? [` ${(cap.refusedPast ?? cap.newest).toLocaleString("en-US")} `];
    for (const part of stated) expect(rowOf(snake(table))?.split("|")[2], table).toContain(part);
    for (const parent of cap.follows ?? []) expect(caps[parent], table).toHaveProperty("refusedPast");
  }
});

test.each(["controller/daemon/log-file.ts", "store/postgres/schema.ts"])("so has every table of %s", (file) => {
  const source = readFileSync(packageFile(`src/${file}`), "utf8");
  const tables = Array.from(source.matchAll(/CREATE TABLE (\w+)/g), ([, name]) => name);
  expect([tables.length > 0, tables.filter((table) => !rowOf(table))]).toEqual([true, []]);
});

test("the caps leave room for 600 models, and for 10,000 machines and 50,000 units in one", () => {
  const wanted = { models: 600, machines: 10_000, attempts: 10_000, units: 50_000, storage: 50_000, tasks: 50_000 };
  for (const [table, rows] of Object.entries(wanted)) expect(caps[table].refusedPast).toBeGreaterThanOrEqual(2 * rows);
});

test("growth past a cap is undone, and what is over it can still be changed and removed", () => {
  const { world, model } = new Scene();
  const guarded = (work) => world.transact(work, true, (changes) => refuseOverCaps(world, changes));
  const put = (n) => model.pools.put({ name: `pool-${n}`, provider: "loop", attributes: {} });
  guarded(() => Array.from({ length: caps.pools.refusedPast }, (_, n) => put(n)));
  expect(() => guarded(() => put("more"))).toThrow("a model holds at most 1000 storage pools");
  expect(model.pools.size).toBe(1000);
  world.transact(() => [put("over"), put("further")]);
  guarded(() => model.pools.delete(put(0)));
  expect(model.pools.size).toBe(1001);
});

test.each([
  ["x", 1024],
  ["é", 512],
  ["\0", 170],
])("a key of %j is refused past %i of them, before any store sees it", (character, most) => {
  const { world, model } = new Scene();
  const put = (name) => model.pools.put({ name, provider: "loop", attributes: {} });
  const guarded = (name) =>
    world.transact(
      () => put(name),
      true,
      (changes) => refuseOverCaps(world, changes),
    );
  guarded(character.repeat(most));
  expect(() => guarded(character.repeat(most + 1))).toThrow("is too long");
  expect(model.pools.keys()).toEqual([character.repeat(most)]);
});
