import { expect, test } from "vitest";
import { Table } from "../model/table.ts";
import { ModelLogs } from "./model-logs.ts";

const cloud = "juju.provider.openstack";

function logsWith(settings) {
  const models = new Table({ key: (row) => row.uuid, indexes: {} }, () => {});
  for (const uuid of ["shop", "home"]) {
    const config = uuid in settings ? { "logging-config": settings[uuid] } : {};
    models.put({ uuid, name: uuid, isController: uuid === "home", config });
  }
  const kept = [];
  const book = { append: (model, entries) => kept.push(...entries.map(({ message }) => `${model} < ${message}`)) };
  return { kept, logs: new ModelLogs(book, { tables: { models } }, { now: () => 0, soon: queueMicrotask }) };
}

test.each([
  { name: "a model's line", line: ["shop", "INFO", "juju.worker"], to: ["shop < x"] },
  { name: "a cloud's line", line: ["shop", "WARNING", cloud], to: ["shop < x", 'home < model "shop": x'] },
  { name: "the controller model's own", line: ["home", "INFO", cloud], to: ["home < x"] },
  { name: "a removed model's line", line: ["gone", "INFO", "juju.worker"], to: ["home < x"] },
  { name: "DEBUG by default", line: ["shop", "DEBUG", cloud], to: [] },
  { name: "a quiet model's", shop: "ERROR", line: ["shop", "WARNING", cloud], to: ['home < model "shop": x'] },
  { name: "a talkative model's", shop: "DEBUG", line: ["shop", "DEBUG", cloud], to: ["shop < x"] },
  { name: "a request", home: `${cloud}=DEBUG`, line: [undefined, "DEBUG", `${cloud}.http`], to: ["home < x"] },
  { name: "an unreadable setting", shop: "a=b=c", line: ["shop", "INFO", "juju.worker"], to: ["shop < x"] },
])("each log's own setting decides: $name", ({ line, to, ...settings }) => {
  const { kept, logs } = logsWith(settings);
  logs.write(...line, "x");
  logs.flush();
  expect(kept).toEqual(to);
});
