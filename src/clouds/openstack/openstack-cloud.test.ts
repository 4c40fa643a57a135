import { describe, expect, test } from "vitest";
import { writeMark } from "../mark-text.ts";
import { answer, inTurn, neutron, nova, standIn } from "./stand-in.fixture.ts";

const mark = { version: 1, controller: "c", model: "m", machine: "0", attempt: "a", name: "grigri-0-a" };
const spec = { mark, base: "debian@12", constraints: {}, seed: "", script: "secret-token ".repeat(20), groups: ["g"] };
const description = writeMark(mark);
const port = { id: "port", tenant_id: "p", description, device_id: "", device_owner: "", fixed_ips: [] };
const boundPort = { ...port, device_id: "s", device_owner: "compute:nova" };
const server = (change = {}) => ({
  server: {
    id: "s",
    tenant_id: "p",
    name: mark.name,
    status: "ACTIVE",
    metadata: { "grigri-mark": description },
    ...change,
  },
});
const noServer = answer(404, { itemNotFound: { message: "no such server" } });
const noPort = answer(404, { NeutronError: { type: "PortNotFound", message: "no such port" } });
const [addPort, readPort, deletePort] = [
  `POST ${neutron}/ports`,
  `GET ${neutron}/ports/port`,
  `DELETE ${neutron}/ports/port`,
];
const [addServer, readServer, deleteServer] = [
  `POST ${nova}/servers`,
  `GET ${nova}/servers/s`,
  `DELETE ${nova}/servers/s`,
];
const changes = ({ asked }) => asked.map(({ call }) => call).filter((call) => !/^GET|tokens/.test(call));
const hangUp = (_, response) => void response.destroy();

const withPort = (routes) =>
  standIn({ [addPort]: { port }, [readPort]: inTurn({ port }, noPort), [deletePort]: answer(204), ...routes });

describe("on Ocata", () => {
  test("creates with no tags, at a microversion that it has, and does without Neutron's quota details", async () => {
    const stand = await withPort({ [addServer]: { server: { id: "s" } }, [readServer]: server() });
    const cloud = stand.open();
    expect((await cloud.checks(spec)).filter(({ result }) => result !== "ok")).toMatchObject([
      { name: "quota", result: "warning", message: expect.stringContaining("cannot tell") },
    ]);
    const settings = { "resource-tags": "team=web note= Grigri-Mark=forged" };
    expect(await cloud.create({ ...spec, settings })).toMatchObject({ id: "s", state: "running", mark });
    const { body, headers } = stand.asked.find(({ call }) => call === addServer);
    expect(Number(headers["x-openstack-nova-api-version"].split(".")[1])).toBeLessThanOrEqual(42);
    expect(JSON.parse(body).server).toEqual({
      name: mark.name,
      imageRef: "i",
      flavorRef: "f",
      networks: [{ port: "port" }],
      metadata: { team: "web", note: "", "grigri-mark": description },
      user_data: expect.any(String),
    });
  });

  test("deletes nothing that an ignored filter lets through", async () => {
    const strangers = [
      server({ metadata: {} }),
      server({ id: "t", tenant_id: "q" }),
      server({ id: "u", name: "copy" }),
    ];
    const stand = await standIn({
      [`GET ${nova}/servers/detail`]: { servers: strangers.map((each) => each.server) },
      [`GET ${neutron}/ports`]: {
        ports: [
          { ...port, tenant_id: "q" },
          { ...port, id: "theirs", description: "" },
        ],
      },
    });
    await stand.open().remove({ mark, id: null });
    expect(changes(stand)).toEqual([]);
  });
});

