import { expect, test } from "vitest";
import { exposition, gauge } from "../../src/controller/views/exposition.ts";
import { charmSha256 } from "./charm.ts";
import { tell } from "./story.ts";

const linesOf = async (ask, params = {}) =>
  (await ask("history", { last: 1000, ...params })).map(
    ({ source, by, what, why }) => `${source === "user" ? by : source}: ${what} (${why})`,
  );

test("the history tells who did what and why, outlives its entities and a crash, and omits routine", () =>
  tell(async ({ site, ask, run, deploy }) => {
    await deploy("web");
    await run("set-config", { application: "web", set: { value: "424242" } });
    await run("set-model-config", { set: { "juju-http-proxy": "http://hunter2.example" } });
    await run("add-secret", { name: "key", content: { password: btoa("hunter2") } });
    await site.call("add-user", { user: "ann" });
    await run("grant", { user: "ann", level: "read" });
    await run("exec", { units: ["web/0"], command: "echo hunter2" });
    await run("remove-application", { applications: ["web"], dryRun: true });
    await run("set-config", { application: "web", set: { value: "424242" } });
    await expect(ask("add-unit", { application: "web", to: ["9"] })).rejects.toThrow();
    await site.scheduler.sleep(10_000);
    const before = await linesOf(ask);
    expect(before.filter((line) => line.startsWith("admin"))).toEqual([
      'admin: Added model "m" (add-model)',
      expect.stringMatching(/^admin: Deployed "web" .* \(deploy\)$/),
      "admin: Added unit web/0 on machine 0 (deploy)",
      'admin: Changed value of "web" (config)',
      "admin: Changed juju-http-proxy (model-config)",
      'admin: Added secret "key" (add-secret)',
      'admin: User "ann" now has read access (grant)',
      expect.stringMatching(/^admin: Started a command on web\/0, as operation \d \(exec\)$/),
    ]);
    expect(before.join()).not.toMatch(/hunter2|424242/);

    site.running.process.crash();
    await site.scheduler.sleep(1_000_000);
    expect(await linesOf(ask)).toEqual(before);

    await run("remove-application", { applications: ["web"] });
    expect(await linesOf(ask, { entities: ["0"] })).toEqual([
      "admin: Added unit web/0 on machine 0 (deploy)",
      expect.stringMatching(/^grigri: machine 0: creating grigri-.* \(.+\)$/),
      expect.stringMatching(/^grigri: machine 0: starting grigri-/),
      expect.stringMatching(/^grigri: machine 0: started/),
      "admin: Removing machine 0 (remove-application)",
      expect.stringMatching(/^grigri: machine 0: deleting grigri-.* \(the machine is being removed\)$/),
      "grigri: machine 0: removing it (its units and its instance are gone)",
    ]);
  }));

test("a hook that keeps failing is told once, and counted each time", () =>
  tell(async ({ site, ask }) => {
    site.script = async () => {
      throw new Error("exit status 1");
    };
    await ask("deploy", { application: "web", charm: charmSha256 });
    await site.scheduler.sleep(200_000);
    const metrics = await ask("metrics");
    expect(metrics).toContain('grigri_units{model="admin/m",status="error"} 1\n');
    expect(metrics).toContain('grigri_waits{model="admin/m",trouble="hook"} 1\n');
    expect(metrics).toContain('grigri_cloud_calls_total{action="launch"} 1\n');
    expect(metrics).toMatch(/^grigri_hooks_total ([2-9])$.*^grigri_hook_failures_total \1$/ms);

    // It also passes through maintenance in every hook.
    site.script = async (_run, host) => {
      await host.tool("status-set", ["maintenance", "checking"], {});
      await host.tool("status-set", ["blocked", "no cheese"], {});
    };
    await site.scheduler.sleep(1_000_000);
    expect((await linesOf(ask)).filter((line) => line.startsWith("charm"))).toEqual([
      expect.stringMatching(/^charm: unit web\/0: the install hook failed \(.*exit status 1\)$/),
      "charm: unit web/0: blocked (no cheese)",
      expect.stringMatching(/^charm: unit web\/0: out of error, after \d failures of install/),
    ]);
  }));

test("a loss from the firewall and its repair are told, and counted", () =>
  tell(async ({ site, ask, run, deploy }) => {
    await deploy("web");
    await run("expose", { application: "web" });
    site.cloud.firewall.wipe((_, { mark }) => mark?.purpose === "app-web");
    await site.scheduler.sleep(60_000);
    expect(await linesOf(ask, { last: 3 })).toEqual([
      expect.stringMatching(/^outside: firewall: \d rules vanished/),
      expect.stringMatching(/^grigri: security group app-web: adding \d rules/),
      expect.stringMatching(/^grigri: firewall: repaired app-web/),
    ]);
    expect(await ask("metrics")).toMatch(/^grigri_firewall_losses_total 1$.*^grigri_firewall_repairs_total 1$/ms);
  }));

test("an idle controller notices that it could not commit, and carries on", () =>
  tell(async ({ site }) => {
    const { state } = site.running.controller.engine;
    const answers = [];
    await site.scheduler.sleep(60_000);
    for (const flakiness of [0, 1, 0]) {
      site.disk.flakiness = flakiness;
      await site.scheduler.sleep(3000);
      answers.push(await state.canCommit());
    }
    expect(answers).toEqual([true, false, true]);
  }));

test("metrics are escaped as Prometheus requires", () => {
  expect(exposition([gauge("a", 'b\\"\n', [[1, { c: '\\"\n', d: "e" }]])])).toBe(
    '# HELP a b\\\\"\\n\n# TYPE a gauge\na{c="\\\\\\"\\n",d="e"} 1\n',
  );
});
