import { expect, test } from "vitest";
import { tell } from "./story.ts";

test("doctor finds a stray container inside a host, which harvest deletes, and then a lost agent", () =>
  tell(async ({ site, ask, run, deploy }) => {
    await run("add-machine");
    await deploy("web", { to: ["lxd:0"] });
    const well = await ask("doctor");
    expect(well.findings).toEqual([]);
    expect(well.checks.find(({ name }) => name === "clocks")?.message).toMatch(
      /\d machines agree with the controller$/,
    );

    const [[host, { instances }]] = site.containers.servers;
    const [container] = instances.values();
    const left = { ...container, state: "stopped" as const };
    await run("remove-application", { applications: ["web"] });
    instances.set(left.name, left);
    expect((await ask("doctor")).findings).toMatchObject([
      { kind: "unknown", subject: `container ${left.name} on machine 0 of model "m"` },
    ]);
    await run("harvest", { instances: [left.name] });
    expect(instances.size).toBe(0);

    site.cloud.setState(site.cloud.instances.get(host), "stopped");
    await site.scheduler.sleep(60_000);
    expect((await ask("doctor")).findings).toEqual([
      {
        kind: "agent",
        subject: 'machine 0 of model "m"',
        reason: expect.stringContaining("stopped by someone"),
        next: expect.stringContaining('"grigri replace-machine 0 -m m"'),
      },
    ]);
  }));

test("a lost machine does not hide its former instance, which cannot be removed", () =>
  tell(async ({ site, ask, run }) => {
    await run("add-machine");
    const newest = () => [...site.cloud.instances.values()].at(-1);
    const former = newest();
    Object.assign(former, { undeletable: true });
    // Enough for that to hold, and for no other mishap.
    site.cloud.hostility = Number.MIN_VALUE;
    await ask("replace-machine", { machine: "0", force: true });
    await site.scheduler.sleep(900_000);
    site.cloud.setState(newest(), "stopped");
    await site.scheduler.sleep(60_000);
    expect((await ask("doctor")).findings).toMatchObject([
      { kind: "agent", reason: expect.stringContaining("stopped by someone") },
      { kind: "stuck", next: expect.stringContaining(former.name) },
    ]);
  }));

test("doctor tells drift that the controller cannot undo from what others have added, and sees it mended", () =>
  tell(async ({ site, ask, run, deploy }) => {
    await deploy("web");
    await run("expose", { application: "web" });
    const { firewall } = site.cloud;
    const group = [...firewall.groups.values()].find(({ mark }) => mark?.purpose === "app-web");
    const verdict = async () => {
      const { checks, findings } = await ask("doctor");
      const found = findings.filter(({ kind }) => kind === "firewall" || kind === "foreign");
      return [checks.find(({ name }) => name === "firewall").result, ...found.map((it) => `${it.kind}: ${it.reason}`)];
    };
    expect(await verdict()).toEqual(["ok"]);

    const dns = { direction: "ingress", family: 4, protocol: "udp", ports: { from: 53, to: 53 }, remote: "anywhere" };
    firewall.addRule(group, dns, false);
    expect(await verdict()).toEqual(["ok", "foreign: 1 rule added by others"]);

    firewall.overQuota = true;
    firewall.wipe(({ ours, direction }, each) => each === group && ours && direction === "ingress");
    expect(await verdict()).toEqual(["failed", "firewall: 2 rules missing", "foreign: 1 rule added by others"]);

    firewall.overQuota = false;
    await site.scheduler.sleep(600_000);
    expect(await verdict()).toEqual(["ok", "foreign: 1 rule added by others"]);
  }));

test("doctor tells a refused credential from a cloud that is down", () =>
  tell(async ({ site, ask }) => {
    await site.call("put-credential", { cloud: "sim", name: "ops", value: { "auth-type": "empty" } });
    await site.call("add-model", { name: "keyed", credential: "ops" });
    const blamed = async () => {
      const { checks, findings } = await ask("doctor");
      const { result } = checks.find(({ name }) => name === "credentials");
      return { result, credentials: findings.filter(({ kind }) => kind === "credential") };
    };
    expect(await blamed()).toEqual({ result: "ok", credentials: [] });

    site.cloud.revoked = true;
    const finding = {
      kind: "credential",
      subject: 'credential "ops" of cloud "sim"',
      reason: expect.stringContaining("the key was revoked"),
      next: expect.stringContaining("grigri update-credential sim ops"),
    };
    expect(await blamed()).toEqual({ result: "failed", credentials: [finding] });

    Object.assign(site.cloud, { revoked: false, reachable: false });
    expect(await blamed()).toEqual({ result: "failed", credentials: [] });
    site.cloud.reachable = true;
    expect(await blamed()).toEqual({ result: "ok", credentials: [] });
  }));
