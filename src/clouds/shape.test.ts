import { expect, test } from "vitest";
import * as is from "./shape.ts";
import { segment } from "./words.ts";

const shape = is.listOf(is.record({ id: is.id, owner: is.nullable(is.text), tags: is.anyOf(is.text), note: is.words }));
const read = (value) => is.conform(shape, value, (detail) => new Error(detail));

test("fills in what may be left out, drops an explanation that does not fit, and keeps what it does not know", () => {
  expect(read([{ id: "a", owner: null, note: 7, later: 1 }])).toEqual([
    { id: "a", owner: null, tags: [], note: "", later: 1 },
  ]);
});

test.each([
  [{}, "the reply is not a list"],
  [[[]], "0 is not a map"],
  [[{ id: "" }], "0.id is not a name or an id"],
  [[{ id: "a" }], "0.owner is not text"],
  [[{ id: "a", owner: "b", tags: ["c", ["secret"]] }], "0.tags.1 is not text"],
])("refuses %j, and says where but not what", (value, detail) => {
  expect(() => read(value)).toThrow(new Error(detail));
});

test("any text that JSON can hold makes a segment of a path", () => {
  expect(segment("a/\ud800😀")).toBe("a%2F%EF%BF%BD%F0%9F%98%80");
});
