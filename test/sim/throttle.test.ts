import { expect, test } from "vitest";
import { rates } from "../../src/engine/throttle.ts";
import { charmSha256 } from "./charm.ts";
import { tell } from "./story.ts";

const noFiles = { readStdin: async () => "", readFile: async () => "", writeFile: async () => {} };
const minute = 60_000;
const throttled = async (ask) => (await ask("doctor")).findings.filter(({ kind }) => kind === "throttled");

/** Every hook runs `script(run, sh, host)`. */
function charmDoes(site, script) {
  site.script = (run, host) => {
    const sh = async (name, ...args) => {
      const { code, stdout, stderr } = await host.tool(name, args, noFiles);
      if (code !== 0) throw new Error(`${name}: ${stderr}`);
      return stdout.trim();
    };
    return script(run, sh, host);
  };
}

test.each([
  { tool: "status-set", args: (n) => ["active", `${n}`] },
  { tool: "leader-set", args: (n) => [`n=${n}`] },
  { tool: "secret-set", args: (n, secret) => [secret, `count=${n}`] },
])("a hook that calls $tool in a loop is slowed and named, and the next hook starts afresh", ({ tool, args }) =>
  tell(async ({ site, ask, run }) => {
    let [calls, isLooping] = [0, true];
    charmDoes(site, async ({ hook }, sh) => {
      if (hook.kind !== "start") return;
      const secret = await sh("secret-add", "count=none");
      while (isLooping) await sh(tool, ...args(++calls, secret));
    });
    await ask("deploy", { application: "web", charm: charmSha256 });
    while (calls < 2 * rates.tools.allowance && (await throttled(ask)).length === 0) await site.scheduler.sleep(5000);
    const before = calls;
    await site.scheduler.sleep(10_000);
    expect(Math.abs(calls - before - 10_000 / rates.tools.msEach)).toBeLessThan(3);
    expect(await throttled(ask)).toMatchObject([{ subject: 'unit web/0 of model "m"' }]);
    expect(JSON.stringify(await ask("why"))).toContain("throttled for writing in a loop");
    expect(site.scheduler.trace.filter((line) => line.includes("unit web/0: throttled"))).toHaveLength(1);

    isLooping = false;
    await site.scheduler.sleep(6 * minute);
    charmDoes(site, async (_, sh) => {
      for (let n = 0; n < 100; n++) await sh("status-set", "active", `${n}`);
    });
    await run("set-config", { application: "web", set: { value: "1" } });
    expect(await throttled(ask)).toEqual([]);
  }),
);

test.each([
  {
    through: "relation ring",
    write: (sh, { id, relations }) => sh("relation-set", "-r", `${relations[0].id}`, `n=${id}`),
  },
  {
    through: "secrets",
    write: async (sh, { id }) => {
      const secret = (await sh("secret-ids")).split("\n")[0] || (await sh("secret-add", "--owner=unit", "count=0"));
      await sh("secret-set", secret, `count=${id}`);
    },
  },
])(
  "hooks that answer each other for ever through $through are spaced out, and obey a user at once",
  ({ through, write }) =>
    tell(async ({ site, ask, run }) => {
      const hooks = [];
      charmDoes(site, async (each, sh) => {
        hooks.push(each.hook.kind);
        if (!["install", "stop", "remove", "relation-departed"].includes(each.hook.kind)) await write(sh, each);
      });
      await ask("deploy", { application: "web", charm: charmSha256, units: 2 });
      await site.scheduler.sleep(2 * minute);
      hooks.length = 0;
      await site.scheduler.sleep(5 * minute);
      expect(hooks.length).toBeGreaterThan(20);
      expect(hooks.length).toBeLessThanOrEqual(2 * (2 + (5 * minute) / rates.echo.msEach));
      expect((await throttled(ask))[0]?.reason).toContain(`answers each change of ${through}`);
      expect(JSON.stringify(await ask("why"))).toContain("it is throttled");
      expect(JSON.stringify(await ask("history", { last: 5000 }))).toMatch(/unit web\/\d: throttled/);

      await ask("set-config", { application: "web", set: { value: "1" } });
      await site.scheduler.sleep(1000);
      expect(hooks.filter((kind) => kind === "config-changed")).toHaveLength(2);
      charmDoes(site, async () => {});
      await run("remove-application", { applications: ["web"] });
    }),
);

