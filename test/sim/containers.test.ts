import { expect, test } from "vitest";
import { charmSha256 } from "./charm.ts";
import { addHost, tell } from "./story.ts";

const containersOf = (site) => [...site.containers.servers.values()].flatMap(({ instances }) => [...instances.keys()]);
const hostsOf = (site) => [...site.cloud.instances.values()].filter(({ mark }) => !mark?.role);
const machinesOf = async (ask) =>
  Object.entries((await ask("status")).status.machines).flatMap(([id, { containers = {} }]) => [
    id,
    ...Object.keys(containers),
  ]);

/** The second halt cancels the restart that follows the first. */
async function stopAgent(site, instance) {
  site.machines.get(instance).halt();
  site.machines.get(instance).halt();
  await site.scheduler.sleep(2000);
}

test("containers are made on their hosts, warn of NAT, and take a host that was made for them along", () =>
  tell(async ({ site, ask, run, deploy }) => {
    await deploy("db");
    await deploy("web", { units: 2, to: ["lxd:0", "lxd"] });
    expect(await machinesOf(ask)).toEqual(["0", "0/lxd/0", "1", "1/lxd/0"]);
    expect((await run("integrate", { ends: ["db:out", "web:in"] })).warnings).toEqual([
      '"web" is in a container behind NAT, so units of "db" on other machines cannot reach it',
    ]);
    expect((await run("expose", { application: "web" })).warnings).toEqual([
      '"web" is in a container behind NAT, so those that it is exposed to cannot reach it',
    ]);
    await expect(ask("remove-machine", { machines: ["1"] })).rejects.toThrow("machine 1 has containers: 1/lxd/0");
    await expect(ask("add-machine", { placement: "lxd:0/lxd/0" })).rejects.toThrow("it is a container itself");
    await expect(deploy("big", { to: ["0/lxd/0"], storage: { data: "sim" } })).rejects.toThrow(
      "cannot attach a volume",
    );

    expect((await run("remove-application", { applications: ["web"] })).changes.join()).toMatch(
      /0\/lxd\/0.*1\/lxd\/0.*machine 1(,|$)/,
    );
    expect([await machinesOf(ask), containersOf(site), hostsOf(site).length]).toEqual([["0"], [], 1]);
  }));

test("a bundle puts containers on its machines, and a second deploy changes nothing", () =>
  tell(async ({ ask, run }) => {
    const application = (name, ...to) => ({
      at: "",
      name,
      charm: "/c",
      units: to.length,
      to,
      constraints: "",
      options: [],
      expose: false,
    });
    const inside = (target) => ({ at: "", container: "lxd", target });
    const applications = [
      application("db", inside({ kind: "machine", id: "3" }), inside({ kind: "new" })),
      application("web", inside({ kind: "unit", application: "db", unit: 1 })),
    ];
    const bundle = { applications, machines: [{ at: "", id: "3", constraints: "" }], relations: [] };
    const charms = { db: { sha256: charmSha256 }, web: { sha256: charmSha256 } };
    await run("deploy-bundle", { bundle, charms });
    expect(await machinesOf(ask)).toEqual(["0", "0/lxd/0", "1", "1/lxd/0", "1/lxd/1"]);
    expect((await run("deploy-bundle", { bundle, charms })).changes).toEqual([]);
  }));

test("a container waits on its stopped host, is made again on that one's replacement, and holds up no teardown", () =>
  tell(async ({ site, ask, run, deploy }) => {
    await deploy("web", { to: ["lxd"] });
    site.cloud.setState(hostsOf(site)[0], "stopped");
    await site.scheduler.sleep(40_000);
    const [chain] = (await ask("why", { entity: "0/lxd/0" })).chains;
    expect(chain.at(-1)).toMatchObject({ subject: "machine 0", reason: expect.stringContaining("stopped by someone") });

    await run("replace-machine", { machine: "0" });
    expect(site.containers.servers.get(hostsOf(site)[0].name).instances.size).toBe(1);
    site.cloud.setState(hostsOf(site)[0], "stopped");
    const { now } = site.scheduler;
    await ask("destroy-model");
    await site.watch("watch-removal", { model: (await ask("show-model")).uuid }, 600_000);
    expect([hostsOf(site), site.scheduler.now - now < 60_000]).toEqual([[], true]);
  }));

