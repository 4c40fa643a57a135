import { expect, test } from "vitest";
import { planApplication } from "./application.ts";
import { brief, Scene } from "./scene.fixture.ts";

// In seconds before now.
test.each([
  { name: "keeps its place for a minute", left: 59, plan: /^rest/ },
  { name: "then loses it", left: 60, plan: /^elect: the agent of app\/0 has been away/ },
  { name: "is not blamed for the controller's absence", left: 900, started: 59, plan: /^rest/ },
  { name: "nor for its stall", left: 900, stalled: 59, plan: /^rest/ },
  { name: "may be the last of a crowd after a start", left: 900, started: 199, crowd: 10_000, plan: /^rest/ },
  { name: "or after a stall", left: 900, stalled: 199, crowd: 10_000, plan: /^rest/ },
  { name: "is said to be away for as long as it was", left: 300, crowd: 10_000, plan: /away for 5m/ },
  { name: "has no more time once the crowd is in", left: 60, started: 200, crowd: 10_000, plan: /^elect/ },
])("a leader whose agent is away $name", ({ left, started = 900, stalled = 900, crowd, plan }) => {
  const scene = new Scene();
  const ago = (seconds) => scene.now - seconds * 1000;
  scene.deploy("app", { units: 2 });
  scene.away.set(scene.unit("app/0").machine, ago(left));
  Object.assign(scene, { servingSince: ago(started), stalledAt: ago(stalled), crowd });
  expect(brief(planApplication(scene, scene.model.applications.need("app")))).toMatch(plan);
});
