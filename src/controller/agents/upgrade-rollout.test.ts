import { setImmediate as settle } from "node:timers/promises";
import { expect, test } from "vitest";
import { GrigriError } from "../../base/errors.ts";
import { batchSize, lagOf, Rollout, retryMs, turnMs } from "./upgrade-rollout.ts";

/** One agent more than a batch holds. `refusal` is what the first one answers. */
async function fleet(refusal?) {
  const timers = new Set();
  const asked = [];
  const rollout = new Rollout({
    after(ms, callback) {
      const timer = { ms, callback };
      timers.add(timer);
      return () => timers.delete(timer);
    },
  });
  for (let id = 0; id <= batchSize; id++) {
    rollout.add(`${id}`, async () => {
      asked.push(id);
      if (id === 0 && refusal) throw new GrigriError(refusal, "no");
    });
  }
  await settle();
  const pass = (ms) => {
    for (const timer of [...timers]) if (timer.ms === ms && timers.delete(timer)) timer.callback();
  };
  return { rollout, pass, timers, beyondBatch: () => asked.slice(batchSize) };
}

test("an agent keeps its turn while it restarts, and the next goes when it is back", async () => {
  const { rollout, beyondBatch } = await fleet("unreachable");
  rollout.left("0");
  expect(beyondBatch()).toEqual([]);
  rollout.arrived("0");
  expect(beyondBatch()).toEqual([batchSize]);
});

test("agents that never come back hold up the rest for one turn", async () => {
  const { pass, beyondBatch } = await fleet();
  pass(turnMs);
  expect(beyondBatch()).toEqual([batchSize]);
});

test("a busy agent gives up its turn, and is asked again", async () => {
  const { rollout, pass, beyondBatch } = await fleet("unavailable");
  expect(beyondBatch()).toEqual([batchSize]);
  pass(retryMs);
  rollout.arrived("1");
  expect(beyondBatch()).toEqual([batchSize, 0]);
});

test("one that leaves the queue is not asked, and stopping leaves no timer", async () => {
  const { rollout, timers, beyondBatch } = await fleet();
  rollout.left(`${batchSize}`);
  rollout.arrived("0");
  rollout.stop();
  expect([beyondBatch(), timers.size]).toEqual([[], 0]);
});

test.each([
  { agent: undefined, lag: undefined },
  { agent: { sha256: "new" }, lag: undefined },
  { agent: { sha256: "old" }, lag: "behind" },
  { agent: { sha256: "old", failure: { sha256: "new" } }, lag: "failed" },
  { agent: { sha256: "old", failure: { sha256: "another" } }, lag: "behind" },
])("$agent is $lag", ({ agent, lag }) => expect(lagOf({ facts: { agent } }, "new")).toBe(lag));
