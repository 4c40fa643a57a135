import { expect, test } from "vitest";
import { brief, Scene } from "./scene.fixture.ts";
import { planUnit } from "./unit.ts";

test("a hook that waits for room on the disk says so, and looks again by itself", () => {
  const scene = Object.assign(new Scene(), { shortage: undefined });
  scene.deploy("app");
  scene.settle();
  Object.assign(scene, { shortage: "scarce", now: scene.now + 3_600_000 });
  expect(planUnit(scene, scene.unit("app/0"))).toEqual({ is: "rest", until: scene.now + 10_000 });
  scene.configure("app", 1);
  const step = planUnit(scene, scene.unit("app/0"));
  expect([brief(step), step.until]).toEqual([expect.stringMatching(/^stuck: .* disk is full/), scene.now + 10_000]);
});
