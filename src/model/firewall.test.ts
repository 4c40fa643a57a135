import { expect, test } from "vitest";
import { sourcesOf } from "./firewall.ts";

test.each([
  { name: "nobody, unexposed", exposure: {}, endpoints: [], sources: [] },
  { name: "those of all endpoints", exposure: { "": ["a"] }, endpoints: ["web"], sources: ["a"] },
  { name: "its endpoint's own instead", exposure: { "": ["a"], web: ["b"] }, endpoints: ["web"], sources: ["b"] },
  { name: "nobody, if only another endpoint is exposed", exposure: { db: ["b"] }, endpoints: ["web"], sources: [] },
  {
    name: "each endpoint's, if it is open on all",
    exposure: { "": ["a"], db: ["b"] },
    endpoints: [],
    sources: ["a", "b"],
  },
])("a port may be reached by $name", ({ exposure, endpoints, sources }) => {
  const application = { exposed: Object.keys(exposure).length > 0, exposure };
  expect(sourcesOf(application, { protocol: "tcp", from: 80, to: 80, endpoints })).toEqual(sources);
});
