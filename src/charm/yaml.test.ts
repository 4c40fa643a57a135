import fc from "fast-check";
import { expect, test } from "vitest";
import { refusalOf, seeded } from "../../test/support/charm-fixtures.ts";
import { Findings } from "./findings.ts";
import { parseSettingsFile } from "./settings-file.ts";
import { readTree, readYaml, writeTree, writeYaml } from "./yaml.ts";

test.each([
  ["[yes, Off, y, ~, 0755, 0o17, 0x1F, 1_000, 1e3, -.5]", [true, false, true, null, 493, 15, 31, 1000, 1000, -0.5]],
  ["[22:22, 2024-01-02, e1, ., '1', !!str 2, 1.2.3]", ["22:22", "2024-01-02", "e1", ".", "1", "2", "1.2.3"]],
  ["{on: 1, 1.30: 2, null: 3}", { on: 1, "1.30": 2, null: 3 }],
  [
    "- &a {p: 1, q: 1}\n- &b {q: 2, r: 2}\n- {p: 0, <<: [*a, *b]}",
    [
      { p: 1, q: 1 },
      { q: 2, r: 2 },
      { p: 0, q: 1, r: 2 },
    ],
  ],
  ["\uFEFFa: |\r\n  b\r\nc: d  \r\n", { a: "b\n", c: "d" }],
  ["\uFEFFa: 1\n\uFEFFb: 2", { a: 1, b: 2 }],
  ["%YAML 1.1\n---\na: no\n---\n", { a: false }],
  ["# nothing", null],
])("reads %j", (text, value) => {
  expect(readYaml(text, "f")).toEqual(value);
});

const doubling = Array.from({ length: 40 }, (_, i) => `- &a${i + 1} [*a${i}, *a${i}]`).join("\n");
const chain = Array.from({ length: 70 }, (_, i) => `- &a${i + 1} [*a${i}]`).join("\n");

test.each([
  ["a tab", "a:\n\tb: 1", "f:2:1 a tab is used for indentation (indent with spaces)"],
  ["a tab after spaces", "a:\n  b: 1\n  \tc: 2", "f:3:3 a tab"],
  ["a tab before a list's item", "a:\n  b: # c\n\n\t- 1\n  d: 2", "f:4:1 a tab"],
  ["a Markdown fence", "```yaml\na: 1\n```", "f:1:1 this is a Markdown fence"],
  ["a merge conflict", "a:\n<<<<<<< HEAD\n  b: 1\n=======\n  b: 2\n>>>>>>> x", "f:2:1 this is a merge conflict"],
  ["a template", "a:\n  b: 1\n{% if c %}\n  c: 1\n{% endif %}", "f:3:1 this is a template's statement"],
  ["a web page", "<!DOCTYPE html>\n<title>a: b</title>", "f:1:1 this is a web page"],
  ["a no-break space", "a:\u00a01\nb: 2", "f:1:3 this is a no-break space"],
  ["a no-break space before a colon in quotes", 'a:\u00a0"b: c"', "f:1:1 a no-break space follows this key"],
  ["a duplicate key", "a:\n  0: 1\n  '0': 2", 'f:3:3 duplicate key "0" (remove it, or the first at f:2:3)'],
  ["an open bracket", "a: [1,\nb: 2", "f:2:1 bad YAML"],
  ["an unknown alias", "a: *b", "f:1:4 this alias"],
  ["an alias inside its anchor", "&a [*a]", "f:1:5 this alias"],
  ["a tag", "a: !secret b", "tags are not supported"],
  ["a template's braces", "a: {{ b }}", "a key must be a single value"],
  ["a second document", "a: 1\n---\nb: 2", "f:3:1 the file holds a second"],
  ["deep brackets", "[".repeat(100_000), "nested more than 64"],
  ["deep lists", "- ".repeat(100_000), "nested more than 64"],
  ["depth through aliases", `- &a0 x\n${chain}`, "nested more than 64"],
  ["aliases that double", `- &a0 x\n${doubling}`, "aliases expand"],
  ["too many tokens", `[${"a,".repeat(300_000)}]`, "YAML tokens"],
  ["too much text", "a".repeat(9 * 2 ** 20), "larger than 8 MiB"],
])("refuses %s", (_name, text, expected) => {
  expect(refusalOf(() => readYaml(text, "f"))).toContain(expected);
});

