import { expect, test } from "vitest";
import { settleParams } from "./action-params.ts";

const schema = {
  type: "object",
  required: ["name"],
  additionalProperties: false,
  properties: {
    name: { type: "string" },
    level: { type: "integer", maximum: 9, exclusiveMaximum: true, default: 3 },
    note: { type: "string", default: null },
    file: { type: "object", properties: { kind: { enum: ["xz", "gz"], default: "gz" }, path: { type: "string" } } },
    bare: { type: "object", properties: { path: { type: "string" } } },
  },
};

function problemsOf(given, against = schema) {
  try {
    return settleParams("backup", against, given);
  } catch ({ message, problems }) {
    return problems?.map(({ at, message, hint }) => [at, message, hint].filter(Boolean).join(": ")) ?? message;
  }
}

test.each([
  { given: { name: "x" }, settled: { name: "x", level: 3, note: null, file: { kind: "gz" } } },
  {
    given: { name: "", level: 0, file: { path: "p" } },
    settled: { name: "", level: 0, note: null, file: { path: "p", kind: "gz" } },
  },
])("fills in the defaults of $given", ({ given, settled }) => {
  expect(settleParams("backup", schema, given)).toEqual(settled);
});

test.each([
  [{}, 'missing "name"'],
  [{ name: 1 }, 'name: expected "string", not "number": --string-args takes values as they are'],
  [{ name: "x", level: 9 }, "level: 9 is greater than or equal to 9"],
  [{ name: "x", file: { kind: "zip" } }, 'file.kind: the value does not match any of ["xz","gz"]'],
  [{ name: "x", levl: 1 }, 'levl: there is no such parameter: did you mean "level"?'],
])("refuses %j", (given, problem) => {
  expect(problemsOf(given)).toEqual([problem]);
});

test("takes unknown parameters unless the schema forbids them", () => {
  expect(settleParams("backup", { type: "object", properties: {} }, { any: [1] })).toEqual({ any: [1] });
});

test("blames the charm for a schema that cannot be applied", () => {
  const broken = { properties: { name: { pattern: "(" } } };
  expect(problemsOf({ name: "x" }, broken)).toBe('the charm\'s schema for action "backup" is broken');
});

test("gives up on a pattern that would take for ever", () => {
  const slow = { properties: { name: { pattern: "^(\\w+ ?)*$" } } };
  expect(problemsOf({ name: `${"a".repeat(100)}!` }, slow)).toBe(
    'the parameters of action "backup" take too long to check',
  );
});
