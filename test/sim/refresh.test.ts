import { expect, test } from "vitest";
import { hookName } from "../../src/base/hooks.ts";
import { parseCharm } from "../../src/charm/charm-files.ts";
import { filesOfModel, isFileOfMachine } from "../../src/model/charms.ts";
import { tell } from "./story.ts";

const hash = (letter) => letter.repeat(64);
const io = { readStdin: async () => "", readFile: async () => "", writeFile: async () => {} };

/** Charms are known by one hex digit, and each hook is noted with the digit of the charm that it ran on. */
function refreshing(script, config) {
  return tell(async (story) => {
    const { site, run, ask } = story;
    const ran = [];
    const scene = {
      ...story,
      model: () => site.running.controller.engine.state.world.models().find(({ row }) => row.name === "m"),
      define(letter, metadata = "", options = "{}", more = {}) {
        const files = new Map([
          ["metadata.yaml", metadata.startsWith("name:") ? metadata : `name: app\n${metadata}`],
          ["config.yaml", `options: ${options}`],
        ]);
        site.charms.set(hash(letter), { ...parseCharm(files, letter).definition, ...more });
        return { application: "app", charm: hash(letter) };
      },
      news: (unit = "app/0") => ran.splice(0).flatMap(([name, line]) => (name === unit ? line : [])),
      during: async (_hook, _host) => {},
      async failing(call, params) {
        await ask(call, params);
        await site.scheduler.sleep(120_000);
        expect(await site.watch("wait", { model: "m" }, 1000)).toMatchObject({ state: "failed" });
      },
      async start(...definition) {
        await run("deploy", scene.define("a", ...definition));
        scene.news();
      },
    };
    site.script = async ({ unit, hook, charm }, host) => {
      ran.push([unit, `${hookName(hook)} ${charm[0]}`]);
      await scene.during(`${hookName(hook)} ${charm[0]}`, host);
    };
    await script(scene);
  }, config);
}

const failOn =
  (...hooks) =>
  async (hook) => {
    if (hooks.includes(hook)) throw new Error("exit status 1");
  };
const noRetries = { "automatically-retry-hooks": "false" };

test("upgrade-charm and config-changed come before the hooks of what only the new charm has", () =>
  refreshing(async ({ start, define, run, news, model }) => {
    await start("peers: { old: ring }");
    const next = define("b", "peers: { new: ring }\nstorage: { data: { type: filesystem } }");
    await run("refresh", next);
    expect(news()).toEqual([
      "upgrade-charm b",
      "config-changed b",
      "new-relation-created b",
      "data-storage-attached b",
    ]);
    expect(model().relations.all()).toMatchObject([{ providerEndpoint: "new" }]);
    expect(filesOfModel(model())).toEqual([hash("a"), hash("b")]);

    expect(await run("refresh", next)).toEqual({ changes: [], warnings: [] });
    await run("refresh", { ...next, again: true });
    expect(news()).toEqual(["upgrade-charm b", "config-changed b"]);
    await run("add-unit", { application: "app" });
    expect(news("app/1")).not.toContain("upgrade-charm b");
  }));

test("a unit in error keeps its charm until it is resolved", () =>
  refreshing(async (scene) => {
    const { define, run, failing, news, model } = scene;
    scene.during = failOn("start a");
    await failing("deploy", define("a"));
    news();
    await failing("refresh", define("b"));
    expect(news()).toEqual([]);
    expect((await scene.ask("why", { entity: "app/0" })).chains.flat().at(-1).next).toContain("--force-units");
    expect(["a", "b"].map((letter) => isFileOfMachine(model(), "0", hash(letter)))).toEqual([true, false]);
    scene.during = failOn();
    await run("resolved", { all: true });
    expect(news()).toEqual(["start a", "upgrade-charm b", "config-changed b"]);
    expect(filesOfModel(model())).toEqual([hash("a"), hash("b")]);
  }, noRetries));

