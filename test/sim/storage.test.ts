import { expect, test } from "vitest";
import { charmSha256 } from "./charm.ts";
import { tell } from "./story.ts";

const onVolume = { storage: { data: "2G" } };
const hooksOf = (site, unit) => site.scheduler.trace.flatMap((line) => line.match(`hook: ${unit} (\\S+)`)?.[1] ?? []);
const volumesOf = (site) => [...site.cloud.volumes.volumes.values()];
const statusOf = async (ask, id) => (await ask("storage")).storage?.[id]?.status;

test("a volume is attached before install, outlives its unit, and goes on to another", () =>
  tell(async ({ site, ask, run, deploy }) => {
    await deploy("db", onVolume);
    const [volume] = volumesOf(site);
    await run("remove-unit", { units: ["db/0"] });
    const hooks = hooksOf(site, "db/0");
    expect([hooks.slice(0, 2), hooks.slice(-3)]).toEqual([
      ["data-storage-attached", "install"],
      ["data-storage-detaching", "stop", "remove"],
    ]);
    expect(await statusOf(ask, "data/0")).toMatchObject({ current: "detached" });

    await run("add-unit", { application: "db", attachStorage: ["data/0"] });
    expect(volumesOf(site)).toEqual([volume]);
    expect((await ask("storage")).filesystems).toMatchObject({
      0: {
        "provider-id": volume.id,
        size: 2048,
        attachments: { units: { "db/1": { location: "/var/lib/juju/storage/data/0" } } },
      },
    });
    await run("remove-unit", { units: ["db/1"], destroyStorage: true });
    expect([volumesOf(site), await ask("storage")]).toEqual([[], {}]);
  }));

test("a replaced machine gets the same volume", () =>
  tell(async ({ site, run, deploy }) => {
    await deploy("db", onVolume);
    const before = { ...volumesOf(site)[0] };
    await run("replace-machine", { machine: "0", force: true });
    expect(volumesOf(site)).toEqual([{ ...before, attachedTo: [...site.cloud.instances.values()].at(-1).id }]);
    expect(volumesOf(site)[0].attachedTo).not.toBe(before.attachedTo);
  }));

test("a volume that held data and vanished is reported, and not made again", () =>
  tell(async ({ site, ask, deploy }) => {
    await deploy("db", onVolume);
    site.cloud.volumes.volumes.clear();
    await site.scheduler.sleep(600_000);
    expect(await statusOf(ask, "data/0")).toMatchObject({
      current: "error",
      message: expect.stringContaining("vanished"),
    });
    expect(volumesOf(site)).toEqual([]);
  }));

test("no teardown begins without a word on the volumes, and a released one can be imported", () =>
  tell(async ({ site, ask, run, deploy }) => {
    await deploy("db", { ...onVolume, trust: true });
    const refusal = { code: "has-storage" };
    await expect(ask("destroy-model")).rejects.toMatchObject(refusal);
    await expect(ask("destroy-controller", { destroyAllModels: true, force: true })).rejects.toMatchObject(refusal);
    await expect(site.sweep(undefined)).rejects.toMatchObject(refusal);
    expect([...site.cloud.instances.values()].map(({ state }) => state)).toEqual(["running", "running"]);

    const { uuid } = await ask("destroy-model", { storage: "release" });
    const { notes } = await site.watch("watch-removal", { model: uuid }, 600_000);
    const [{ id, mark }] = volumesOf(site);
    expect(mark).toBeNull();
    expect(notes).toEqual([expect.stringContaining("resources of its own"), expect.stringContaining(id)]);

    await site.call("add-model", { name: "m" });
    await expect(ask("import-filesystem", { pool: "sim", source: "none", store: "data" })).rejects.toThrow(
      "cannot be imported",
    );
    await run("import-filesystem", { pool: "sim", source: id, store: "data" });
    await deploy("db", { ...onVolume, attachStorage: ["data/1"] });
    expect(volumesOf(site)).toMatchObject([{ id, attachedTo: expect.any(String) }]);
  }));

