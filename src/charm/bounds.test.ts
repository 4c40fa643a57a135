/** Files that are within the limits on size, and were made to take long. */
import { expect, test } from "vitest";
import { charmOf, refusalOf } from "../../test/support/charm-fixtures.ts";
import { Layout } from "./layout.ts";
import { mostEndpoints } from "./relations.ts";

const entries = (length, value) => Array.from({ length }, (_, index) => `n${index}: ${value}`).join(", ");

test("a charm has a limited number of endpoints", () => {
  const read = (length) => refusalOf(() => charmOf(`name: w\nprovides: {${entries(length, "a")}}`));
  expect(read(mostEndpoints)).toBe("accepted");
  expect(read(mostEndpoints + 1)).toContain(`endpoint "n${mostEndpoints}" is one too many`);
});

test("a store's location is no longer than a path", () => {
  const metadata = `name: w\nstorage: {d: {type: filesystem, location: ${"/".repeat(2000)}a}}`;
  expect(refusalOf(() => charmOf(metadata))).toContain("has a bad location");
});

test("reading stops at the thousandth problem", () => {
  expect(() => charmOf(`name: w\nresources: {${entries(3000, "{}")}}`)).toThrow("gave up reading: 1000 problems");
});

test.each([
  { name: "many links", target: "file", outcome: "accepted" },
  { name: "many links through long ones", target: "hop0", outcome: "its links take too long to follow" },
])("$name: $outcome", ({ target, outcome }) => {
  const layout = new Layout("charm");
  for (let hop = 0; hop < (target === "file" ? 0 : 38); hop++)
    layout.add({ kind: "link", path: `hop${hop}`, target: `hop${hop + 1}/${"a/".repeat(500)}` });
  for (let link = 0; link < 40_000; link++) layout.add({ kind: "link", path: `link${link}`, target });
  expect(refusalOf(() => layout.checkLinks())).toContain(outcome);
});
