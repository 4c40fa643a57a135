import { expect, test } from "vitest";
import { charm } from "./charm.ts";
import { tell } from "./story.ts";

const sha256 = "a".repeat(64);
const action = (rest = {}) => ({ description: "", parallel: false, executionGroup: "", schema: {}, ...rest });
const actions = {
  backup: action({ schema: { properties: { level: { type: "integer", default: 3 } } } }),
  peek: action({ parallel: true }),
  grouped: action({ parallel: true, executionGroup: "g" }),
};

/** Two units of `a` on machine 0. `on` holds what the charm does in a hook of that kind, or in a task. */
const withUnits = (script, config = {}) =>
  tell(async (story) => {
    const { site, ask } = story;
    const on = {};
    const hooks = [];
    site.charms.set(sha256, { ...charm, actions });
    site.script = async (run, host) => {
      if (run.unit === "a/0") hooks.push(run.hook.kind);
      await on[run.hook.kind]?.(async (name, ...args) => {
        const { code, stdout, stderr } = await host.tool(name, args, {});
        if (code !== 0) throw new Error(stderr);
        return stdout.trim();
      });
    };
    await story.deploy("a", { charm: sha256 });
    await story.run("add-unit", { application: "a", to: ["0"] });
    hooks.length = 0;
    const ended = async ({ id }) =>
      (await site.watch("watch-operation", { model: "m", id, of: "operation" }, 3_600_000)).operation.tasks;
    const start = (name, params = {}, units = ["a/0"]) => ask("run", { units, action: name, params });
    await script({
      ...{ ...story, on, hooks, start, ended },
      finish: async (...args) => (await ended(await start(...args)))[0],
      machine: [...site.machines.values()].at(-1),
      model: () => site.running.controller.engine.state.world.models().find(({ row }) => row.name === "m"),
    });
  }, config);

test("an action's writes count if it exits with 0, and its results and log in any case", () =>
  withUnits(async ({ on, finish, run, model }) => {
    on.task = async (tool) => {
      const level = await tool("action-get", "level");
      await tool("action-log", "going");
      await tool("action-set", `got.level=${level}`);
      await tool("state-set", `level=${level}`);
      if (level === "4") await tool("action-fail", "too high");
      if (level === "5") throw new Error("exit 1");
    };
    const outcomes = [];
    for (const params of [{}, { level: 4 }, { level: 5 }]) {
      const { status, message, results, log } = await finish("backup", params, ["a/leader"]);
      outcomes.push([status, message, results, log.length, model().unitStates.get("a/0").data.level]);
    }
    expect(outcomes).toEqual([
      ["completed", "", { got: { level: "3" }, "return-code": 0 }, 1, "3"],
      ["failed", "too high", { got: { level: "4" }, "return-code": 0 }, 1, "4"],
      ["failed", "exit status 1", { got: { level: "5" }, "return-code": 1 }, 1, "4"],
    ]);
    const { operations } = await run("operations", { statuses: ["failed"], applications: ["a"], limit: 1 });
    expect(operations).toMatchObject([{ id: 3, params: { level: 4 } }]);
    expect((await run("operations", { units: ["a/leader"] })).operations).toHaveLength(3);
  }));

test("a bad target, action or parameter queues nothing", () =>
  withUnits(async ({ start, ask, model }) => {
    await expect(start("backup", {}, ["a/0", "a/9"])).rejects.toThrow('task failed to start: unit "a/9" not found');
    await expect(start("constructor")).rejects.toThrow('action "constructor" not defined on unit "a/0"');
    await expect(start("backup", { level: "x" })).rejects.toThrow("the parameters do not fit");
    await expect(ask("exec", { command: "id", units: ["a/0"], machines: ["9"] })).rejects.toThrow('machine "9"');
    expect(model().operations.size).toBe(0);
  }));

test("an action runs on a unit in error, which stays so", () =>
  withUnits(
    async ({ site, on, ask, finish, model }) => {
      on["config-changed"] = () => Promise.reject(new Error("exit 1"));
      await ask("set-config", { application: "a", set: { value: "1" } });
      await site.scheduler.sleep(5000);
      expect(await finish("backup")).toMatchObject({ status: "completed" });
      expect(model().units.need("a/0").failure).toMatchObject({ count: 1 });
    },
    { "automatically-retry-hooks": "false" },
  ));

