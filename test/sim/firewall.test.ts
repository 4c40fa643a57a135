import { expect, test } from "vitest";
import { describeRule, groupName } from "../../src/base/firewall.ts";
import { tell } from "./story.ts";

const dns = { direction: "ingress", family: 4, protocol: "udp", ports: { from: 53, to: 53 }, remote: "anywhere" };
const groupOf = (site, purpose) =>
  [...site.cloud.firewall.groups.values()].findLast(({ mark }) => mark?.purpose === purpose);
const ingressOf = (site, purpose) =>
  groupOf(site, purpose)
    ?.rules.filter(({ direction }) => direction === "ingress")
    .map((rule) => describeRule(rule).replace(/^ingress |\d{4}(?= )/g, (text) => (text.length === 4 ? "N" : "")));
const warnings = async (ask) => (await ask("status")).status.model.warnings ?? [];

test("a hundred machines share one baseline, and an idle check asks once for each group and once for the ports", () =>
  tell(async ({ site, run, deploy }) => {
    await run("add-machine", { count: 99 });
    await deploy("web");
    await run("expose", { application: "web" });
    const { firewall } = site.cloud;
    expect([...firewall.groups.values()].map(({ rules }) => rules.length)).toEqual([8, 6, 4]);

    await site.scheduler.sleep(60_000);
    const [writes, reads] = [firewall.writes, firewall.reads];
    await site.scheduler.sleep(150_000);
    // Ten checks of each model: the controller's has one group, and this one two.
    expect([firewall.writes - writes, firewall.reads - reads]).toEqual([0, 10 * (2 + 3)]);
  }));

test("expose replaces an endpoint's networks, and unexpose takes the group away", () =>
  tell(async ({ site, run, deploy }) => {
    await deploy("web");
    await run("expose", { application: "web" });
    expect(ingressOf(site, "app-web")).toEqual(["IPv4 tcp N from anywhere", "IPv6 tcp N from anywhere"]);
    await run("expose", { application: "web", cidrs: ["10.1.2.3/8", "2001:DB8:0::/32"] });
    expect(ingressOf(site, "app-web")).toEqual(["IPv4 tcp N from 10.0.0.0/8", "IPv6 tcp N from 2001:db8::/32"]);
    await run("unexpose", { application: "web" });
    expect(groupOf(site, "app-web")).toBeUndefined();

    const { changes, repairs } = await run("firewall-history");
    expect(repairs).toEqual([]);
    expect(changes.filter(({ requestId, reason }) => !requestId || !reason)).toEqual([]);
    expect(changes.slice(-2).map(({ change }) => change.split(" ")[0])).toEqual(["on", "delete"]);
  }));

test.each([
  { mode: "global", purposes: ["baseline", "baseline", "global"] },
  { mode: "none", purposes: ["baseline"] },
])("firewall-mode $mode, which is fixed", ({ mode, purposes }) =>
  tell(
    async ({ site, run, deploy }) => {
      for (const application of ["a", "b"]) {
        await deploy(application);
        await run("expose", { application });
      }
      expect([...site.cloud.firewall.groups.values()].map(({ mark }) => mark.purpose)).toEqual(purposes);
      await expect(run("set-model-config", { set: { "firewall-mode": "instance" } })).rejects.toThrow("is fixed");
    },
    { "firewall-mode": mode },
  ),
);

test("a change that the quota blocks is reported, and the old rules stay", () =>
  tell(async ({ site, ask, run, deploy }) => {
    await deploy("web");
    await run("expose", { application: "web", cidrs: ["10.0.0.0/8"] });
    site.cloud.firewall.overQuota = true;
    await ask("expose", { application: "web", cidrs: ["192.0.2.0/24"] });
    await site.scheduler.sleep(60_000);
    expect(ingressOf(site, "app-web")).toEqual(["IPv4 tcp N from 10.0.0.0/8"]);
    expect((await ask("why", { entity: "web" })).chains.flat().at(-1).reason).toContain("quota exceeded");
    site.cloud.firewall.overQuota = false;
    await run("status");
    expect(ingressOf(site, "app-web")).toEqual(["IPv4 tcp N from 192.0.2.0/24"]);
  }));

