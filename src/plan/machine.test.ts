import { expect, test } from "vitest";
import { condemn } from "../model/machines.ts";
import { destroyMachine } from "../model/units.ts";
import { planMachine } from "./machine.ts";
import { brief, Scene } from "./scene.fixture.ts";

const machine = (s) => s.model.machines.need("0");
const update = (patch) => (s) => s.change(() => s.model.machines.update(machine(s), patch));
const launch = (s) => s.launch("0");
const arrive = (s) => s.arrive("0");
const remove = (s) => s.change(() => destroyMachine(s.model, machine(s), { force: false, keepInstance: false }));
const giveUp = (kind) => (s) => s.change(() => condemn(s.model, s.model.attempts.all()[0], { kind, reason: "" }));
const unreadable = (failures) => (s) => Object.assign(s, { listed: { known: false, error: "no route", failures } });
const failed = (retryMs, agoMs) => (s) =>
  update({ tries: 1, failure: { stage: "create", cause: "quota", count: 1, failedAt: s.now - agoMs, retryMs } })(s);

function planAfter(steps) {
  const scene = new Scene();
  scene.addMachine();
  for (const step of steps) step(scene);
  return planMachine(scene, machine(scene));
}

test.each([
  { name: "is launched", given: [], plan: /^launch: it has no instance/ },
  { name: "is launched only once", given: [launch], plan: /^wait: its instance is not up yet/ },
  { name: "rests once its agent is there", given: [arrive], plan: /^rest$/ },
  { name: "waits for an agent that left", given: [arrive, (s) => s.away.set("0", 0)], plan: /^wait: its agent/ },
  { name: "is not launched on a cloud that cannot be read", given: [unreadable(1)], plan: /^wait: .*no route/ },
  { name: "reports a cloud that stays unreadable", given: [unreadable(3)], plan: /^stuck: .*no route/ },
  { name: "pauses after a failure", given: [failed(5000, 1000)], plan: /^wait: quota \(attempt 1; next try in 4s\)/ },
  { name: "tries again after the pause", given: [failed(5000, 5000)], plan: /^launch: attempt 1 failed: quota/ },
  { name: "waits for a user once it is held", given: [failed(null, 900_000)], plan: /^stuck: quota/ },
  {
    name: "waits for a slot",
    given: [(s) => s.set("num-provision-workers", "1"), (s) => s.taken.push({ holder: "machine 9", takenAt: s.now })],
    plan: /^wait: waiting to boot/,
  },
  {
    name: "goes after its units",
    given: [(s) => s.deploy("app"), (s) => s.addUnit("app", "0"), remove],
    plan: /^wait: unit app\/1 has to go first/,
  },
  { name: "goes after its instance", given: [arrive, remove, giveUp("remove")], plan: /^wait: instance .* go first/ },
  { name: "does not wait for what is not ours", given: [arrive, remove, giveUp("disown")], plan: /^remove-machine/ },
  { name: "goes at once if it never had an instance", given: [remove], plan: /^remove-machine/ },
])("a machine $name", ({ given, plan }) => {
  expect(brief(planAfter(given))).toMatch(plan);
});

test.each([
  { name: "is deleted", given: [], fate: "remove" },
  { name: "is released by --keep-instance", given: [update({ keepInstance: true })], fate: "release" },
  {
    name: "is released if nothing is harvested",
    given: [(s) => s.set("provisioner-harvest-mode", "none")],
    fate: "release",
  },
])("a removed machine's instance $name", ({ given, fate }) => {
  expect(planAfter([arrive, ...given, remove])).toMatchObject({ action: { do: "give-up-instance", fate } });
});

test.each([
  { name: "none on a cloud without zones", zones: [], patch: {}, zone: null },
  { name: "the first at first", zones: ["a", "b"], patch: {}, zone: "a" },
  { name: "the next after a failure", zones: ["a", "b"], patch: { tries: 1 }, zone: "b" },
  { name: "one that its constraints allow", zones: ["a", "b"], patch: { constraints: "zones=b" }, zone: "b" },
])("a machine's zone is $name", ({ zones, patch, zone }) => {
  const offer = ({ model, world }) =>
    world.tables.clouds.update(model.cloud, { facts: { ...model.cloud.facts, zones } });
  expect(planAfter([(s) => s.change(() => offer(s)), update(patch)])).toMatchObject({ action: { do: "launch", zone } });
});