test("one anchor can be used many times", () => {
  expect(readYaml(`- &a {b: c}\n${"- *a\n".repeat(5000)}`, "f")).toHaveLength(5001);
});

test.each(['a: "x" hunter2', "a: |hunter2\n  b", "a: *hunter2", "a: !hunter2", "a: !h!hunter2", "a: b: hunter2"])(
  "an error does not quote the value in %j",
  (text) => {
    expect(refusalOf(() => readYaml(text, "f"))).toMatch(/^f:1:\d+ (?!.*hunter2)/);
  },
);

test("keys that objects inherit are plain data", () => {
  const text = "__proto__: {polluted: 1}\nconstructor: 2\n";
  const value = readYaml(text, "f");
  expect(Object.keys(value)).toEqual(["__proto__", "constructor"]);
  expect(value.polluted).toBeUndefined();
  expect(Object.keys(readYaml(writeYaml(value), "f"))).toEqual(["__proto__", "constructor"]);
});

test.each(["yes", "n", "22:22", "2024-01-02", "1e3", "0o17", "1_0", "=", "<<", ""])("writes %j in quotes", (text) => {
  expect(writeYaml({ [text]: text })).toBe(`"${text}": "${text}"\n`);
});

test("writes no character that another reader would take for a line end, and no undefined value", () => {
  expect(writeYaml({ a: "b\u0085c", d: undefined, e: [1] })).toBe('a: "b\\u0085c"\ne:\n- 1\n');
});

const awkward = fc.string({ unit: fc.constantFrom(..."01.e_-+:#'\"<yn~ \n\t\r\\é\u0085\uFEFF") });
const values = fc
  .oneof(fc.jsonValue(), fc.dictionary(awkward, awkward))
  .map((each) => JSON.parse(JSON.stringify(each)));

test("what is written reads back the same, and so does its tree", () => {
  fc.assert(
    fc.property(values, (value) => {
      const text = writeYaml({ value });
      expect(readYaml(text, "f")).toEqual({ value });
      expect(readYaml(writeTree(readTree(text, "f", new Findings())), "f")).toEqual({ value });
    }),
    { ...seeded, numRuns: 1000 },
  );
});

test("any text is read, or refused with its place", () => {
  const pieces = fc.constantFrom(..."a\n\t -:[]{},'\"|>?#!%", ": ", "- ", "&x ", "*x", "<<: ", "---\n");
  fc.assert(
    fc.property(fc.string({ unit: pieces, maxLength: 20 }), (text) => {
      expect(refusalOf(() => readYaml(text, "f"))).toMatch(/^(accepted|f:\d+:\d+ )/);
    }),
    { ...seeded, numRuns: 3000 },
  );
});

test("a settings file keeps values as they were written", () => {
  expect(parseSettingsFile("web: {v: 1.30, on: yes, s: ''}\ndb: {a: b}", "f", "web")).toEqual({
    v: "1.30",
    on: "yes",
    s: "",
  });
  expect(parseSettingsFile("a: 010\nb:", "f")).toEqual({ a: "010", b: "" });
});

test.each([
  ["wbe: {a: b}", 'f:1:1 there are no settings for application "web" (did you mean "wbe"?)'],
  ["port: 80", 'indent the options under a line "web:"'],
  ["web:\n  a: [1]\n  b:", /f:2:6 "a" must be a single value.*\nf:3:3 option "b" has no value/],
])("refuses the settings %j", (text, expected) => {
  expect(refusalOf(() => parseSettingsFile(text, "f", "web"))).toMatch(expected);
});