describe("a create that goes wrong", () => {
  test.each([
    ["a lost reply", hangUp, "unreachable"],
    ["a 500", answer(500, { computeFault: { message: "oops" } }), "cloud-failed"],
    ["a proxy's 503", answer(503, "", { "retry-after": "0" }), "cloud-failed"],
  ])("after %s, it is neither sent again nor undone", async (_, route, code) => {
    const stand = await withPort({ [addServer]: route });
    await expect(stand.open().create(spec)).rejects.toMatchObject({ code });
    expect(changes(stand)).toEqual([addPort, addServer]);
  });

  test("is not called refused if the new server cannot be read", async () => {
    const stand = await withPort({ [addServer]: { server: { id: "s" } }, [readServer]: answer(403, "no") });
    await expect(stand.open().create(spec)).rejects.toMatchObject({ code: "cloud-failed" });
    expect(changes(stand)).toEqual([addPort, addServer]);
  });

  test("a refusal is undone, and its words hold no user data", async () => {
    const quoting = ({ body }, response) => answer(400, { badRequest: { message: `Invalid: ${body}` } })({}, response);
    const stand = await withPort({ [addServer]: quoting });
    const error = await stand
      .open()
      .create(spec)
      .catch((failure) => failure);
    expect(error).toMatchObject({ code: "cloud-refused", detail: expect.stringContaining('"user_data":"[hidden]"') });
    expect(changes(stand)).toEqual([addPort, addServer, deletePort]);
  });

  test("a refusal whose clean-up fails has an unknown outcome", async () => {
    const full = answer(403, { forbidden: { message: "Quota exceeded for cores" } });
    const stand = await withPort({ [addServer]: full, [deletePort]: answer(500) });
    const unknown = {
      code: "cloud-failed",
      message: expect.stringContaining("quota"),
      hint: expect.stringContaining("not yet confirmed gone"),
    };
    await expect(stand.open().create(spec)).rejects.toMatchObject(unknown);
  });

  test.each([
    ["Project p is over a limit for [Resource class:VCPU is over limit of 20]", "openstack quota show"],
    ["Maximum number of metadata items exceeds 8", "openstack quota show"],
    ["Only volume-backed servers are allowed for flavors with zero disk.", "root-disk"],
    ["Policy doesn't allow os_compute_api:servers:create to be performed.", "member role"],
  ])("Nova's 403 gets its own advice: %s", async (message, advice) => {
    const stand = await withPort({ [addServer]: answer(403, { forbidden: { message } }) });
    await expect(stand.open().create(spec)).rejects.toMatchObject({ hint: expect.stringContaining(advice) });
  });

  test("a port that did not take its mark is deleted at once", async () => {
    const bare = { port: { ...port, description: undefined } };
    const stand = await withPort({ [addPort]: bare, [readPort]: inTurn(bare, noPort) });
    await expect(stand.open().create(spec)).rejects.toMatchObject({ code: "cloud-refused" });
    expect(changes(stand)).toEqual([addPort, deletePort]);
  });

  test("a script that is too long makes nothing", async () => {
    const stand = await standIn();
    await expect(stand.open().create({ ...spec, script: "x".repeat(37_000) })).rejects.toThrow("too long");
    expect(changes(stand)).toEqual([]);
  });
});

