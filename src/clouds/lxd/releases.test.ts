/** Where LXD 5.21, LXD 6 and Incus differ from the lab's LXD 5.0, going by their source. */
import { describe, expect, test } from "vitest";
import { LxdCloud } from "./lxd-cloud.ts";
import { serverSettings } from "./shapes.ts";
import { failure, type Route, serverRecord, standIn, started, sync } from "./stand-in.fixture.ts";

const mark = { version: 1, controller: "c", model: "m", machine: "0", attempt: "a", name: "grigri-0" } as const;
const ref = { mark, id: null };
const url = "/1.0/instances/grigri-0";
const volumeMark = { version: 1, controller: "c", model: "m", storage: "data/0", name: "grigri-data-0" } as const;
const volumeRef = { mark: volumeMark, id: "default/grigri-data-0" };
const custom = "/1.0/storage-pools/default/volumes/custom";
const volumeUrl = `${custom}/grigri-data-0`;
const incus = { "GET /1.0": serverRecord({ server: "incus" }) };

function instance(change = {}) {
  const config = { "user.grigri.mark": JSON.stringify(mark), "volatile.last_state.power": "RUNNING" };
  return { name: mark.name, status: "Running", last_used_at: "2026-01-01T00:00:00Z", config, ...change };
}

function volume(change = {}) {
  const config = { "user.grigri.mark": JSON.stringify(volumeMark), "user.grigri.home": "default/default" };
  return { name: volumeMark.name, config, used_by: null, location: "none", ...change };
}

async function open(routes: Record<string, Route>) {
  const server = await standIn({ [`GET ${url}`]: sync(instance()), [`GET ${volumeUrl}`]: sync(volume()), ...routes });
  const cloud = new LxdCloud({ name: "test", type: "lxd", settings: { endpoint: server.endpoint }, credential: null });
  const changes = () => server.asked.filter(({ call }) => !call.startsWith("GET"));
  return { ...server, cloud, changes, sent: () => JSON.parse(changes().at(-1).body) };
}

describe("an instance that a user is stopping is busy, and not one to start again", () => {
  const stopping = (rest) => ({ description: "Stopping instance", status_code: 103, ...rest });
  const ofAll = ({ query }) => ({
    description: "Updating the state of multiple instances",
    status_code: 103,
    ...(query.get("recursion") === "2" && { children: [stopping({ metadata: { entity_url: url } })] }),
  });

  test.each([
    { release: "Incus", operation: () => stopping({ resources: { instances: [url], storage_volumes: null } }) },
    { release: "LXD 6.7", operation: () => stopping({ resources: { instance: [url] } }) },
    { release: "LXD 6.9", operation: () => stopping({ metadata: { entity_url: `${url}?project=p` } }) },
    { release: "LXD 6.9, with --all", operation: ofAll },
  ])("$release", async ({ operation }) => {
    const stopped = instance({ status: "Stopped" });
    const { cloud } = await open({
      "GET /1.0/operations": (asked) => sync({ running: [operation(asked)] }),
      "GET /1.0/instances": sync([stopped]),
      [`GET ${url}`]: sync(stopped),
    });
    expect(await cloud.list("c")).toMatchObject([{ state: "busy" }]);
  });
});

describe("what is hidden is not taken for gone", () => {
  const fineGrained = (
    held,
    refusal = failure(400, "Cannot report entitlements for identities that do not use..."),
  ) => ({
    "GET /1.0": serverRecord({}, ["entities_with_entitlements"]),
    "GET /1.0/projects/default": ({ query }) => {
      const asked = query.get("with-access-entitlements")?.split(",");
      if (asked && !held) return refusal;
      return sync({ access_entitlements: asked?.filter((each) => held.test(each)) });
    },
  });

  test("an identity that may view the project, and not its instances", async () => {
    const { cloud } = await open({ ...fineGrained(/operations|volumes/), [`GET ${url}`]: failure(404, "Not Found") });
    const refusal = { code: "unauthorized", detail: "it lacks can_view_instances" };
    await expect(cloud.list("c")).rejects.toMatchObject(refusal);
    await expect(cloud.remove(ref)).rejects.toMatchObject(refusal);
  });

  test.each([
    { name: "an operator", held: /./ },
    { name: "a plain certificate", held: undefined },
    { name: "a plain certificate on LXD 6.3", held: undefined, refusal: failure(500, "Not fine grained") },
  ])("$name is believed", async ({ held, refusal }) => {
    expect(await (await open(fineGrained(held, refusal))).cloud.list("c")).toEqual([]);
  });

  test("a volume in a pool that the project may no longer use", async () => {
    const { cloud } = await open({
      "GET /1.0/projects/default": sync({ used_by: ["/1.0/profiles/default", `${volumeUrl}?project=default`] }),
      "GET /1.0/storage-pools": sync([]),
      [`GET ${custom}`]: sync([volume()]),
    });
    expect(await cloud.volumes.list("c")).toMatchObject([{ id: volumeRef.id }]);
  });
});

test.each([
  { dhcp: "on", address: "10.0.8.9" },
  { dhcp: "off", address: undefined },
])("a controller settles on a network whose settings are hidden, with DHCP $dhcp", async ({ address }) => {
  const eth0 = { type: "nic", network: "lxdbr0", hwaddr: "aa" };
  const { cloud, sent } = await open({
    [`GET ${url}`]: sync(instance({ expanded_devices: { eth0 } })),
    [`GET ${url}/state`]: sync({
      network: { eth0: { hwaddr: "aa", addresses: [{ family: "inet", scope: "global", address: "10.0.8.9" }] } },
    }),
    "GET /1.0/networks/lxdbr0": sync({ type: "bridge", managed: true, config: {} }),
    "GET /1.0/networks/lxdbr0/state": sync({ addresses: [{ family: "inet", address: "10.0.8.1" }] }),
    [`PATCH ${url}`]: ({ body }) =>
      !address && body.includes("ipv4.address")
        ? failure(500, 'Cannot specify "ipv4.address" when DHCP is disabled')
        : sync({}),
  });
  await cloud.hosting.settle(ref, 17_070);
  expect([sent().config, sent().devices.eth0?.["ipv4.address"]]).toEqual([{ "boot.autostart": "true" }, address]);
});

