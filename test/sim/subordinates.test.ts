import { expect, test } from "vitest";
import { charm } from "./charm.ts";
import { tell } from "./story.ts";

const scoped = (name, kind) => ({ ...charm.endpoints[1], name, interface: kind, scope: "container" });
const subordinate = {
  ...charm,
  name: "side",
  subordinate: true,
  endpoints: [...charm.endpoints, scoped("host", "pipe"), scoped("info", "juju-info")],
};

/** `web` has two units, and `log` is a subordinate that is not related yet. */
const withLog = (script, more = {}) =>
  tell(async (story) => {
    const { site, ask, run, deploy } = story;
    const sha256 = "5".repeat(64);
    site.charms.set(sha256, { ...subordinate, ...more });
    const model = () => site.running.controller.engine.state.world.models().find(({ row }) => row.name === "m");
    const deploySubordinate = (name) => deploy(name, { charm: sha256, units: 0 });
    await deploy("web", { units: 2 });
    await deploySubordinate("log");
    await script({
      ...story,
      model,
      deploySubordinate,
      relate: (...ends) => run("integrate", { ends }),
      unrelate: (...relation) => run("remove-relation", { relation }),
      status: async (...only) => (await ask("status", { only })).status,
      /** As in `log/0 web/0`. */
      pairs: () =>
        model()
          .units.all()
          .flatMap(({ name, principal }) => (principal ? `${name} ${principal}` : [])),
      /** By relation, the remote units that the charm has been told of. */
      known: (unit) => {
        const { instance } = model().machines.need(model().units.need(unit).machine);
        const { relations } = site.machines.get(instance).units.get(unit);
        const unitsIn = (seen) => [...seen.keys()].filter((name) => name.includes("/")).sort();
        return Object.fromEntries([...relations].map(([id, seen]) => [id, unitsIn(seen)]));
      },
      hooksOf: (unit) => site.scheduler.trace.flatMap((line) => line.match(`hook: ${unit} (\\S+)`)?.[1] ?? []),
    });
  });

test("each principal unit gets one subordinate, which sees only it there, and everyone elsewhere", () =>
  withLog(async ({ run, deploy, relate, pairs, known, hooksOf }) => {
    await deploy("db");
    await relate("log:host", "web:out");
    await relate("log:info", "web");
    await relate("log:info", "db");
    await relate("log:in", "web:out");
    await run("add-unit", { application: "web" });
    expect(pairs()).toEqual(["log/0 web/0", "log/1 web/1", "log/2 db/0", "log/3 web/2"]);
    const [web, log] = [
      ["web/0", "web/1", "web/2"],
      ["log/0", "log/1", "log/2", "log/3"],
    ];
    expect(known("log/1")).toEqual({ 1: ["log/0", "log/2", "log/3"], 3: ["web/1"], 4: ["web/1"], 6: web });
    expect(known("log/2")).toEqual({ 1: ["log/0", "log/1", "log/3"], 5: ["db/0"], 6: web });
    expect(known("web/1")).toEqual({ 0: ["web/0", "web/2"], 3: ["log/1"], 6: log });
    expect(hooksOf("db/0").filter((hook) => hook.startsWith("juju-info"))).toEqual([]);
  }));

test("two subordinates meet only beside the same principal, and their relation keeps neither there", () =>
  withLog(async ({ deploySubordinate, relate, unrelate, pairs, known }) => {
    await deploySubordinate("mon");
    await relate("mon:host", "log:out");
    expect(pairs()).toEqual([]);
    await relate("log:info", "web");
    await relate("mon:info", "web");
    expect([known("mon/1")[3], known("log/0")[3]]).toEqual([["log/1"], ["mon/0"]]);
    await unrelate("log", "web");
    expect([pairs(), known("mon/1")[3]]).toEqual([["mon/0 web/0", "mon/1 web/1"], []]);
  }));

test("a subordinate goes with the last relation to its principal, and comes back as a new unit", () =>
  withLog(async ({ ask, relate, unrelate, pairs, hooksOf }) => {
    await relate("log:host", "web:out");
    await relate("log:info", "web");
    expect((await unrelate("log:host", "web")).changes).toHaveLength(1);
    expect(pairs()).toHaveLength(2);
    const { changes } = await ask("remove-relation", { relation: ["log", "web"] });
    expect(changes).toContain("Removing unit log/1");
    await relate("log:host", "web:out");
    expect(hooksOf("log/0").slice(-4)).toEqual(["info-relation-departed", "info-relation-broken", "stop", "remove"]);
    expect(
      pairs()
        .map((pair) => pair.replace(/^log\/[23] /, ""))
        .sort(),
    ).toEqual(["web/0", "web/1"]);
  }));

