import { expect, test } from "vitest";
import { questionFor, renderPlan } from "./plan.ts";

const changed = (...settings) => [{ action: "change", kind: "application", name: "web", reason: "why", settings }];
const option = (from, to) => ({ field: "option", key: "motd", from, to });
const long = "x".repeat(100);

test.each([
  { name: "a new value", setting: option(null, 1), line: "+ option motd: 1" },
  { name: "text that looks like a number", setting: option("1", null), line: '- option motd: "1"' },
  {
    name: "control characters",
    setting: option("a", "\x1b[2J\n\x9b"),
    line: '~ option motd: "a" -> "\\u001b[2J\\n\\u009b"',
  },
  {
    name: "long values, where they part",
    setting: option(`${long}a`, `${long}b${long}`),
    line: `~ option motd: "...${"x".repeat(15)}a" -> "...${"x".repeat(15)}b${"x".repeat(44)}..."`,
  },
  { name: "every endpoint", setting: { field: "exposure", key: "", from: null, to: "::/0" }, line: "+ exposure: ::/0" },
])("shows $name", ({ setting, line }) => {
  expect(renderPlan(changed(setting), false).split("\n")[1]).toBe(`    ${line}`);
});

test("colours what changes and not why, and ends with the totals", () => {
  expect(renderPlan(changed(), true).split(/ {2,}|\n+/)).toEqual([
    "\x1b[33m~ application web\x1b[0m",
    "# why",
    "Plan: 0 to add, 1 to change, 0 to remove.",
    "",
  ]);
});

test.each([
  { changes: [{ action: "add", kind: "unit" }], prunable: 0, asks: undefined },
  { changes: changed(option("a", null)), prunable: 1, asks: "Apply this plan, with its removals?" },
  {
    changes: [{ action: "remove", kind: "storage", name: "data/3" }],
    prunable: 1,
    asks: "Apply this plan, and delete the data in storage data/3 for good?",
  },
])("a plan that prunes asks $asks", ({ asks, ...plan }) => {
  expect(questionFor(plan)).toBe(asks);
});
