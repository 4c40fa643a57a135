/** A controller whose disk is full or slow. */
import { expect, test } from "vitest";
import { charmSha256 } from "./charm.ts";
import { tell } from "./story.ts";

const minute = 60_000;
const modelOf = (site) => site.running.controller.engine.state.world.models().find(({ row }) => row.name === "m");
const hooksSince = (site, mark) => site.scheduler.trace.slice(mark).filter((line) => line.includes(" hook: web/"));
const configure = { application: "web", set: { value: "1" } };
const full = { code: "storage-failed", message: expect.stringContaining("disk is full") };

test("a user cannot pass a cap", () =>
  tell(async ({ ask }) => {
    const pool = (n) => ask("create-storage-pool", { name: `p${n}`, provider: "loop" });
    await Promise.all(Array.from({ length: 1000 }, (_, n) => pool(n)));
    await expect(pool(1000)).rejects.toMatchObject({ code: "too-large" });
  }));

test("with little room, only removals are accepted, and only their hooks run", () =>
  tell(async ({ site, ask, run, deploy }) => {
    await deploy("web");
    await deploy("db");
    await deploy("cache");
    await run("integrate", { ends: ["db:out", "cache:in"] });
    site.disk.shortage = "scarce";
    await expect(ask("set-config", configure)).rejects.toMatchObject(full);
    await expect(ask("deploy", { application: "more", charm: charmSha256 })).rejects.toMatchObject(full);
    const mark = site.scheduler.trace.length;
    await ask("remove-application", { applications: ["db"] });
    await site.scheduler.sleep(61 * minute);
    expect([modelOf(site).applications.keys(), hooksSince(site, mark)]).toEqual([["web", "cache"], []]);

    site.disk.shortage = undefined;
    // The checker does not know that these units are about to look again by themselves.
    await ask("set-model-config", { set: { "extra-info": "wake" } });
    await site.scheduler.sleep(15_000);
    expect(hooksSince(site, mark)).toEqual([expect.stringContaining("update-status")]);
    await run("set-config", configure);
  }));

test("with none, status answers, and a running hook waits and then counts", () =>
  tell(async ({ site, ask, deploy }) => {
    await deploy("web");
    const { controller } = site.running;
    site.script = async (_, host) => {
      site.disk.shortage = "none";
      const { code } = await host.tool("status-set", ["blocked", "saved"], {});
      if (code !== 0) throw new Error("refused");
    };
    await ask("set-config", configure);
    await site.scheduler.sleep(minute);
    const { commits } = site.disk;
    await expect(ask("remove-application", { applications: ["web"] })).rejects.toMatchObject(full);
    expect(JSON.stringify(await ask("status"))).not.toContain("saved");
    expect(site.disk.commits).toBe(commits);

    site.disk.shortage = undefined;
    await site.scheduler.sleep(15_000);
    expect(modelOf(site).units.need("web/0")).toMatchObject({ failure: null, workload: { message: "saved" } });
    expect(site.running.controller).toBe(controller);
  }));

test("commits that outlast every deadline change no leader, and fail no hook", () =>
  tell(async ({ site, ask, run, deploy }) => {
    await deploy("web", { units: 3 });
    const { leader, term } = modelOf(site).applications.need("web");
    const instances = [...site.cloud.instances.keys()];
    site.disk.slowMs = minute;
    const accepted = ask("set-config", configure);
    // Its hello is then answered too late, again and again.
    await site.scheduler.sleep(1000);
    site.machines.get(modelOf(site).machines.need(modelOf(site).units.need(leader).machine).instance).agent.crash();
    await accepted;
    await site.scheduler.sleep(10 * minute);
    site.disk.slowMs = 0;
    await run("set-config", { application: "web", set: { value: "2" } });
    expect(modelOf(site).applications.need("web")).toMatchObject({ leader, term });
    expect([...site.cloud.instances.keys()]).toEqual(instances);
    expect(site.scheduler.trace.filter((line) => line.includes("failed"))).toEqual([]);
  }));
