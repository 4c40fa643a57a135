/** The simulator is only worth its silence if it speaks up when a rule is broken. Each fault edits a copy of the code. */
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { packageFile } from "../../src/host/installation.ts";
import { bundledScenarios } from "./bundled.ts";

const faults = [
  {
    name: "create before recording",
    file: "engine/call-log.ts",
    right: "await durable();",
    wrong: "",
    caught: /before it was recorded/,
  },
  {
    name: "the controller deleted first",
    file: "engine/sweeper.ts",
    right: "isHome && !this.#controllersGo",
    wrong: "false",
    caught: /controller was deleted before/,
  },
  {
    name: "a failed list read as empty",
    file: "engine/readings.ts",
    right: "cloud.list(controller)",
    wrong: "cloud.list(controller).catch(() => [])",
    caught: /exactly one instance|teardown left/,
  },
  {
    name: "ownership by name",
    file: "plan/sighting.ts",
    right: "instance.mark !== null && instance.mark.name === instance.name",
    wrong: 'instance.name.startsWith("grigri-") && !!(instance.mark &&= { ...instance.mark, name: instance.name })',
    caught: /not ours, and was touched/,
  },
  {
    name: "absence believed before the cloud has settled",
    file: "plan/sighting.ts",
    right: "attempt.listed || listing.unsettledMs <= 0",
    wrong: "true",
    caught: /exactly one instance|teardown left/,
  },
  {
    name: "a stopped machine deleted, data and all",
    file: "plan/instance.ts",
    right: 'if (state === "stopped") {',
    wrong: 'if (state === "stopped") { return act({ do: "delete" }, "");',
    caught: /held data/,
  },
  {
    name: "a reply before the commit",
    file: "controller/operations/dispatch.ts",
    right: "await context.state.durable();",
    wrong: "",
    caught: /acknowledged change was lost/,
  },
  {
    name: "a missed wake-up",
    file: "plan/wake.ts",
    right: "if (change.after) yield* facing(",
    wrong: "if (false) yield* facing(",
    caught: /was not woken/,
  },
  {
    name: "no admission control",
    file: "plan/admission.ts",
    right: "busy.length >= host.cores",
    wrong: "false",
    caught: /at once/,
  },
  {
    name: "stop without departed",
    file: "plan/next-hook.ts",
    right: 'if (stage === "new" || stage === "removed") return;',
    wrong: 'if (stage === "new" || stage === "removed") return; if (stage === "started") yield due("stop", "");',
    caught: /out of order/,
  },
  {
    name: "a rule removed before its successor is added",
    file: "plan/group.ts",
    right: "if (missing.length > 0) {",
    wrong: "if (missing.length > 0 && unwanted.length === 0) {",
    caught: /was removed before/,
    firewall: true,
  },
  {
    name: "a group deleted after a partial read",
    file: "engine/readings.ts",
    right: "firewall.ports(controller)",
    wrong: "firewall.ports(controller).catch(() => [])",
    caught: /deleted while it was in use/,
    scenario: "halfBlindRun",
  },
  {
    name: "a volume replaced after a partial read",
    file: "engine/readings.ts",
    right: "cloud.volumes?.list(controller)",
    wrong: "cloud.volumes?.list(controller).catch(() => [])",
    caught: /exactly one volume|teardown left/,
  },
  {
    name: "a firewall that is never checked again",
    file: "engine/observers.ts",
    right: '"firewall-check-interval")) / 2',
    wrong: '"firewall-check-interval")) * 100',
    caught: /after a wipe|not as wanted/,
    firewall: true,
  },
  {
    name: "a database with no fence",
    file: "../test/sim/members.ts",
    right: "disk.from(process, fence)",
    wrong: "disk.from(process)",
    caught: /disk differs|acknowledged change was lost|store refused/,
    scenario: "pausedRun",
  },
  {
    name: "a cloud call by an owner that has woken from a pause",
    file: "controller/cluster/candidacy.ts",
    right: "tenure.held()",
    wrong: '("term" in tenure || tenure.held())',
    caught: /deposed owner called the cloud/,
    scenario: "pausedRun",
  },
];

function simulatorWith({ file, right, wrong }) {
  const path = packageFile(`src/${file}`);
  const source = readFileSync(path, "utf8");
  expect(source, "the code that this fault replaces").toContain(right);
  const contents = source.replace(right, () => wrong);
  const plant = {
    name: "plant",
    setup: (on) => on.onLoad({ filter: /\.ts$/ }, (load) => (load.path === path ? { contents, loader: "ts" } : null)),
  };
  return bundledScenarios([plant]);
}

test.for(faults)("catches $name", async (fault, { signal }) => {
  const run = (await simulatorWith(fault))[fault.scenario ?? "randomRun"];
  let failure = "";
  // Odd seeds have a firewall, and even ones are quicker.
  for (let seed = Number(fault.firewall ?? 0); seed < 200 && !signal.aborted && !fault.caught.test(failure); seed += 2)
    failure = (await run(seed)).failure ?? failure;
  expect(failure).toMatch(fault.caught);
});