test("the record of a wipe has the rules, their last sighting, and the hooks of trusted applications", () =>
  tell(async ({ site, run, ask, deploy }) => {
    const { scheduler, cloud } = site;
    expect((await deploy("integrator", { trust: true })).warnings.join()).toContain("a separate project");
    await deploy("idle", { trust: true });
    await deploy("bystander");
    await scheduler.sleep(60_000);
    await run("firewall");
    const seenAt = scheduler.now;
    cloud.firewall.wipe(() => true);
    for (const application of ["integrator", "bystander"])
      await ask("set-config", { application, set: { value: "1" } });
    await scheduler.sleep(30_000);

    const [repair, ...others] = (await ask("firewall-history")).repairs;
    expect(others).toEqual([]);
    expect(repair.missing).toHaveLength(6);
    expect(repair.missing).toContain("egress IPv6 any to anywhere");
    expect(seenAt - repair.lastSeen).toSatisfy((ms) => ms >= 0 && ms < 1000);
    expect(repair.outcome).not.toBeNull();
    expect(repair.suspects).toMatchObject([
      {
        application: "integrator",
        hooks: [{ unit: "integrator/0", hook: "config-changed" }, { hook: "ring-relation-changed" }],
      },
      { application: "idle", hooks: [] },
    ]);
    expect(await warnings(ask)).toEqual([expect.stringMatching(/^6 rules vanished .* repaired at/)]);
    // The controller's own baseline was wiped too, and the same charm could have done it.
    const own = await ask("firewall-history", { model: "controller" });
    expect(own.repairs[0].suspects[0]).toMatchObject({ model: "m", application: "integrator" });
  }));

test("what others add stays and is reported, and their rule holds up a teardown by name", () =>
  tell(async ({ site, ask, run, deploy }) => {
    const { firewall } = site.cloud;
    await deploy("web");
    await run("expose", { application: "web" });
    const port = [...firewall.ports.values()].at(-1);
    const theirs = {
      rule: firewall.addRule(groupOf(site, "app-web"), dns, false),
      group: firewall.addGroup("lb", null).id,
    };
    port.groups.set(theirs.group, 0);
    await run("firewall");
    await run("unexpose", { application: "web" });

    expect(ingressOf(site, "app-web")).toEqual(["IPv4 udp 53 from anywhere"]);
    expect(port.groups.size).toBe(3);
    expect((await ask("firewall")).ports).toEqual([{ machine: "0", missing: [], foreign: [theirs.group] }]);
    expect(await warnings(ask)).toEqual([
      expect.stringContaining("added 1 rule"),
      expect.stringContaining("on 1 machine"),
    ]);

    const { uuid } = await ask("destroy-model");
    const last = await site.watch("watch-removal", { model: uuid }, 600_000, ({ stuck }) => stuck);
    expect(last.unmet).toMatchObject([{ reason: expect.stringContaining(theirs.rule) }]);
  }));

test("the controller's note loses an SSH network before the change is accepted", () =>
  tell(async ({ site, ask }) => {
    await site.scheduler.sleep(1000);
    const ssh = () => site.notedBaseline.filter(({ ports }) => ports?.from === 22).map(({ remote }) => remote);
    expect(ssh()).toEqual(["anywhere", "anywhere"]);
    await ask("set-model-config", { model: "controller", set: { "ssh-allow": "192.0.2.0/24" } });
    expect(ssh()).not.toContain("anywhere");
    await site.scheduler.sleep(1000);
    expect(ssh()).toEqual(["192.0.2.0/24"]);
  }));

const lastPort = (site) => [...site.cloud.firewall.ports.values()].at(-1);
const purposesOn = (site, port) =>
  [...port.groups.keys()].map((id) => site.cloud.firewall.groups.get(id).mark?.purpose);

test.each(["instance", "global"])("a kept instance loses its exposure, and keeps the baseline, in mode %s", (mode) =>
  tell(
    async ({ site, run, deploy }) => {
      await deploy("web", { units: 2 });
      await run("expose", { application: "web" });
      const port = lastPort(site);
      const { warnings } = await run("remove-machine", {
        machines: [port.mark.machine],
        force: true,
        keepInstance: true,
      });
      expect(site.cloud.instances.get(port.mark.name).mark).toBeNull();
      expect(purposesOn(site, port)).toEqual(["baseline"]);
      expect(warnings).toEqual([expect.stringContaining("baseline security group")]);
    },
    { "firewall-mode": mode },
  ),
);

