import { expect, test } from "vitest";
import { Scene } from "../plan/scene.fixture.ts";
import { Throttle } from "./throttle.ts";

const changed = { kind: "relation-changed", relation: 0, endpoint: "ring", remoteApplication: "app" };

function among(peers) {
  const scene = new Scene();
  scene.deploy("app", { units: peers + 1, peers: true });
  scene.settle();
  const throttle = new Throttle({ steady: () => scene.now });
  const ran = (hook, cost) => throttle.chargeHook(scene.model, scene.unit("app/0"), hook, cost);
  const heldMs = (hook = changed) =>
    (throttle.hold(scene.model, scene.unit("app/0"), hook)?.until ?? scene.now) - scene.now;
  return { scene, ran, heldMs };
}

test.each([
  { peers: 0, answers: 200 },
  { peers: 12, answers: 320 },
])("with $peers peers, a unit may answer $answers changes at once", ({ peers, answers }) => {
  const { ran, heldMs } = among(peers);
  for (let n = 0; n < answers; n++) ran(changed, 1);
  expect(heldMs()).toBe(0);
  ran(changed, 1);
  expect([changed, { ...changed, relation: 1 }, { kind: "config-changed" }].map(heldMs)).toEqual([10_000, 0, 0]);
});

test.each([
  { name: "write nothing", round: ({ ran }) => ran(changed, 0) },
  {
    name: "come every 10 s",
    round: ({ ran, scene }) => [ran(changed, 1), Object.assign(scene, { now: scene.now + 10_000 })],
  },
  { name: "follow a user's changes", round: ({ ran }) => [ran({ kind: "config-changed" }, 1), ran(changed, 10)] },
])("hooks that $name are never held", ({ round }) => {
  const rig = among(0);
  for (let n = 0; n < 1000; n++) round(rig);
  expect(rig.heldMs()).toBe(0);
});

test("the offenders of one model share a rate, which is not another model's, nor an honest unit's", () => {
  const throttle = new Throttle({ steady: () => 0 });
  const waits = Array.from({ length: 1000 }, (_, n) => throttle.charge("m", `app/${n}`, "tools", 2001));
  expect([waits[0], waits.at(-1)]).toEqual([100, 10_000]);
  expect([throttle.charge("other", "app/0", "tools", 2001), throttle.charge("m", "db/0", "tools", 1)]).toEqual([
    100, 0,
  ]);
});

test("a lone offender is held for a minute at most, and update-status earns nothing", () => {
  const { ran, heldMs } = among(0);
  ran(changed, 10_000);
  ran({ kind: "update-status" }, 0);
  expect(heldMs()).toBe(60_000);
});
