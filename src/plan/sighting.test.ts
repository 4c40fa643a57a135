import { expect, test } from "vitest";
import { Scene } from "./scene.fixture.ts";
import { evidenceIn, failuresToReport } from "./sighting.ts";

test("a call that keeps failing keeps its advice while it is tried again", () => {
  const scene = new Scene();
  const failed = { what: "delete", cause: "a port uses it", hint: "take it off", count: failuresToReport, retryAt: 0 };
  scene.called = { failed, running: { what: "deleting it", startedAt: scene.now } };
  expect(evidenceIn(scene, "group/baseline", scene.listed)).toMatchObject({
    reason: "a port uses it (deleting it)",
    trouble: "stuck",
    next: "take it off",
  });
});
