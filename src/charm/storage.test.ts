import { expect, test } from "vitest";
import { charmOf } from "../../test/support/charm-fixtures.ts";
import { parseStorageDirective } from "./storage.ts";

test.each([
  ["10G", { size: 10_240 }],
  ["8G,1", { size: 8192, count: 1 }],
  ["cinder,10G,2", { pool: "cinder", size: 10_240, count: 2 }],
  [" loop, 3, 1.5GiB", { pool: "loop", count: 3, size: 1536 }],
])("reads the directive %j", (text, directive) => {
  expect(parseStorageDirective(text)).toEqual(directive);
});

test.each([
  ["", "is empty"],
  ["a,b", "two pools"],
  ["0", "count of 0"],
  ["1.5", "bad part"],
  ["10X", "bad part"],
  ["0G", "bad part"],
])("refuses the directive %j", (text, why) => {
  expect(() => parseStorageDirective(text)).toThrow(why);
});

test.each([
  ["", { minimum: 1, maximum: 1, minimumSize: 0, location: "" }],
  ["multiple: {range: 2}", { minimum: 2, maximum: 2 }],
  ["multiple: {range: 0-3}", { minimum: 0, maximum: 3 }],
  ["multiple: {range: 0-}", { minimum: 0, maximum: null }],
  ["multiple: {range: 1+}", { minimum: 1, maximum: null }],
  ["minimum-size: 1G, location: /srv/d, read-only: yes", { minimumSize: 1024, location: "/srv/d", readOnly: true }],
])("reads a store with %j", (fields, store) => {
  expect(charmOf(`name: w\nstorage: {d: {type: filesystem, ${fields}}}`).storage).toMatchObject([store]);
});
