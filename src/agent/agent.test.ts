import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { GrigriError } from "../base/errors.ts";
import { systemClock, systemRandom } from "../host/system.ts";
import { agentCalls } from "../protocol/agent.ts";
import { startAgent } from "./agent.ts";
import { sampleRun, sampleSeed, sampleStorage } from "./testing/samples.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const pass = (ms = 0) => vi.advanceTimersByTimeAsync(ms);
const completed = { kind: "completed", writes: { relations: [], state: {} } };

/** A machine whose disk outlasts its agents, with a controller that answers as `world.answers` says. */
function machine(seed = sampleSeed, morePorts = {}) {
  const world = {
    up: true,
    dials: [],
    requests: [],
    events: [],
    disk: {},
    answers: { hello: () => ({ result: { epoch: 1 } }) },
    prepare: async () => {},
    sent: (call) => world.requests.filter((request) => request.call === call).map(({ params }) => params),
    outcomes: () => world.sent("finish").map(({ run, outcome }) => `${run} ${outcome.kind}`),
    async assign(run, units = ["web/0"]) {
      world.peer.message({ assignment: { units, run: run && sampleRun(run) } });
      await pass();
    },
    async start() {
      world.agent = startAgent(seed, ports);
      await pass();
      return world;
    },
    async restart() {
      world.peer.message = world.peer.closed = () => {};
      await world.start();
    },
  };
  const connect = async () => {
    world.dials.push(Date.now());
    if (!world.up) throw new GrigriError("unreachable", "cannot reach the controller");
    const peer = {};
    return {
      listen(handlers) {
        world.peer = Object.assign(peer, handlers);
      },
      close: () => peer.closed?.(),
      send({ id, call, params }) {
        world.requests.push({ call, params: agentCalls[call].parse(params) });
        const answer = world.answers[call] ? world.answers[call](params) : { result: null };
        if (answer) void Promise.resolve().then(() => peer.message({ id, ...answer }));
      },
    };
  };
  const ports = {
    ...morePorts,
    clock: systemClock(),
    random: systemRandom,
    connect,
    facts: () => ({ boot: "b", hostname: "h", cores: 1, memory: 1, interfaces: sampleRun().interfaces }),
    log: () => {},
    saved: {
      readIdentity: () => world.disk.identity,
      writeIdentity: (identity) => Object.assign(world.disk, { identity }),
      readRun: () => world.disk.run,
      writeRun: (run) => Object.assign(world.disk, { run }),
      readTasks: () => [],
    },
    runner: {
      prepare: () => world.prepare(),
      keepOnly: async (units) => world.events.push(`keep ${units}`),
      flush: async () => world.events.push(`flush after ${world.sent("finish").length} reports`),
      async kill(processes) {
        await new Promise((resolve) => setTimeout(resolve, 5));
        world.events.push(`killed ${processes}`);
      },
      run: (run, host) =>
        new Promise((exit, fail) => {
          host.started(`group ${run.id}`);
          world.events.push(`run ${run.id}`);
          world.hook = { ...host, exit, fail };
        }),
    },
  };
  return world;
}

test("saves its credential before hello, and sends the token with each", async () => {
  const world = machine();
  const onDisk = [];
  world.answers.hello = () => {
    onDisk.push(world.disk.identity.credential);
    return onDisk.length === 1 ? { error: { code: "unauthorized", message: "no" } } : { result: { epoch: 4 } };
  };
  await world.start();
  await pass(100);
  await world.restart();
  const hellos = world.sent("hello");
  expect(hellos.map(({ token, epoch }) => `${token} ${epoch}`)).toEqual([
    "enrolment-token 0",
    "enrolment-token 0",
    "enrolment-token 4",
  ]);
  expect(new Set([...onDisk, ...hellos.map(({ credential }) => credential)]).size).toBe(1);
});

