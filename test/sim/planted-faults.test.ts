/**
 * The simulator is only worth its silence if it speaks up when a rule is broken. All the faults are edited
 * into one copy of the code, where `PLANTED` is true only during a fault's own test.
 */
import { readFileSync } from "node:fs";
import { afterEach, expect, test } from "vitest";
import { packageFile } from "../../src/host/installation.ts";
import { editedScenarios } from "./bundled.ts";

const faults = [
  {
    name: "create before recording",
    file: "engine/call-log.ts",
    right: "await durable();",
    wrong: "if (!PLANTED) await durable();",
    caught: /before it was recorded/,
  },
  {
    name: "the controller deleted first",
    file: "engine/sweeper.ts",
    right: "isHome && !this.#controllersGo",
    wrong: "!PLANTED && isHome && !this.#controllersGo",
    caught: /controller was deleted before/,
  },
  {
    name: "a failed list read as empty",
    file: "engine/readings.ts",
    right: "cloud.list(controller)",
    wrong: "(PLANTED ? cloud.list(controller).catch(() => []) : cloud.list(controller))",
    caught: /exactly one instance|teardown left/,
  },
  {
    name: "ownership by name",
    file: "plan/sighting.ts",
    right: "instance.mark !== null && instance.mark.name === instance.name",
    wrong: `(PLANTED
      ? instance.name.startsWith("grigri-") && !!(instance.mark &&= { ...instance.mark, name: instance.name })
      : instance.mark !== null && instance.mark.name === instance.name)`,
    caught: /not ours, and was touched/,
  },
  {
    name: "absence believed before the cloud has settled",
    file: "plan/sighting.ts",
    right: "attempt.listed || listing.unsettledMs <= 0",
    wrong: "PLANTED || attempt.listed || listing.unsettledMs <= 0",
    caught: /exactly one instance|teardown left/,
  },
  {
    name: "a stopped machine deleted, data and all",
    file: "plan/instance.ts",
    right: 'if (state === "stopped") {',
    wrong: 'if (state === "stopped") { if (PLANTED) return act({ do: "delete" }, "");',
    caught: /held data/,
  },
  {
    name: "a reply before the commit",
    file: "controller/operations/dispatch.ts",
    right: "await context.state.durable();",
    wrong: "if (!PLANTED) await context.state.durable();",
    caught: /acknowledged change was lost/,
  },
  {
    name: "a missed wake-up",
    file: "plan/wake.ts",
    right: "if (change.after) yield* facing(",
    wrong: "if (change.after && !PLANTED) yield* facing(",
    caught: /was not woken/,
  },
  {
    name: "no admission control",
    file: "plan/admission.ts",
    right: "busy.length >= host.cores",
    wrong: "!PLANTED && busy.length >= host.cores",
    caught: /at once/,
  },
  {
    name: "stop without departed",
    file: "plan/next-hook.ts",
    right: 'if (stage === "new" || stage === "removed") return;',
    wrong:
      'if (stage === "new" || stage === "removed") return; if (PLANTED && stage === "started") yield due("stop", "");',
    caught: /out of order/,
  },
  {
    name: "a rule removed before its successor is added",
    file: "plan/group.ts",
    right: "if (missing.length > 0) {",
    wrong: "if (missing.length > 0 && !(PLANTED && unwanted.length > 0)) {",
    caught: /was removed before/,
    firewall: true,
  },
  {
    name: "a group deleted after a partial read",
    file: "engine/readings.ts",
    right: "firewall.ports(controller)",
    wrong: "(PLANTED ? firewall.ports(controller).catch(() => []) : firewall.ports(controller))",
    caught: /deleted while it was in use/,
    scenario: "halfBlindRun",
  },
  {
    name: "a volume replaced after a partial read",
    file: "engine/readings.ts",
    right: "cloud.volumes?.list(controller)",
    wrong: "(PLANTED ? cloud.volumes?.list(controller).catch(() => []) : cloud.volumes?.list(controller))",
    caught: /exactly one volume|teardown left/,
  },
  {
    name: "a firewall that is never checked again",
    file: "engine/observers.ts",
    right: '"firewall-check-interval")) / 2',
    wrong: '"firewall-check-interval")) * (PLANTED ? 100 : 0.5)',
    caught: /after a wipe|not as wanted/,
    firewall: true,
  },
  {
    name: "a database with no fence",
    file: "../test/sim/members.ts",
    right: "disk.from(process, fence)",
    wrong: "disk.from(process, PLANTED ? undefined : fence)",
    caught: /disk differs|acknowledged change was lost|store refused/,
    scenario: "pausedRun",
  },
  {
    name: "a cloud call by an owner that has woken from a pause",
    file: "controller/cluster/candidacy.ts",
    right: "tenure.held()",
    wrong: '((PLANTED && "term" in tenure) || tenure.held())',
    caught: /deposed owner called the cloud/,
    scenario: "pausedRun",
  },
];

const pathOf = ({ file }) => packageFile(`src/${file}`);

function withFaults(path) {
  const own = faults.filter((fault) => pathOf(fault) === path);
  if (own.length === 0) return null;
  const plant = (source, { name, right, wrong }) =>
    source.replace(right, () => wrong.replace("PLANTED", `(globalThis.plantedFault === ${JSON.stringify(name)})`));
  return { contents: own.reduce(plant, readFileSync(path, "utf8")), loader: "ts" };
}

const simulator = await editedScenarios([
  { name: "plant", setup: (on) => on.onLoad({ filter: /\.ts$/ }, ({ path }) => withFaults(path)) },
]);

afterEach(() => {
  delete globalThis.plantedFault;
});

test("the copy is sound while no fault is planted", async () => {
  for (const scenario of ["randomRun", "halfBlindRun", "pausedRun"])
    expect((await simulator[scenario](1)).failure).toBeUndefined();
});

test.for(faults)("catches $name", async (fault, { signal }) => {
  expect(readFileSync(pathOf(fault), "utf8"), "the code that this fault replaces").toContain(fault.right);
  globalThis.plantedFault = fault.name;
  const run = simulator[fault.scenario ?? "randomRun"];
  let failure = "";
  // Odd seeds have a firewall, and even ones are quicker.
  for (let seed = Number(fault.firewall ?? 0); seed < 200 && !signal.aborted && !fault.caught.test(failure); seed += 2)
    failure = (await run(seed)).failure ?? failure;
  expect(failure).toMatch(fault.caught);
});