describe("lists", () => {
  test("a server that Nova leaves out, as for a cell that is down, is not taken to be gone", async () => {
    const stand = await standIn({ [`GET ${neutron}/ports`]: { ports: [boundPort] }, [readServer]: answer(500) });
    const cloud = stand.open();
    await expect(cloud.list("c")).rejects.toMatchObject({ code: "cloud-failed" });
    stand.routes[readServer] = server();
    expect(await cloud.list("c")).toMatchObject([{ id: "s", state: "running" }]);
    stand.routes[readServer] = noServer;
    expect(await cloud.list("c")).toEqual([{ id: null, name: mark.name, mark, state: "parts", addresses: [] }]);
  });

  test.each([
    [{ status: "BUILD" }, { state: "busy" }],
    [{ "OS-EXT-STS:task_state": "deleting" }, { state: "busy" }],
    [{ "OS-EXT-STS:task_state": "image_uploading" }, { state: "running" }],
    [{ status: "SHELVED_OFFLOADED" }, { state: "stopped" }],
    [{ status: "RESCUE" }, { state: "unknown" }],
    [
      { status: "ERROR", fault: { message: "No valid\nhost" } },
      { state: "half-made", fault: "No valid host" },
    ],
    [{ status: "ERROR", "OS-SRV-USG:launched_at": "2017-02-22" }, { state: "broken" }],
    [{ metadata: { "grigri-mark": "grigri/2 controller=c" } }, { mark: null }],
  ])("%j is %j", async (change, instance) => {
    const stand = await standIn({
      [`GET ${nova}/servers/detail`]: { servers: [{ ...server(change).server, fault: undefined }] },
      [readServer]: server(change),
    });
    expect(await stand.open().list("c")).toMatchObject([instance]);
  });

  test("a server whose metadata cannot be read is not taken for a stranger's", async () => {
    const stand = await standIn({
      [`GET ${nova}/servers/detail`]: { servers: [server({ metadata: undefined }).server] },
    });
    await expect(stand.open().list("c")).rejects.toMatchObject({ detail: "servers.0.metadata is not a map" });
  });

  test("an address that is null, as Contrail's may be, is left out and fails no list", async () => {
    const fixed_ips = [{ ip_address: null }, { ip_address: "10.0.0.4", subnet_id: "s" }];
    const stand = await standIn({
      [`GET ${nova}/servers/detail`]: { servers: [server().server] },
      [`GET ${neutron}/ports`]: { ports: [{ ...boundPort, fixed_ips }] },
      [`GET ${neutron}/floatingips`]: {
        floatingips: [{ id: "f", tenant_id: "p", floating_ip_address: null, port_id: "port" }],
      },
    });
    const [instance] = await stand.open().list("c");
    expect([instance.addresses, instance.publicAddress]).toEqual([["10.0.0.4"], undefined]);
  });

  test("a rule's ports may be written as text, but must be numbers", async () => {
    const rule = { id: "r", security_group_id: "g", direction: "ingress", protocol: "tcp", port_range_min: "22" };
    const group = (port_range_max) => ({
      security_group: { id: "g", tenant_id: "p", security_group_rules: [{ ...rule, port_range_max }] },
    });
    const stand = await standIn({ [`GET ${neutron}/security-groups/g`]: inTurn(group("23"), group("ssh")) });
    const { firewall } = stand.open();
    expect((await firewall.group("g")).rules).toMatchObject([{ ports: { from: 22, to: 23 } }]);
    await expect(firewall.group("g")).rejects.toMatchObject({ detail: expect.stringContaining("is not a number") });
  });

  test("a Neutron with no routers or groups has none, but only if it says so", async () => {
    const stand = await standIn();
    for (const kind of ["floatingips", "security-groups"]) delete stand.routes[`GET ${neutron}/${kind}`];
    const cloud = stand.open({ architecture: "arm64" });
    await expect(cloud.list("c")).rejects.toMatchObject({ name: "GrigriError" });
    stand.routes[`GET ${neutron}/extensions`] = { extensions: [{ name: "router" }] };
    await expect(cloud.list("c")).rejects.toMatchObject({ name: "GrigriError" });
    stand.routes[`GET ${neutron}/extensions`] = { extensions: [{ alias: "binding" }] };
    expect(await cloud.list("c")).toEqual([]);
    const facts = await cloud.describe();
    expect([facts.architecture, facts.firewall, facts.volumes]).toEqual(["arm64", undefined, undefined]);
  });
});

