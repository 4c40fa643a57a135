/** A machine's own LXD, through its agent's code, against a stand-in server. The lab has the real one. */
import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { parseConstraints } from "../../src/charm/constraints.ts";
import { failure, standIn, sync } from "../../src/clouds/lxd/stand-in.fixture.ts";
import { mostPackedBytes } from "../../src/host/lxd-errand.ts";
import { containerHost, containerSpec, MemoryDevices } from "./container-host.ts";

const spec = containerSpec(0);
const { mark } = spec;
const ref = { mark, id: null };
const links = [
  { bridge: "br-a", mac: "00:16:3e:00:00:01", address: "10.1.0.9/24", gateway: "10.1.0.1", nameservers: ["10.1.0.2"] },
  { bridge: "br-b", mac: "00:16:3e:00:00:02", address: "fd00::9/64", gateway: "fd00::1", nameservers: [] },
];

function record(own = mark) {
  const config = { "user.grigri.mark": JSON.stringify(own), "volatile.uuid": "u" };
  return { name: own.name, status: "Running", location: "none", config };
}

async function open(routes = {}, devices = undefined) {
  const server = await standIn({
    "GET /1.0/storage-pools": sync([{ name: "theirs" }]),
    "POST /1.0/instances": sync({}),
    [`GET /1.0/instances/${mark.name}`]: sync(record()),
    ...routes,
  });
  const changes = () => server.asked.filter(({ call }) => !call.startsWith("GET"));
  const sent = (wanted) => JSON.parse(changes().findLast(({ call }) => call === wanted).body);
  return { ...server, ...containerHost(server.endpoint, devices), changes, sent };
}

describe("what counts as no containers", () => {
  test("a host with no LXD has none, has a capacity, and is left as it is", async () => {
    const { cloud, root } = containerHost();
    expect(await cloud.list("c")).toEqual([]);
    await cloud.remove(ref);
    await cloud.removeShared({ controller: "c" });
    expect((await cloud.capacity()).freeMemory).toBeGreaterThan(0);
    await expect(cloud.create(spec)).rejects.toMatchObject({
      code: "cloud-refused",
      message: expect.stringContaining("only a folder"),
    });
    expect(readdirSync(join(root, "var/lib"))).toEqual(["juju"]);
  });

  test("an LXD that is stopped is an error", async () => {
    const { cloud, root } = containerHost();
    mkdirSync(join(root, "var/snap/lxd/common/lxd/database"), { recursive: true });
    await expect(cloud.list("c")).rejects.toMatchObject({ hint: expect.stringContaining("snap start lxd") });
  });

  test("a second LXD that is installed later does not hide the first", async () => {
    const { cloud, plant } = await open({ "GET /1.0/instances": sync([record()]) });
    await cloud.create(spec);
    plant("var/snap/lxd/common/lxd", (await standIn({})).endpoint);
    expect(await cloud.list("c")).toMatchObject([{ mark }]);
  });

  test("instances that are not this host's containers are not its business", async () => {
    const others = [{ machine: "3" }, { machine: "30/lxd/0" }, { model: "other" }];
    const records = others.map((change, index) => record({ ...mark, ...change, name: `grigri-${index}` }));
    const { cloud } = await open({ "GET /1.0/instances": sync([...records, record()]) });
    expect(await cloud.list("c")).toMatchObject([{ mark }]);
  });

  test.each([undefined, 7, { status: 200, headers: {}, body: "bm90IGd6aXA=" }])("%j is no list", async (answer) => {
    const { cloud, host } = containerHost();
    host.ask = async () => answer;
    await expect(cloud.list("c")).rejects.toMatchObject({ code: "cloud-failed" });
  });
});

test("a reply that would not fit in a message is refused, and a long list fits", async () => {
  const long = { ...record(), description: "user data ".repeat(2 * 2 ** 20) };
  const { cloud } = await open({
    "GET /1.0/instances": sync([long]),
    [`GET /1.0/instances/${mark.name}/files`]: (_, response) => void response.end(randomBytes(mostPackedBytes + 1)),
  });
  expect(await cloud.list("c")).toHaveLength(1);
  await expect(cloud.readFile(ref, "/noise")).rejects.toMatchObject({ code: "too-large" });
});

test("an agent that never answers costs a deadline", async () => {
  const { cloud, host } = containerHost();
  host.ask = () => new Promise(() => {});
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const outcome = cloud.capacity().catch((error) => error);
  await vi.advanceTimersByTimeAsync(20_000);
  expect(await outcome).toMatchObject({ code: "timeout", message: expect.stringContaining("machine 3") });
});

