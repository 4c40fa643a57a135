import { expect, test } from "vitest";
import { parseRequest } from "./json.ts";
import { limits } from "./wire.ts";

const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
const listOf = (length) => JSON.stringify(Array(length).fill(0));

test.each([
  { name: "the deepest", text: nested(limits.requestDepth) },
  { name: "the widest", text: listOf(limits.requestValues) },
  { name: "brackets in strings", text: JSON.stringify(["\\", `\\"${"[".repeat(200)}`, "[".repeat(200)]) },
])("reads $name", ({ text }) => {
  expect(JSON.stringify(parseRequest(text))).toBe(text);
});

test.each([
  { name: "one level more", text: nested(limits.requestDepth + 1), refusal: "nested at most 100 deep" },
  { name: "depth after a backslash", text: `["\\\\",${nested(200)}]`, refusal: "nested at most 100 deep" },
  { name: "one value more", text: listOf(limits.requestValues + 1), refusal: "at most 500000 values" },
  { name: "an open string", text: '{"password": "hunter2', refusal: /^the request is not JSON$/ },
])("refuses $name", ({ text, refusal }) => {
  expect(() => parseRequest(text)).toThrow(refusal);
});