describe("a removal", () => {
  const ref = { mark, id: "s" };

  test("finishes a delete that the cloud only deferred, and then takes a port that Nova left bound", async () => {
    const stand = await withPort({
      [readServer]: inTurn(server(), server({ status: "SOFT_DELETED" }), noServer),
      [deleteServer]: answer(204),
      [`POST ${nova}/servers/s/action`]: answer(202),
      [`GET ${neutron}/ports`]: { ports: [boundPort] },
    });
    await stand.open().remove(ref);
    expect(changes(stand)).toEqual([deleteServer, `POST ${nova}/servers/s/action`, deletePort]);
  });

  test("rejects if the delete fails on the host", async () => {
    const failed = server({ status: "ERROR", fault: { message: "libvirt is away" } });
    const stand = await standIn({ [readServer]: inTurn(server(), failed), [deleteServer]: answer(204) });
    await expect(stand.open().remove(ref)).rejects.toMatchObject({ code: "cloud-failed", detail: "libvirt is away" });
  });

  test("keeps a server that would take a volume with it", async () => {
    const volumes = [{ id: "kept" }, { id: "doomed", delete_on_termination: true }];
    const stand = await standIn({ [readServer]: server({ "os-extended-volumes:volumes_attached": volumes }) });
    await expect(stand.open().remove(ref)).rejects.toMatchObject({ code: "cloud-refused", detail: "doomed" });
    expect(changes(stand)).toEqual([]);
  });
});

test("a port whose groups change between the read and the write keeps the newcomer", async () => {
  const at = (revision_number, security_groups) => ({ port: { ...port, revision_number, security_groups } });
  const stand = await standIn({
    [readPort]: inTurn(at(1, ["old"]), at(2, ["old", "theirs"])),
    [`PUT ${neutron}/ports/port`]: inTurn(answer(412, { NeutronError: { message: "stale" } }), { port }),
  });
  const receipt = await stand.open().firewall.changePort({ id: "port", mark }, { add: ["new"], remove: ["old"] });
  expect(receipt).toEqual({ requestId: `req-${stand.asked.length}` });
  expect(stand.asked.at(-1)).toMatchObject({
    headers: { "if-match": "revision_number=2" },
    body: JSON.stringify({ port: { security_groups: ["theirs", "new"] } }),
  });
});

test.each([
  [10, "ok"],
  [0, "failed"],
])("with unified limits that allow %i servers and set nothing else, the quota check is %s", async (most, result) => {
  const stand = await standIn({
    [`GET ${nova}/limits`]: { limits: { absolute: { maxTotalInstances: most, maxTotalCores: 0, maxTotalRAMSize: 0 } } },
    [`GET ${neutron}/quotas/p/details`]: { quota: {} },
  });
  expect(await stand.open().checks(spec)).toContainEqual(expect.objectContaining({ name: "quota", result }));
});

test("the rules that the operator gives every new group do not keep ours from being deleted", async () => {
  const groupMark = { version: 1, controller: "c", model: "m", purpose: "model", attempt: "a" };
  const ping = { id: "r", direction: "ingress", ethertype: "IPv4", protocol: "icmp" };
  const rules = [{ ...ping, security_group_id: "g", remote_group_id: "g" }];
  const [deleteGroup, listTemplates] = [
    `DELETE ${neutron}/security-groups/g`,
    `GET ${neutron}/default-security-group-rules`,
  ];
  const stand = await standIn({
    [`GET ${neutron}/security-groups/g`]: {
      security_group: { id: "g", description: writeMark(groupMark), security_group_rules: rules },
    },
    [deleteGroup]: answer(204),
  });
  const remove = () => stand.open().firewall.removeGroup({ id: "g", mark: groupMark });
  const templates = (used_in_non_default_sg) => ({
    default_security_group_rules: [{ ...ping, remote_group_id: "PARENT", used_in_non_default_sg }],
  });
  const kept = { detail: expect.stringContaining("someone else's rule") };
  await expect(remove()).rejects.toMatchObject(kept);
  stand.routes[listTemplates] = templates(false);
  await expect(remove()).rejects.toMatchObject(kept);
  stand.routes[listTemplates] = templates(true);
  await remove();
  expect(changes(stand)).toEqual([deleteGroup]);
});

test("the pre-flight warns of a flavor that has no disk", async () => {
  const flavors = [{ id: "f", name: "diskless", vcpus: 1, ram: 2048, disk: 0 }];
  const stand = await standIn({ [`GET ${nova}/flavors/detail`]: { flavors } });
  expect(await stand.open().checks(spec)).toContainEqual(
    expect.objectContaining({ name: "flavor", result: "warning" }),
  );
});