describe("create", () => {
  test("changes nothing else on an LXD that is in use, and drops what is meant for the host's cloud", async () => {
    const { cloud, changes, sent } = await open();
    await cloud.create({
      ...spec,
      base: "ubuntu@24.04",
      zone: "az1",
      constraints: parseConstraints("mem=1G instance-type=m1.small root-disk-source=volume image-id=9f zones=az1"),
      settings: { "http-proxy": "http://p", "image-metadata-url": "https://hosts", "container-image-stream": "daily" },
    });
    expect(changes()).toHaveLength(1);
    const { source, config, devices, instance_type } = sent("POST /1.0/instances");
    expect([source.server, config["limits.memory"], devices, instance_type]).toEqual([
      "https://cloud-images.ubuntu.com/daily/",
      "1024MiB",
      {},
      undefined,
    ]);
  });

  async function fresh(devices = undefined) {
    const state = { config: {}, devices: {}, pools: [], networks: [] };
    const merge = (key) => (asked) => sync(Object.assign(state[key], JSON.parse(asked.body)[key]));
    const add = (key) => (asked) => sync(state[key].push({ ...JSON.parse(asked.body), managed: true }));
    const server = await open(
      {
        "PATCH /1.0": merge("config"),
        "GET /1.0/profiles/default": () => sync({ devices: state.devices }),
        "PATCH /1.0/profiles/default": merge("devices"),
        "GET /1.0/storage-pools": () => sync(state.pools),
        "POST /1.0/storage-pools": add("pools"),
        "GET /1.0/networks": () => sync(state.networks),
        "POST /1.0/networks": add("networks"),
      },
      devices,
    );
    server.routes["GET /1.0"].metadata.config = state.config;
    return { ...server, state };
  }

  test("sets a new LXD up once, goes on after a failure, and keeps its proxies up to date", async () => {
    const { cloud, routes, state } = await fresh();
    const works = routes["POST /1.0/networks"];
    routes["POST /1.0/networks"] = failure(500, "Failed to automatically find an unused IPv4 subnet");
    await expect(cloud.create(spec)).rejects.toMatchObject({
      code: "cloud-refused",
      hint: expect.stringContaining("lxc network create lxdbr0"),
    });
    routes["POST /1.0/networks"] = works;
    const proxied = { ...spec, settings: { "https-proxy": "http://p:3128", "no-proxy": "mirror" } };
    await Promise.all([cloud.create(proxied), cloud.create(proxied)]);
    expect(state).toMatchObject({
      config: { "core.proxy_https": "http://p:3128", "core.proxy_ignore_hosts": "mirror" },
      pools: [{ name: "default" }],
      networks: [{ name: "lxdbr0", config: { "ipv4.nat": "true" } }],
      devices: { root: { pool: "default" }, eth0: { network: "lxdbr0" } },
    });
    await cloud.create(spec);
    expect(state.config["core.proxy_https"]).toBe("");
  });

  test.each([
    { settings: {}, bridges: 0, registered: 1, outcome: "made" },
    { settings: { "container-networking-method": "local" }, bridges: 1, registered: 0, outcome: "made" },
    { settings: { "disable-network-management": "true" }, bridges: 0, registered: 0, outcome: "has no network" },
  ])("on a cloud that bridges, with $settings", async ({ settings, bridges, registered, outcome }) => {
    const devices = new MemoryDevices(links);
    const { cloud, state } = await fresh(devices);
    const made = cloud.create({ ...spec, settings }).then(() => "made", String);
    expect(await made).toContain(outcome);
    expect([state.networks.length, devices.held.size]).toEqual([bridges, registered]);
  });
});

describe("a device", () => {
  const absent = { [`GET /1.0/instances/${mark.name}`]: failure(404, "not found") };

  test("gives the container a NIC for each link, in place of the profile's, and one default route", async () => {
    const devices = new MemoryDevices(links);
    const profile = { root: { type: "disk", path: "/" }, nat: { type: "nic", network: "lxdbr0" } };
    const { cloud, sent } = await open({ "GET /1.0/profiles/default": sync({ devices: profile }) }, devices);
    await cloud.create({ ...spec, constraints: parseConstraints("spaces=a,^dmz,b") });
    expect(devices.held.get(mark.name).spaces).toEqual(["a", "b"]);
    const body = sent("POST /1.0/instances");
    expect(body.devices).toMatchObject({
      nat: { type: "none" },
      eth0: { parent: "br-a", hwaddr: links[0].mac },
      eth1: { parent: "br-b", hwaddr: links[1].mac },
    });
    expect(JSON.parse(body.config["cloud-init.network-config"]).config.map(({ subnets }) => subnets)).toEqual([
      [{ type: "static", address: "10.1.0.9/24", gateway: "10.1.0.1", dns_nameservers: ["10.1.0.2"] }],
      [{ type: "static6", address: "fd00::9/64" }],
    ]);
  });

  test("whose subnet names no DNS server gets the host's", async () => {
    const { cloud, sent, root } = await open({}, new MemoryDevices([links[1]]));
    mkdirSync(join(root, "run/systemd/resolve"), { recursive: true });
    const text = "# nameserver 10.9.9.9\nnameserver 127.0.0.1\nnameserver 10.1.0.3 # rack\nsearch maas lab\n";
    writeFileSync(join(root, "run/systemd/resolve/resolv.conf"), text);
    await cloud.create(spec);
    expect(JSON.parse(sent("POST /1.0/instances").config["cloud-init.network-config"]).config).toMatchObject([
      { subnets: [{ dns_nameservers: ["10.1.0.3"], dns_search: ["maas", "lab"] }] },
    ]);
  });

  test("goes with a create that is refused, and is a part of one whose outcome is unknown", async () => {
    const devices = new MemoryDevices(links);
    const { cloud, routes } = await open({ ...absent, "POST /1.0/instances": failure(400, "no") }, devices);
    await expect(cloud.create(spec)).rejects.toMatchObject({ code: "cloud-refused" });
    expect(await cloud.list("c")).toEqual([]);

    routes["POST /1.0/instances"] = (_, response) => void response.destroy();
    await expect(cloud.create(spec)).rejects.toMatchObject({ code: "unreachable" });
    expect(await cloud.list("c")).toMatchObject([{ mark, state: "parts" }]);
    await expect(cloud.removeShared({ controller: "c" })).rejects.toMatchObject({ code: "leftovers" });
    await cloud.remove(ref);
    expect(await cloud.list("c")).toEqual([]);
  });

  test("outlasts a container that cannot be deleted", async () => {
    const devices = new MemoryDevices(links);
    const { cloud } = await open({ [`GET /1.0/instances/${mark.name}/snapshots`]: sync(["/monday"]) }, devices);
    await cloud.create(spec);
    await expect(cloud.remove(ref)).rejects.toThrow("snapshots");
    expect(devices.held.size).toBe(1);
  });
});
