import { expect, test } from "vitest";
import { condemn } from "../model/machines.ts";
import { planInstance } from "./instance.ts";
import { brief, Scene } from "./scene.fixture.ts";

const attempt = (s) => s.model.attempts.all()[0];
const ledger = (patch) => (s) => s.change(() => s.model.attempts.update(attempt(s), patch));
const cloud = (patch) => (s) => s.instances.set(attempt(s).name, { ...s.instances.get(attempt(s).name), ...patch });
const view = (patch) => (s) => Object.assign(s, patch);
const done = (what, count = 1) => view({ called: { done: { what, result: "", count, endedAt: 0 } } });
const failed = (what, count, retryInMs) => (s) =>
  view({ called: { failed: { what, cause: "refused", count, retryAt: s.now + retryInMs } } })(s);
const earlier = (stage, count, retryMs) => (s) =>
  s.change(() => s.model.machines.update({ id: "0" }, { failure: { stage, count, retryMs, cause: "x", failedAt: 0 } }));
const lent = (avoid) => (s) =>
  s.change(() => {
    s.world.tables.clouds.update(s.model.cloud, { facts: { ...s.model.cloud.facts, machines: "named" } });
    s.model.machines.update({ id: "0" }, { failure: { stage: "create", count: 1, retryMs: 0, avoid } });
  });
const fate = (kind) => (s) => s.change(() => condemn(s.model, attempt(s), { kind, reason: "unwanted" }));

const vanish = (s) => s.instances.clear();
const unlisted = ledger({ listed: false, instanceId: null });
const unsettled = (s) => view({ listed: { ...s.listed, unsettledMs: 3000 } })(s);
const unreadable = view({ listed: { known: false, error: "no route", failures: 1 } });
const timeUp = (s) => view({ now: s.now + 300_000 })(s);
const restarted = ledger({ restart: "done" });
const stopping = ledger({ restart: "stopping" });
const named = (s) => [ledger, cloud].map((where) => where({ displayName: "node1" })(s));
const otherMark = (s) => cloud({ mark: { ...attempt(s).mark, controller: "another" } })(s);

function planAfter(...steps) {
  const scene = new Scene();
  scene.launch(scene.addMachine().id);
  for (const step of steps) step(scene);
  return planInstance(scene, attempt(scene));
}

test.each([
  { name: "is recorded when first listed", given: [unlisted, done("launch")], plan: /^record-instance: the cloud/ },
  { name: "is adopted after a crash", given: [unlisted], plan: /^record-instance: adopted/ },
  { name: "may still appear", given: [unlisted, vanish, unsettled], plan: /^wait: .* may still appear/ },
  { name: "has failed once the cloud has settled", given: [unlisted, vanish], plan: /^fail: .* was never made/ },
  { name: "is not gone while the cloud cannot be read", given: [vanish, unreadable], plan: /^wait: .*no route/ },
  {
    name: "is left while a call runs",
    given: [view({ called: { running: { what: "creating", startedAt: 0 } } })],
    plan: /^wait: creating/,
  },
  { name: "is left while the cloud works on it", given: [cloud({ state: "busy" })], plan: /^wait: .* still working/ },
  { name: "is reported if its mark is unreadable", given: [cloud({ mark: null })], plan: /^stuck: .* cannot tell/ },
  { name: "is disowned if it has another id", given: [cloud({ id: "other" })], plan: /^disown/ },
  { name: "is replaced if half-made", given: [cloud({ state: "half-made" })], plan: /^fail: .* half-made/ },
  { name: "is given time if broken", given: [cloud({ state: "broken" })], plan: /^wait: .* broken/ },
  { name: "is replaced if it stays broken", given: [cloud({ state: "broken" }), timeUp], plan: /^fail: .* broken/ },
  { name: "is deleted if broken and unwanted", given: [cloud({ state: "broken" }), fate("remove")], plan: /^delete/ },
  { name: "is started", given: [cloud({ state: "down" })], plan: /^start/ },
  {
    name: "pauses after a failed start",
    given: [cloud({ state: "down" }), failed("start", 1, 900)],
    plan: /^wait: refused/,
  },
  {
    name: "is replaced after three",
    given: [cloud({ state: "down" }), failed("start", 3, 900)],
    plan: /^fail: refused/,
  },
  {
    name: "is replaced if it keeps stopping",
    given: [cloud({ state: "down" }), done("start", 6)],
    plan: /^fail: .* keeps stopping/,
  },
  { name: "waits for its agent", given: [], plan: /^wait: .*will restart it in 5m/ },
  { name: "is restarted if none comes", given: [timeUp], plan: /^restart: / },
  {
    name: "is not blamed for the controller's downtime",
    given: [timeUp, (s) => view({ servingSince: s.now })(s)],
    plan: /^wait/,
  },
  { name: "is stopped for that restart", given: [stopping], plan: /^stop/ },
  {
    name: "waits out a late stop",
    given: [stopping, cloud({ state: "stopped" }), unsettled],
    plan: /^wait: .* being restarted/,
  },
  { name: "can start again after that", given: [stopping, cloud({ state: "stopped" })], plan: /^restarted/ },
  { name: "is replaced if its agent stays away", given: [restarted, timeUp], plan: /^fail: .* even after a restart/ },
  {
    name: "is not late for the time that the cloud took",
    given: [timeUp, (s) => view({ listed: { ...s.listed, lastBusy: new Map([[attempt(s).name, s.now - 1]]) } })(s)],
    plan: /^wait: .* waiting for its agent/,
  },
  {
    name: "is not late for the time that its creation took",
    given: [timeUp, (s) => view({ called: { done: { what: "launch", result: "", count: 1, endedAt: s.now - 1 } } })(s)],
    plan: /^wait: .* waiting for its agent/,
  },
  {
    name: "shows its latest event",
    given: [named, cloud({ state: "busy", events: ["Powering on", "Installing OS"] })],
    plan: /^wait: the cloud is still working on node1: Installing OS$/,
  },
  {
    name: "fails with the cloud's words and advice",
    given: [named, cloud({ state: "half-made", fault: "no PXE", advice: "check DHCP" })],
    plan: /^fail: node1 failed: no PXE; check DHCP$/,
  },
  { name: "is kept to look at once held", given: [earlier("agent", 3, null)], plan: /^stuck: .* kept to look at/ },
])("a new instance $name", ({ given, plan }) => {
  expect(brief(planAfter(...given))).toMatch(plan);
});

