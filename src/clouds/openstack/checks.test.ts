import { expect, test } from "vitest";
import { parseConstraints } from "../../charm/constraints.ts";
import { writeMark } from "../mark-text.ts";
import { answer, login, neutron, nova, password, standIn } from "./stand-in.fixture.ts";

const wanted = (constraints = "", base = "debian@12") => ({ base, constraints: parseConstraints(constraints) });
const quotas = (totalInstancesUsed) => ({
  [`GET ${nova}/limits`]: { limits: { absolute: { totalInstancesUsed, maxTotalInstances: 2 } } },
  [`GET ${neutron}/quotas/p/details`]: { quota: { port: { used: totalInstancesUsed, limit: 2 } } },
});
const results = (checks) => checks.map(({ name, result }) => `${name} ${result}`).join(", ");

test("a sound project passes, and is only read", async () => {
  const stand = await standIn(quotas(1));
  expect(results(await stand.open().checks(wanted()))).toBe(
    "endpoint ok, tls ok, clock ok, credential ok, image ok, flavor ok, quota ok, network ok",
  );
  expect(stand.asked.filter(({ call }) => !call.startsWith("GET")).map(({ call }) => call)).toEqual([login]);
});

test("no fault hides another", async () => {
  const stand = await standIn({ ...quotas(2), [`GET ${neutron}/networks`]: { networks: [] } });
  const checks = await stand.open().checks(wanted("cores=1 mem=4G zones=north", "ubuntu@24.04"));
  expect(checks.filter(({ result }) => result !== "ok")).toMatchObject([
    { name: "image", message: "the cloud has no amd64 image for ubuntu@24.04" },
    {
      name: "flavor",
      message: "no flavor has mem=4096M",
      detail: "of the flavors with cores=1, the nearest is small, with cores=1 mem=2048M root-disk=10G",
    },
    { name: "zone", message: expect.stringContaining('"north" not found') },
    { name: "quota", message: expect.stringMatching(/instances \(2 of 2 used.* ports \(2 of 2 used/) },
    { name: "network", message: "the project has no network" },
  ]);
});

test.each([
  { reply: answer(401, { error: { message: `no user has ${password}` } }), found: "endpoint ok, .*credential failed$" },
  { reply: answer(404, "<html>Horizon</html>"), found: "^tls ok, clock ok, endpoint failed$" },
])("a failed login is blamed on the right thing: $found", async ({ reply, found }) => {
  const checks = await (await standIn({ [login]: reply })).open().checks(wanted());
  expect(results(checks)).toMatch(new RegExp(found));
  expect(JSON.stringify(checks)).not.toContain(password);
});

test("with --keep-broken a server that fails to build stays, and its evidence has no user data", async () => {
  const mark = { version: 1, controller: "c", model: "m", machine: "0", attempt: "a", name: "grigri-0-a" };
  const userData = Buffer.from("secret ".repeat(20)).toString("base64");
  const description = writeMark(mark);
  const port = {
    id: "o",
    tenant_id: "p",
    description,
    device_id: "s",
    device_owner: "",
    status: "DOWN",
    network_id: "n",
    fixed_ips: [],
  };
  const failed = {
    status: "ERROR",
    fault: { message: `cannot use ${userData}` },
    "OS-EXT-SRV-ATTR:user_data": userData,
  };
  const action = { action: "create", start_time: "10:00", request_id: "req-1", message: "Error" };
  const stand = await standIn({
    [`POST ${neutron}/ports`]: { port },
    [`GET ${neutron}/ports`]: { ports: [port] },
    [`POST ${nova}/servers`]: { server: { id: "s" } },
    [`GET ${nova}/servers/s`]: {
      server: { id: "s", name: mark.name, metadata: { "grigri-mark": description }, ...failed },
    },
    [`GET ${nova}/servers/s/os-instance-actions`]: { instanceActions: [action] },
  });
  const cloud = stand.open({ "keep-broken": "true" });
  await expect(cloud.create({ ...wanted(), mark, seed: "", script: "" })).rejects.toMatchObject({
    code: "cloud-failed",
  });
  expect(stand.asked.filter(({ call }) => call.startsWith("DELETE"))).toEqual([]);
  expect(await cloud.evidence({ mark, id: "s" })).toEqual({
    server: "s is ERROR: cannot use [hidden]",
    "Nova's events": "10:00 create req-1 Error",
    ports: "o is DOWN on network n, with no address",
  });
});
