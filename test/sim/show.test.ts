import { expect, test } from "vitest";
import { tell } from "./story.ts";

const lines = (history) =>
  history.map(({ type, status, message }) => `${type} ${status}${message ? `: ${message}` : ""}`);

test("show-unit gives each relation's data, and filters it", () =>
  tell(async ({ ask, run, deploy }) => {
    await deploy("db", { units: 2, config: { value: "7" } });
    await deploy("web");
    await run("integrate", { ends: ["web:in", "db:out"] });
    const relations = async (unit, filter) =>
      (await ask("show-unit", { units: [unit], ...filter }))[unit]["relation-info"];
    const inScope = (value) => ({ "in-scope": true, data: expect.objectContaining({ value }) });
    const relation = {
      "relation-id": 2,
      endpoint: "in",
      "related-endpoint": "out",
      "application-data": { value: "7" },
    };

    expect(await ask("show-unit", { units: ["web/leader"] })).toMatchObject({
      "web/0": {
        charm: "local:sim-0",
        leader: true,
        life: "alive",
        machine: "2",
        "opened-ports": [expect.any(String)],
      },
    });
    expect(await relations("web/0", { endpoint: "in" })).toEqual([
      { ...relation, "local-unit": inScope("0"), "related-units": { "db/0": inScope("7"), "db/1": inScope("7") } },
    ]);
    expect(await relations("web/0", { endpoint: "in", applicationOnly: true })).toEqual([relation]);
    expect(await relations("db/0", { relatedUnit: "db/1" })).toMatchObject([
      { endpoint: "ring", "related-endpoint": "ring", "related-units": { "db/1": inScope("7") } },
    ]);
    await expect(relations("web/0", { endpoint: "inn" })).rejects.toMatchObject({ hint: 'did you mean "in"?' });
  }));

test("show-application gives Juju's fields", () =>
  tell(async ({ ask, run, deploy }) => {
    await deploy("web", { constraints: "mem=1G", units: 0 });
    await run("expose", { application: "web" });
    expect((await ask("show-application", { applications: ["web"] })).web).toEqual({
      charm: "sim",
      base: "debian@12",
      constraints: { mem: 1024 },
      principal: true,
      exposed: true,
      "exposed-endpoints": { "": { "expose-to-cidrs": ["0.0.0.0/0", "::/0"] } },
      remote: false,
      life: "alive",
      "endpoint-bindings": { "": "alpha", in: "alpha", out: "alpha", ring: "alpha" },
    });
  }));

test("the history tells of each hook and status, survives a restart, and goes with its entity", () =>
  tell(async ({ site, ask, run, deploy }) => {
    await deploy("web");
    const log = async (entity, params) => lines(await ask("show-status-log", { entity, ...params }));
    const hooks = [
      "install",
      "ring-relation-created",
      "leader-elected",
      "config-changed",
      "start",
      "ring-relation-changed",
    ];
    const agent = ["allocating", ...hooks.map((hook) => `executing: running ${hook} hook`), "idle"];
    expect(await log("web/0", { type: "juju-unit" })).toEqual(agent.map((line) => `juju-unit ${line}`));
    expect(await log("web/0", { type: "workload" })).toEqual([
      "workload waiting: waiting for machine",
      "workload waiting: agent initialising",
      "workload maintenance: installing charm software",
      "workload active",
    ]);
    expect(await log("0")).toEqual([
      "machine pending",
      "juju-machine pending",
      expect.stringMatching(/^machine allocating: starting grigri-/),
      "machine running: Running",
      "juju-machine started",
    ]);

    const before = await ask("show-status-log", { entity: "web/0" });
    site.running.process.crash();
    // Long enough for update-status, which leaves no trace.
    await site.scheduler.sleep(4_000_000);
    expect(await ask("show-status-log", { entity: "web/0" })).toEqual(before);
    expect(await log("web/0", { from: before.at(-1).since + 1 })).toEqual([]);
    expect(await log("web/0", { last: 1 })).toEqual(["juju-unit idle"]);

    await run("remove-application", { applications: ["web"] });
    const model = site.running.controller.engine.state.world.models().find(({ row }) => row.name === "m");
    expect(model.statusLogs.all()).toEqual([]);
    expect(await site.disk.store.find("statusPages", model.row.uuid, {})).toEqual([]);
  }));

test("a failed hook is in the agent's history, and a talkative charm fills only its own", () =>
  tell(
    async ({ site, ask }) => {
      site.script = async (_run, host) => {
        for (let step = 0; step < 110; step++) await host.tool("status-set", ["maintenance", `step ${step}`], {});
        await host.tool("status-set", ["--application", "blocked", "no cheese"], {});
        throw new Error("exit status 1");
      };
      await ask("deploy", { application: "web", charm: "c".repeat(64) });
      await site.scheduler.sleep(120_000);
      const log = async (entity, type) => lines(await ask("show-status-log", { entity, type }));
      const workload = await log("web/0", "workload");
      expect([workload.length, workload[0]]).toEqual([100, "workload maintenance: step 10"]);
      expect((await log("web/0", "juju-unit")).slice(1)).toEqual([
        "juju-unit executing: running install hook",
        'juju-unit error: hook failed: "install"',
      ]);
      expect(await log("web")).toEqual(["application unset", "application blocked: no cheese"]);
    },
    { "automatically-retry-hooks": "false" },
  ));

test("status selects by state and by leadership", () =>
  tell(async ({ site, ask, run, deploy }) => {
    await deploy("web", { units: 2 });
    await deploy("db");
    await run("expose", { application: "db" });
    site.script = async ({ unit }, host) => void (unit === "web/1" && (await host.tool("status-set", ["blocked"], {})));
    await run("set-config", { application: "web", set: { value: "1" } });
    const unitsFor = async (...only) =>
      Object.values((await ask("status", { only })).status.applications).flatMap(({ units }) => Object.keys(units));
    expect(await unitsFor("blocked")).toEqual(["web/1"]);
    expect(await unitsFor("web/leader", "exposed")).toEqual(["web/0", "db/0"]);
    expect([await unitsFor("started"), await unitsFor("error", "down")]).toEqual([["web/0", "web/1", "db/0"], []]);
  }));
