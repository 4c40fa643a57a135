import { expect, test } from "vitest";
import { condemn } from "../model/machines.ts";
import { acceptRestore, startEpoch } from "../model/restore.ts";
import { nextNumber } from "../model/world.ts";
import { plan } from "./planners.ts";
import { brief, Scene } from "./scene.fixture.ts";

const attempt = (s) => s.model.attempts.all()[0];
const launch = (s) => s.launch("0");
const giveUp = (s) => s.change(() => condemn(s.model, attempt(s), { kind: "remove", reason: "unwanted" }));
const halfMade = (s) => Object.assign(s.instances.get(attempt(s).name), { state: "half-made" });
const restore = (s, later = { epoch: 0, number: 0 }) => s.change((at) => startEpoch(s.world, later, at));
const accept = (s) => s.change(() => acceptRestore(s.model));
const teardown = (s) => s.change(() => s.world.tables.models.update(s.model.row, { teardown: { startedAt: 0 } }));
const stray = (s) => {
  s.set("provisioner-harvest-mode", "all");
  launch(s);
  s.change(() => s.model.attempts.delete(attempt(s)));
};

test.each([
  ["a machine gets no second instance", "machine", [restore], /no new instance until the restore is accepted/],
  ["a machine is launched once accepted", "machine", [restore, accept], /^launch/],
  ["an unwanted instance is kept", "instance", [launch, giveUp, restore], /is kept until/],
  ["an unwanted instance goes once accepted", "instance", [launch, giveUp, restore, accept], /^delete/],
  ["a teardown does not wait", "instance", [launch, giveUp, restore, teardown], /^delete/],
  ["an instance from after the restore is not held", "instance", [restore, launch, giveUp], /^delete/],
  ["an instance that may hold data is never replaced", "instance", [launch, halfMade, restore, accept], /not replaced/],
  ["the harvest mode is ignored", "model", [stray, restore], /^rest/],
  ["the harvest mode applies once accepted", "model", [stray, restore, accept], /^harvest/],
])("%s", (_, kind, steps, expected) => {
  const scene = new Scene();
  scene.addMachine();
  for (const step of steps) step(scene);
  expect(brief(plan(scene, { kind, name: kind === "instance" ? attempt(scene).name : "0" }))).toMatch(expected);
});

test("no number or epoch that may have been used since the backup is used again", () => {
  const scene = new Scene();
  scene.deploy("app");
  expect(restore(scene, { epoch: 5000, number: 2001 })).toBe(5001);
  const next = (name) => scene.change(() => nextNumber(scene.model, name));
  expect(["machine", "unit app", "unit deployed-since", "relation"].map(next)).toEqual([4000, 4000, 4000, 4000]);
  expect(next("run")).toBeGreaterThanOrEqual(scene.wall);
});
