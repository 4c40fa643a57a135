import { expect, test } from "vitest";
import { slotMs, waitForSlot } from "./admission.ts";
import { Scene } from "./scene.fixture.ts";

const shared = (cores, freeMemory = 8192) => ({ cores, memory: 8192, freeMemory });

/** `ages` says how long ago each slot was taken. */
function sceneWith({ host, ages = [], workers = 0 }) {
  const scene = new Scene();
  scene.host = host;
  scene.taken = ages.map((age, index) => ({ holder: `machine ${index}`, takenAt: scene.now - age }));
  scene.set("num-provision-workers", String(workers));
  return scene;
}

test.each([
  { name: "a core is free", host: shared(2), ages: [0] },
  { name: "a slot's holder has had its time", host: shared(1), ages: [slotMs] },
  { name: "a slot was taken before the clock went back", host: shared(1), ages: [-1] },
  { name: "the model overrides cores and memory", host: shared(1, 0), ages: [0], workers: 2 },
  { name: "machines share no host", host: "not-shared", ages: Array(15).fill(0) },
])("a boot goes ahead when $name", (given) => {
  expect(waitForSlot(sceneWith(given), "0", "boot")).toBeUndefined();
});

test.each([
  { name: "every core is taken", host: shared(2), ages: [0, 0], why: "2 CPUs, in use by machine 0, machine 1" },
  { name: "memory is short", host: shared(2, 255), why: "only 255 MiB of memory free, and 256 MiB are needed" },
  { name: "memory is promised to another", host: shared(2, 511), ages: [0], why: "free, in use by machine 0" },
  { name: "the host is not known yet", host: "unknown", why: "reading the host's capacity" },
  { name: "the model's limit is reached", host: shared(8), ages: [0], workers: 1, why: "allows 1 slot" },
  { name: "sixteen are under way", host: "not-shared", ages: Array(16).fill(0), why: "allows 16 slots" },
])("a boot waits when $name", ({ why, ...given }) => {
  expect(waitForSlot(sceneWith(given), "0", "boot")).toMatchObject({
    watch: "slot",
    reason: expect.stringContaining(why),
  });
});

test("an install is limited only on a shared host", () => {
  expect(waitForSlot(sceneWith({ host: "not-shared", ages: [0], workers: 1 }), "0", "install")).toBeUndefined();
  expect(waitForSlot(sceneWith({ host: shared(1), ages: [0] }), "0", "install")?.reason).toContain(
    "waiting to install",
  );
});

test("a wait ends when the oldest slot lapses", () => {
  const scene = sceneWith({ host: shared(2), ages: [1000, 5000] });
  expect(waitForSlot(scene, "0", "boot")?.until).toBe(scene.now - 5000 + slotMs);
});
