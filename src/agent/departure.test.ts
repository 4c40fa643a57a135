import { expect, test, vi } from "vitest";
import { Departure } from "./departure.ts";

function leaving() {
  const [after, end] = [vi.fn(), vi.fn()];
  return { departure: new Departure({ after }, end), after, end };
}

test("a dismissal alone ends no agent, nor counts for a later uninstall", async () => {
  const { departure, after, end } = leaving();
  departure.dismiss();
  await departure.begin(async () => {});
  expect(end).not.toHaveBeenCalled();
  expect(after.mock.calls).toEqual([[300_000, end]]);
});

test("one that is dismissed half-way finishes first", async () => {
  const { departure, after, end } = leaving();
  const done = departure.begin(async () => {});
  departure.dismiss();
  expect(end).not.toHaveBeenCalled();
  await done;
  expect(after.mock.calls).toEqual([[0, end]]);
});

test("an uninstall that fails is tried again, and one that works is not", async () => {
  const { departure } = leaving();
  const uninstall = vi.fn().mockRejectedValueOnce(new Error("busy")).mockResolvedValue(undefined);
  await expect(departure.begin(uninstall)).rejects.toThrow("busy");
  expect(departure.hasBegun).toBe(false);
  await departure.begin(uninstall);
  await departure.begin(uninstall);
  expect(uninstall).toHaveBeenCalledTimes(2);
});

test("the latest assignment waits for an uninstall, and is taken up once if that fails", async () => {
  const { departure } = leaving();
  const taken = [];
  const fail = () => departure.begin(() => Promise.reject(new Error("busy"))).catch(() => {});
  const failed = fail();
  for (const each of [1, 2]) departure.unlessBegun(() => taken.push(each));
  expect(taken).toEqual([]);
  await failed;
  await fail();
  expect(taken).toEqual([2]);
});
