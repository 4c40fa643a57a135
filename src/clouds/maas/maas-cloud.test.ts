import { expect, test } from "vitest";
import { nodeTokenSecret } from "../../../test/maas/lifecycle.ts";
import { Reply } from "../../../test/maas/simulator.ts";
import { refusal, startRig } from "./rig.fixture.ts";

const containing = (text) => expect.stringContaining(text);

test("describes its zones, architectures and spaces, with alpha for what is in none", async () => {
  const subnets = [
    { name: "pxe", cidr: "127.20.0.0/24" },
    { name: "db", cidr: "127.20.1.0/24", space: "db", vid: 7 },
  ];
  const { cloud, maas, open, running } = await startRig({ subnets, nodes: [{ zone: "east" }] });
  maas.site.images.push({ series: "noble", architecture: "arm64", complete: true });
  expect(await cloud.describe()).toMatchObject({
    zones: ["default", "east"],
    architecture: "amd64",
    architectures: ["amd64", "arm64"],
    spaces: [
      { name: "db", subnets: [{ cidr: "127.20.1.0/24", vlan: 7 }] },
      { name: "alpha", subnets: [{ cidr: "127.20.0.0/24", vlan: 0 }] },
    ],
  });
  expect(await open({ architecture: "arm64" }).describe()).toMatchObject({ architecture: "arm64" });
  expect(await running({ constraints: { spaces: ["alpha", "db"] } })).toMatchObject({ id: "sys001" });
});

test("takes no list for proof that comes from another user, or is no list", async () => {
  const { cloud, maas, open, controller } = await startRig();
  const { identity } = await cloud.describe();
  expect(await refusal(open({ identity }, maas.key("user1")).list(controller))).toContain("another user");
  maas.intercept("GET machines/", new Reply(200, "<html>Log in</html>"));
  expect(await refusal(cloud.list(controller))).toContain("is not MAAS's API");
});

test("does not take a node for released because its owner is left out", async () => {
  const { cloud, maas, running } = await startRig();
  const ref = await running();
  const bare = { system_id: ref.id, hostname: "node0", status: 6, owner_data: {}, zone: { name: "default" } };
  maas.intercept("GET machines/", new Reply(200, JSON.stringify([bare])));
  expect(await refusal(cloud.remove(ref))).toMatch(/^cloud-failed.* 0\.owner is not/);
});

test("quotes a refusal whose fields are not text", async () => {
  const { cloud, maas } = await startRig();
  maas.intercept("whoami", new Reply(400, '{"owner": {"toString": 1}}'));
  expect(await refusal(cloud.describe())).toMatch(/^cloud-refused.*"toString": 1/);
});

test.each([
  ["releasing", false],
  ["erasing", true],
])("lists a node that is %s until it is no longer ours, in a new process too", async (_name, erase) => {
  const { cloud, maas, open, running, controller, sent } = await startRig();
  const ref = await running();
  maas.site.config.enable_disk_erasing_on_release = erase;
  maas.fault("slow-release");
  await cloud.remove(ref);
  await cloud.remove(ref);
  // As a server does that cannot filter by owner.
  maas.intercept("GET machines/", new Reply(400, '{"owner": ["No such constraint."]}'));
  const later = open();
  expect(await later.list(controller)).toMatchObject([{ ...ref, state: "busy" }]);
  expect(await refusal(cloud.removeShared({ controller }))).toMatch(/^leftovers.*node0/);
  maas.node("node0").releaseTrouble = undefined;
  expect([await later.list(controller), sent("release").length]).toEqual([[], 1]);
});

test("reports a release that failed, and tries it again when asked", async () => {
  const { cloud, maas, running, shows } = await startRig();
  const ref = await running();
  maas.fault("failed-release");
  await cloud.remove(ref);
  await shows({ state: "broken", fault: containing("failed to release node0"), advice: containing("power settings") });
  maas.node("node0").releaseTrouble = undefined;
  await cloud.remove(ref);
  expect(maas.held()).toEqual([]);
});

test("leaves a node that another tool has taken under the same key, even with our old annotation on it", async () => {
  const { cloud, maas, running, controller, sent, shows } = await startRig();
  const ref = await running();
  await shows({ state: "running" });
  const node = maas.node("node0");
  node.agentName = "terraform";
  maas.site.record(node, "DEBUG", "User acquiring node", "(admin)");
  expect(await cloud.list(controller)).toEqual([]);
  for (const call of ["remove", "stop", "release"]) expect(await refusal(cloud[call](ref))).toMatch(/^not-ours/);
  expect([sent("release"), node.status]).toEqual([[], "Deployed"]);
});

test("leaves a deployed node that is locked, or whose annotation was taken off", async () => {
  const { cloud, maas, running, shows } = await startRig();
  const ref = await running();
  maas.node("node0").locked = true;
  expect(await refusal(cloud.remove(ref))).toMatch(/^cloud-refused.*unlock node0/);
  maas.node("node0").annotations.clear();
  await shows({ name: ref.mark.name, mark: null });
  expect(await refusal(cloud.remove(ref))).toMatch(/^not-ours/);
});

test("keeps a controller's note while it is off, and gives its boot network's address first", async () => {
  const { cloud, maas, running, shows } = await startRig();
  const ref = await running();
  const note = '{"a": "b & c=d"}\né';
  await cloud.hosting.annotate(ref, note);
  await cloud.stop(ref);
  await shows({ state: "stopped", note, displayName: "node0" });
  expect((await cloud.hosting.settle(ref, 17_070)).addresses).toEqual(["127.20.0.2:17070", "127.20.1.2:17070"]);
  maas.node("node0").powerType = "manual";
  expect(await refusal(cloud.stop(ref))).toMatch(/^unsupported.*by hand/);
});

