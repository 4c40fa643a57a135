import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { openCloud } from "../../src/clouds/registry.ts";
import { volumeContract } from "../contract/volume-contract.ts";
import type { Model } from "../e2e/harness/model.ts";
import { deployWithStores } from "../e2e/harness/storing-charm.ts";
import { lab } from "./lab.ts";
import { env, LxdRig, query } from "./lxd-rig.ts";
import { allActive, containers, labBase, Scene } from "./lxd-scene.ts";

const refused = { code: "cloud-refused" };
const takeSnapshot = (await lab.env()).LXD_LAB_SERVER === "incus" ? ["snapshot", "create"] : ["snapshot"];
const volumeCommand = (...args: string[]) => lab.lxc("storage", "volume", ...args);

/** As `POOL/NAME`, with their settings. */
async function customVolumes(): Promise<Record<string, Record<string, string>>> {
  const found = {};
  for (const { name: pool } of await query("/1.0/storage-pools?recursion=1")) {
    for (const { name, config } of await query(`/1.0/storage-pools/${pool}/volumes/custom?recursion=1`)) {
      if (!name.includes("/")) found[`${pool}/${name}`] = config;
    }
  }
  return found;
}

async function deleteVolumes(): Promise<void> {
  for (const id of Object.keys(await customVolumes())) await volumeCommand("delete", ...id.split("/"));
}

beforeAll(() => lab.up());

volumeContract("LXD", () => {
  const rig = new LxdRig();
  return {
    cloud: rig.cloud,
    base: "debian@12",
    tearDown: () => rig.tearDown().then(deleteVolumes),
    user: {
      addVolume: (name) => volumeCommand("create", "default", name).then(() => `default/${name}`),
      exists: async (name) => `default/${name}` in (await customVolumes()),
      copy: async ({ id }, name) => void (await volumeCommand("copy", id, `default/${name}`)),
      snapshot: ({ mark }) => volumeCommand(...takeSnapshot, "default", mark.name, "monday").then(() => "monday"),
    },
  };
});

describe("LXD's own ways", () => {
  const rig = new LxdRig();
  const { volumes } = rig.cloud;
  let made = 0;

  async function create(attributes = {}, on = volumes) {
    const name = `grigri-data-${made++}`;
    const mark = { version: 1, controller: rig.controller, model: "m", storage: "data/0", name } as const;
    const spec = { mark, kind: "filesystem", size: 64, attributes, zone: null, settings: {} } as const;
    const { id } = await on.create(spec);
    expect(await on.create(spec)).toEqual({ id });
    return { mark, id };
  }

  beforeAll(() => lab.lxc("storage", "create", "spare", "dir"));
  afterEach(async () => {
    await rig.tearDown();
    await deleteVolumes();
  });
  afterAll(() => lab.lxc("storage", "delete", "spare"));

  test("a volume goes in the pool that is asked for, and a copy of the same name elsewhere is not ours", async () => {
    await expect(create({ "lxd-pool": "spar" })).rejects.toMatchObject({
      ...refused,
      hint: expect.stringContaining("spare"),
    });
    const volume = await create({ "lxd-pool": "spare" });
    const { name } = volume.mark;
    await volumeCommand("copy", volume.id, `default/${name}`);
    const listed = await volumes.list(rig.controller);
    expect(listed.map(({ id, mark, size }) => `${id} ${size} ${mark.name === name}`).sort()).toEqual([
      `default/${name} 64 false`,
      `spare/${name} 64 true`,
    ]);
    await expect(volumes.remove({ ...volume, id: `default/${name}` })).rejects.toMatchObject({ code: "not-ours" });

    await volumeCommand("set", "spare", name, "user.grigri.mark={");
    await expect(volumes.list(rig.controller)).rejects.toThrow(`cannot read the mark of volume spare/${name}`);
  });

  test("several volumes attach to one instance at once, and stay when it is released", async () => {
    const [instance, ...several] = await Promise.all([rig.create(), create(), create(), create()]);
    const inside = (script: string) => rig.lxc("exec", instance.mark.name, "--", "sh", "-c", script);
    await rig.cloud.start(instance);
    const amongUnits = { location: "/var/lib/juju/agents/unit-a-0/data", readOnly: false };
    await expect(volumes.attach(several[0], instance, amongUnits)).rejects.toMatchObject(refused);
    await Promise.all(
      several.map((each, n) => volumes.attach(each, instance, { location: `/srv/${n}`, readOnly: n === 2 })),
    );
    expect(await inside("for n in 0 1 2; do findmnt -no options /srv/$n | cut -c1-2; done")).toBe("rw\nrw\nro");
    await volumes.detach(several[0], instance);
    await expect(inside("mountpoint /srv/0")).rejects.toThrow();

    await rig.cloud.release(instance);
    await volumes.release(several[1]);
    await inside("mountpoint /srv/1");
    expect((await volumes.list(rig.controller)).map(({ attachedTo }) => attachedTo)).toEqual([
      [],
      [instance.mark.name],
    ]);
  });

  test("each request is traced, in a project with volumes of its own", async () => {
    await lab.lxc("project", "create", "apart", "-c", "features.images=false", "-c", "features.profiles=false");
    const lines = [];
    const place = {
      name: "lab",
      type: "lxd",
      settings: { endpoint: env.LXD_SOCKET, project: "apart" },
      credential: null,
    };
    const apart = openCloud(place, (line) => lines.push(line)).volumes;
    const volume = await create({}, apart);
    expect(await volumes.list(rig.controller)).toEqual([]);
    expect(await apart.list(rig.controller)).toMatchObject([volume]);
    await apart.remove(volume);
    await lab.lxc("project", "delete", "apart");
    expect(lines.at(-1)).toMatch(
      /^DELETE \/1.0\/storage-pools\/default\/volumes\/custom\/grigri-\S+=apart: 200 in \d+ ms$/,
    );
  });
});

