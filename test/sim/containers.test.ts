import { expect, test } from "vitest";
import { charmSha256 } from "./charm.ts";
import { tell } from "./story.ts";

const containersOf = (site) => [...site.containers.servers.values()].flatMap(({ instances }) => [...instances.keys()]);
const hostsOf = (site) => [...site.cloud.instances.values()].filter(({ mark }) => !mark?.role);
const machinesOf = async (ask) =>
  Object.entries((await ask("status")).status.machines).flatMap(([id, { containers = {} }]) => [
    id,
    ...Object.keys(containers),
  ]);

test("containers are made on their hosts, warn of NAT, and take a host that was made for them along", () =>
  tell(async ({ site, ask, run, deploy }) => {
    await deploy("db");
    await deploy("web", { units: 2, to: ["lxd:0", "lxd"] });
    expect(await machinesOf(ask)).toEqual(["0", "0/lxd/0", "1", "1/lxd/0"]);
    expect((await run("integrate", { ends: ["db:out", "web:in"] })).warnings).toEqual([
      '"web" is in a container behind NAT, so units of "db" on other machines cannot reach it',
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
    await run("deploy-bundle", { bundle, charms: { "/c": charmSha256 } });
    expect(await machinesOf(ask)).toEqual(["0", "0/lxd/0", "1", "1/lxd/0", "1/lxd/1"]);
    expect((await run("deploy-bundle", { bundle, charms: { "/c": charmSha256 } })).changes).toEqual([]);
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