test("refusals change nothing, and name the way on", () =>
  tell(async ({ ask, deploy }) => {
    await deploy("db", { storage: { data: "rootfs" } });
    await ask("create-storage-pool", { name: "fast", provider: "sim" });
    await deploy("web", { storage: { data: "fast" } });
    const before = await ask("storage");
    for (const [name, params, message] of [
      ["detach-storage", { ids: ["data/0"] }, "lives on its machine"],
      ["detach-storage", { ids: ["data/1"], unit: "db/0" }, "is attached to web/0, not db/0"],
      ["update-storage-pool", { name: "fast", provider: "tmpfs" }, "cannot change its provider"],
      ["remove-storage", { ids: ["data/1"] }, "is attached to web/0"],
      ["remove-storage", { ids: ["data/0"], force: true, destroy: false }, "cannot be kept"],
      ["attach-storage", { unit: "db/0", ids: ["data/1"] }, "is attached to web/0"],
      ["add-storage", { unit: "db/0", storage: { dada: "" } }, '"dada" not found'],
      ["add-storage", { unit: "db/0", storage: { data: "slow" } }, '"slow" not found'],
      ["add-storage", { unit: "db/0", storage: { data: "300" } }, "cannot have 301 instances"],
      ["create-storage-pool", { name: "odd", provider: "sim", attributes: { colour: "red" } }, 'no setting "colour"'],
      ["remove-storage-pool", { name: "fast" }, "in use by web, data/1"],
      ["remove-storage-pool", { name: "loop" }, "built in"],
    ])
      await expect(ask(name, params), name).rejects.toThrow(message);
    expect(await ask("storage")).toEqual(before);
  }));

test("an import whose reply is lost gives the volume back, so that no teardown deletes it", () =>
  tell(async ({ site, ask, run, deploy }) => {
    await deploy("db", onVolume);
    await site.scheduler.sleep(60_000);
    const theirs = site.cloud.volumes.add("theirs", null);
    site.cloud.nextMishap = { call: "claim", is: "land late" };
    await expect(ask("import-filesystem", { pool: "sim", source: theirs.id, store: "data" })).rejects.toThrow("reset");
    await site.scheduler.sleep(60_000);
    await run("status");
    expect(theirs.mark).toBeNull();
  }));

test("--abandon abandons nothing on a cloud that works", () =>
  tell(
    async ({ site, ask, deploy }) => {
      for (let round = 0; round < 5; round++) {
        await deploy("db", onVolume);
        await site.scheduler.sleep(60_000);
        const { uuid } = await ask("destroy-model", { abandon: true, storage: "destroy" });
        const { abandoned } = await site.watch("watch-removal", { model: uuid }, 600_000);
        expect([abandoned, volumesOf(site)]).toEqual([[], []]);
        await site.call("add-model", { name: "m", config: { "firewall-mode": "none" } });
      }
    },
    { "firewall-mode": "none" },
  ));

test("--abandon ends on a cloud that is gone, though a machine was to be kept", () =>
  tell(async ({ site, ask, deploy }) => {
    await deploy("db", onVolume);
    site.cloud.reachable = false;
    await ask("remove-machine", { machines: ["0"], force: true, keepInstance: true });
    const { uuid } = await ask("destroy-model", { abandon: true, storage: "release" });
    const last = await site.watch("watch-removal", { model: uuid }, 600_000);
    expect(last?.abandoned.map((line) => line.split(" ")[0])).toEqual(["instance", "volume", "security", "anything"]);
  }));

test("storage whose attached hook has failed is not taken away until that hook is settled", () =>
  tell(async ({ site, ask, run, deploy }) => {
    await deploy("db");
    await run("set-model-config", { set: { "automatically-retry-hooks": "false" } });
    site.hookFailures = 1;
    await ask("add-storage", { unit: "db/0", storage: { data: "sim" } });
    await site.scheduler.sleep(20_000);
    await ask("detach-storage", { ids: ["data/0"] });
    await site.scheduler.sleep(20_000);
    expect(volumesOf(site)[0].attachedTo).not.toBeNull();
    site.hookFailures = 0;
    await run("resolved", { all: true });
    expect([hooksOf(site, "db/0").at(-1), volumesOf(site)[0].attachedTo]).toEqual(["data-storage-detaching", null]);
  }));

test("a sweep ends on a cloud that has no volume service", () =>
  tell(async ({ site, deploy }) => {
    await deploy("web");
    site.cloud.volumes.offered = false;
    expect(await site.sweep(undefined)).toMatchObject({ leftovers: [] });
    expect(site.cloud.instances.size).toBe(0);
  }));

test("an attachment that the cloud keeps accepting and dropping is reported, and tried less often", () =>
  tell(async ({ site, ask, run }) => {
    const { volumes } = site.cloud;
    volumes.dropsAttachments = true;
    await ask("deploy", { application: "db", charm: charmSha256, ...onVolume });
    await site.scheduler.sleep(600_000);
    expect(await statusOf(ask, "data/0")).toMatchObject({
      current: "error",
      message: expect.stringContaining("to no effect"),
    });
    expect(volumes.writes).toBeLessThan(15);
    volumes.dropsAttachments = false;
    await site.scheduler.sleep(90_000);
    await run("status");
  }));
