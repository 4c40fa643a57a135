/** Spaces, named machines, added hosts, and instances that fail. */
import { expect, test } from "vitest";
import { addHost, tell } from "./story.ts";

const space = (name, cidr) => ({ id: name, name, subnets: [{ id: "1", cidr, vlan: 0 }] });
const spaces = [space("public", "10.0.0.0/16"), space("storage", "10.1.0.0/16"), space("far", "10.2.0.0/16")];
const rack = { spaces, machines: "named", constraints: ["mem", "spaces"] };
const modelOf = (site) => site.running.controller.engine.state.world.models().find(({ row }) => row.name === "m");

function recordCreates(site) {
  const specs = [];
  const { creating } = site.cloud.events;
  site.cloud.events.creating = (spec) => [specs.push(spec), creating(spec)];
  return specs;
}

test("bindings choose the machine and the address that a relation is given", () =>
  tell(
    async ({ site, ask, run, deploy }) => {
      const specs = recordCreates(site);
      await deploy("db", { bindings: { out: "storage" }, to: ["node7"] });
      expect(specs).toMatchObject([{ placement: "node7", constraints: { spaces: ["public", "storage"] } }]);
      await deploy("web");
      await run("integrate", { ends: ["db:out", "web:in"] });
      const addressOf = (unit) => modelOf(site).bags.get(`2 ${unit}`).data["ingress-address"];
      expect([addressOf("db/0"), addressOf("web/0")]).toEqual(["10.1.0.2", "10.0.0.3"]);

      await run("bind", { application: "web", bindings: { in: "storage" } });
      expect(addressOf("web/0")).toBe("10.1.0.3");
      expect((await ask("status")).status.applications.web["endpoint-bindings"]).toMatchObject({
        in: "storage",
        out: "public",
      });
      await expect(ask("bind", { application: "web", bindings: { in: "far" } })).rejects.toThrow(
        'no address in space "far"',
      );
      await expect(deploy("x", { bindings: { "": "storag" } })).rejects.toMatchObject({
        hint: expect.stringContaining('"storage"'),
      });
      await expect(deploy("x", { constraints: "spaces=^public" })).rejects.toThrow('without space "public"');
      await expect(ask("set-model-config", { set: { "default-space": "publik" } })).rejects.toThrow('"publik"');
      await run("replace-machine", { machine: "1", force: true });
      expect(specs.at(-1).constraints.spaces).toEqual(["public", "storage"]);
      await expect(deploy("x", { to: ["node7"] })).rejects.toThrow("node7 is already machine 0");
    },
    { "default-space": "public" },
    rack,
  ));

test("a cloud with a single network warns of bindings", () =>
  tell(async ({ deploy }) => {
    const { warnings } = await deploy("db", { bindings: { out: "storage" } });
    expect(warnings).toEqual(['bindings have no effect on cloud "sim", which has a single network']);
  }));

test("a failed instance has its evidence logged before it goes, and is avoided by every machine", () =>
  tell(async ({ site, ask, run }) => {
    const specs = recordCreates(site);
    site.cloud.imageBroken = true;
    await ask("add-machine");
    await site.scheduler.sleep(120_000);
    const { message } = (await ask("status")).status.machines[0]["machine-status"];
    expect(message).toMatch(/grigri.evidence" shows the evidence; 3 instances in a row/);
    const events = site.scheduler.trace.flatMap(
      (line) => /boot log: cloud-init failed|cloud: remove grigri/.exec(line) ?? [],
    );
    expect(events.slice(0, 2)).toEqual(["boot log: cloud-init failed", "cloud: remove grigri"]);

    site.cloud.imageBroken = false;
    await ask("add-machine");
    await run("retry-provisioning", { machines: ["0"] });
    expect(specs.map(({ avoid }) => avoid.length)).toEqual([0, 1, 2, 3, 3]);
  }));

test("a cloud that makes no machines uses free added hosts, and removal takes grigri off each that answers", () =>
  tell(
    async (story) => {
      const { site, ask, run, deploy } = story;
      await expect(deploy("db")).rejects.toThrow("cannot make machines, and no free host has debian@12");
      const [near, far] = [await addHost(story, "root@near"), await addHost(story, "root@far")];
      await deploy("db", { units: 2 });
      await expect(ask("add-unit", { application: "db" })).rejects.toThrow("no free host");
      await expect(ask("replace-machine", { machine: "0", force: true })).rejects.toThrow("added by hand");
      await run("remove-application", { applications: ["db"] });
      expect((await ask("status")).status.machines[1]["instance-id"]).toBe("manual:root@far");

      far.host.state = "stopped";
      far.machine.halt();
      await site.scheduler.sleep(2000);
      await expect(ask("retry-provisioning", { machines: ["1"] })).rejects.toThrow("added by hand");
      await ask("remove-machine", { machines: ["0", "1"] });
      await site.scheduler.sleep(15_000);
      expect([near.machine.isUninstalled, modelOf(site).machines.keys()]).toEqual([true, ["1"]]);
      expect((await ask("why", { entity: "1" })).chains[0].at(-1).next).toContain("--force");
      expect((await run("remove-machine", { machines: ["1"], force: true })).warnings).toEqual([
        expect.stringMatching(/still be on root@far.*remove-grigri-services/),
      ]);
      expect(modelOf(site).machines.size).toBe(0);
    },
    {},
    { machines: "given" },
  ));