test.each([
  ["remove-unit", { units: ["web/0"] }, { left: ["log/1 web/1"], machines: ["1"], clean: true }],
  ["remove-unit", { units: ["web/0"], force: true }, { left: ["log/1 web/1"], machines: ["1"], clean: false }],
  ["remove-machine", { machines: ["0"], force: true }, { left: ["log/1 web/1"], machines: ["1"], clean: false }],
  ["remove-application", { applications: ["web"] }, { left: [], machines: [], clean: true }],
  ["remove-application", { applications: ["log"] }, { left: [], machines: ["0", "1"], clean: true }],
  ["remove-application", { applications: ["log"], force: true }, { left: [], machines: ["0", "1"], clean: false }],
  ["remove-relation", { relation: ["log", "web"], force: true }, { left: [], machines: ["0", "1"], clean: true }],
])("%s %j", (call, params, expected) =>
  withLog(async ({ site, run, relate, model, pairs, hooksOf }) => {
    await relate("log:host", "web:out");
    if (params.force) site.skipping.add(model().row.uuid);
    await run(call, params);
    const clean = hooksOf("log/0").at(-1) === "remove";
    expect({ left: pairs(), machines: model().machines.keys(), clean }).toEqual(expected);
  }),
);

test("on a replaced machine the subordinate keeps its name, and installs after its principal", () =>
  withLog(async ({ site, run, relate, pairs, known }) => {
    await relate("log:host", "web:out");
    const from = site.scheduler.trace.length;
    await run("replace-machine", { machine: "0", force: true });
    const installs = site.scheduler.trace.slice(from).flatMap((line) => /hook: (\S+) install/.exec(line)?.[1] ?? []);
    expect([installs, pairs()[0], known("log/0")[2]]).toEqual([["web/0", "log/0"], "log/0 web/0", ["web/0"]]);
  }));

test("a forced teardown names what each subordinate missed", () =>
  withLog(async ({ site, ask, relate }) => {
    await relate("log:host", "web:out");
    const { uuid } = await ask("destroy-model", { force: true });
    const { notes } = await site.watch("watch-removal", { model: uuid }, 600_000);
    expect(notes.map((note) => note.split(":")[0]).sort()).toEqual(["log/0", "log/1", "web/0", "web/1"]);
  }));

test("status nests subordinates, and a selector shows the whole family", () =>
  withLog(async ({ ask, relate, status }) => {
    expect((await ask("why", { entity: "log" })).chains[0][0].next).toContain("integrate log");
    await relate("log:info", "web");
    const { log, web } = (await status()).applications;
    expect(log).toMatchObject({
      "subordinate-to": ["web"],
      "application-status": { current: "active" },
      relations: { info: [{ "related-application": "web", scope: "container" }] },
    });
    expect([log.units, web["subordinate-to"], web.units["web/0"].subordinates["log/0"].machine]).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
    for (const selector of ["log/1", "web/1", "1"]) {
      const { applications, machines } = await status(selector);
      const shown = [applications, applications.web.units, applications.web.units["web/1"].subordinates, machines];
      expect(shown.map(Object.keys)).toEqual([["web", "log"], ["web/1"], ["log/1"], ["1"]]);
    }
    expect((await ask("status")).relations.at(-1).type).toBe("subordinate");
  }));

test("a subordinate is given no units and no constraints by hand", () =>
  withLog(async ({ ask }) => {
    await expect(ask("add-unit", { application: "log", to: ["0"] })).rejects.toThrow("cannot add units to subordinate");
    await expect(ask("set-constraints", { application: "log", constraints: "mem=1G" })).rejects.toThrow("subordinate");
  }));