test.each([
  { address: "unix:api.sock", capMs: 2000 },
  { address: "controller:17070", capMs: 10_000 },
])("tries $address for ever, at most $capMs ms apart", async ({ address, capMs }) => {
  const world = Object.assign(machine({ ...sampleSeed, addresses: [address] }), { up: false });
  await world.start();
  await pass(600_000);
  const gaps = world.dials.slice(1).map((time, index) => time - world.dials[index]);
  expect(gaps[0]).toBeLessThanOrEqual(100);
  expect(Math.max(...gaps, Date.now() - world.dials.at(-1))).toBeLessThanOrEqual(capMs);
  expect(gaps.at(-1)).toBeGreaterThan(capMs / 2);
  world.agent.stop();
  const dials = world.dials.length;
  await pass(60_000);
  expect(world.dials).toHaveLength(dials);
});

test.each([
  { name: "obeys an assignment that comes before hello's reply", epoch: 2, events: ["keep web/0", "run 1"] },
  { name: "ignores a controller of an older epoch", epoch: 1, events: [] },
])("$name", async ({ epoch, events }) => {
  const world = machine();
  world.disk.identity = { version: 1, attempt: "attempt-1", credential: "c".repeat(64), epoch: 2 };
  world.answers.hello = () => {
    world.peer.message({ assignment: { units: ["web/0"], run: sampleRun() } });
    return { result: { epoch } };
  };
  await world.start();
  await pass(1000);
  expect(world.events).toEqual(events);
  expect(world.disk.identity.epoch).toBe(2);
});

test("waits for its turn to dial a controller that has many agents", async () => {
  const random = vi.spyOn(systemRandom, "fraction").mockReturnValue(0.5);
  const world = await machine().start();
  world.peer.message({ assignment: { units: [], run: null, redialMs: 30_000 } });
  world.peer.closed();
  await pass(20_000);
  random.mockRestore();
  expect(world.dials.map((time) => time - world.dials[0])).toEqual([0, 15_000]);
});

test("re-sends a result over reconnections and restarts, and never runs its hook again", async () => {
  const world = await machine().start();
  world.answers.finish = () => undefined;
  await world.assign({});
  await world.assign({});
  world.hook.exit();
  await pass();
  world.peer.closed();
  await pass(100);
  await world.assign({});
  await world.restart();
  await world.assign({});
  expect(world.sent("finish")).toEqual(Array(3).fill({ run: 1, outcome: completed }));
  expect(world.events.filter((event) => !event.startsWith("keep"))).toEqual(["run 1"]);
});

test("kills what a dead agent left running, even with no controller, and reports it interrupted", async () => {
  const world = await machine().start();
  await world.assign({});
  world.up = false;
  await world.restart();
  await pass(10);
  expect(world.events.at(-1)).toBe("killed group 1");
  world.up = true;
  await pass(100);
  await world.assign({});
  expect(world.outcomes()).toEqual(["1 interrupted"]);
});

test("a run that is no longer assigned dies before its folder goes or the next begins", async () => {
  const world = await machine().start();
  await world.assign({});
  const first = world.hook;
  await world.assign({ id: 2, unit: "db/0" }, ["db/0"]);
  await pass(10);
  expect(world.events).toEqual(["keep web/0", "run 1", "killed group 1", "keep db/0", "run 2"]);
  expect(await first.tool("juju-log", ["late"])).toMatchObject({ code: 1 });
});

test("a tool waits while the controller is away or stopping", async () => {
  const world = await machine().start();
  await world.assign({});
  world.answers["is-leader"] = () => ({ error: { code: "unavailable", message: "stopping" } });
  world.up = false;
  const answer = world.hook.tool("is-leader", []);
  await pass(60_000);
  world.answers["is-leader"] = () => ({ result: true });
  world.up = true;
  await pass(2000);
  expect(await answer).toEqual({ code: 0, stdout: "True\n", stderr: "" });
});

test("a failure carries the last lines, drops the writes, and follows the log", async () => {
  const world = await machine().start();
  world.answers["read-state"] = () => ({ result: {} });
  await world.assign({});
  await world.hook.tool("state-set", ["a=1"]);
  for (let line = 1; line <= 12; line++) world.hook.output("stderr", `${line}`);
  world.hook.fail(new Error("exit status 3"));
  await pass();
  expect(world.requests.slice(-2).map(({ call }) => call)).toEqual(["log", "finish"]);
  expect(world.sent("finish")[0].outcome).toEqual({
    kind: "failed",
    detail: "exit status 3\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12",
  });
});