test("a host stays for a container that is kept, and is not replaced while one is working", () =>
  tell(async ({ site, ask, run, deploy }) => {
    await deploy("web", { units: 3, to: ["lxd", "lxd", "lxd"] });
    const remove = (id, keepInstance) => run("remove-machine", { machines: [id], force: true, keepInstance });
    expect((await remove("0/lxd/0", true)).warnings).toEqual([expect.stringContaining("machine 0 stays")]);
    expect((await remove("1/lxd/0", false)).changes).toContain("Removing machine 1");
    expect([await machinesOf(ask), containersOf(site).length]).toEqual([["0", "2", "2/lxd/0"], 2]);

    await stopAgent(site, hostsOf(site).find(({ mark }) => mark.machine === "2").name);
    await expect(ask("replace-machine", { machine: "2" })).rejects.toThrow("machine 2/lxd/0 is working");
  }));

test("a kept host is released though its containers are out of reach", () =>
  tell(async ({ site, ask, run, deploy }) => {
    await deploy("web", { to: ["lxd"] });
    site.cloud.setState(hostsOf(site)[0], "stopped");
    await site.scheduler.sleep(2000);
    await run("remove-machine", { machines: ["0"], force: true, keepInstance: true });
    expect([await machinesOf(ask), containersOf(site).length]).toEqual([[], 1]);
  }));

test("a kept container on an added host loses its mark before the host is cleared, or the wait says why", () =>
  tell(async (story) => {
    const { site, ask, run, deploy } = story;
    const [, far] = [await addHost(story, "root@near"), await addHost(story, "root@far")];
    await deploy("web", { units: 2, to: ["lxd:0", "lxd:1"] });
    await run("remove-machine", { machines: ["0"], force: true, keepInstance: true });
    expect([await machinesOf(ask), containersOf(site).length]).toEqual([["1", "1/lxd/0"], 2]);

    far.host.state = "stopped";
    far.machine.halt();
    await site.scheduler.sleep(2000);
    await ask("remove-machine", { machines: ["1/lxd/0"], force: true, keepInstance: true });
    await ask("destroy-model");
    const { uuid } = await ask("show-model");
    const { unmet } = await site.watch("watch-removal", { model: uuid }, 120_000, ({ stuck }) => stuck);
    expect(unmet).toMatchObject([{ reason: "the agent on root@far is not connected" }]);
    await ask("destroy-model", { force: true });
    const { notes } = await site.watch("watch-removal", { model: uuid }, 120_000);
    expect(notes.join()).toMatch(/out of reach on machine 1.*may still be on root@far/);
  }));

test("a container on the controller's machine goes with that, if its LXD is out of reach", () =>
  tell(async ({ site, ask }) => {
    await ask("add-machine", { model: "controller", placement: "lxd:0" });
    expect(await site.watch("wait", { model: "controller" }, 600_000)).toMatchObject({ state: "settled" });
    await stopAgent(site, [...site.cloud.instances.keys()][0]);
    await site.call("destroy-controller", {});
    expect(await site.watch("watch-removal", {}, 120_000)).toMatchObject({ done: true });
  }));

test("a container has its own base and limits, and its host's architecture", () =>
  tell(
    async (story) => {
      const add = (placement, constraints, base) => story.ask("add-machine", { placement, constraints, base });
      await addHost(story, "root@arm", "arm64");
      expect((await add("lxd", "root-disk=8G", "ubuntu@24.04")).warnings).toEqual([]);
      await expect(add("lxd:0", "arch=amd64")).rejects.toThrow("it is arm64, and not amd64");
      expect((await add("lxd:0", "tags=ssd")).warnings).toEqual([expect.stringContaining("whose host is named")]);
    },
    {},
    { machines: "given", bases: ["ubuntu@24.04"], constraints: ["tags"] },
  ));
