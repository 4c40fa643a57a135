import { expect, test } from "vitest";
import { eventOf, timelineLimits } from "../model/history.ts";
import { historyOn } from "./history.ts";
import { historySchema } from "./schema/history.ts";
import { openDatabase } from "./sqlite.ts";

function open() {
  const database = openDatabase(":memory:");
  database.exec(`PRAGMA foreign_keys = ON; CREATE TABLE models (uuid TEXT PRIMARY KEY); ${historySchema}`);
  database.exec("INSERT INTO models VALUES ('m'), ('other')");
  const { append, read } = historyOn(database);
  const whats = (query) => read({ model: "m", entities: [], last: 20_000, ...query }).map(({ what }) => what);
  return { database, append, whats };
}

const event = (what, { model = "m", time = 0, ...rest } = {}) =>
  eventOf(model, time, { source: "charm", by: "", entities: [], what, why: "", ...rest });

test.each([
  [{ entities: ["web"] }, "web web/1 web/10"],
  [{ entities: ["web/1"] }, "web web/1"],
  [{ entities: ["1", "web-ui"] }, "web-ui 1 1/lxd/0"],
  [{ since: 1, until: 2 }, "web/1 web/10"],
  [{ last: 2 }, "1/lxd/0 10"],
])("%j selects %s", (query, found) => {
  const { append, whats } = open();
  const names = ["web", "web/1", "web/10", "web-ui", "1", "1/lxd/0", "10"];
  append(names.map((name, time) => event(name, { entities: [name], time })));
  append([event("elsewhere", { model: "other", entities: names })]);
  expect(whats(query).join(" ")).toBe(found);
});

test("a restless charm pushes out only its own events", () => {
  const { append, whats } = open();
  append([event("deployed", { source: "user" })]);
  append(Array.from({ length: timelineLimits.eventsPerSource + 2 }, (_, n) => event(`${n}`)));
  expect(whats().slice(0, 2)).toEqual(["deployed", "2"]);
  expect(whats()).toHaveLength(timelineLimits.eventsPerSource + 1);
});

test("a model's history goes with it, and a late event does not bring it back", () => {
  const { database, append, whats } = open();
  append([event("early")]);
  database.exec("DELETE FROM models WHERE uuid = 'm'");
  append([event("late")]);
  expect(whats()).toEqual([]);
});

test("a text is scrubbed, and cut", () => {
  const { what } = event(`http://ann:hunter2@proxy ${"word ".repeat(200)}`);
  expect([what.slice(0, 25), what.length]).toEqual(["http://ann:[hidden]@proxy", timelineLimits.textLength]);
});
