import { expect, test } from "vitest";
import { charmOf, refusalOf } from "../../test/support/charm-fixtures.ts";
import { effectiveConfig, parseOption, parseTyped } from "./options.ts";

test.each([
  ["string", " 1.30 ", " 1.30 "],
  ["int", "-8", -8],
  ["int", "0x10", 16],
  ["int", "80.0", 80],
  ["float", "1e-2", 0.01],
  ["boolean", "True", true],
  ["boolean", "off", false],
  ["secret", "secret:cqk5lq7mp25c76d0d2n0", "secret:cqk5lq7mp25c76d0d2n0"],
])("%s reads %j", (type, text, value) => {
  expect(parseTyped(type, "o", text)).toBe(value);
});

test.each([
  ["int", "", "takes an integer"],
  ["int", "1.5", "takes an integer"],
  ["int", "9007199254740993", "smaller than 2^53"],
  ["int", "0644", "write 644, or 0o644 for octal"],
  ["float", "1,5", "takes a number"],
  ["float", "1e999", "takes a number"],
  ["boolean", "maybe", "true or false"],
  ["secret", "hunter2", /^(?!.*hunter2).*secret's URI/],
])("%s refuses %j", (type, text, expected) => {
  expect(refusalOf(() => parseTyped(type, "o", text))).toMatch(expected);
});

const charm = charmOf("name: web", {
  "config.yaml": "options: {port: {type: int, default: 80}, __proto__: {}, valueOf: {}}",
});

test("only the charm's own options exist", () => {
  expect(refusalOf(() => parseOption(charm, "prot", "1"))).toContain('did you mean "port"?');
  expect(refusalOf(() => parseOption(charm, "constructor", "1"))).toContain("has no option");
});

test("a set value beats the default, even if it is falsy", () => {
  expect(JSON.stringify(effectiveConfig(charm, {}))).toBe('{"port":80,"__proto__":null,"valueOf":null}');
  expect(effectiveConfig(charm, { port: 0 }).port).toBe(0);
});