test.each([{ kind: "install" }, { kind: "storage-attached", storage: "data/0" }])(
  "flushes files before it reports $kind",
  async (hook) => {
    const world = await machine().start();
    await world.assign({ hook });
    world.hook.exit();
    await pass();
    expect([world.events.at(-1), ...world.outcomes()]).toEqual(["flush after 0 reports", "1 completed"]);
  },
);

test("a refused commit fails the hook", async () => {
  const world = await machine().start();
  world.answers.finish = ({ outcome }) =>
    outcome.kind === "completed" ? { error: { code: "too-large", message: "too much" } } : { result: null };
  await world.assign({});
  world.hook.exit();
  await pass(10_000);
  expect(world.outcomes()).toEqual(["1 completed", "1 failed"]);
});

test.each([
  { code: "unreachable", events: ["keep web/0", "run 1"], outcomes: [] },
  { code: "invalid", events: ["keep web/0"], outcomes: ["1 failed"] },
])("a download that is $code at first", async ({ code, events, outcomes }) => {
  const world = await machine().start();
  world.prepare = vi.fn(async () => {}).mockRejectedValueOnce(new GrigriError(code, "cannot download"));
  await world.assign({});
  await pass(100);
  expect({ events: world.events, outcomes: world.outcomes() }).toEqual({ events, outcomes });
});

test("a flood of output is bounded, and what was dropped is counted", async () => {
  const world = await machine().start();
  await world.assign({});
  for (let line = 0; line < 1000; line++) world.hook.output("stdout", "x".repeat(20_000));
  await pass(100);
  const entries = world.sent("log").flatMap((batch) => batch.entries);
  const kept = entries.filter(({ message }) => message.endsWith("x [cut]")).length;
  expect(kept).toBeLessThan(300);
  expect(entries.at(-1).message).toMatch(`${1000 - kept} log lines not sent`);
});

test.each([
  { name: "has finished", finishes: true, lastWords: "snap seeding has finished" },
  {
    name: "has had ten minutes",
    finishes: false,
    lastWords: "snap seeding has not finished in 10m; running hooks anyway",
  },
])("enrols at once, but runs no hook until the boot $name", async ({ finishes, lastWords }) => {
  let booting = "cloud-init";
  const world = await machine(sampleSeed, { bootingFor: async () => booting }).start();
  await world.assign({ id: 1 });
  await pass(60_000);
  booting = "snap seeding";
  await pass(60_000);
  expect([world.sent("hello").length, world.events]).toEqual([1, ["keep web/0"]]);
  if (finishes) booting = undefined;
  await pass(finishes ? 2000 : 490_000);
  expect(world.events).toEqual(["keep web/0", "run 1"]);
  expect(world.sent("log").flatMap(({ entries }) => entries.map(({ message }) => message))).toEqual([
    "hooks wait for cloud-init to finish, for up to 10m",
    "cloud-init has finished",
    "hooks wait for snap seeding to finish, for up to 9m",
    lastWords,
  ]);
});

/** A machine whose storage writes down what it is asked, and fails at the step that `world.broken` names. */
async function machineWithStorage() {
  const step = (name, detail) => {
    world.events.push(`${name} ${detail}`);
    if (world.broken === name) throw new GrigriError("storage-failed", `cannot ${name}`, { hint: "look at it" });
  };
  const storage = {
    async prepare(wanted) {
      step("prepare", wanted[0].id);
      return wanted.map((each) => ({ ...each, location: "/real" }));
    },
    release: async (ids, { lazily }) => step("release", `${ids}${lazily ? " lazily" : ""}`),
    discard: async (ids) =>
      step("discard", `${ids}, ${world.disk.run.outcome.kind}, ${world.sent("finish").length} sent`),
    keepOnly: async (ids) => step("keep storage", ids),
  };
  const world = machine(sampleSeed, { storage });
  return world.start();
}

