import { expect, test } from "vitest";
import { destroyModel } from "../model/models.ts";
import { removeRelation } from "../model/relations.ts";
import { destroyUnit } from "../model/units.ts";
import { brief, Scene } from "./scene.fixture.ts";
import { planUnit } from "./unit.ts";

const minute = 60_000;
const pass = (ms) => (s) => Object.assign(s, { now: s.now + ms });
const configure = (s) => s.configure("app", 1);
const start = (s) => s.startHook("app/0");
const fail = (s) => s.failHook("app/0");
const loseAgent = (s) => s.away.set("0", s.now);
const remove = (s) => s.change(() => destroyUnit(s.model, s.unit("app/0"), false));
const tearDown = (s) => s.change((at) => destroyModel(s.model, { force: false, abandon: false }, at));
const restartController = (s) => Object.assign(s, { servingSince: s.now });
const noRetries = (s) => s.set("automatically-retry-hooks", "false");
const relate = (s) => [s.deploy("db"), s.relate("db", "app")];
const resolve = (s) =>
  s.change(() => s.model.units.update(s.unit("app/0"), { failure: { ...s.unit("app/0").failure, resolved: true } }));

function after(...steps) {
  const scene = new Scene();
  scene.deploy("app", { units: 2 });
  scene.settle();
  for (const step of steps) step(scene);
  return scene;
}

const planOf = (scene, unit = "app/0") => brief(planUnit(scene, scene.unit(unit)));

test.each([
  { name: "rests when settled", given: [], plan: /^rest$/ },
  { name: "runs a hook that is due", given: [configure], plan: /^run-hook config-changed: it has not seen/ },
  { name: "waits for its running hook", given: [configure, start], plan: /^wait: running config-changed hook$/ },
  { name: "says how long a slow hook has run", given: [configure, start, pass(minute)], plan: /, for 1m now$/ },
  { name: "waits for its agent", given: [configure, loseAgent], plan: /^wait: .* machine 0 is not ready/ },
  { name: "keeps a run whose agent is away", given: [configure, start, loseAgent], plan: /^wait: .* agent is away/ },
  {
    name: "waits for the machine lock",
    given: [(s) => s.addUnit("app", "0"), (s) => s.startHook("app/2"), configure],
    plan: /^wait: .* app\/2 holds the machine lock/,
  },
  {
    name: "waits for a leader",
    given: [configure, (s) => s.change(() => s.model.applications.update({ name: "app" }, { leader: null }))],
    plan: /^wait: .* no leader yet/,
  },
  { name: "enters a new relation", given: [relate], plan: /^enter-relation/ },
  { name: "checks its status periodically", given: [pass(5 * minute)], plan: /^run-hook update-status/ },
  { name: "counts as settled during that check", given: [pass(5 * minute), start], plan: /^rest$/ },
  { name: "puts other hooks before that check", given: [pass(5 * minute), configure], plan: /^run-hook config-/ },
  { name: "runs no hook for a controller's restart", given: [pass(9 * minute), restartController], plan: /^rest$/ },
])("a unit $name", ({ given, plan }) => {
  expect(planOf(after(...given))).toMatch(plan);
});

test.each([
  { name: "is reported, with its retry", given: [configure, fail], plan: /^hook: .* exit status 1 \(retry 1 in/ },
  { name: "is retried after a pause", given: [configure, fail, pass(10_000)], plan: /^run-hook config-changed/ },
  { name: "holds back other hooks", given: [configure, fail, relate], plan: /^hook: config-changed/ },
  { name: "stays if retries are off", given: [noRetries, configure, fail, pass(9 * minute)], plan: /turned off/ },
  { name: "is retried once resolved", given: [noRetries, configure, fail, resolve], plan: /a user resolved it/ },
  {
    name: "is retried at once if its agent died",
    given: [configure, (s) => s.failHook("app/0", { interrupted: true })],
    plan: /^run-hook config-changed/,
  },
  {
    name: "is dropped with its relation",
    given: [relate, fail, (s) => s.change(() => removeRelation(s.model, s.model.relations.need(0)))],
    plan: /^drop-failure: the relation/,
  },
  {
    name: "is dropped with the leadership that it announced",
    given: [(s) => s.elect("app/0"), fail, (s) => s.elect("app/1")],
    plan: /^drop-failure: it is no longer the leader/,
  },
])("a failed hook $name", ({ given, plan }) => {
  expect(planOf(after(...given))).toMatch(plan);
});

test("a retried config-changed covers the changes made since it failed", () => {
  const scene = after(configure, fail, (s) => s.configure("app", 2), pass(10_000));
  expect(scene.runHooks("app/0")).toEqual(["config-changed"]);
});

test.each([
  { name: "runs its last hooks", given: [remove], plan: /^run-hook stop/ },
  { name: "goes after them", given: [remove, (s) => s.runHooks("app/0")], plan: /^remove-unit: it has no hooks left/ },
  {
    name: "goes at once by force",
    given: [(s) => s.change(() => destroyUnit(s.model, s.unit("app/0"), true))],
    plan: /^remove-unit: its removal was forced/,
  },
  { name: "waits for a slow hook without limit", given: [remove, start, pass(99 * minute)], plan: /^wait: running/ },
  {
    name: "goes if its instance is gone",
    given: [remove, loseAgent, (s) => s.instances.clear()],
    plan: /^remove-unit: machine 0 is gone/,
  },
  {
    name: "stays if its cloud cannot be read",
    given: [remove, loseAgent, (s) => Object.assign(s, { listed: { known: false, error: "no route", failures: 9 } })],
    plan: /^wait: stop hook is due/,
  },
  { name: "in a teardown counts down", given: [tearDown, start, pass(20_000)], plan: /skipping it in 40s$/ },
  { name: "in a teardown skips a hung hook", given: [tearDown, start, pass(minute)], plan: /^skip-hook stop/ },
  { name: "in a teardown skips a failing hook", given: [tearDown, fail, pass(minute)], plan: /^skip-hook stop/ },
  { name: "in a teardown outwaits its agent", given: [tearDown, loseAgent, pass(minute)], plan: /^remove-unit/ },
  {
    name: "in a teardown does not count the controller's own downtime",
    given: [tearDown, start, pass(9 * minute), restartController],
    plan: /^wait: running stop/,
  },
])("a dying unit $name", ({ given, plan }) => {
  expect(planOf(after(...given))).toMatch(plan);
});

test("in a teardown, a failed install that waits for a slot still hears of a free one", () => {
  const scene = after(
    (s) => s.addUnit("app"),
    (s) => s.failHook("app/2"),
    tearDown,
    pass(10_000),
  );
  scene.host = { cores: 1, memory: 4096, freeMemory: 4096 };
  scene.taken = [{ holder: "machine 9", takenAt: scene.now }];
  expect(planUnit(scene, scene.unit("app/2"))).toMatchObject({
    reason: expect.stringContaining("skipping"),
    watch: "slot",
  });
});

test("only install needs a slot", () => {
  const scene = after(configure, (s) => s.addUnit("app"));
  scene.host = { cores: 1, memory: 4096, freeMemory: 4096 };
  scene.taken = [{ holder: "machine 9", takenAt: scene.now }];
  expect(planOf(scene, "app/2")).toMatch(/^wait: waiting to install/);
  expect(planOf(scene)).toMatch(/^run-hook config-changed/);
});
