import { expect, test } from "vitest";
import { ProgressLog } from "./progress-log.ts";

const machine = (reason) => [{ subject: "machine 0", reason, next: "look at it" }];

test("a state that passes at once is never told", () => {
  const log = new ProgressLog();
  log.update(machine("creating"), 0);
  log.update(machine("starting"), 1500);
  expect([log.due(2500), log.due(3500), log.due(4000)]).toEqual([[], ["machine 0: starting"], []]);
});

test("a countdown is one wait, whose advice comes once it has lasted", () => {
  const log = new ProgressLog();
  const lines = ["1m5s", "1m", "55s", "50s", "45s"].flatMap((left, i) => {
    log.update(machine(`${left} left`), i * 5000);
    return log.due(i * 5000);
  });
  expect(lines).toEqual(["machine 0: 1m left", "machine 0: 50s left (look at it)"]);
});

test("retries do not put the advice off", () => {
  const log = new ProgressLog();
  const lines = ["try 3; next in 4s", "deleting it", "try 4; next in 8s", "try 4; next in 3s"].flatMap((state, i) => {
    log.update(machine(`in use (${state})`), i * 5000);
    return log.due(i * 5000);
  });
  expect(lines.at(-1)).toBe("machine 0: in use (try 4; next in 3s) (look at it)");
});

test("many waits come a few at a time, and none is lost", () => {
  const log = new ProgressLog();
  const subjects = ["a", "b", "c", "d", "e", "f"];
  log.update(
    subjects.map((subject) => ({ subject, reason: "queued" })),
    0,
  );
  expect([log.due(2000).length, log.due(2500).length, log.due(3000).length]).toEqual([4, 2, 0]);
});
