import { expect, test, vi } from "vitest";
import { systemClock } from "../host/system.ts";
import { World } from "../model/world.ts";
import { State } from "./state.ts";

const event = { model: "m", time: 0, source: "user", by: "ann", entities: [], what: "Did it", why: "" };

function open(commit) {
  const failed = vi.fn();
  const state = new State(new World(), { journal: { commit }, clock: systemClock(), failed, chronicle: () => [] });
  const change = () => state.world.tables.definitions.put({ name: "lab", definition: {} });
  return { state, failed, change };
}

test("an author's event shares the commit of its change, and a dry run has neither", async () => {
  const commit = vi.fn(async () => {});
  const { state, change } = open(commit);
  const signed = state.signed(() => [event]);
  signed.transact(change, false);
  signed.transact(change);
  state.transact(change);
  await state.durable();
  expect(commit.mock.calls).toEqual([[[expect.anything(), expect.anything()], [event]]]);
});

test("a commit of history alone may fail without stopping the controller", async () => {
  const { state, failed, change } = open(() => Promise.reject(new Error("the disk is full")));
  state.record([event]);
  await state.durable();
  expect([failed.mock.calls.length, await state.canCommit()]).toEqual([0, false]);
  state.transact(change);
  await expect(state.durable()).rejects.toMatchObject({ code: "storage-failed" });
  expect(failed).toHaveBeenCalledOnce();
});
