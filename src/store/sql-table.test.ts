import { expect, onTestFinished, test } from "vitest";
import { SqlTable } from "./sql-table.ts";
import { openDatabase } from "./sqlite.ts";

test.each([0, 1, 500, 1001])("%i rows are loaded whole and in order, whatever their text", (count) => {
  const database = openDatabase(":memory:");
  onTestFinished(() => database.close());
  database.exec(
    "CREATE TABLE units (model_uuid TEXT, name TEXT, last_run BIGINT, force BOOLEAN, told JSON_TEXT, PRIMARY KEY (model_uuid, name))",
  );
  const table = new SqlTable(database, "units");
  const rows = Array.from({ length: count }, (_, index) => ({
    name: `${-index} "'%s\\\n\u001b\u{1F9D7}`,
    lastRun: [null, -1, Number.MAX_SAFE_INTEGER][index % 3],
    force: index % 2 === 0,
    told: [null, { "%s": [0.1 + 0.2, "\0"] }][index % 2],
  }));
  for (const row of rows) table.put("m", row);
  expect([...table.load()]).toEqual(rows.map((row) => ({ table: "units", model: "m", row })));
});