test("tasks overlap only if they are parallel, on different units, and in no common group", () =>
  withUnits(async ({ ask, start, ended }) => {
    const slow = { sleep: 5000 };
    const exec = (rest) => ask("exec", { command: "sleep 5000", machines: ["0"], ...rest });
    const overlap = async (first, second) => {
      const queued = [await first(), await second()];
      const [[a], [b]] = [await ended(queued[0]), await ended(queued[1])];
      return b.started < a.completed;
    };
    const on = (unit, name) => () => start(name, slow, [unit]);
    const cases = [
      [on("a/0", "backup"), on("a/1", "backup"), false],
      [on("a/0", "backup"), on("a/1", "peek"), true],
      [on("a/0", "peek"), on("a/0", "peek"), false],
      [on("a/0", "grouped"), on("a/1", "grouped"), false],
      [on("a/0", "grouped"), () => exec({ executionGroup: "g" }), false],
      [on("a/0", "grouped"), () => exec({ executionGroup: "h" }), true],
      [on("a/0", "backup"), () => exec({}), true],
      [() => exec({ parallel: false }), on("a/0", "backup"), false],
    ];
    for (const [index, [first, second, expected]] of cases.entries())
      expect(await overlap(first, second), `case ${index}`).toBe(expected);
  }));

test("wait and hooks wait for an action, until it is cancelled; a command is killed at its limit", () =>
  withUnits(async ({ site, ask, run, start, ended, hooks }) => {
    const [running, pending] = [await start("backup", { sleep: 1e7 }), await start("backup")];
    await ask("set-config", { application: "a", set: { value: "1" } });
    expect(await site.watch("wait", { model: "m" }, 60_000)).toBeUndefined();
    expect(hooks).toEqual(["task"]);
    await run("cancel-task", { tasks: [2, 4] });
    expect([await ended(running), await ended(pending)]).toMatchObject([
      [{ status: "aborted" }],
      [{ status: "cancelled" }],
    ]);
    expect(hooks).toEqual(["task", "config-changed"]);
    await expect(ask("cancel-task", { tasks: [2] })).rejects.toThrow("it is aborted");
    const limited = await ask("exec", { command: "sleep 9000", all: true, timeoutMs: 2000 });
    expect(await ended(limited)).toMatchObject([
      { status: "failed", message: "it timed out after 2s, and was killed" },
    ]);
  }));

test("whatever crashes and whenever, an action runs at most once, and its writes count only if it completes", () =>
  withUnits(async ({ site, on, start, ended, machine, model }) => {
    on.task = async (tool) => tool("state-set", `runs=${await tool("state-get", "runs")}x`);
    const crashes = {
      agent: () => machine.agent.crash(),
      controller: () => site.running.process.crash(),
      machine: () => {
        machine.halt();
        machine.boot();
      },
    };
    const outcomes = new Set();
    let completed = 0;
    for (const [victim, crash] of Object.entries(crashes)) {
      for (const afterMs of [0, 2, 5, 10, 20, 50, 105, 115, 130, 200]) {
        const queued = await start("backup", { sleep: 100 });
        await site.scheduler.sleep(afterMs);
        crash();
        await site.scheduler.sleep(30_000);
        const [{ id, status, message }] = await ended(queued);
        outcomes.add(`${victim} ${status} ${message}`.trim());
        if (status === "completed") expect([++completed, machine.tasksBegun.at(-1)]).toEqual([completed, id]);
      }
    }
    const cutShort = "failed its agent or its machine was restarted while it ran, and it is not run again";
    expect([...outcomes].sort()).toEqual([
      ...["agent completed", `agent ${cutShort}`, "controller completed"],
      ...["machine completed", `machine ${cutShort}`],
    ]);
    expect(model().unitStates.get("a/0").data.runs).toHaveLength(completed);
  }));

test("a forced removal and a replacement end tasks, and a teardown gives them its grace period", () =>
  withUnits(async ({ site, ask, run, start, ended }) => {
    const forever = { sleep: 1e9 };
    const removed = await start("backup", forever, ["a/1"]);
    await run("remove-unit", { units: ["a/1"], force: true });
    expect(await ended(removed)).toMatchObject([{ status: "aborted", message: "unit a/1 was removed" }]);
    const replaced = await start("backup", forever);
    await run("replace-machine", { machine: "0", force: true });
    expect(await ended(replaced)).toMatchObject([{ status: "aborted" }]);

    await start("backup", forever);
    await start("peek");
    const { uuid } = await ask("destroy-model");
    await expect(start("peek")).rejects.toThrow("is being removed");
    const { notes } = await site.watch("watch-removal", { model: uuid }, 200_000);
    expect(notes).toEqual(["a/0: cancelled action peek (task 8)", "a/0: aborted action backup (task 6)"]);
  }));