test("data follows a volume from unit to unit, and no teardown takes it without a word", async () => {
  const scene = await Scene.open();
  onTestFinished(() => scene.close().finally(deleteVolumes));
  await scene.run("bootstrap", "localhost", "keeper", ...labBase);
  const stores = { data: { type: "filesystem", location: "/srv/data" }, cache: { type: "filesystem" } };
  const script = `
    on data-storage-attached eval 'echo "$JUJU_UNIT_NAME" >>/srv/data/owners'
    on start status-set active "$(cat /srv/data/owners | xargs)"`;
  const flags = ["--storage", "data=lxd,32M", "--storage", "cache=rootfs"];
  const owners = async (model: Model, unit: string) => (await model.unit(unit))["workload-status"].message;
  const demandsWord = { status: 1, stderr: expect.stringMatching(/--destroy-storage.*--release-storage/s) };

  const work = await scene.addModel("work");
  await deployWithStores(work, "db", { stores, script }, ...flags);
  await allActive(work, 1);
  const [[id, config]] = Object.entries(await customVolumes());
  const { storage } = JSON.parse(config["user.grigri.mark"]);
  await work.settle("remove-unit", "db/0", "--no-prompt");
  await work.run("add-unit", "db", "--attach-storage", storage);
  await allActive(work, 1);
  expect(await owners(work, "db/1")).toBe("db/0 db/1");

  expect(await scene.attempt(["destroy-model", "work", "--no-prompt"])).toMatchObject(demandsWord);
  await scene.run("destroy-model", "work", "--no-prompt", "--release-storage");
  expect(Object.keys(await customVolumes())).toEqual([id]);
  expect(Object.keys((await customVolumes())[id]).filter((key) => key.startsWith("user."))).toEqual([]);

  const later = await scene.addModel("later");
  await later.settle("import-filesystem", "lxd", id, "data");
  // With the controller gone, only the marks can say that there is storage.
  const [controller] = await containers();
  await lab.lxc("stop", "--force", controller.name);
  expect(await scene.attempt(["kill-controller", "keeper", "--no-prompt"])).toMatchObject(demandsWord);
  await volumeCommand("create", "default", "bystander");
  await scene.run("kill-controller", "keeper", "--no-prompt", "--destroy-storage");
  expect([await containers(), Object.keys(await customVolumes())]).toEqual([[], ["default/bystander"]]);
});