test.each([
  ["no-pxe", "never asked MAAS for a PXE boot", "enable DHCP on VLAN 0"],
  ["cannot-call-home", "cannot reach MAAS", "5248"],
  ["never-boots", "never booted", "UEFI"],
])("a node with %s: the stall, then the failure, say the same", async (trouble, cause, advice) => {
  const { maas, running, shows } = await startRig({ nodes: [{ trouble }] });
  await running();
  const early = await shows({ state: "busy", events: expect.arrayContaining(["Deploying", "Powering on"]) });
  expect(early).not.toHaveProperty("advice");
  maas.site.record(maas.node("node0"), "INFO", "Last word");
  Object.assign(maas.site.events.at(-1), { at: Date.now() - 11 * 60_000 });
  expect((await shows({ state: "busy", advice: containing(cause) })).advice).toContain(advice);
  maas.timeOut("node0");
  expect((await shows({ state: "half-made", fault: containing(cause), advice: containing(advice) })).fault).toContain(
    "timed out after 30 minutes",
  );
});

test.each([
  [{ trouble: "bmc-login" }, { state: "half-made", fault: containing("switch it on"), advice: containing("power") }],
  [{ powerType: "manual" }, { state: "busy", advice: containing("switch node0 on by hand") }],
  [{ trouble: "user-data-fails" }, { state: "running", advice: containing("cloud-init failed") }],
])("diagnoses a node with %j at once", async (node, expected) => {
  const { running, shows } = await startRig({ version: "3.7.3", nodes: [node] });
  await running();
  await shows(expected);
});

test("blames an Allocated node neither for an earlier deployment, nor a person for its BMC", async () => {
  const { maas, running, shows } = await startRig({ version: "3.7.3", nodes: [{ error: "time-out last week" }] });
  const node = maas.node("node0");
  maas.intercept("deploy", "lose-request");
  await refusal(running());
  expect(await shows({ state: "half-made" })).not.toHaveProperty("fault");
  const said = "(admin) - Aborting DEPLOYING and reverting to ALLOCATED. Unable to power control the node.";
  maas.site.record(node, "WARNING", "Failed to query node's BMC", said);
  await shows({ fault: containing("could not switch it on") });
  maas.site.record(node, "INFO", "Aborted deployment");
  await shows({ fault: containing("someone aborted it") });
});

test("gives the evidence of this deployment alone, without the node's own key", async () => {
  const { cloud, maas, running, shows } = await startRig({ nodes: 1 });
  await cloud.remove(await running());
  maas.fault("installer-fails");
  const ref = await running();
  const node = maas.node("node0");
  for (let i = 0; i < 250; i++) maas.site.record(node, "DEBUG", "HTTP Request", "\u001b[2Jsquashfs");
  await shows({ fault: containing("the installer failed (Node installation failure: 'curtin' failed") });
  const evidence = await cloud.evidence(ref);
  expect(evidence["installation log"]).toContain("Input/output error");
  expect(evidence.events).toMatch(/Performing PXE boot.*Marking node failed/s);
  expect(evidence.events).not.toContain("Rebooting");
  expect(evidence.node).toContain("on 127.20.0.0/24 in space public");
  expect(JSON.stringify(evidence)).not.toMatch(new RegExp(`${nodeTokenSecret}|u001b`));
});

test("ends a deployed node's boot log with what may keep its agent away", async () => {
  const { cloud, maas, running } = await startRig();
  maas.fault("no-gateway");
  expect(await cloud.bootLog(await running())).toMatch(/has no gateway.*\n.*need a route to 127.20.0.0\/24$/);
});

test("registers a container once, in its spaces, even if a call is cut short", async () => {
  const { cloud, maas, running, spec } = await startRig();
  const { devices } = cloud;
  const [host, other, { mark }] = [await running(), await running(), spec()];
  maas.intercept("link_subnet", "lose-reply");
  expect(await refusal(devices.register(host, mark, ["internal", "public"]))).toMatch(/^cloud-failed/);
  const links = await devices.register(host, mark, ["internal", "public"]);
  expect(links).toMatchObject([
    { bridge: "br-eth0", address: "127.20.0.4/24", gateway: "127.20.0.1" },
    { bridge: "br-eth1", address: "127.20.1.4/24", gateway: null },
  ]);
  expect(await devices.register(host, mark, ["public", "internal"])).toEqual(links);
  expect(maas.site.devices.flatMap(({ nics }) => nics.map(({ mac }) => mac))).toEqual(links.map(({ mac }) => mac));
  expect([await devices.list(host), await devices.list(other)]).toEqual([[mark], []]);

  expect(await refusal(devices.remove(host, { ...mark, attempt: "another" }))).toMatch(/^not-ours/);
  await devices.remove(host, mark);
  await devices.remove(host, mark);
  expect(maas.site.devices).toEqual([]);
  expect(await devices.register(host, mark, [])).toMatchObject([{ bridge: "br-eth0" }]);
  await cloud.remove(host);
  expect(await devices.list(host)).toEqual([]);
});

test("registers no container on a host that lacks the space, or a bridge", async () => {
  const { cloud, maas, running, spec } = await startRig();
  const host = await running({ settings: { "disable-network-management": "true" } });
  expect(await refusal(cloud.devices.register(host, spec().mark, ["dmz"]))).toMatch(/^cloud-refused.*spaces=dmz/);
  expect(await refusal(cloud.devices.register(host, spec().mark, []))).toMatch(/no bridge in space "public"/);
  expect(maas.site.devices).toEqual([]);
});
