import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parseConstraints } from "../../charm/constraints.ts";
import { userData } from "../user-data.ts";
import { Transport } from "./http.ts";
import { LxdCloud } from "./lxd-cloud.ts";
import { stateOf } from "./records.ts";
import { failure, type Route, serverRecord, standIn, started, sync } from "./stand-in.fixture.ts";

const mark = { version: 1, controller: "c", model: "m", machine: "0", attempt: "a", name: "grigri-0" } as const;
const ref = { mark, id: null };
const spec = { mark, base: "debian@12", constraints: {}, seed: "", script: "secret" };
const never = "1970-01-01T00:00:00Z";
const once = "2026-01-01T00:00:00Z";

function record(change = {}, config = {}) {
  const marked = { "user.grigri.mark": JSON.stringify(mark), "volatile.uuid": "u", ...config };
  return { name: mark.name, status: "Running", last_used_at: once, location: "none", config: marked, ...change };
}

async function open(routes: Record<string, Route> = {}) {
  const server = await standIn(routes);
  const cloud = new LxdCloud({ name: "test", type: "lxd", settings: { endpoint: server.endpoint }, credential: null });
  return { ...server, cloud };
}

/** Gives each reply once, and the last for ever. */
const inTurn =
  (...replies: object[]) =>
  () =>
    replies.length > 1 ? replies.shift() : replies[0];

test.each([
  { name: "announced as ready", status: "Ready", used: once, config: {}, state: "running" },
  { name: "shutting down", status: "Stopping", used: once, config: {}, state: "busy" },
  { name: "broken", status: "Error", used: once, config: {}, state: "broken" },
  { name: "in a state of some later release", status: "Migrating", used: once, config: {}, state: "unknown" },
  { name: "cut off while being made", used: never, config: {}, state: "half-made" },
  { name: "last used at no time that can be read", used: "soon", config: {}, state: "unknown" },
  { name: "never started", used: never, config: { "volatile.apply_template": "create" }, state: "down" },
  { name: "cut off in its first start", used: never, config: { "volatile.idmap.current": "[]" }, state: "down" },
  { name: "a VM cut off in its first start", used: never, config: { "volatile.vsock_id": "7" }, state: "down" },
  { name: "not back after a reboot", used: once, config: { "volatile.last_state.power": "RUNNING" }, state: "down" },
  { name: "stopped by a person", used: once, config: { "volatile.last_state.power": "STOPPED" }, state: "stopped" },
])("state: $name", ({ status = "Stopped", used, config, state }) => {
  expect(stateOf(record({ status, last_used_at: used }, config))).toBe(state);
});