test("a flood of log lines is cut to its rate, with a marker for the rest", () =>
  tell(async ({ site, ask }) => {
    const line = "x".repeat(16_000);
    let isLooping = true;
    charmDoes(site, async ({ hook }, _, host) => {
      while (hook.kind === "start" && isLooping) {
        for (let n = 0; n < 100; n++) host.output("stderr", line);
        await site.scheduler.sleep(1000);
      }
    });
    const stored = () => site.scheduler.trace.filter((each) => each.endsWith(line.slice(-20))).length;
    await ask("deploy", { application: "web", charm: charmSha256 });
    await site.scheduler.sleep(minute);
    const before = stored();
    await site.scheduler.sleep(5 * minute);
    isLooping = false;
    // A batch is up to 1 MiB.
    expect(stored() - before).toBeLessThan((5 * minute) / rates.log.msEach / 15 + 70);
    expect(await throttled(ask)).toMatchObject([
      { subject: 'unit web/0 of model "m"', reason: expect.stringContaining("floods the log") },
    ]);
    expect(site.scheduler.trace.some((each) => each.includes("not sent to the controller"))).toBe(true);
  }));

test("juju-exec does not renew the allowance for writes", () =>
  tell(async ({ site, ask, deploy }) => {
    let calls = 0;
    charmDoes(site, async ({ hook }, sh) => {
      // Each counts as 129 writes.
      if (hook.kind === "task") await sh("leader-set", `n=${++calls}`.padEnd(2 ** 21));
    });
    await deploy("web");
    const machine = [...site.machines.values()].at(-1);
    const call = { name: "juju-exec", argv: ["web/0", "x"], context: "", gone: new AbortController().signal };
    while (calls < 30 && (await throttled(ask)).length === 0) await machine.exec(call);
    expect(await throttled(ask)).toMatchObject([{ reason: expect.stringContaining("calls hook tools that write") }]);
  }));

test("a daemon that calls juju-exec in a loop is slowed and named, and leaves no debt behind", () =>
  tell(async ({ site, ask, deploy }) => {
    charmDoes(site, async () => {});
    await deploy("web");
    const machine = [...site.machines.values()].at(-1);
    const exec = (gone = new AbortController().signal) =>
      machine.exec({ name: "juju-exec", argv: ["web/0", "x"], context: "", gone });
    let [calls, isLooping] = [0, true];
    const loops = [1, 2].map(async () => {
      for (; isLooping; calls++) expect(await exec()).toMatchObject({ code: 0 });
    });
    while (calls < 2 * rates.exec.allowance && (await throttled(ask)).length === 0) await site.scheduler.sleep(2000);
    const before = calls;
    await site.scheduler.sleep(10_000);
    isLooping = false;
    expect(Math.abs(calls - before - 10_000 / rates.exec.msEach)).toBeLessThan(3);
    expect(await throttled(ask)).toMatchObject([
      { subject: 'unit web/0 of model "m"', reason: expect.stringContaining("calls juju-exec in a loop") },
    ]);

    // Callers that give up while they wait, as under `timeout`, queue nothing and are charged nothing.
    const impatient = Array.from({ length: 100 }, () => new AbortController());
    const abandoned = impatient.map(({ signal }) => exec(signal));
    for (const caller of impatient) caller.abort();
    await Promise.all([...abandoned, ...loops]);
    const answered = Promise.all([exec(), exec()]).then(() => true);
    expect(await Promise.race([answered, site.scheduler.sleep(5000)])).toBe(true);
  }));
