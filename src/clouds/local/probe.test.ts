import { expect, test } from "vitest";
import { trialFailure } from "./probe.ts";

test.each([
  ["libnode.so: No such file\nthis Node.js does not run in a machine", /nodejs\.org/],
  ["cannot run this Node.js away from its own folder", /nodejs\.org/],
  ["mount: wrong fs type", /local disk/],
])("a trial that fails with %j gets the fix for that", (words, hint) => {
  expect(trialFailure(new Error(words)).hint).toMatch(hint);
});
