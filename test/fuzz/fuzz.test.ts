/** A short round of each target, on a fixed seed. `npm run fuzz` tries others. */
import { afterAll, expect, test } from "vitest";
import { Fuzzer } from "./fuzzer.ts";

const fuzzer = await Fuzzer.start();
afterAll(() => fuzzer.close());

test.each([
  ...[...fuzzer.parsers, ...fuzzer.peers].map((name) => [name, 25]),
  ...fuzzer.handlers.map((name) => [name, 60]),
])("%s: every input gets a result or a diagnosis", async (target, wanted) => {
  const { inputs, faults } = await fuzzer.run(target, 1, wanted);
  expect(faults).toEqual([]);
  expect(inputs).toBeGreaterThanOrEqual(wanted);
});
