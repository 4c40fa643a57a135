/** What the contracts leave out: OpenStack's own logins, choices, quotas and parts. */
import { randomBytes, randomUUID } from "node:crypto";
import { afterEach, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { parseConstraints } from "../../src/charm/constraints.ts";
import { writeMark } from "../../src/clouds/mark-text.ts";
import { OpenStackCloud } from "../../src/clouds/openstack/openstack-cloud.ts";
import { userData } from "../../src/clouds/user-data.ts";
import { type Account, openstack } from "./openstack.ts";
import { base, credentialOf, OpenStackRig, patiently, placeOf } from "./openstack-rig.ts";

let rig: OpenStackRig;
let cloud: OpenStackCloud;
let admin: Account;

beforeAll(async () => {
  [rig, admin] = [new OpenStackRig(await openstack.project("cloud")), await openstack.admin()];
  cloud = rig.cloud;
});

afterEach(() => rig.tearDown());

function newSpec(constraints = "", settings = {}) {
  const attempt = randomBytes(4).toString("hex");
  const owner = { version: 1, controller: randomUUID(), model: randomUUID() } as const;
  const mark = { ...owner, machine: "0", attempt, name: `grigri-0-${attempt}` };
  return { mark, base, constraints: parseConstraints(constraints), settings, seed: "", script: ": boot\n" };
}

function groupMark({ mark: { version, controller, model, attempt } }) {
  return { version, controller, model, attempt, purpose: "baseline" };
}

/** As a create that was cut short leaves them. */
async function addParts({ mark }) {
  const description = writeMark(mark);
  const port = await rig.add("port", { network_id: await rig.networkId("private"), description });
  const floating_network_id = await rig.networkId("public");
  return { port, address: await rig.add("floatingip", { floating_network_id, port_id: port.id, description }) };
}

/** Until the test ends. */
async function setQuota(service, quota) {
  const [path, key] = service === "network" ? ["/quotas", "quota"] : ["/os-quota-sets", "quota_set"];
  await admin.request(service, "PUT", `${path}/${rig.project.projectId}`, { [key]: quota });
  onTestFinished(() => admin.request(service, "DELETE", `${path}/${rig.project.projectId}`));
}

const failures = async (spec) => (await cloud.checks(spec)).filter(({ result }) => result === "failed");
const saying = (text: string) => expect.objectContaining({ message: expect.stringContaining(text) });
const refusal = (message, more = {}) => ({ code: "cloud-refused", message: expect.stringContaining(message), ...more });

describe("logins", () => {
  test("describes the project, and refuses a credential for another once it is pinned", async () => {
    const facts = await cloud.describe();
    expect(facts).toMatchObject({
      identity: expect.stringMatching(`^openstack:\\w+/RegionOne/${rig.project.projectId}$`),
      zones: ["az1", "az2"],
      firewall: { defaultGroup: (await rig.all("security-groups"))[0].id },
      volumes: { provider: "cinder" },
    });
    const { identity } = facts;
    expect(await new OpenStackCloud(placeOf(rig.project, { identity, region: "default" })).describe()).toEqual(facts);
    await expect(new OpenStackCloud(placeOf(admin, { identity })).list("c")).rejects.toMatchObject({
      code: "conflict",
    });
    const wrong = placeOf(rig.project, {}, { ...credentialOf(rig.project), password: "wrong" });
    await expect(new OpenStackCloud(wrong).describe()).rejects.toMatchObject({ code: "unauthorized" });
  });

  test("an application credential works until it is deleted, which is not taken for a missing group", async () => {
    const path = `/users/${rig.project.userId}/application_credentials`;
    const made = await rig.project.request("identity", "POST", path, { application_credential: { name: "ci" } });
    const { id, secret } = made.application_credential;
    const shared = { "auth-type": "application-credential", "application-credential-secret": secret };
    const [byId, byName] = [
      { "application-credential-id": id },
      { "application-credential-name": "ci", username: rig.project.name },
    ].map((each) => new OpenStackCloud(placeOf(rig.project, {}, { ...shared, ...each })));
    expect((await byName.describe()).identity).toBe((await cloud.describe()).identity);
    expect(await byId.firewall.group(randomUUID())).toBeUndefined();
    await rig.project.request("identity", "DELETE", `${path}/${id}`);
    // Neutron remembers a token for a while.
    const outcome = () => byId.firewall.group(randomUUID()).catch(({ code }) => code);
    await expect.poll(outcome, patiently).toBe("unauthorized");
  });

  test("an administrator neither lists nor changes what has our mark in another project", async () => {
    const spec = newSpec();
    const { port } = await addParts(spec);
    const group = { mark: groupMark(spec), id: (await cloud.firewall.createGroup(groupMark(spec))).id };
    const theirs = new OpenStackCloud(placeOf(admin));
    const { controller } = spec.mark;
    expect([await theirs.list(controller), await theirs.firewall.groups(controller)]).toEqual([[], []]);
    await expect(theirs.firewall.removeGroup(group)).rejects.toMatchObject({ code: "not-ours" });
    await theirs.remove({ mark: spec.mark, id: null });
    expect(await cloud.firewall.ports(controller)).toMatchObject([{ id: port.id }]);
  });
});

describe("servers", () => {
  test("one has what its spec says, and a note, and leaves nothing behind", async () => {
    const before = await rig.project.snapshot();
    const spec = newSpec("mem=3G allocate-public-ip=true", { "resource-tags": "team=web" });
    const made = await cloud.create({ ...spec, base: "ubuntu@24.04", zone: "az2" });
    const ref = { mark: spec.mark, id: made.id };
    const [{ floating_ip_address: publicAddress }] = await rig.all("floatingips");
    const addresses = [expect.stringMatching(/^[\d.]+$/), expect.stringContaining(":")];
    expect(made).toMatchObject({ state: "running", zone: "az2", publicAddress, addresses });
    const [image] = await rig.project.list("image", "/images?name=ubuntu-24.04", "images");
    expect((await admin.request("compute", "GET", `/servers/${made.id}`)).server).toMatchObject({
      image: { id: image.id },
      flavor: { original_name: "m1.medium" },
      metadata: { team: "web" },
      "OS-EXT-SRV-ATTR:user_data": btoa(userData(spec.script)),
    });
    const [four, six] = made.addresses;
    expect((await cloud.hosting.settle(ref, 22)).addresses).toEqual([
      `${publicAddress}:22`,
      `${four}:22`,
      `[${six}]:22`,
    ]);

    for (const note of [randomBytes(500).toString("base64"), `it's "é"`]) {
      await cloud.hosting.annotate(ref, note);
      expect(await cloud.list(spec.mark.controller)).toEqual([{ ...made, note }]);
    }
    expect((await rig.server(made.id)).metadata).not.toHaveProperty("grigri-note-1");
    await cloud.remove(ref);
    expect(await rig.project.snapshot()).toEqual(before);
  });

  test("a renamed one keeps its parts, a namesake is told apart, and a release unmarks everything", async () => {
    const spec = newSpec("allocate-public-ip=true");
    const { mark } = spec;
    const { id } = await cloud.create(spec);
    const rename = (name) => rig.project.request("compute", "PUT", `/servers/${id}`, { server: { name } });
    await rename("mine-now");
    expect(await cloud.list(mark.controller)).toMatchObject([{ id, name: "mine-now", mark }]);
    for (const each of [id, null])
      await expect(cloud.remove({ mark, id: each })).rejects.toMatchObject({ code: "not-ours" });
    await rename(mark.name);

    // It need not run to be a namesake.
    const flavors = await rig.project.list("compute", "/flavors", "flavors");
    const flavorRef = flavors.find(({ name }) => name === "x1.unplaceable").id;
    const twin = await rig.addServer({ name: mark.name, metadata: (await rig.server(id)).metadata, flavorRef });
    await cloud.release({ mark, id: null });
    const fault = expect.stringContaining("No valid host");
    expect(await cloud.list(mark.controller)).toMatchObject([
      { id: twin, state: "half-made", fault, mark: { name: `${mark.name} (${id})` } },
    ]);
    await expect(cloud.remove({ mark, id: twin })).rejects.toMatchObject({ code: "not-ours" });
    expect((await rig.server(id)).metadata).toEqual({});
    expect(await rig.all("floatingips")).toMatchObject([{ description: "", port_id: expect.any(String) }]);
    expect(await cloud.firewall.ports(mark.controller)).toEqual([]);
  });

  test("parts are listed and removed, but not while a stranger's server uses them, nor a stranger's address", async () => {
    const spec = newSpec();
    const ref = { mark: spec.mark, id: null };
    const { port, address } = await addParts(spec);
    const stranger = await rig.addServer({ networks: [{ port: port.id }] });
    expect(await cloud.list(spec.mark.controller)).toMatchObject([{ ...ref, state: "parts" }]);
    const detail = expect.stringMatching(`server theirs \\(${stranger}\\).*${address.floating_ip_address}`);
    await expect(cloud.remove(ref)).rejects.toMatchObject({ code: "cloud-refused", detail });

    await rig.removeServer(stranger);
    await rig.project.request("network", "PUT", `/floatingips/${address.id}`, { floatingip: { port_id: null } });
    const theirs = await rig.add("floatingip", { floating_network_id: address.floating_network_id, port_id: port.id });
    await cloud.remove(ref);
    expect(await cloud.list(spec.mark.controller)).toEqual([]);
    expect(await rig.all("floatingips")).toMatchObject([{ id: theirs.id }]);
  });
});

describe("refusals", () => {
  test("no valid host, and each quota, is diagnosed and leaves nothing", async () => {
    const before = await rig.project.snapshot();
    await expect(cloud.create(newSpec("instance-type=x1.unplaceable"))).rejects.toMatchObject(
      refusal("no host can take flavor x1.unplaceable", { detail: expect.stringContaining("No valid host") }),
    );
    const spec = newSpec("cores=2 allocate-public-ip=true");
    await setQuota("compute", { cores: 1 });
    const cores = refusal("cores (0 of 1 used, 2 more needed)", {
      hint: expect.stringContaining("quota set --cores 2"),
    });
    expect(await failures(spec)).toMatchObject([{ name: "quota", message: cores.message, hint: cores.hint }]);
    await expect(cloud.create(spec)).rejects.toMatchObject(cores);
    await setQuota("network", { floatingip: 0, security_group: 1 });
    await expect(cloud.create(spec)).rejects.toMatchObject(refusal("floating-ips (0 of 0 used"));
    await expect(cloud.firewall.createGroup(groupMark(spec))).rejects.toMatchObject(refusal("secgroups (1 of 1 used"));
    await setQuota("volumev3", { gigabytes: 1 });
    const volume = { mark: { ...spec.mark, storage: "data/0" }, kind: "block", attributes: {}, settings: {} };
    await expect(cloud.volumes.create({ ...volume, size: 1025, zone: "az1" })).rejects.toMatchObject(
      refusal("gigabytes (0 of 1 used, 2 more needed)"),
    );
    expect(await rig.project.snapshot()).toEqual(before);
  });

  test("the pre-flight names what is missing or ambiguous, and a port with no security takes no groups", async () => {
    const [image] = await rig.project.list("image", "/images?name=debian-12", "images");
    expect(await failures({ ...newSpec(`image-id=${image.id} allocate-public-ip=true`), base: "centos@9" })).toEqual(
      [],
    );
    expect(await failures({ ...newSpec(), base: "centos@9" })).toContainEqual(saying("no amd64 image for centos@9"));
    const network = await rig.add("network", { name: "open", port_security_enabled: false });
    onTestFinished(() => rig.project.request("network", "DELETE", `/networks/${network.id}`));
    await rig.add("subnet", { network_id: network.id, ip_version: 4, cidr: "203.0.113.0/24" });
    for (const [constraints, settings, message] of [
      ["", {}, "2 networks could be used"],
      ["", { network: "privat" }, 'network "privat" not found'],
      ["mem=1T", { network: "private" }, "no flavor has"],
      ["zones=az3", { network: "private" }, 'zone "az3" not found'],
      ["allocate-public-ip=true", { network: "open" }, 'no router joins network "open" to external network "public"'],
      ["allocate-public-ip=true", { network: "private", "external-network": "open" }, 'external network "open" not'],
    ]) {
      expect(await failures(newSpec(constraints, settings))).toContainEqual(saying(message));
    }
    const spec = { ...newSpec("", { network: network.id }), groups: [await rig.firewallUser.addGroup("any")] };
    await cloud.create(spec);
    expect(await cloud.firewall.ports(spec.mark.controller)).toMatchObject([{ groups: null }]);
  });
});

test("a check of the firewall costs one request a group, and one a page of ports", async () => {
  const spec = newSpec();
  const { id } = await cloud.firewall.createGroup(groupMark(spec));
  const network_id = await rig.networkId("private");
  await Promise.all([1, 2].map(() => rig.add("port", { network_id, description: writeMark(spec.mark) })));
  const pages = Math.floor((await rig.all("ports")).length / 3) + 1;
  rig.trace.length = 0;
  await cloud.firewall.group(id);
  expect(rig.trace).toEqual([expect.stringMatching(`^GET \\S+/security-groups/${id}: 200 req-[\\w-]+ in \\d+ ms$`)]);
  expect(await cloud.firewall.ports(spec.mark.controller)).toHaveLength(2);
  expect([pages > 1, rig.trace.length]).toEqual([true, 1 + pages]);
});