const silent = [restarted, timeUp];

test.each([
  { name: "the third at one stage holds", given: [earlier("agent", 2, 0), ...silent], count: 3, hold: true },
  { name: "another stage starts afresh", given: [earlier("start", 2, 0), ...silent], count: 1, hold: false },
  {
    name: "the first holds if it is to be kept",
    given: [view({ keepsBroken: true }), ...silent],
    count: 1,
    hold: true,
  },
  { name: "the third lent machine holds, at any stage", given: [lent(["a", "b"]), ...silent], count: 1, hold: true },
  { name: "a refused create never holds", given: [earlier("create", 8, 0), vanish], count: 9, hold: false },
  {
    name: "a crash does not count",
    given: [earlier("half-made", 2, 0), cloud({ state: "half-made" })],
    count: 2,
    hold: false,
  },
])("of failures in a row, $name", ({ given, count, hold }) => {
  expect(planAfter(...given)).toMatchObject({ action: { do: "fail", count, hold } });
});

test.each([
  { name: "has vanished", given: [vanish], plan: /^stuck: .* has vanished/ },
  { name: "was swapped", given: [otherMark], plan: /^stuck: .* was swapped/ },
  { name: "was stopped by someone", given: [cloud({ state: "stopped" })], plan: /^stuck: .* is left so/ },
  { name: "went down by itself", given: [cloud({ state: "down" })], plan: /^start: it went down/ },
  { name: "has long been silent", given: [timeUp, timeUp], plan: /^wait: .* away for 10m/ },
])("an enrolled instance is not replaced when it $name", ({ given, plan }) => {
  const lose = (s) => [s.arrive("0"), s.away.set("0", s.now)];
  expect(brief(planAfter(lose, ...given))).toMatch(plan);
});

test("a connected agent outweighs the cloud's list", () => {
  for (const doubt of [vanish, unreadable]) expect(brief(planAfter((s) => s.arrive("0"), doubt))).toBe("rest");
});

test.each([
  { name: "is deleted", given: [fate("remove")], plan: /^delete: unwanted/ },
  { name: "is released if it is to be kept", given: [fate("release")], plan: /^release: unwanted/ },
  { name: "is remembered while it is listed", given: [fate("remove"), done("delete")], plan: /^wait: .* still lists/ },
  { name: "is forgotten once it is not", given: [fate("remove"), vanish], plan: /^forget/ },
  { name: "is remembered while the cloud is unreadable", given: [fate("remove"), vanish, unreadable], plan: /^wait/ },
  { name: "is remembered while it may appear", given: [fate("remove"), unlisted, vanish, unsettled], plan: /^wait/ },
  { name: "is spared if its mark is another's", given: [fate("remove"), otherMark], plan: /^disown/ },
  { name: "is spared once disowned", given: [fate("disown")], plan: /^rest$/ },
  {
    name: "is reported if deletes keep failing",
    given: [fate("remove"), failed("delete", 3, 900)],
    plan: /^stuck: refused/,
  },
  { name: "is still tried after that", given: [fate("remove"), failed("delete", 3, 0)], plan: /^delete/ },
])("an unwanted instance $name", ({ given, plan }) => {
  expect(brief(planAfter(...given))).toMatch(plan);
});
