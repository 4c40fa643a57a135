/** What the LXD cloud promises beyond the contract, on a real LXD. */
import { once } from "node:events";
import { createServer } from "node:net";
import { basename } from "node:path";
import { afterEach, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { parseConstraints } from "../../src/charm/constraints.ts";
import { newClientCertificate } from "../../src/clouds/lxd/trust.ts";
import { lab, labWith, onDirPool } from "./lab.ts";
import { addProject, env, eventually, LxdRig, query, redeem } from "./lxd-rig.ts";

const overTls = { endpoint: env.LXD_LAB_URL };
const rig = new LxdRig();
const { cloud } = rig;

beforeAll(() => lab.up());
afterEach(() => rig.tearDown());

async function inProject(name: string, settings: string[]): Promise<LxdRig> {
  await addProject(name, ...settings);
  const within = new LxdRig({ project: name });
  onTestFinished(async () => {
    await within.tearDown();
    await lab.lxc("project", "delete", name);
  });
  return within;
}

async function failedChecks(on: LxdRig, constraints = ""): Promise<string[]> {
  const checks = await on.cloud.checks({ base: "debian@12", constraints: parseConstraints(constraints) });
  return checks.filter(({ result }) => result === "failed").map(({ name, message }) => `${name}: ${message}`);
}

test("the pre-flight names a quota that is spent and a pool that is missing, and makes nothing", async () => {
  const within = await inProject("small", ["limits.containers=1", "limits.memory=1GiB"]);
  expect(await failedChecks(within, "mem=1G")).toEqual([]);
  expect(await failedChecks(within, "mem=2G root-disk-source=fast")).toEqual([
    'capacity: project "small" has no room within limits.memory',
    'storage: storage pool "fast" not found',
  ]);
  expect(await within.names()).toEqual([]);
  await within.lxc("init", "--empty", "other", "--config", "limits.memory=64MiB");
  expect(await failedChecks(within, "mem=512M")).toEqual([expect.stringContaining("limits.containers")]);
});

test("a power cut brings back what ran, the controller with its address and socket, and nothing else", async () => {
  const [runs, stopped, unstarted] = [await rig.create(), await rig.create(), await rig.create()];
  const controller = await rig.create(rig.spec({}, { role: "controller" }));
  await Promise.all([runs, stopped, controller].map((ref) => cloud.start(ref)));
  await rig.lxc("stop", "--force", stopped.mark.name);
  const { addresses, settings } = await cloud.hosting.settle(controller, 17_070);
  const { devices } = await query(`/1.0/instances/${controller.mark.name}`);
  expect(addresses).toEqual([`${devices.eth0["ipv4.address"]}:17070`]);

  await lab.powercut();
  await expect(cloud.list(rig.controller)).rejects.toMatchObject({ code: "unreachable" });
  await expect(cloud.create(rig.spec())).rejects.toMatchObject({ code: "cloud-refused" });
  await lab.up();

  const states = await Promise.all([runs, stopped, unstarted].map(async (ref) => (await rig.find(ref))?.state));
  expect(states).toEqual(["running", "stopped", "down"]);
  await eventually(async () => expect((await rig.find(controller))?.addresses).toEqual([devices.eth0["ipv4.address"]]));
  const socket = settings.endpoint.replace("unix://", "");
  const { output } = await cloud.hosting.exec(controller, [
    "curl",
    "-s",
    "--unix-socket",
    socket,
    "http://lxd/1.0/instances",
  ]);
  expect(output).toContain(runs.mark.name);
  await eventually(async () => expect(await cloud.bootLog(runs)).toContain("Cloud-init"));
});

describe("half-made instances", () => {
  test("one is never started, and can be removed", async () => {
    const ref = await rig.create();
    // What a create writes last.
    await rig.lxc("config", "unset", ref.mark.name, "volatile.apply_template");
    expect(await rig.find(ref)).toMatchObject({ state: "half-made", mark: ref.mark });
    await expect(cloud.start(ref)).rejects.toMatchObject({ code: "cloud-refused" });
    await cloud.remove(ref);
    expect(await rig.names()).toEqual([]);
  });

  test("a create in progress is never taken for one, nor for absent", async () => {
    const spec = rig.spec();
    let done = false;
    const creating = rig.create(spec).finally(() => (done = true));
    const seen = [];
    while (!done) seen.push((await rig.find(spec))?.state ?? "absent");
    await creating;
    expect(`${seen.join(" ")} `).toMatch(/^(absent )*(busy )*(down )*$/);
  });

  test("a create that a power cut interrupts is listed for what it is", async () => {
    const spec = rig.spec({ constraints: parseConstraints(onDirPool) });
    const ref = { mark: spec.mark, id: null };
    const creating = cloud.create(spec).catch((error) => expect(error.code).not.toBe("cloud-refused"));
    while (!(await rig.find(spec))?.mark);
    await lab.powercut();
    await creating;
    await lab.up();
    // The create may have won the race.
    const { state, mark } = await rig.find(spec);
    expect(mark).toEqual(spec.mark);
    if (state === "down") await cloud.start(ref);
    else expect(state).toBe("half-made");
    await cloud.remove(ref);
    expect(await rig.names()).toEqual([]);
  });
});

describe("what is not ours", () => {
  test.for([{ settings: [] }, { settings: ["limits.containers=5"] }])(
    "a copy that takes its original's name is known without the ledger, in a project with $settings",
    async ({ settings }) => {
      const within = await inProject("copies", settings);
      const { mark } = await within.create();
      await within.lxc("copy", mark.name, "spare");
      await within.cloud.remove({ mark, id: null });
      await within.lxc("rename", "spare", mark.name);

      expect((await within.find({ mark }))?.mark.name).not.toBe(mark.name);
      await expect(within.cloud.remove({ mark, id: null })).rejects.toMatchObject({ code: "not-ours" });
      await within.cloud.removeShared({ controller: within.controller });
      expect(await within.names()).toEqual([mark.name]);
    },
  );

  test("a look-alike is not listed, and keeps its name", async () => {
    const spec = rig.spec();
    await rig.lxc("init", "--empty", spec.mark.name);
    expect(await cloud.list(rig.controller)).toEqual([]);
    await expect(cloud.create(spec)).rejects.toMatchObject({ code: "cloud-refused" });
    await expect(cloud.remove({ mark: spec.mark, id: null })).rejects.toMatchObject({ code: "not-ours" });
  });

  test("a snapshot or delete protection stops a removal before the instance is touched", async () => {
    const ref = await rig.create();
    const { name } = ref.mark;
    const snapshots = `/1.0/instances/${name}/snapshots`;
    await lab.lxc("query", "--wait", "--request=POST", '--data={"name":"before-upgrade"}', snapshots);
    await cloud.start(ref);
    await expect(cloud.remove(ref)).rejects.toMatchObject({ code: "cloud-refused", detail: "before-upgrade" });
    // The hint's command works as it is written.
    const { hint } = await cloud.remove(ref).catch((error) => error);
    const [client, ...args] = /"(.*)"/.exec(hint)[1].split(" ");
    expect(client).toBe(basename(env.LXD_LAB_CLIENT));
    await lab.lxc(...args);
    await rig.lxc("config", "set", name, "security.protection.delete=true");
    await expect(cloud.remove(ref)).rejects.toThrow("security.protection.delete");
    expect(await rig.find(ref)).toMatchObject({ state: "running" });
    await rig.lxc("config", "unset", name, "security.protection.delete");
    await cloud.remove(ref);
  });
});

test("calls that race each other all succeed, with one instance", async () => {
  const spec = rig.spec();
  const [ref, twin] = await Promise.all([rig.create(spec), rig.create(spec)]);
  expect(twin).toEqual(ref);
  await Promise.all([cloud.start(ref), cloud.start(ref)]);
  await rig.lxc("pause", ref.mark.name);
  expect(await rig.find(ref)).toMatchObject({ state: "stopped" });
  await cloud.start(ref);
  expect(await rig.find(ref)).toMatchObject({ state: "running" });
  await Promise.all([cloud.remove(ref), cloud.remove(ref)]);
  expect(await rig.names()).toEqual([]);
});

test("constraints become limits", async () => {
  const { target } = await query(`/1.0/images/aliases/${env.LXD_LAB_IMAGE}`);
  const constraints = parseConstraints(
    `instance-type=c1-m1 mem=300M root-disk=2G ${onDirPool} image-id=${target.slice(0, 12)}`,
  );
  const ref = await rig.create(rig.spec({ constraints }));
  expect(await query(`/1.0/instances/${ref.mark.name}`)).toMatchObject({
    config: { "limits.cpu": "1", "limits.memory": "300MiB" },
    devices: { root: { path: "/", pool: "plain", size: "2048MiB" } },
  });
  await cloud.start(ref);
  expect((await cloud.hosting.exec(ref, ["grep", "MemTotal", "/proc/meminfo"])).output).toContain(" 307200 kB");
});

test.for([
  ["image-id=no-such-image", 'no container image "no-such-image"'],
  [`virt-type=virtual-machine image-id=${env.LXD_LAB_IMAGE}`, "no virtual-machine image"],
  ["virt-type=kvm", 'no virt-type "kvm"'],
  ["arch=s390x", "not s390x"],
  ["zones=north", 'zone "north" not found'],
  ["root-disk-source=nowhere", "cannot create"],
])("%s makes nothing, and says why", async ([text, why]) => {
  await expect(cloud.create(rig.spec({ constraints: parseConstraints(text) }))).rejects.toThrow(why);
  expect(await rig.names()).toEqual([]);
});

describe("the wrong place is an error, and never an empty list", () => {
  test("an unknown project, or another server", async () => {
    await expect(new LxdRig({ project: "nowhere" }).cloud.list("c")).rejects.toThrow('no project "nowhere"');
    const { identity, hostAddress } = await cloud.describe();
    expect(hostAddress).toBe(env.LXD_LAB_GATEWAY);
    expect(await new LxdRig({ identity }).cloud.list("c")).toEqual([]);
    const moved = new LxdRig({ identity: `lxd:${"0".repeat(64)}/default` }).cloud;
    await expect(moved.list("c")).rejects.toMatchObject({ code: "conflict" });
    await expect(moved.remove({ mark: rig.spec().mark, id: null })).rejects.toMatchObject({ code: "conflict" });
  });

  test("a spent token, an untrusted client, or a changed certificate", async () => {
    const token = await lab.token("once");
    const credential = await redeem(token);
    await expect(redeem(token)).rejects.toThrow("refused the trust token");
    const { cert, key } = await newClientCertificate();
    const list = (change) => new LxdRig(overTls, { ...credential, ...change }).cloud.list("c");
    expect(await list({})).toEqual([]);
    await expect(list({ "client-cert": cert, "client-key": key })).rejects.toThrow("does not trust this credential");
    await expect(list({ "server-cert": cert })).rejects.toThrow("does not have the certificate");
  });

  test("a project whose profile is empty", async () => {
    const { cloud: bare } = await inProject("bare", ["features.profiles=true"]);
    await expect(bare.describe()).rejects.toThrow("no root disk and no network");
  });
});

test("a client that is confined to a restricted project can run machines in it", async () => {
  const { cloud: bySocket } = await inProject("tenant", ["features.profiles=true", "restricted=true"]);
  const addDevice = (...args) => lab.lxc("profile", "device", "add", "--project=tenant", "default", ...args);
  await addDevice("root", "disk", "path=/", "pool=default");
  await addDevice("eth0", "nic", "network=lxdbr0");
  const tenant = new LxdRig(
    { ...overTls, project: "tenant" },
    await redeem(await lab.token("tenant", "--restricted", "--projects=tenant")),
  );
  expect(await tenant.cloud.describe()).toMatchObject({ identity: (await bySocket.describe()).identity });
  expect((await tenant.cloud.capacity()).cores).toBeGreaterThan(0);
  expect(await failedChecks(tenant)).toEqual([]);
  const ref = await tenant.create(tenant.spec({}, { role: "controller" }));
  await tenant.cloud.start(ref);
  await expect(bySocket.hosting.settle(ref, 17_070)).rejects.toThrow("blocks proxy devices");
  const { addresses } = await tenant.cloud.hosting.settle(ref, 17_070);
  // It may not read the network's settings, and the lease is fixed all the same.
  const { devices } = await query(`/1.0/instances/${ref.mark.name}?project=tenant`);
  expect(addresses).toEqual([`${devices.eth0?.["ipv4.address"]}:17070`]);
  await tenant.cloud.remove(ref);
});

test("a controller on a remote server gets a free port of its host, and a way back to the server", async () => {
  const taken = createServer().listen(17_070, "0.0.0.0");
  await once(taken, "listening");
  onTestFinished(() => void taken.close());
  const { hosting } = new LxdRig(overTls, await redeem(await lab.token("remote"))).cloud;
  const script = "systemd-run --no-block python3 -m http.server --directory /etc 17070";
  const ref = await rig.create(rig.spec({ script }, { role: "controller" }));
  await cloud.start(ref);
  const { addresses, settings } = await hosting.settle(ref, 17_070);
  expect(addresses[1]).toBe(`${env.LXD_LAB_GATEWAY}:17071`);
  await eventually(async () =>
    expect(await (await fetch(`http://${addresses[1]}/hostname`)).text()).toContain(ref.mark.name),
  );
  expect((await hosting.exec(ref, ["curl", "-sk", `${settings.endpoint}/1.0`])).output).toContain("api_extensions");
  expect(await cloud.readFile(ref, "/etc/os-release")).toContain("ID=debian");
});

test("a cluster's members are its zones", async () => {
  // A server cannot leave its cluster, so this takes a lab of its own.
  const other = labWith({
    LXD_LAB_DIR: `${env.LXD_LAB_DIR}-cluster`,
    LXD_LAB_CACHE: process.env.LXD_LAB_CACHE ?? `${env.LXD_LAB_DIR}/cache`,
  });
  onTestFinished(() => other.down());
  await other.up();
  await other.lxc("config", "set", "core.https_address", `${env.LXD_LAB_GATEWAY}:8443`);
  await other.lxc("cluster", "enable", "north");
  const cluster = new LxdRig({ endpoint: (await other.env()).LXD_SOCKET });

  expect(await cluster.cloud.describe()).toMatchObject({ zones: ["north"] });
  expect((await cluster.cloud.capacity()).cores).toBe((await cloud.capacity()).cores);
  await expect(cluster.create(cluster.spec({ zone: "south" }))).rejects.toMatchObject({ code: "cloud-refused" });
  const ref = await cluster.create(cluster.spec({ zone: "north" }));
  expect(await cluster.find(ref)).toMatchObject({ zone: "north", state: "down" });
  await cluster.cloud.remove(ref);

  const stranger = new LxdRig({
    endpoint: (await other.env()).LXD_SOCKET,
    identity: (await cloud.describe()).identity,
  });
  await expect(stranger.cloud.list("c")).rejects.toMatchObject({ code: "conflict" });
});
