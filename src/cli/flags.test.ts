import { expect, test } from "vitest";
import { commaList, duration, parseCommandLine, text, toggle, whole } from "./flags.ts";

const flags = {
  model: text("MODEL", "", { short: "m" }),
  count: whole("", 1, 9, { short: "n" }),
  relations: toggle("", { alias: "integrations" }),
  to: commaList("X", ""),
  watch: { ...duration(""), optional: { implied: "1s", matches: /^\d+s/ } },
};
const parse = (line) => parseCommandLine(line.split(" "), flags, ["--trust"]);

test.each([
  { line: "a -m x b", args: ["a", "b"], set: { model: "x" } },
  { line: "--model=x=y -n3", set: { model: "x=y", count: 3 } },
  { line: "-n=3 -n 4", set: { count: 4 } },
  { line: "--integrations false", args: ["false"], set: { relations: true } },
  { line: "--relations --relations=false", set: { relations: false } },
  { line: "--to 1,2 --to 3", set: { to: ["1", "2", "3"] } },
  { line: "--watch 2s", set: { watch: 2000 } },
  { line: "--watch 2", args: ["2"], set: { watch: 1000 } },
  { line: "- -- -m --to", args: ["-", "-m", "--to"], set: { model: undefined } },
])("reads $line", ({ line, args = [], set }) => {
  expect(parse(line)).toMatchObject({ args, flags: set });
});

test.each([
  { line: "--modle x", message: "unknown flag --modle", hint: "did you mean --model?" },
  { line: "-model x", message: "unknown flag -model", hint: "write --model" },
  { line: "--constructor", message: "unknown flag --constructor" },
  { line: "--trust=true", message: "Juju's flag --trust is not supported" },
  { line: "-m", message: "-m needs a value: MODEL" },
  { line: "-m --relations", message: "-m needs a value: MODEL" },
  { line: "--model=", message: "invalid --model: its value is empty" },
  { line: "-n -1", message: 'invalid --count: "-1" is not a whole number from 1 to 9' },
  { line: "--relations=maybe", message: 'invalid --relations: "maybe" is neither true nor false' },
  { line: "--watch=5", message: 'invalid --watch: "5" is not a duration' },
  { line: "--watch=9999h", message: 'invalid --watch: "9999h" is longer than 500h' },
])("refuses $line", ({ line, ...error }) => {
  expect(() => parse(line)).toThrow(expect.objectContaining({ code: "usage", ...error }));
});