describe("list", () => {
  const creating = (url) => ({ description: "Creating instance", status_code: 103, metadata: { entity_url: url } });

  test("an offline member's instances are unknown, and cannot be changed", async () => {
    const offline = (name) => ({ name, status: "Error", config: null, location: "south" });
    const theirs = record({ name: "grigri-1" }, { "user.grigri.mark": '{"version":2,"controller":"other"}' });
    const { cloud } = await open({
      "GET /1.0/instances": sync([offline("grigri-0"), offline("mail"), theirs]),
      "GET /1.0/instances/grigri-0": sync(offline("grigri-0")),
    });
    expect(await cloud.list("c")).toEqual([
      { id: null, name: "grigri-0", mark: null, state: "unknown", addresses: [], zone: "south" },
    ]);
    for (const call of ["remove", "release"]) await expect(cloud[call](ref)).rejects.toThrow("offline");
    await expect(cloud.removeShared({ controller: "c" })).rejects.toMatchObject({ code: "leftovers" });
  });

  test("a create that has no record yet is busy, in either shape of operation", async () => {
    const older = { ...creating(undefined), resources: { instances: ["/1.0/instances/grigri-1"] } };
    const running = [creating("/1.0/instances/grigri-0?project=p"), older, creating("/1.0/instances/mail")];
    const success = [{ ...creating("/1.0/instances/grigri-2"), status_code: 200 }];
    const { cloud } = await open({ "GET /1.0/operations": sync({ running, success }) });
    expect(await cloud.list("c")).toMatchObject([
      { name: "grigri-0", mark: null, state: "busy" },
      { name: "grigri-1", mark: null, state: "busy" },
    ]);
  });

  test("a user's shell does not make an instance busy, and a list asks for no machine's addresses", async () => {
    const shell = { ...creating("/1.0/instances/grigri-0"), description: "Executing command" };
    const { cloud, asked } = await open({
      "GET /1.0/operations": sync({ running: [shell] }),
      "GET /1.0/instances": sync([record()]),
    });
    expect(await cloud.list("c")).toMatchObject([{ state: "running" }]);
    expect(asked).toHaveLength(4);
  });

  test.each([
    { name: "is still going", later: { running: [creating("/1.0/instances/grigri-0")] } },
    { name: "has since ended", later: {} },
  ])("a create that began during the list and $name is not half-made", async ({ later }) => {
    const unfinished = { status: "Stopped", last_used_at: never };
    const { cloud } = await open({
      "GET /1.0/operations": inTurn(sync({}), sync(later)),
      "GET /1.0/instances": sync([record(unfinished)]),
      "GET /1.0/instances/grigri-0": sync(record(unfinished, { "volatile.apply_template": "create" })),
    });
    expect(await cloud.list("c")).toMatchObject([{ state: "busy", mark }]);
  });

  test.each([
    { name: "an error", reply: failure(500, "database is locked") },
    { name: "no list", reply: sync(null) },
    { name: "a record with no name", reply: sync([record({ name: undefined })]) },
    { name: "settings that are not a map", reply: sync([record({ config: "secret" })]) },
    { name: "a mark that is not text", reply: sync([record({}, { "user.grigri.mark": ["secret"] })]) },
    { name: "a list under a 500", reply: (_, response) => void response.writeHead(500).end(JSON.stringify(sync([]))) },
    { name: "a page that is not JSON", reply: (_, response) => void response.end("<html>secret") },
    { name: "a reply cut short", reply: (_, response) => void response.write("{", () => response.destroy()) },
  ])("$name is never an empty list", async ({ reply }) => {
    const error = await (await open({ "GET /1.0/instances": reply })).cloud.list("c").catch((thrown) => thrown);
    expect(error).toMatchObject({ name: "GrigriError" });
    expect(JSON.stringify(error)).not.toContain("secret");
  });
});

describe("create", () => {
  const succeeds = {
    "POST /1.0/instances": started("op"),
    "GET /1.0/operations/op/wait": sync({ id: "op", status_code: 200 }),
    "GET /1.0/instances/grigri-0": sync(record()),
  };

  test.each([
    ["lxd", "ubuntu@24.04", "", { server: "https://cloud-images.ubuntu.com/releases/", alias: "24.04" }],
    ["lxd", "debian@13", "", { server: "https://images.lxd.canonical.com", alias: "debian/13/cloud" }],
    ["incus", "ubuntu@24.04", "", { server: "https://images.linuxcontainers.org", alias: "ubuntu/24.04/cloud" }],
    ["lxd", "debian@12", "", { fingerprint: "local" }],
    ["lxd", "debian@12", "virt-type=virtual-machine", { alias: "debian/12/cloud" }],
    ["lxd", "debian@12", "image-id=ubuntu:noble", { alias: "noble" }],
  ])("on %s, %s %s comes from %j", async (server, base, constraints, source) => {
    const { cloud, asked } = await open({
      ...succeeds,
      "GET /1.0": serverRecord({ server }),
      "GET /1.0/images/aliases/debian%2F12": sync({ type: "container", target: "local" }),
    });
    await cloud.create({ ...spec, base, constraints: parseConstraints(constraints) });
    const body = JSON.parse(asked.find(({ call }) => call === "POST /1.0/instances").body);
    expect(body).toMatchObject({ source, config: { "user.grigri.mark": JSON.stringify(mark) } });
    expect("security.nesting" in body.config).toBe(body.type === "container");
  });

  test("outlasts waits that run out as errors", async () => {
    const { cloud } = await open({
      ...succeeds,
      "GET /1.0/operations/op/wait": inTurn(failure(500, "context deadline exceeded"), sync({ status_code: 200 })),
      "GET /1.0/operations/op": sync({ id: "op", status_code: 103 }),
    });
    expect(await cloud.create(spec)).toMatchObject({ id: "u", mark });
  });

  test.each([
    { left: failure(404, "Instance not found"), code: "cloud-refused" },
    { left: sync(record({ status: "Stopped" })), code: "cloud-failed" },
  ])("a missing image is a diagnosis, and $code by what is left", async ({ left, code }) => {
    const err = "The requested image couldn't be found";
    const { cloud } = await open({
      ...succeeds,
      "GET /1.0/operations/op/wait": failure(500, err),
      "GET /1.0/operations/op": sync({ status_code: 400, err }),
      "GET /1.0/instances/grigri-0": left,
    });
    await expect(cloud.create(spec)).rejects.toMatchObject({
      code,
      detail: err,
      hint: expect.stringContaining("--alias debian/12"),
    });
  });

  test.each([
    { name: "a quota", reply: failure(500, "Reached maximum number of instances"), code: "cloud-refused" },
    { name: "a cluster's 500", reply: failure(500, "EOF"), server_clustered: true, code: "cloud-failed" },
    { name: "a forgotten operation", reply: started("lost"), code: "cloud-failed" },
    { name: "a lost reply", reply: (_, response) => void response.destroy(), code: "unreachable" },
  ])("$name gives $code", async ({ reply, server_clustered, code }) => {
    const { cloud } = await open({ "GET /1.0": serverRecord({ server_clustered }), "POST /1.0/instances": reply });
    await expect(cloud.create(spec)).rejects.toMatchObject({ code });
  });

  test("user data carries any script through YAML and the shell unchanged", () => {
    const script = `echo 'a' "$B" \`c\` \\ é\n#: - {\n`;
    const command = JSON.parse(userData(script).split("\n  - ")[1]);
    const decode = /echo \S+ \| base64 -d/.exec(command)[0];
    expect(execFileSync("sh", ["-c", decode], { encoding: "utf8" })).toBe(script);
  });
});