test("a forced unit retries its hook on the new charm, once resolved, and gets no upgrade-charm", () =>
  refreshing(async (scene) => {
    const { start, define, run, failing, news } = scene;
    await start("", "{ n: { type: int } }");
    scene.during = failOn("config-changed a");
    await failing("set-config", { application: "app", set: { n: "1" } });
    await failing("refresh", { ...define("b"), forceUnits: true });
    await run("resolved", { all: true });
    expect(news()).toEqual(["config-changed a", "config-changed b"]);
  }, noRetries));

test("a patch retries a failed upgrade by itself, and holds on to the archive beneath it", () =>
  refreshing(async (scene) => {
    const { start, define, ask, run, failing, news, model } = scene;
    const patch = (letter, over = "a") => ({ ...define(letter, "", "{}", { beneath: hash(over) }), forceUnits: true });
    await start();
    scene.during = failOn("upgrade-charm b");
    await failing("refresh", patch("b"));
    await run("refresh", patch("d"));
    expect(news()).toEqual(["upgrade-charm b", "upgrade-charm d", "config-changed d"]);
    expect(filesOfModel(model())).toEqual([hash("a"), hash("d"), hash("a")]);
    expect(isFileOfMachine(model(), "0", hash("a"))).toBe(true);
    await expect(ask("refresh", patch("e", "f"))).rejects.toThrow("no longer has the charm");
    await expect(ask("deploy", { charm: hash("d"), application: "bare" })).rejects.toThrow("it is a patch");
  }, noRetries));

test("what would break the application is refused, and changes nothing", () =>
  refreshing(async ({ start, define, ask, run, deploy, model }) => {
    const pipe = "requires: { in: pipe }\n";
    const store = (more = "") => `storage: { data: { type: filesystem, location: /srv ${more} } }\n`;
    await start(pipe + store());
    await deploy("other");
    await run("integrate", { ends: ["app:in", "other:out"] });
    const before = model().applications.need("app");
    const bases = [{ base: "ubuntu@24.04", architectures: [] }];
    for (const [message, metadata, more] of [
      ['would break relation "app:in other:out"', store()],
      ["would break relation", `requires: { in: hose }\n${store()}`],
      ["would break relation", `provides: { in: pipe }\n${store()}`],
      ["subordinacy", pipe + store(), { subordinate: true }],
      ['required storage "data" removed', pipe],
      ["type changed", `${pipe}storage: { data: { type: block } }`],
      ["read-only changed", pipe + store(", read-only: true")],
      ["from single to multiple", pipe + store(", multiple: { range: 1-3 }")],
      ["does not support debian@12", pipe + store(), { bases }],
      ['cannot refresh "app" to "another"', `name: another\n${pipe}${store()}`],
    ]) {
      const error = await ask("refresh", define("b", metadata, "{}", more)).catch((caught) => caught);
      expect([error.message, ...(error.problems ?? []).map((each) => each.message)].join("\n")).toContain(message);
    }
    await expect(ask("refresh", { ...define("b", pipe + store()), config: { no: "1" } })).rejects.toThrow("no option");
    expect(model().applications.need("app")).toBe(before);
    expect(model().charms.get(hash("b"))).toBeUndefined();

    await run("refresh", {
      ...define("b", `name: another\n${pipe}${store()}`, "{}", { bases }),
      switch: true,
      forceBase: true,
    });
    expect(model().applications.need("app")).toMatchObject({ charm: hash("b"), base: "debian@12" });
  }));

test("a value goes with its option or its type, and an exposure with its endpoint", () =>
  refreshing(async ({ start, define, run, model }) => {
    const text = "{ type: string }";
    await start("provides: { site: http }", `{ gone: ${text}, word: ${text}, digits: ${text}, given: ${text} }`);
    await run("set-config", { application: "app", set: { gone: "x", word: "x", digits: "7", given: "x" } });
    await run("expose", { application: "app", endpoints: ["site"], cidrs: ["10.1.0.0/16"] });
    const next = define("b", "", "{ word: { type: int }, digits: { type: int }, given: { type: int } }");
    const { warnings } = await run("refresh", { ...next, config: { given: "3" }, trust: true });
    expect(warnings.slice(0, 3)).toEqual(
      ['"gone"', '"word"', "no longer exposed"].map((words) => expect.stringContaining(words)),
    );
    const { config, exposed, trusted } = model().applications.need("app");
    expect([config, exposed, trusted]).toEqual([{ digits: 7, given: 3 }, false, true]);
  }));

