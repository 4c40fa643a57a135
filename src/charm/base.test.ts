import fc from "fast-check";
import { expect, test } from "vitest";
import { charmOf, refusalOf, seeded } from "../../test/support/charm-fixtures.ts";
import { baseOfSeries, chooseBase, parseBase } from "./base.ts";

const [focal, jammy, noble, debian] = ["ubuntu@20.04", "ubuntu@22.04", "ubuntu@24.04", "debian@12"];
const charm = (bases, architectures = []) => ({
  ...charmOf("name: web"),
  bases: bases.map((base) => ({ base, architectures })),
});
const lxd = { cloud: "lxd", bases: null, architecture: "amd64", force: false };
const local = { ...lxd, cloud: "local", bases: [debian] };

test("reads bases and series", () => {
  expect(parseBase("ubuntu@22.04/stable")).toBe(jammy);
  expect(["trusty", "mantic", "noble", "resolute"].map(baseOfSeries)).toEqual([
    "ubuntu@14.04",
    "ubuntu@23.10",
    noble,
    "ubuntu@26.04",
  ]);
  expect(refusalOf(() => parseBase("jammy"))).toContain(`write ${jammy}`);
  expect(refusalOf(() => parseBase("ubuntu@22.4"))).toContain("is not a base");
  expect(refusalOf(() => baseOfSeries("jamy"))).toContain('did you mean "jammy"?');
});

test.each([
  ["the request first", charm([jammy, noble]), noble, { ...lxd, modelDefault: jammy }, noble],
  ["then the model's default", charm([jammy, noble]), undefined, { ...lxd, modelDefault: noble }, noble],
  ["the charm's, if it lacks the default", charm([jammy]), undefined, { ...lxd, modelDefault: focal }, jammy],
  ["what the cloud offers", charm([jammy, debian]), undefined, { ...local, modelDefault: jammy }, debian],
  ["the cloud's for a charm with none", charm([]), undefined, local, debian],
  ["the cloud's for a container", charm([jammy, debian]), undefined, { ...local, inContainer: true }, debian],
  ["or else the charm's", charm([jammy]), undefined, { ...local, inContainer: true }, jammy],
  ["a fallback for a bare machine", undefined, undefined, lxd, noble],
  ["a forced request", charm([jammy]), focal, { ...lxd, force: true }, focal],
  ["the cloud's for a forced charm", charm([jammy]), undefined, { ...local, force: true }, debian],
  ["the cloud's over a forced request", undefined, jammy, { ...local, force: true }, debian],
  ["a forced architecture", charm([jammy], ["s390x"]), undefined, { ...lxd, force: true }, jammy],
])("chooses %s", (_name, definition, requested, target, expected) => {
  expect(chooseBase(definition, requested, target)).toBe(expected);
});

test.each([
  ["a charm without the cloud's base", charm([jammy]), undefined, local, /has only debian@12 .*--force.*LXD/],
  ["the same, when it is requested", charm([jammy]), debian, local, /supports ubuntu@22.04.*--force.*LXD/],
  ["a request that the cloud lacks", undefined, jammy, local, /not available.*--force.*LXD/],
  ["a request that the charm lacks", charm([jammy]), focal, lxd, /choose ubuntu@22.04, or add --force/],
  ["another architecture", charm([jammy], ["arm64"]), undefined, lxd, /built for arm64, but .* amd64/],
])("refuses %s", (_name, definition, requested, target, expected) => {
  expect(refusalOf(() => chooseBase(definition, requested, target))).toMatch(expected);
});

test("the choice is always on offer, and only force departs from the request or the charm", () => {
  const all = [focal, jammy, noble, debian];
  const maybe = fc.constantFrom(undefined, ...all);
  const targets = fc.record({
    bases: fc.option(fc.subarray(all, { minLength: 1 })),
    modelDefault: maybe,
    force: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.subarray(all), maybe, targets, (supported, requested, target) => {
      const choose = () => chooseBase(charm(supported), requested, { ...lxd, ...target });
      const offered = target.bases ?? all;
      const fitting = offered.filter(
        (base) => (!supported.length || supported.includes(base)) && base === (requested ?? base),
      );
      if (fitting.length > 0) expect(fitting).toContain(choose());
      else if (target.force) expect(offered).toContain(choose());
      else expect(refusalOf(choose)).toContain("--force");
    }),
    seeded,
  );
});