test("someone else's rule does not keep an exposed application's ports open on a machine that it has left", () =>
  tell(async ({ site, run, deploy }) => {
    await run("add-machine");
    const port = lastPort(site);
    await deploy("web", { to: ["0"] });
    await run("add-unit", { application: "web" });
    await run("expose", { application: "web" });
    site.cloud.firewall.addRule(groupOf(site, "app-web"), dns, false);
    await run("firewall");
    await run("remove-unit", { units: ["web/0"] });
    expect(purposesOn(site, port)).toEqual(["baseline"]);
  }));

test("losses are recorded in a controller's first moments too, while earlier calls may still land", () =>
  tell(async ({ site, ask, run, deploy }) => {
    const { firewall } = site.cloud;
    await deploy("web");
    await run("expose", { application: "web" });
    site.cloud.settleMs = 60_000;
    site.running.process.crash();
    await site.scheduler.sleep(5000);
    for (let round = 0; round < 2; round++) {
      firewall.wipe((_, group) => group === groupOf(site, "app-web"));
      firewall.takeOff(groupOf(site, "app-web"), [lastPort(site)]);
      await site.scheduler.sleep(20_000);
    }
    expect((await ask("firewall-history")).repairs).toHaveLength(4);
  }));

test("a second baseline that a client put on the controller's port is taken away", () =>
  tell(async ({ site }) => {
    const { firewall } = site.cloud;
    await site.scheduler.sleep(60_000);
    const mark = { ...groupOf(site, "baseline").mark, attempt: "c11e47" };
    const spare = firewall.addGroup(groupName(mark), mark);
    lastPort(site).groups.set(spare.id, site.scheduler.now);
    await site.scheduler.sleep(30_000);
    expect(firewall.groups.has(spare.id)).toBe(false);
  }));

test("a port whose filtering was turned off is reported, and repaired once it is on again", () =>
  tell(async ({ site, ask, run }) => {
    await run("add-machine");
    await site.scheduler.sleep(30_000);
    const port = lastPort(site);
    site.cloud.firewall.takeOff(groupOf(site, "baseline"), [port]);
    port.unfiltered = true;
    await site.scheduler.sleep(30_000);
    expect(await warnings(ask)).toEqual([expect.stringMatching(/port security .* not yet repaired/)]);
    port.unfiltered = false;
    await site.scheduler.sleep(30_000);
    expect(purposesOn(site, port)).toEqual(["baseline"]);
  }));

test("use-default-secgroup puts the default group on, and takes it off again", () =>
  tell(async ({ site, run }) => {
    const { id } = site.cloud.firewall.addGroup("default", null);
    const { state } = site.running.controller.engine;
    const { clouds } = state.world.tables;
    state.transact(() => {
      for (const row of clouds.all()) clouds.update(row, { facts: { ...row.facts, firewall: { defaultGroup: id } } });
    });
    await run("add-machine");
    for (const on of [true, false]) {
      await run("set-model-config", { set: { "use-default-secgroup": String(on) } });
      expect(lastPort(site).groups.has(id)).toBe(on);
    }
  }));

test("a charm that wipes the project as its model is destroyed is still named", () =>
  tell(async ({ site, ask, deploy }) => {
    await deploy("integrator", { trust: true });
    await ask("firewall", { model: "controller" });
    const { uuid } = await ask("destroy-model");
    site.cloud.firewall.wipe((_, group) => group.mark.model !== uuid);
    await site.scheduler.sleep(30_000);
    const { repairs } = await ask("firewall-history", { model: "controller" });
    expect(repairs[0].suspects).toMatchObject([{ application: "integrator" }]);
  }));

test("a teardown's report names a charm that is no longer trusted", () =>
  tell(async ({ site, ask, run, deploy }) => {
    await deploy("integrator", { trust: true });
    await run("trust", { application: "integrator", trusted: false });
    const { uuid } = await ask("destroy-model");
    const { notes } = await site.watch("watch-removal", { model: uuid }, 600_000);
    expect(notes).toEqual([expect.stringContaining('"integrator" was trusted')]);
  }));

test("a change of ssh-allow that is refused leaves the controller's note whole", () =>
  tell(async ({ site, ask }) => {
    await site.scheduler.sleep(1000);
    const before = site.notedBaseline;
    const set = { "ssh-allow": "192.0.2.0/24", "firewall-mode": "none" };
    await expect(ask("set-model-config", { model: "controller", set })).rejects.toThrow("is fixed");
    expect(site.notedBaseline).toEqual(before);
  }));
