import { expect, test } from "vitest";
import { unitHookKinds } from "../../src/base/hooks.ts";
import { bundledScenarios } from "./bundled.ts";

const { halfBlindRun, pausedRun, randomRun } = await bundledScenarios();
const replayed = 8;
const firstTraces = [];

test("200 seeds of random commands and faults keep every rule", async () => {
  const failures = [];
  // A simulator whose commands were all refused would pass too, so each of these must be seen to happen.
  let unseen = [
    /-relation-broken/,
    / remove $/,
    /adopted/,
    /is half-made/,
    /restarting/,
    /skipping the/,
    /replace-machine/,
    /making no more/,
    /has been away/,
    /data-storage-detaching/,
    /cloud: detach/,
    /rules vanished from group/,
    /vanished from the port/,
    /is held by rule/,
    /removing 1 rule/,
    /hook: sub-.* host-relation-departed/,
    /task: .* poke/,
    /reboot/,
    /takes over/,
    /the owner is paused/,
    /cut off from the database/,
    /it is the turn of/,
    /halt/,
    ...[...unitHookKinds, ...["changed", "rotate", "expired", "remove"].map((kind) => `secret-${kind}`)].map(
      (kind) => new RegExp(`hook: \\S+ ${kind} `),
    ),
  ];
  for (let seed = 0; seed < 200; seed++) {
    const { failure, trace } = await randomRun(seed);
    if (seed < replayed) firstTraces[seed] = trace;
    unseen = unseen.filter((event) => !trace.some((line) => event.test(line)));
    if (failure) failures.push(`npm run sim -- --seed ${seed}: ${failure}`);
  }
  expect(failures).toEqual([]);
  expect(unseen).toEqual([]);
  // A seed's own limit on steps ends a run that goes on for ever. This one only has to outlast a busy host.
}, 1_800_000);

test("a seed replays exactly", async () => {
  for (let seed = 0; seed < replayed; seed++) {
    const first = firstTraces[seed] ?? (await randomRun(seed)).trace;
    expect(first.length).toBeGreaterThan(10);
    expect((await randomRun(seed)).trace).toEqual(first);
  }
});

test("an owner that is paused in a commit does no harm when it wakes", async () => {
  for (let seed = 0; seed < 20; seed++) expect((await pausedRun(seed)).failure).toBeUndefined();
});

test("no group is deleted while its ports cannot be listed", async () => {
  expect((await halfBlindRun(0)).failure).toBeUndefined();
});
