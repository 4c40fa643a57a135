import { expect, test } from "vitest";
import { Reply } from "../../../test/maas/simulator.ts";
import { parseConstraints } from "../../charm/constraints.ts";
import { refusal, script, startRig } from "./rig.fixture.ts";

const nodes = [
  { cores: 2, memory: 2048, subnets: ["pxe"] },
  { cores: 4, memory: 4096, tags: ["ssd"], subnets: ["pxe"] },
  { cores: 8, memory: 4096, tags: ["ssd", "gpu"], zone: "east", pool: "lab" },
  { cores: 16, memory: 16_384, zone: "west", disks: [{ id: 90, bytes: 5e11, tags: [] }] },
  { architecture: "arm64", cores: 1, memory: 1024 },
];

async function mixedRig() {
  const rig = await startRig({ nodes });
  rig.maas.site.images.push({ series: "noble", architecture: "arm64", complete: true });
  return rig;
}

test.each([
  ["the smallest of the usual architecture", "", {}, "node0"],
  ["by architecture", "arch=arm64", {}, "node4"],
  ["by size", "cores=3 mem=4G", {}, "node1"],
  ["by disk", "root-disk=200G", {}, "node3"],
  ["by tags", "cores=5 tags=^gpu", {}, "node3"],
  ["by space", "spaces=public,internal tags=ssd", {}, "node2"],
  ["by a space that it must lack", "spaces=^internal cores=3", {}, "node1"],
  ["the engine's zone", "", { zone: "west" }, "node3"],
  ["another zone if the engine's has none", "tags=gpu", { zone: "west" }, "node2"],
  ["among the zones asked for", "zones=west,east", { zone: "default" }, "node2"],
  ["by host name", "", { placement: "NODE3.maas" }, "node3"],
  ["by id", "", { placement: "system-id=sys002" }, "node1"],
  ["by pool", "", { placement: "pool=lab,zone=east" }, "node2"],
  ["one that has not failed", "", { avoid: ["sys001"] }, "node1"],
  ["one that has failed, if it is the only one", "tags=gpu", { avoid: ["sys003"] }, "node2"],
])("takes %s", async (_name, constraints, rest, hostname) => {
  const { cloud, maas, spec } = await mixedRig();
  const instance = await cloud.create(spec({ constraints: parseConstraints(constraints), ...rest }));
  expect(instance).toMatchObject({ displayName: hostname, state: "busy" });
  expect(maas.held()).toEqual([hostname]);
});

test.each([
  ["tags=ssd mem=8G", {}, /mem=8192M removed the last .*2 with tags=ssd, 0 with .*nearest is node1, with mem=4096M/],
  ["zones=west tags=ssd", {}, /tags=ssd removed the last .*node3, with no tags/],
  ["tags=sdd", {}, /no tag "sdd".*did you mean "ssd"\? it has: gpu, ssd/],
  ["spaces=dmz", {}, /no space "dmz".*it has: internal, public/],
  ["", { placement: "pool=prod" }, /no pool "prod".*it has: default, lab/],
  ["", { placement: "nod2" }, /"nod2" not found.*did you mean "node2"/],
  ["cores=4", { placement: "node0" }, /cores=4 removed the last .*node0, with cores=2/],
  ["", { placement: "rack=1" }, /cannot place a machine by "rack=1"/],
  ["", { base: "ubuntu@20.04" }, /no image of ubuntu@20.04 for amd64.*ubuntu@22.04 \(ubuntu\/jammy, amd64\)/],
  ["image-id=rocky9", {}, /no image "rocky9"/],
])("refuses %j %j, and asks for nothing", async (constraints, rest, words) => {
  const { cloud, maas, spec } = await mixedRig();
  const said = await refusal(cloud.create(spec({ constraints: parseConstraints(constraints), ...rest })));
  expect(said).toMatch(/^cloud-refused/);
  expect(said).toMatch(words);
  expect(maas.requests.filter(({ method }) => method !== "GET")).toEqual([]);
});

test("keeps to the cloud's pool, and passes over a node that could not deploy", async () => {
  const { open, spec } = await startRig({ nodes: [{}, { pool: "lab", powerType: "" }, { pool: "lab", cores: 32 }] });
  expect(await open({ pool: "lab" }).create(spec())).toMatchObject({ displayName: "node2" });
});

test("deploys the base or the image with its script, and bridges unless told not to", async () => {
  const { maas, running } = await startRig();
  await running();
  await running({ constraints: { "image-id": "jammy" }, settings: { "disable-network-management": "true" } });
  const [first, second] = maas.site.nodes;
  expect([first.deployment.series, second.deployment.series]).toEqual(["noble", "jammy"]);
  expect(first.deployment.userData).toContain(Buffer.from(script).toString("base64"));
  expect([first.nics.length, second.nics.length]).toEqual([4, 2]);
});

test("gives each of a batch its own node at the first try, and refuses the rest", async () => {
  const { cloud, maas, spec, sent } = await startRig({ nodes: 15 });
  const said = await Promise.all(Array.from({ length: 16 }, () => refusal(cloud.create(spec()))));
  expect(said.filter((each) => each !== "it did not reject")).toEqual([expect.stringMatching(/^cloud-refused.*taken/)]);
  expect([sent("allocate").length, maas.held().length]).toEqual([15, 15]);
});

