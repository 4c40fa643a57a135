import { join } from "node:path";
import { expect, test } from "vitest";
import { folderOf, refusalOf } from "../../test/support/charm-fixtures.ts";
import { maxTextBytes, readTextFile } from "./text-file.ts";

const text = "a: é\nb: 2\n";
const utf16 = (content) => Buffer.from(content, "utf16le");

test.each([
  ["CRLF and a BOM", `\uFEFF${text.replaceAll("\n", "\r\n")}`],
  ["UTF-16LE", utf16(`\uFEFF${text}`)],
  ["UTF-16BE", utf16(`\uFEFF${text}`).swap16()],
  ["UTF-16 with no BOM", utf16(text)],
])("reads %s", (_name, f) => {
  expect(readTextFile(join(folderOf({ f }), "f"))).toBe(text);
});

test.each([
  ["Latin-1", { f: Buffer.from("a:\nb: é!", "latin1") }, "f:2:4 this is not UTF-8"],
  ["binary data", { f: "abc\0" }, "f:1:4 this is not UTF-8"],
  ["a large file", { f: "a".repeat(maxTextBytes + 1) }, "larger than 4 MiB"],
  ["a folder", { "f/g": "" }, "it is a folder"],
  ["a missing file", {}, "no such file"],
])("refuses %s", (_name, files, expected) => {
  expect(refusalOf(() => readTextFile(join(folderOf(files), "f")))).toContain(expected);
});