test("remove waits for a create that has no record yet", async () => {
  const running = [
    { description: "Creating instance", status_code: 103, metadata: { entity_url: "/1.0/instances/grigri-0" } },
  ];
  const { cloud, asked } = await open({
    "GET /1.0/operations": inTurn(sync({ running }), sync({})),
    "GET /1.0/instances/grigri-0": inTurn(failure(404, "Instance not found"), sync(record({ status: "Stopped" }))),
    "GET /1.0/instances/grigri-0/snapshots": sync([]),
    "DELETE /1.0/instances/grigri-0": failure(500, "Failed setting subvolume writable"),
  });
  await expect(cloud.remove(ref)).rejects.toMatchObject({ hint: expect.stringContaining("rmdir") });
  expect(asked.filter(({ call }) => call.startsWith("DELETE"))).toHaveLength(1);
});

test.each([
  { name: "its list of snapshots is left out", path: "/snapshots", reply: sync(undefined) },
  { name: "the record is another instance's", path: "", reply: sync(record({ name: "mail" })) },
])("an instance is left alone if $name", async ({ path, reply }) => {
  const { cloud, asked } = await open({
    "GET /1.0/instances/grigri-0": sync(record()),
    "GET /1.0/instances/mail/snapshots": sync([]),
    [`GET /1.0/instances/grigri-0${path}`]: reply,
  });
  await expect(cloud.remove(ref)).rejects.toMatchObject({ code: "cloud-failed" });
  expect(asked.filter(({ call }) => !call.startsWith("GET"))).toEqual([]);
});

const alreadyStopped = failure(500, "The instance is already stopped");

test.each([
  { name: "that LXD stops is deleted", power: "RUNNING", stop: sync({}), code: undefined },
  { name: "that had stopped is deleted", power: "STOPPED", stop: alreadyStopped, code: undefined },
  { name: "that may still run is not", power: "RUNNING", stop: alreadyStopped, code: "cloud-refused" },
])("an instance in Error $name", async ({ power, stop, code }) => {
  const { cloud, asked } = await open({
    "GET /1.0/instances/grigri-0": sync(record({ status: "Error" }, { "volatile.last_state.power": power })),
    "GET /1.0/instances/grigri-0/snapshots": sync([]),
    "PUT /1.0/instances/grigri-0/state": stop,
    "DELETE /1.0/instances/grigri-0": sync({}),
  });
  expect(await cloud.remove(ref).catch((error) => error.code)).toBe(code);
  expect(asked.some(({ call }) => call.startsWith("DELETE"))).toBe(!code);
});

test("release believes what it reads back, whatever the reply was", async () => {
  const { cloud, routes } = await open({
    "GET /1.0/instances/grigri-0": sync(record()),
    "PATCH /1.0/instances/grigri-0": sync({}),
  });
  await expect(cloud.release(ref)).rejects.toThrow("its mark is still there");
  routes["PATCH /1.0/instances/grigri-0"] = () => {
    routes["GET /1.0/instances/grigri-0"] = sync(record({ config: { "volatile.uuid": "u" } }));
    return failure(404, "Failed to write backup file");
  };
  await cloud.release(ref);
});

