import fc from "fast-check";
import { expect, test } from "vitest";
import { refusalOf, seeded } from "../../test/support/charm-fixtures.ts";
import { formatConstraints, mergeConstraints, parseConstraints } from "./constraints.ts";

test.each([
  ["", {}],
  [" mem=1.5G\n cpu-cores=2 ", { mem: 1536, cores: 2 }],
  ["mem=0.1 root-disk=2GiB", { mem: 1, "root-disk": 2048 }],
  ["mem= tags=a,^b allocate-public-ip=True", { mem: null, tags: ["a", "^b"], "allocate-public-ip": true }],
  ["zones=east\\ 1,west", { zones: ["east 1", "west"] }],
])("reads %j", (text, constraints) => {
  expect(parseConstraints(text)).toEqual(constraints);
});

test.each([
  ["memory=4G", 'did you mean "mem"?'],
  ["constructor=1", "unknown constraint"],
  ["mem", "not key=value"],
  ["cores=1 cpu-cores=2", "given twice"],
  ["mem=4G,cores=2", "put a space"],
  ["mem=-1", "give a size"],
  ["mem=9Y", "give a size"],
  ["cores=1.5", "whole number"],
  ["arch=x86", "one of amd64"],
])("refuses %j", (text, expected) => {
  expect(refusalOf(() => parseConstraints(text))).toContain(expected);
});

test("the strongest wins for each key, and an empty value cancels", () => {
  const layers = ["mem=1G cores=1 arch=arm64", "mem=2G cores="].map(parseConstraints);
  expect(formatConstraints(mergeConstraints(...layers))).toBe("arch=arm64 mem=2048M");
});

test("formatted constraints read back the same", () => {
  const name = fc.stringMatching(/^[a-z][a-z ]{0,5}$/);
  const kinds = { mem: fc.nat(), cores: fc.nat(999), zones: fc.array(name, { minLength: 1 }), "instance-type": name };
  const nullable = Object.fromEntries(Object.entries(kinds).map(([key, kind]) => [key, fc.option(kind)]));
  fc.assert(
    fc.property(fc.record(nullable, { requiredKeys: [] }), (constraints) => {
      expect(parseConstraints(formatConstraints(constraints))).toEqual(constraints);
    }),
    seeded,
  );
});
