/** A standard deploy and teardown, with a crash at each of its I/O boundaries in turn. */
import { expect, test } from "vitest";
import { bundledScenarios } from "./bundled.ts";

const { standardRun } = await bundledScenarios();
const calm = await standardRun();
const strides = [1, 2, 3, 4];

test("without a crash it relates the applications and leaves nothing", () => {
  expect(calm.trace.join("\n")).toContain("hook: web/0 in-relation-changed 2 db/0");
  expect(calm.failure).toBeUndefined();
});

test.each(strides)("it survives a crash at every fourth boundary from number %i", async (first) => {
  const victims = new Set();
  for (let boundary = first; boundary <= calm.boundaries; boundary += strides.length) {
    const run = await standardRun(boundary);
    expect(run.failure, `boundary ${boundary}`).toBeUndefined();
    victims.add(run.trace.find((line) => line.endsWith(" dies"))?.split(" ")[1]);
  }
  expect([...victims].sort()).toEqual(["agent", "client", "controller"]);
});