test("a local charm's revision rises at each refresh, for that application alone", () =>
  refreshing(async ({ start, define, run, model }) => {
    await start();
    await run("deploy", { ...define("a"), application: "twin" });
    const revisions = [];
    for (const letter of "aba") {
      await run("refresh", { ...define(letter), again: true });
      revisions.push(["app", "twin"].map((name) => model().applications.need(name).charmRevision).join());
    }
    expect(revisions).toEqual(["1,0", "2,0", "3,0"]);
  }));

test("a store keeps the terms that a directive leaves out", () =>
  refreshing(async ({ define, run, model }) => {
    const next = define("a", "storage: { data: { type: filesystem, multiple: { range: 1-3 } } }");
    await run("deploy", { ...next, storage: { data: "tmpfs,2,50M" } });
    await run("refresh", { ...next, storage: { data: "70M" } });
    expect(model().applications.need("app").storage).toEqual({ data: { pool: "tmpfs", count: 2, size: 70 } });
  }));

test("a store's charm is another one unless its id is the same, and takes no other's resources", () =>
  refreshing(async ({ site, start, define, ask, run, model }) => {
    const declares = "resources: { seed: { filename: a }, mine: { filename: b } }";
    const origin = (id) => ({ name: "app", id, channel: "latest/stable", revision: 7, architecture: "amd64" });
    const file = (revision) => ({ sha256: hash("5"), size: 3, revision });
    site.resources.set(hash("5"), 3);
    await start(declares);
    const first = { ...define("b", declares), origin: origin("x"), resources: { seed: file(2), mine: file(null) } };
    await expect(ask("refresh", first)).rejects.toThrow('cannot refresh "app" to "app"');
    await run("refresh", { ...first, switch: true });
    await run("refresh", { ...define("d", `name: renamed\n${declares}`), origin: origin("x") });
    expect(model().resources.size).toBe(2);
    const { warnings } = await run("refresh", { ...define("e", declares), origin: origin("y"), switch: true });
    expect(warnings).toEqual([expect.stringContaining('resource "seed" has no file yet')]);
    expect(model().resources.all()).toMatchObject([{ name: "mine" }]);
  }));

test("a resource reaches a unit through upgrade-charm, and goes with its declaration or its application", () =>
  refreshing(async (scene) => {
    const { site, start, define, ask, run, news, model } = scene;
    const declares = "resources: { seed: { type: file, filename: seed.txt } }";
    const attach = { application: "app", resources: { seed: { sha256: hash("5"), size: 3, revision: null } } };
    const answers = [];
    scene.during = async (hook, host) => {
      if (/^(install|upgrade-charm)/.test(hook)) answers.push(await host.tool("resource-get", ["seed"], io));
    };
    await start(declares);
    await expect(ask("attach-resource", attach)).rejects.toThrow("has not been uploaded");
    site.resources.set(hash("5"), 3);
    expect(isFileOfMachine(model(), "0", hash("5"))).toBe(false);
    await run("attach-resource", attach);
    await run("attach-resource", attach);
    expect(news()).toEqual(["upgrade-charm a", "config-changed a"]);
    expect(answers).toMatchObject([
      { code: 1, stderr: expect.stringContaining("could not download resource: resource#app/seed not found") },
      { code: 0, stdout: "/resources/seed" },
    ]);
    expect(isFileOfMachine(model(), "0", hash("5"))).toBe(true);

    const rows = () => model().resources.size + model().unitResources.size;
    await run("refresh", define("b"));
    expect(rows()).toBe(0);
    await run("refresh", { ...define("d", declares), ...attach });
    expect(rows()).toBe(2);
    await run("remove-application", { applications: ["app"] });
    expect([rows(), filesOfModel(model())]).toEqual([0, []]);
  }));
