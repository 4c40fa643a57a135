import { expect, test } from "vitest";
import { parametersOf, valuesOf } from "./action-form.ts";

const read = (property, text) =>
  valuesOf(parametersOf({ schema: { properties: { p: property } } }), new Map([["p", text]]));

test.each([
  { property: { type: "string" }, text: "007", values: { p: "007" } },
  { property: { type: "integer" }, text: "7", values: { p: 7 } },
  { property: { type: "boolean" }, text: "false", values: { p: false } },
  { property: { type: "array" }, text: '["a"]', values: { p: ["a"] } },
  { property: { type: ["string", "number"] }, text: "words", values: { p: "words" } },
  { property: null, text: "1", values: { p: 1 } },
  { property: { type: "integer", default: 3 }, text: "", values: {} },
])("$text as $property", ({ property, text, values }) => {
  expect(read(property, text)).toEqual(values);
});

test("what is not of its type is refused by name", () => {
  expect(() => read({ type: "integer" }, "seven")).toThrow('"p" is not a valid integer');
});