test("juju-exec runs under the lock, in a relation, and leaves no operation", () =>
  withUnits(async ({ site, on, start, machine, model }) => {
    await start("backup", { sleep: 5000 }, ["a/1"]);
    await site.scheduler.sleep(1000);
    on["relation-changed"] = async (tool) => tool("relation-set", `saw=${await tool("relation-list")}`);
    const exec = (...argv) =>
      machine.exec({ name: "juju-exec", argv, context: "", gone: new AbortController().signal });
    expect(await exec("-r", "ring:0", "a/0", "x")).toMatchObject({ code: 0 });
    expect(model().bags.need("0 a/0").data.saw).toBe("a/1");
    expect(await exec("-r", "7", "a/0", "x")).toMatchObject({ code: 1, stderr: "ERROR unknown relation id: 7\n" });
    expect(model().operations.keys()).toEqual(["1"]);
  }));

test.each([
  { before: "a unit's hook", argv: ["--no-context", "sleep 1000"], fails: false },
  { before: "the retry of a failed hook", argv: ["a/0", "sleep 1000"], fails: true },
])("callers of juju-exec that never pause do not stay ahead of $before", ({ argv, fails }) =>
  withUnits(async ({ site, on, ask, machine, hooks }) => {
    let going = true;
    const loop = async () => {
      while (going) await machine.exec({ name: "juju-exec", argv, context: "", gone: new AbortController().signal });
    };
    const loops = [loop(), loop(), loop()];
    if (fails) on["config-changed"] = () => Promise.reject(new Error("exit 1"));
    await ask("set-config", { application: "a", set: { value: "1" } });
    await site.scheduler.sleep(12_000);
    const ran = hooks.filter((kind) => kind === "config-changed").length;
    going = false;
    delete on["config-changed"];
    await Promise.all(loops);
    expect(ran).toBeGreaterThan(Number(fails));
  }),
);

test("a reboot that a parallel command asks for waits for the action that holds the lock", () =>
  withUnits(async ({ site, on, ask, start, ended, hooks }) => {
    const action = await start("backup", { sleep: 60_000 }, ["a/1"]);
    await site.scheduler.sleep(1000);
    on.task = (tool) => tool("juju-reboot");
    await ended(await ask("exec", { command: "x", units: ["a/0"] }));
    delete on.task;
    expect(await ended(action)).toMatchObject([{ status: "completed" }]);
    await site.watch("wait", { model: "m" }, 600_000);
    expect(hooks).toEqual(["task", "start"]);
  }));

test("a refused cancellation leaves the queue in its order", () =>
  withUnits(async ({ ask, start, ended }) => {
    const [, first, second] = [await start("backup", { sleep: 5000 }), await start("backup"), await start("backup")];
    await expect(ask("cancel-task", { tasks: [4, 99] })).rejects.toThrow("task 99 not found");
    expect((await ended(first))[0].started).toBeLessThan((await ended(second))[0].started);
  }));

test.each([
  { flags: [], hooks: ["config-changed", "start"], kept: "1" },
  { flags: ["--now"], hooks: ["config-changed", "start", "config-changed"], kept: undefined },
])("juju-reboot $flags reboots the machine once", ({ flags, hooks: expected, kept }) =>
  withUnits(async ({ on, run, hooks, model }) => {
    await run("remove-unit", { units: ["a/1"] });
    hooks.length = 0;
    on["config-changed"] = async (tool) => {
      delete on["config-changed"];
      await tool("state-set", "kept=1");
      await tool("juju-reboot", ...flags);
    };
    await run("set-config", { application: "a", set: { value: "1" } });
    expect([hooks, model().unitStates.get("a/0")?.data.kept, model().reboots.size]).toEqual([expected, kept, 0]);
  }),
);

test("a charm that always reboots cannot hold up a teardown", () =>
  withUnits(async ({ site, on, ask }) => {
    on.stop = (tool) => tool("juju-reboot", "--now");
    const { uuid } = await ask("destroy-model");
    const { notes } = await site.watch("watch-removal", { model: uuid }, 200_000);
    expect(notes[0]).toContain("skipped the stop hook, because it failed: it asked for a reboot during a teardown");
  }));