const detaching = { storage: [sampleStorage()], release: ["data/0"] };

test.each([
  { kind: "stop", released: "release data/0" },
  { kind: "remove", released: "release data/0 lazily" },
])(
  "storage is prepared before $kind, released after it, and deleted once that is saved",
  async ({ kind, released }) => {
    const world = await machineWithStorage();
    await world.assign({ ...detaching, hook: { kind } });
    expect((await world.hook.tool("storage-get", ["-s", "data/0", "location"], {})).stdout).toBe("/real\n");
    world.hook.exit();
    await pass();
    expect(world.events).toEqual([
      "keep web/0",
      "prepare data/0",
      "run 1",
      released,
      "discard data/0, completed, 0 sent",
    ]);
    expect(world.outcomes()).toEqual(["1 completed"]);
  },
);

test.each([
  { broken: "prepare", last: "prepare data/0" },
  { broken: "release", last: "release data/0" },
])("a failure to $broken storage fails the hook with its hint, and deletes nothing", async ({ broken, last }) => {
  const world = Object.assign(await machineWithStorage(), { broken });
  await world.assign(detaching);
  world.hook?.exit();
  await pass();
  expect(world.events.at(-1)).toBe(last);
  expect(world.sent("finish")).toEqual([
    { run: 1, outcome: { kind: "failed", detail: `cannot ${broken}\nlook at it` } },
  ]);
});

test("a hook that fails keeps its storage, which goes only when an assignment leaves it out", async () => {
  const world = await machineWithStorage();
  await world.assign(detaching);
  world.hook.fail(new Error("exit status 1"));
  await pass();
  await world.assign(null);
  world.peer.message({ assignment: { units: [], storage: ["logs/1"], run: null } });
  await pass();
  expect(world.events.slice(2)).toEqual(["run 1", "keep storage logs/1", "keep "]);
});

test("what credential-get gave is hidden in a hook's output, its log and its failure", async () => {
  const world = await machine().start();
  const attrs = { username: "admin", password: `it's "x"`, "client-key": "first line\nsecond line\n" };
  world.answers["credential-get"] = () => ({ result: { credential: { attrs } } });
  await world.assign({});
  const { stdout } = await world.hook.tool("credential-get", ["--format=json"], {});
  expect(JSON.parse(stdout).credential.attrs).toEqual(attrs);
  world.hook.output("stdout", stdout.trim());
  world.hook.output("stderr", `+ login 'it'\\''s "x"'`);
  await world.hook.tool("juju-log", ["second line"], {});
  world.hook.fail(new Error("exit status 1"));
  await pass();
  expect(world.sent("log").flatMap(({ entries }) => entries.map(({ message }) => message))).toEqual([
    '{"credential":{"attrs":{"username":"admin","password":"[hidden]","client-key":"[hidden]\\n[hidden]\\n"}}}',
    "+ login '[hidden]'",
    "[hidden]",
  ]);
  expect(JSON.stringify([world.sent("finish"), world.disk])).not.toMatch(/it'|line/);
});

test("an upgrade is fetched during a hook, and restarts the agent after it and before the next", async () => {
  const record = (event) => async () => void world.events.push(event);
  const [fetch, choose, restart] = ["fetch", "choose", "restart"].map(record);
  const world = machine(sampleSeed, { program: { describe() {}, cameUp() {}, fetch, choose, restart } });
  await world.start();
  await world.assign({ id: 1 });
  world.peer.message({ errand: "upgrade", serial: 1, request: "a".repeat(64) });
  await pass();
  expect(world.events.slice(-2)).toEqual(["run 1", "fetch"]);
  world.answers.finish = () => void world.assign({ id: 2 });
  world.hook.exit();
  await pass();
  expect(world.outcomes()).toEqual(["1 completed"]);
  expect(world.events.slice(-2)).toEqual(["choose", "restart"]);
  expect(world.events).not.toContain("run 2");
});
