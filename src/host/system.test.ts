import { expect, onTestFinished, test, vi } from "vitest";
import { planApplication } from "../plan/application.ts";
import { brief, Scene } from "../plan/scene.fixture.ts";
import { systemClock } from "./system.ts";

test.each([
  { name: "one stall of an hour", steps: [3_600_000], plan: /^rest/ },
  { name: "an hour of 12 s commits", steps: Array(300).fill(12_000), plan: /^rest/ },
  { name: "a stall, and then a minute of serving", steps: [3_600_000, ...Array(60).fill(1000)], plan: /^elect/ },
  { name: "a minute of being busy", steps: Array(30).fill(2000), plan: /^elect/ },
])("a leader whose agent is away during $name", ({ steps, plan }) => {
  let time = 0;
  const reading = vi.spyOn(performance, "now").mockImplementation(() => time);
  onTestFinished(() => reading.mockRestore());
  const [clock, scene] = [systemClock(), new Scene()];
  scene.deploy("app", { units: 2 });
  scene.away.set("0", clock.steady());
  for (const ms of steps) {
    time += ms;
    Object.assign(scene, { now: clock.steady(), stalledAt: clock.stalledAt() });
  }
  expect(brief(planApplication(scene, scene.model.applications.need("app")))).toMatch(plan);
});
