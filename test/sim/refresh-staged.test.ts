import { expect, test } from "vitest";
import { parseCharm } from "../../src/charm/charm-files.ts";
import { filesOfModel } from "../../src/model/charms.ts";
import { tell } from "./story.ts";

const hash = (letter) => letter.repeat(64);
const io = { readStdin: async () => "", readFile: async () => "", writeFile: async () => {} };
const pace = (batch) => ({ batch, timeoutMs: 60_000 });

/** Four units on charm `a`, with `app/0` leading. `upgrades` has each `upgrade-charm`, as the unit's number and the charm. */
function staging(script) {
  return tell(
    async (story) => {
      const { site, run, ask } = story;
      const define = (letter, metadata = "", options = "{}") => {
        const files = new Map([
          ["metadata.yaml", `name: app\nresources: { seed: { filename: s } }\n${metadata}`],
          ["config.yaml", `options: ${options}`],
        ]);
        site.charms.set(hash(letter), parseCharm(files, letter).definition);
        return { application: "app", charm: hash(letter) };
      };
      const seed = (digit) => {
        site.resources.set(hash(digit), 3);
        return { seed: { sha256: hash(digit), size: 3, revision: null } };
      };
      const scene = {
        ...story,
        define,
        seed,
        upgrades: [],
        model: () => site.running.controller.engine.state.world.models().find(({ row }) => row.name === "m"),
        statusOn: async (_run, _host) => "active",
        async halting(call, params) {
          await ask(call, { application: "app", ...params });
          await site.scheduler.sleep(120_000);
          const last = await site.watch("wait", { model: "m" }, 1000);
          expect(last.state).toBe("failed");
          return last.unmet.find(({ subject }) => subject === "application app")?.reason;
        },
      };
      site.script = async (hookRun, host) => {
        if (hookRun.hook.kind === "upgrade-charm") scene.upgrades.push(hookRun.unit.slice(4) + hookRun.charm[0]);
        await host.tool("status-set", [await scene.statusOn(hookRun, host)], io);
      };
      await run("deploy", { ...define("a", "", "{ old: { type: string } }"), resources: seed("1") });
      for (let added = 0; added < 3; added++) await run("add-unit", { application: "app" });
      await script(scene);
    },
    { "automatically-retry-hooks": "false" },
  );
}

test("batches go on across a crash of the controller, one after another and the leader last", () =>
  staging(async (scene) => {
    const { site, define, ask, upgrades, model } = scene;
    scene.statusOn = async ({ hook }) => {
      if (hook.kind === "upgrade-charm") await site.scheduler.sleep(20_000);
      return "active";
    };
    await ask("refresh", { ...define("b"), pace: pace(2) });
    await site.scheduler.sleep(10_000);
    expect(upgrades.toSorted()).toEqual(["1b", "2b"]);
    const { chains } = await ask("why", { entity: "app/3" });
    expect(chains[0].at(-1).reason).toMatch(/is at 2 of 4 units.* app\/1 is running its upgrade-charm/);
    site.running.process.crash();
    await site.scheduler.sleep(200_000);
    expect(upgrades.slice(2)).toEqual(["3b", "0b"]);
    expect(model().refreshes.need("app").rollout).toBeNull();
  }));

test("a failed hook halts it, the rest keep what they had, and a rollback mends only those that moved", () =>
  staging(async (scene) => {
    const { define, seed, ask, run, halting, upgrades, model } = scene;
    await run("set-config", { application: "app", set: { old: "mine" } });
    scene.statusOn = async ({ charm, hook }) => {
      if (charm === hash("b") && hook.kind === "config-changed") throw new Error("exit status 1");
      return "active";
    };
    const next = { ...define("b", "peers: { ring: ring }"), resources: seed("2"), pace: pace(1) };
    expect(await halting("refresh", next)).toMatch(/halted at 1 of 4 units, because app\/1 failed its config-changed/);
    expect(model().members.all()).toMatchObject([{ unit: "app/1" }]);
    await expect(ask("resume-refresh", { application: "app" })).rejects.toThrow("cannot resume: app/1 failed");

    const seen = [];
    scene.statusOn = async ({ config }, host) => {
      await host.tool("resource-get", ["seed"], io);
      seen.push(config.old);
      return "active";
    };
    await scene.site.scheduler.sleep(3_700_000);
    expect(seen).toEqual(["mine", "mine", "mine"]);
    expect(model().unitResources.need("app/2 seed").content.sha256).toBe(hash("1"));

    await run("rollback-refresh", { application: "app" });
    expect(upgrades).toEqual(["1b", "1a"]);
    expect(model().applications.need("app")).toMatchObject({ charmRevision: 0, config: { old: "mine" } });
    expect(model().resources.all()).toMatchObject([{ content: { sha256: hash("1") } }]);
    await expect(ask("rollback-refresh", { application: "app" })).rejects.toThrow("rolled back already");
    await run("remove-application", { applications: ["app"] });
    expect([model().refreshes.size, filesOfModel(model())]).toEqual([0, []]);
  }));

test("a unit that stays blocked halts it until a user goes on, whoever comes and goes", () =>
  staging(async (scene) => {
    const { define, ask, run, halting, upgrades, model } = scene;
    scene.statusOn = async ({ unit, charm }) => (unit === "app/1" && charm === hash("b") ? "blocked" : "active");
    expect(await halting("refresh", { ...define("b"), pace: pace(1) })).toContain("after 1m, app/1 is blocked");
    await ask("add-unit", { application: "app" });
    await ask("remove-unit", { units: ["app/2"] });
    expect(await halting("resume-refresh", {})).toContain("halted at 2 of 4 units");
    await run("resume-refresh", { application: "app", force: true });
    expect(upgrades).toEqual(["1b", "3b", "0b"]);
    expect(model().units.need("app/4").told.charm).toBe(hash("b"));
  }));

test("an unstaged refresh can be rolled back in batches", () =>
  staging(async ({ define, ask, run, upgrades }) => {
    await expect(ask("rollback-refresh", { application: "app" })).rejects.toThrow("never been refreshed");
    await run("refresh", define("b"));
    await run("rollback-refresh", { application: "app", pace: pace(1) });
    expect(upgrades.slice(4)).toEqual(["1a", "2a", "3a", "0a"]);
  }));

test("a subordinate is staged by its own refresh", () =>
  staging(async ({ define, run, upgrades }) => {
    const metadata = "subordinate: true\nrequires: { host: { interface: juju-info, scope: container } }";
    await run("deploy", { ...define("d", metadata), application: "spy" });
    await run("integrate", { ends: ["app", "spy"] });
    await run("refresh", { ...define("e", metadata), application: "spy", pace: pace(1) });
    expect(upgrades).toEqual(["1e", "2e", "3e", "0e"]);
  }));

test("a unit that waits its turn retries an earlier upgrade on that earlier charm", () =>
  staging(async (scene) => {
    const { site, define, ask, run, halting, upgrades } = scene;
    scene.statusOn = async ({ unit }) => {
      if (unit === "app/0") throw new Error("exit status 1");
      return "active";
    };
    await halting("refresh", define("b"));
    scene.statusOn = async ({ hook, charm }) => {
      if (hook.kind === "upgrade-charm" && charm === hash("c")) await site.scheduler.sleep(20_000);
      return "active";
    };
    await ask("refresh", { ...define("c"), pace: pace(1) });
    await run("resolved", { units: ["app/0"] });
    expect(upgrades.slice(4).toSorted()).toEqual(["0b", "0c", "1c", "2c", "3c"]);
    expect(upgrades.at(-1)).toBe("0c");
  }));