test("an instance that would take a dependent volume with it is not touched", async () => {
  const data = { type: "disk", pool: "default", source: "theirs", path: "/srv", dependent: "true" };
  const { cloud, changes } = await open({ ...incus, [`GET ${url}`]: sync(instance({ expanded_devices: { data } })) });
  await expect(cloud.remove(ref)).rejects.toMatchObject({
    code: "cloud-refused",
    detail: "default/theirs",
    hint: expect.stringContaining('"incus config device remove grigri-0 data"'),
  });
  expect(changes()).toEqual([]);
});

test.each([
  ["lxd", "lxc delete grigri-0/snap0", "lxc storage volume delete default grigri-data-0/snap0"],
  ["incus", "incus snapshot delete grigri-0 snap0", "incus storage volume snapshot delete default grigri-data-0 snap0"],
])("hints are in the words of %s's own client", async (server, forInstance, forVolume) => {
  const { cloud } = await open({
    "GET /1.0": serverRecord({ server }),
    [`GET ${url}/snapshots`]: sync([`${url}/snapshots/snap0`]),
    [`GET ${volumeUrl}/snapshots`]: sync([`${volumeUrl}/snapshots/snap0`]),
  });
  await expect(cloud.remove(ref)).rejects.toMatchObject({ hint: expect.stringContaining(`"${forInstance}"`) });
  await expect(cloud.volumes.remove(volumeRef)).rejects.toMatchObject({ hint: expect.stringContaining(forVolume) });
});

test("a change keeps a user's description, and sends the user data once", async () => {
  const config = { ...instance().config, "cloud-init.user-data": "seed" };
  const { cloud, sent, changes } = await open({
    [`GET ${url}`]: sync(instance({ description: "mine", config, expanded_config: config })),
    [`GET ${volumeUrl}`]: sync(volume({ description: "mine too" })),
    ...Object.fromEntries([`PATCH ${url}`, `PUT ${url}`, `PATCH ${volumeUrl}`].map((call) => [call, sync({})])),
  });
  await cloud.hosting.annotate(ref, "note");
  expect(sent().description).toBe("mine");
  await cloud.volumes.attach(volumeRef, ref, { location: "/srv", readOnly: false });
  expect([sent().description, changes().at(-1).body.match(/seed/g)]).toEqual(["mine", ["seed"]]);
  await expect(cloud.volumes.release(volumeRef)).rejects.toThrow("its mark is still there");
  expect(sent().description).toBe("mine too");
});

test.each([
  { release: "LXD 6", reply: failure(409, 'Instance "grigri-0" already exists') },
  { release: "Incus 6.0.4", reply: started("op") },
])("a create that is sent again finds its own instance, on $release", async ({ reply }) => {
  const err = 'Failed to create "instances" entry: UNIQUE constraint failed: instances.project_id, instances.name';
  const { cloud } = await open({
    "POST /1.0/instances": reply,
    "GET /1.0/operations/op/wait": sync({ status_code: 400, err }),
  });
  expect(await cloud.create({ mark, base: "debian@12", constraints: {}, seed: "", script: "" })).toMatchObject({
    mark,
  });
});

test.each([
  { left: failure(404, "Storage volume not found"), code: "cloud-refused" },
  { left: sync(volume()), code: "cloud-failed" },
])("a volume whose operation fails is $code, by what is left", async ({ left, code }) => {
  const { cloud } = await open({
    "GET /1.0/storage-pools": sync([{ name: "default" }]),
    [`POST ${custom}`]: started("op"),
    "GET /1.0/operations/op/wait": failure(500, "out of space"),
    "GET /1.0/operations/op": sync({ status_code: 400, err: "out of space" }),
    [`GET ${volumeUrl}`]: left,
  });
  const spec = { mark: volumeMark, kind: "filesystem", size: 64, attributes: {}, settings: {} } as const;
  await expect(cloud.volumes.create(spec)).rejects.toMatchObject({ code, detail: "out of space" });
});

test.each([
  { words: "Cluster member is evacuated", code: "cloud-failed" },
  { words: "Cannot start instances in a standby replica project", code: "cloud-failed" },
  { words: "Forbidden", code: "unauthorized" },
])("a 403 that says $words is $code", async ({ words, code }) => {
  const { cloud } = await open({
    [`GET ${url}`]: sync(instance({ status: "Stopped" })),
    [`PUT ${url}/state`]: failure(403, words),
  });
  await expect(cloud.start(ref)).rejects.toMatchObject({ code, detail: words });
});

test("a virtual machine's evidence has QEMU's log", async () => {
  const { cloud } = await open({
    [`GET ${url}/console`]: failure(500, "Instance is not container type"),
    [`GET ${url}/logs/qemu.log`]: (_, response) => void response.end("no KVM"),
  });
  expect(await cloud.evidence(ref)).toEqual({ "QEMU log": "no KVM" });
});

test("a server's own settings need not be text", () => {
  const config = { "core.trust_password": true };
  expect(serverSettings({ config })).toEqual({ config });
});
