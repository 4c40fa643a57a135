import { expect, test } from "vitest";
import { act, keysOf, rest, wait } from "../plan/step.ts";
import { Loop } from "./loop.ts";

/** `turn` runs one turn of the event loop, and says whether there was any work. */
function loopWith(step, hasCallers) {
  const [soon, quiet] = [[], []];
  const clock = { steady: () => 0, soon: (work) => soon.push(work), after: (_, work) => soon.push(work) };
  const loop = new Loop({ clock, step, hasCallers, watching() {}, quiet: (models) => quiet.push(...models) });
  const turn = () => soon.splice(0).map((work) => work()).length > 0;
  return { loop, quiet, turn, clock };
}

const units = (count) => keysOf("unit", [...Array(count).keys()].map(String));

test("a large model's work is spread over turns, and holds up no other model", () => {
  const acted = new Set();
  const { loop, quiet, turn } = loopWith((model, { name }) =>
    acted.size < acted.add(`${model} ${name}`).size ? act({ do: "drop-failure" }, "") : rest,
  );
  loop.wake("large", units(5000));
  loop.wake("small", units(2));
  turn();
  expect(acted.size).toBeLessThan(50);
  expect(quiet).toEqual(["small"]);
  expect([loop.isBusy("large"), loop.isBusy("small")]).toEqual([true, false]);
  expect(loop.isResting("large", { kind: "unit", name: "4999" })).toBe(false);

  while (turn());
  expect(acted.size).toBe(5002);
  expect(quiet).toEqual(["small", "large"]);
  expect(loop.isResting("large", { kind: "unit", name: "4999" })).toBe(true);
});

test("waits are sorted, so that trouble is found without planning them all", () => {
  let steps = [wait("a", { on: { kind: "unit", name: "1" } }), wait("b"), wait("c", { trouble: "hook" })];
  const { loop, turn } = loopWith((_, { name }) => steps[name] ?? rest);
  const sorted = () => {
    loop.wake("m", units(3));
    turn();
    return ["all", "cause", "trouble"].map((on) =>
      Array.from(loop.waiting("m", on).values(), ({ name }) => name).join(),
    );
  };
  expect(sorted()).toEqual(["0,1,2", "1", "2"]);
  steps = [rest, rest, wait("c")];
  expect(sorted()).toEqual(["2", "2", ""]);
});

test("planning waits for a caller to be heard, but not for ever, and then gathers pace", () => {
  let [actions, hasCallers] = [0, true];
  const { loop, turn, clock } = loopWith(
    () => ++actions && act({ do: "drop-failure" }, ""),
    () => hasCallers,
  );
  const actionsIn = (turns) => Array.from({ length: turns }, () => -actions + (turn() && actions));
  loop.wake("m", units(100));
  expect(actionsIn(3)).toEqual([1, 0, 0]);
  clock.steady = () => 100;
  expect(actionsIn(2)).toEqual([1, 0]);
  hasCallers = false;
  expect(actionsIn(4)).toEqual([1, 2, 4, 8]);

  hasCallers = true;
  expect(actionsIn(2)).toEqual([0, 0]);
  // A second of callers with no gap.
  clock.steady = () => 1100;
  expect(actionsIn(4)).toEqual([1, 2, 4, 8]);
});
