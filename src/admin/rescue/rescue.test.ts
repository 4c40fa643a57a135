import { mkdirSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { GrigriError } from "../../base/errors.ts";
import { describeRule, groupName } from "../../base/firewall.ts";
import { ClientFiles } from "../../client/files.ts";
import { standIn, temporaryFolder } from "../../client/stand-in.fixture.ts";
import { formatPlacesNote } from "../../host/controller-folder.ts";
import { egress } from "../../model/firewall.ts";
import { folderFor } from "../folder.ts";
import { lookAtCloud } from "./home.ts";
import { guardController, repairController } from "./repair.ts";

const tcp = (port, remote) => ({
  direction: "ingress",
  family: 4,
  protocol: "tcp",
  ports: { from: port, to: port },
  remote,
});
const noted = [...egress, tcp(17070, "anywhere"), tcp(22, "192.0.2.0/24")];
const mark = {
  version: 1,
  controller: "0-1",
  model: "m-home",
  machine: "0",
  attempt: "a",
  name: "box",
  role: "controller",
};
const groupOf = (id, rules, changes = {}) => {
  const groupMark = { version: 1, controller: "0-1", model: "m-home", purpose: "baseline", attempt: id, ...changes };
  return { id, name: groupName(groupMark), mark: groupMark, rules: [...rules] };
};

/** A controller that answers, on a cloud in memory whose firewall has no way to remove anything. */
async function scene() {
  const { record, server } = await standIn(() => {});
  const files = new ClientFiles(temporaryFolder());
  files.saveController("dev", { ...record, cloud: "stack", type: "openstack" });
  const state = {
    instances: [{ id: "i", name: "box", mark, state: "running", addresses: [], note: formatPlacesNote([], noted) }],
    groups: [groupOf("g", noted), groupOf("other", [], { model: "m-shop" })],
    port: { id: "p", mark, groups: ["theirs", "g"] },
    writes: 0,
    reads: 0,
    beforeRead() {},
    beforeRule() {},
  };
  const receipt = () => ({ requestId: `req-${++state.writes}` });
  const find = (id) => state.groups.find((group) => group.id === id);
  const firewall = {
    async groups() {
      state.reads++;
      state.beforeRead();
      return structuredClone(state.groups);
    },
    group: async (id) => structuredClone(find(id)),
    ports: async () => [structuredClone(state.port)],
    async createGroup(groupMark) {
      state.groups.push({ ...groupOf("new", egress), mark: groupMark, name: groupName(groupMark) });
      return { id: "new", ...receipt() };
    },
    async addRule({ id }, rule) {
      state.beforeRule(rule);
      find(id).rules.push(rule);
      return receipt();
    },
    async changePort(_port, { add, remove }) {
      state.port.groups = [...state.port.groups.filter((id) => !remove.includes(id)), ...add];
      return receipt();
    },
  };
  const lines = [];
  const request = {
    ...{ files, name: "dev", record: files.controller("dev"), log: (line) => lines.push(line) },
    reporter: { step() {}, warn() {}, progress() {} },
    open: async () => ({ firewall, list: async () => structuredClone(state.instances) }),
  };
  const admitted = () => state.port.groups.flatMap((id) => find(id)?.rules.map(describeRule) ?? []).sort();
  return { state, request, lines, admitted, server };
}

const wipe = (state) => void state.groups[0].rules.splice(0);
const detach = (state) => void state.port.groups.pop();
const deleteGroup = (state) => {
  detach(state);
  state.groups.shift();
};
const widenAndDetach = (state) => {
  detach(state);
  state.groups[0].rules.push(tcp(22, "anywhere"));
};
const baseline = noted.map(describeRule).sort();

test.each([
  { name: "wiped rules", harm: wipe, cause: /is missing 4 rules: egress IPv4/, writes: 4 },
  { name: "a group taken off the port", harm: detach, cause: /taken off its port$/, writes: 1 },
  { name: "a deleted group", harm: deleteGroup, cause: /group is missing$/, writes: 4 },
  { name: "a group that was taken off and widened", harm: widenAndDetach, cause: /its note lacks/, writes: 4 },
])("names $name, and restores exactly the note", async ({ harm, cause, writes }) => {
  const { state, request, lines, admitted } = await scene();
  harm(state);
  expect(await lookAtCloud(request)).toEqual({
    cause: expect.stringMatching(cause),
    hint: expect.stringContaining("grigri doctor --repair"),
  });
  expect(state.writes).toBe(0);
  expect(await repairController(request)).toBe(true);
  expect(admitted()).toEqual(baseline);
  expect(state.port.groups).toContain("theirs");
  expect(lines.filter((line) => /\(request req-\d\)$/.test(line))).toHaveLength(writes);
  expect(await repairController(request)).toBe(false);
  expect(state.writes).toBe(writes);
});

const withNote = (note) => (state) => Object.assign(state.instances[0], { note });

test.each([
  ["is gone", (state) => state.instances.pop(), /does not list its instance/],
  ["is only a copy", (state) => Object.assign(state.instances[0], { name: "copy" }), /does not list its instance/],
  ["is stopped", (state) => Object.assign(state.instances[0], { state: "stopped" }), /box is stopped/],
  ["has no note", withNote(undefined), /no note of its baseline/],
  ["has a note without rules", withNote(formatPlacesNote([])), /no note of its baseline/],
  ["has a rule without a source in its note", withNote(formatPlacesNote([], [tcp(22, undefined)])), /damaged/],
])("an instance that %s gets a diagnosis, and no repair", async (_name, harm, cause) => {
  const { state, request } = await scene();
  deleteGroup(state);
  harm(state);
  expect((await lookAtCloud(request)).cause).toMatch(cause);
  await expect(repairController(request)).rejects.toThrow(cause);
  expect(state.writes).toBe(0);
});

test("a silent controller on a sound cloud is said to be so", async () => {
  const { request, server } = await scene();
  server.close();
  await expect(repairController(request)).rejects.toMatchObject({
    code: "unreachable",
    detail: expect.stringMatching(/nothing to repair; cloud "stack" looks fine/),
  });
});

test("a cloud that hangs is given up on", async () => {
  const { request } = await scene();
  const { cause } = await lookAtCloud({ ...request, open: () => new Promise(() => {}) }, 10);
  expect(cause).toBe('cloud "stack" could not be asked why: no answer in 0.01s');
});

test("when the quota runs out, the rules that fitted reach the port, and the next run finishes", async () => {
  const { state, request, admitted } = await scene();
  deleteGroup(state);
  state.beforeRule = ({ ports }) => {
    if (ports.from === 22) throw new GrigriError("cloud-refused", "over quota");
  };
  await expect(repairController(request)).rejects.toThrow("over quota");
  expect(admitted()).toContain("ingress IPv4 tcp 17070 from anywhere");
  state.beforeRule = () => {};
  await repairController(request);
  expect([admitted(), state.groups.length]).toEqual([baseline, 2]);
});

test("a guard is idle while all is well, outlasts errors, repairs, and ends with the instance", async () => {
  const { state, request, lines, admitted } = await scene();
  const checks = async () => {
    const until = state.reads + 5;
    await vi.waitUntil(() => state.reads >= until, { timeout: 20_000, interval: 5 });
  };
  const guard = guardController(request, 1);
  await checks();
  state.beforeRead = () => {
    throw new Error("503");
  };
  await checks();
  expect([state.writes, lines]).toEqual([
    0,
    [expect.stringContaining("looks fine"), expect.stringMatching(/trying: 503$/)],
  ]);
  wipe(state);
  state.beforeRead = () => {};
  await checks();
  expect([admitted(), state.writes]).toEqual([baseline, 4]);

  // A teardown by another client: it stops the instance first.
  state.instances[0].state = "stopped";
  deleteGroup(state);
  await checks();
  state.instances.pop();
  await guard;
  expect([state.writes, lines.at(-1)]).toEqual([4, 'Controller "dev" has no instance, so the watch ends']);
});

test("nothing is restored for a controller that this client has begun to dismantle", async () => {
  const { state, request, lines } = await scene();
  const folder = folderFor(request.files, "dev", "hosted");
  mkdirSync(folder.root, { recursive: true });
  const save = (stage) => folder.saveManifest({ version: 1, uuid: "0-1", name: "dev", stage });
  save("ready");
  wipe(state);
  state.beforeRead = () => save("killed");
  await expect(repairController(request)).rejects.toThrow("being destroyed");
  await guardController(request, 1);
  expect([state.writes, lines]).toEqual([0, [expect.stringContaining("the watch ends")]]);
});