test("files go both ways with Incus's headers, and the boot log is the agent's if it has one", async () => {
  const { cloud, asked } = await open({
    "GET /1.0/instances/grigri-0": sync(record()),
    "GET /1.0/instances/grigri-0/files": ({ query }, response) =>
      void response.setHeader("X-Incus-type", "file").end(query.get("path")),
    "POST /1.0/instances/grigri-0/files": sync({}),
  });
  expect(await cloud.readFile(ref, "/a b")).toBe("/a b");
  expect(await cloud.bootLog(ref)).toBe("/var/log/juju/machine-0.log");
  await cloud.hosting.writeFile(ref, "/a", Buffer.from("text"), 0o640);
  expect(asked.at(-1)).toMatchObject({ body: "text", headers: { "x-incus-mode": "0640", "x-lxd-mode": "0640" } });
});

test("a cluster's capacity is that of its members that answer", async () => {
  const members = ["a", "b", "failing", "off"].map((name) => ({
    server_name: name,
    status: name === "off" ? "Offline" : "Online",
  }));
  const resources = sync({ cpu: { total: 4 }, memory: { total: 2 ** 32, used: 2 ** 30 } });
  const { cloud } = await open({
    "GET /1.0": serverRecord({ server_clustered: true }),
    "GET /1.0/cluster/members": sync(members),
    "GET /1.0/resources": ({ query }) => (query.get("target") === "failing" ? failure(500, "no route") : resources),
  });
  expect(await cloud.capacity()).toEqual({ cores: 8, memory: 8192, freeMemory: 6144 });
  expect(await cloud.describe()).toMatchObject({ zones: ["a", "b", "failing", "off"], architecture: "arm64" });
});

test("a host whose figures are hidden starts one machine at a time", async () => {
  const { cloud } = await open({ "GET /1.0/resources": failure(403, "Forbidden") });
  expect(await cloud.capacity()).toMatchObject({ cores: 1 });
});

test("a server that is not set up says how to do that", async () => {
  const { cloud } = await open({ "GET /1.0/profiles/default": sync({ devices: null }) });
  await expect(cloud.describe()).rejects.toMatchObject({ hint: expect.stringContaining("lxd init") });
});

test.runIf(process.getuid() !== 0)("a socket that is closed to an ordinary user names the group to join", async () => {
  const { cloud, endpoint } = await open();
  chmodSync(endpoint, 0);
  await expect(cloud.describe()).rejects.toMatchObject({
    code: "unauthorized",
    hint: expect.stringContaining("lxd group"),
  });
});

test("an exchange has a deadline and a size limit", async () => {
  const { endpoint } = await standIn({
    "GET /silent": () => undefined,
    "GET /stalls": (_, response) => void response.write("{"),
  });
  const transport = new Transport({ kind: "socket", path: endpoint });
  const get = (path, timeoutMs) => transport.exchange({ method: "GET", path, timeoutMs, mostBytes: 10 });
  await expect(get("/silent", 50)).rejects.toMatchObject({ code: "timeout" });
  await expect(get("/stalls", 50)).rejects.toMatchObject({ code: "timeout" });
  await expect(get("/1.0", 60_000)).rejects.toMatchObject({ code: "too-large" });
});

test("evidence has each log that can be read, without the user data that cloud-init quotes", async () => {
  const quoted = `Invalid cloud-config: ${userData("secret ".repeat(50))}`;
  const { cloud } = await open({
    "GET /1.0/instances/grigri-0": sync(record()),
    "GET /1.0/instances/grigri-0/files": ({ query }, response) =>
      query.get("path").includes("cloud-init") ? void response.end(quoted) : failure(404, "not found"),
    "GET /1.0/instances/grigri-0/console": (_, response) => void response.destroy(),
    "GET /1.0/instances/grigri-0/logs/lxc.log": (_, response) => void response.end("ERROR start"),
  });
  expect(await cloud.evidence(ref)).toEqual({
    "LXC log": "ERROR start",
    "Console log": expect.stringContaining("lost the connection"),
    "cloud-init output": expect.stringContaining("echo [removed] | base64"),
  });
});