test("goes on to the next node when another tool takes the chosen one first", async () => {
  const { cloud, maas, spec } = await startRig();
  maas.intercept("allocate", () => Object.assign(maas.node("node0"), { status: "Allocated", owner: "admin" }));
  expect(await cloud.create(spec())).toMatchObject({ displayName: "node1" });
});

test("has a machine made, but only by the VM hosts of the cloud's pool", async () => {
  const { open, maas, spec } = await startRig({ nodes: [{ pool: "lab" }] });
  maas.site.vmHosts.push({ name: "kvm1", pool: "default" }, { name: "kvm2", pool: "lab" });
  const { id } = await open({ pool: "lab" }).create(spec({ constraints: { cores: 64 } }));
  expect(maas.node(id)).toMatchObject({ cores: 64, pool: "lab" });
});

test.each(["3.7.3", "3.8.0"])("blames the constraint when %s makes no machine to fit", async (version) => {
  const { cloud, maas, spec } = await startRig({ version });
  maas.site.vmHosts.push({ name: "kvm1", pool: "default" });
  maas.intercept("allocate", new Reply(409, "No machine available."));
  expect(await refusal(cloud.create(spec({ constraints: { cores: 64 } })))).toMatch(/^cloud-refused.*cores=64 removed/);
});

test("does not deploy a machine that MAAS 3.2 makes in place of the node that was named", async () => {
  const { cloud, maas, spec, sent, shows } = await startRig({ version: "3.2.10" });
  maas.site.vmHosts.push({ name: "kvm1", pool: "default" });
  maas.intercept("allocate", () => Object.assign(maas.node("node0"), { status: "Allocated", owner: "user1" }));
  const asked = spec({ placement: "node0" });
  expect(await refusal(cloud.create(asked))).toMatch(/^cloud-failed.*made node4 in place of node0/);
  await shows({ mark: asked.mark, state: "half-made", displayName: "node4" });
  expect(sent("deploy")).toEqual([]);
});

test.each(["allocate", "deploy"])("carries on with the same node after the reply to %s is lost", async (op) => {
  const { cloud, maas, spec, sent, shows } = await startRig();
  maas.intercept(op, "lose-reply");
  await cloud.create(spec());
  await shows({ state: "running" });
  expect([maas.held(), sent("allocate").length, sent("deploy").length]).toEqual([["node0"], 1, 1]);
});

test("an allocation that its caller never hears of is listed by its comment, and released", async () => {
  const { maas, spec, shows, cloud } = await startRig();
  maas.intercept("allocate", () => {
    maas.intercept("GET machines/", "lose-request");
    return "lose-reply";
  });
  const asked = spec();
  expect(await refusal(cloud.create(asked))).toMatch(/^unreachable/);
  expect(await shows({ name: asked.mark.name, mark: asked.mark, state: "half-made" })).not.toHaveProperty("fault");
  expect(await refusal(cloud.start({ mark: asked.mark, id: null }))).toMatch(/^cloud-refused/);
  await cloud.remove({ mark: asked.mark, id: null });
  expect([maas.held(), maas.node("node0").deployments]).toEqual([[], 0]);
});

test("repeats a call that MAAS asks to have repeated, but no allocation that may have worked", async () => {
  const { cloud, maas, spec, sent } = await startRig();
  const again = (status) => new Reply(status, "<html>Conflict error.</html>", undefined, { "Retry-After": "0" });
  maas.intercept("GET machines/", again(503), 2);
  maas.intercept("allocate", again(409));
  await cloud.create(spec());
  maas.intercept("allocate", again(503));
  expect(await refusal(cloud.create(spec()))).toMatch(/^cloud-failed/);
  expect(sent("allocate")).toHaveLength(3);
});

test("explains 'intel-rsd' to the caller, and to any later process", async () => {
  const { cloud, maas, spec, open, controller } = await startRig();
  maas.fault("intel-rsd");
  const cause = 'no connected rack has a driver for this node\'s power type, "intel-rsd"';
  expect(await refusal(cloud.create(spec()))).toContain(`cloud-failed | cannot deploy node0: ${cause}`);
  expect(await open().list(controller)).toMatchObject([
    { state: "half-made", fault: expect.stringContaining(cause), advice: expect.stringContaining("region URL") },
  ]);
});

test("hides the key and the user data that MAAS echoes", async () => {
  const { cloud, maas, spec, traced, sent, shows } = await startRig();
  maas.intercept("deploy", "echo");
  const asked = spec();
  const said = await refusal(cloud.create(asked));
  const evidence = await cloud.evidence({ mark: asked.mark, id: null });
  const all = JSON.stringify([said, await shows({}), evidence, traced, [...maas.node("node0").annotations]]);
  expect(said).toContain("Failed to render preseed");
  for (const secret of [...maas.key().split(":"), sent("deploy")[0].get("user_data").slice(20, 50)])
    expect(all).not.toContain(secret);
  expect(traced).toContainEqual(expect.stringMatching(/^POST .*\?op=deploy: 400 in \d+ ms$/));
});

test("gives up on a MAAS that does not answer", async () => {
  const { maas, open, spec } = await startRig();
  maas.intercept("*", "hang");
  expect(await refusal(open({}, maas.key(), 50).create(spec()))).toMatch(/^cloud-refused.*did not answer/);
});
