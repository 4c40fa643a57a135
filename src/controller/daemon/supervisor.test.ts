import { setImmediate as settle } from "node:timers/promises";
import { expect, test } from "vitest";
import { Supervisor } from "./supervisor.ts";

function supervised() {
  const world = { diskFull: false, runs: [], timers: new Set(), pauses: [] };
  const clock = {
    steady: () => 0,
    after(ms, callback) {
      world.pauses.push(ms);
      world.timers.add(callback);
      return () => world.timers.delete(callback);
    },
  };
  const load = async (failed) => {
    if (world.diskFull) throw new Error("disk full");
    const run = { failed, unloaded: false };
    world.runs.push(run);
    return { controller: run, unload: async () => void Object.assign(run, { unloaded: true }) };
  };
  const passTime = async () => {
    await settle();
    for (const timer of [...world.timers]) world.timers.delete(timer) && timer();
    await settle();
  };
  return { world, passTime, supervisor: new Supervisor(load, clock, () => {}) };
}

test("a caller who comes during the first start waits for it", async () => {
  const { world, supervisor } = supervised();
  void supervisor.start();
  expect((await supervisor.serving()).controller).toBe(world.runs[0]);
});

test("a first start that fails is not retried", async () => {
  const { world, supervisor } = supervised();
  world.diskFull = true;
  await expect(supervisor.start()).rejects.toThrow("disk full");
  expect(world.pauses).toEqual([]);
});

test("after a failed commit it is unavailable, and reloads with growing pauses", async () => {
  const { world, passTime, supervisor } = supervised();
  await supervisor.start();
  const { ended } = await supervisor.serving();
  world.diskFull = true;
  world.runs[0].failed(new Error("disk full"));
  world.runs[0].failed(new Error("said twice"));
  expect(ended.reason).toMatchObject({ code: "unavailable", detail: "disk full" });
  await passTime();
  await passTime();
  await expect(supervisor.serving()).rejects.toMatchObject({ code: "unavailable" });
  world.diskFull = false;
  await passTime();
  expect((await supervisor.serving()).controller).toBe(world.runs[1]);
  expect(world.runs.map((run) => run.unloaded)).toEqual([true, false]);
  expect(world.pauses).toHaveLength(3);
  expect(world.pauses[2]).toBeGreaterThan(3 * world.pauses[0]);
});

test("stopping calls off a reload", async () => {
  const { world, passTime, supervisor } = supervised();
  await supervisor.start();
  world.runs[0].failed(new Error("disk full"));
  await supervisor.stop();
  await passTime();
  expect(world.runs).toMatchObject([{ unloaded: true }]);
});