test("a subordinate is removed by hand only to hurry one that is already going", () =>
  withLog(async ({ site, ask, run, relate, pairs }) => {
    await relate("log:info", "web");
    await expect(ask("remove-unit", { units: ["log/0"], force: true })).rejects.toThrow("is a subordinate");
    site.script = async ({ unit }) => {
      if (unit === "log/0") throw new Error("exit status 1");
    };
    const { changes } = await ask("remove-unit", { units: ["web/0"] });
    expect(changes).toEqual(["Removing unit web/0", "Removing unit log/0", "Removing machine 0"]);
    await site.scheduler.sleep(2000);
    const [chain] = (await ask("why", { entity: "web/0" })).chains;
    expect(chain.map(({ subject }) => subject).slice(-2)).toEqual(["unit web/0", "unit log/0"]);
    await run("remove-unit", { units: ["log/0"], force: true });
    expect(pairs()).toEqual(["log/1 web/1"]);
  }));

test("a unit reads the data of its own family only, even after that has gone, and goal-state agrees", () =>
  withLog(async ({ site, run, deploy, relate }) => {
    await deploy("db");
    await relate("log:host", "web:out");
    await relate("log:host", "db:out");
    const seen = {};
    site.script = async ({ unit, hook, principal }, host) => {
      const readable = [];
      for (const owner of ["web/0", "web/1", "log/0", "log/1"])
        if ((await host.tool("relation-get", ["-r", "3", "-", owner], {})).code === 0) readable.push(owner);
      const { units, relations } = JSON.parse((await host.tool("goal-state", ["--format=json"], {})).stdout);
      const goals = [units, ...Object.values(relations)].map((each) => Object.keys(each).join(" "));
      seen[`${unit} ${hook.kind}`] = { principal, readable, goals };
    };
    for (const application of ["web", "log"]) await run("set-config", { application, set: { value: "1" } });
    expect([seen["web/0 config-changed"], seen["log/1 config-changed"]]).toEqual([
      { readable: ["web/0", "log/0"], goals: ["web/0 web/1", "log log/0"] },
      { principal: "web/1", readable: ["web/1", "log/1"], goals: ["log/0 log/1 log/2", "web web/1"] },
    ]);
    await run("remove-application", { applications: ["log"], force: true });
    expect(seen["web/1 relation-broken"].readable).toEqual(["web/1", "log/1"]);
  }));

test("a teardown runs every subordinate's last hooks", () =>
  withLog(async ({ site, ask, relate, hooksOf }) => {
    await relate("log:info", "web");
    const { uuid } = await ask("destroy-model");
    expect((await site.watch("watch-removal", { model: uuid }, 600_000)).notes).toEqual([]);
    expect(["log/0", "log/1"].flatMap((unit) => hooksOf(unit).slice(-2))).toEqual(["stop", "remove", "stop", "remove"]);
  }));

test("the two charms need a base in common", () =>
  withLog(async ({ site, ask, deploy }) => {
    const on = (...bases) => bases.map((base) => ({ base, architectures: [] }));
    site.charms.set("6".repeat(64), { ...subordinate, bases: on("ubuntu@22.04") });
    site.charms.set("7".repeat(64), { ...charm, bases: on("ubuntu@24.04") });
    site.charms.set("8".repeat(64), { ...charm, bases: on("ubuntu@24.04", "ubuntu@22.04") });
    for (const [name, digit] of [
      ["old", "6"],
      ["new", "7"],
      ["both", "8"],
    ])
      await deploy(name, { charm: digit.repeat(64), units: 0 });
    await expect(ask("integrate", { ends: ["old:info", "new"] })).rejects.toThrow("bases must match");
    expect((await ask("integrate", { ends: ["old:in", "new:out"] })).warnings).toEqual([]);
    expect((await ask("integrate", { ends: ["old:info", "both"] })).warnings).toEqual([
      expect.stringContaining("will run on ubuntu@24.04"),
    ]);
  }));

test("a subordinate comes with its storage, and waits for a mount point that is taken", () =>
  withLog(
    async ({ site, ask, run, relate, model, pairs }) => {
      await relate("log:info", "web");
      expect(
        model()
          .storage.all()
          .map(({ unit }) => unit),
      ).toEqual(["log/0", "log/1"]);
      await ask("add-unit", { application: "web", to: ["0"] });
      await site.scheduler.sleep(60_000);
      const { chains } = await ask("why", { entity: "log" });
      expect(chains[0][0]).toMatchObject({ subject: "unit web/2", reason: expect.stringContaining("is at /srv") });
      await run("remove-unit", { units: ["web/0"] });
      expect(pairs()).toEqual(["log/1 web/1", "log/2 web/2"]);
    },
    { storage: [{ ...charm.storage[0], minimum: 1, maximum: 1, location: "/srv" }] },
  ));
