import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createCertificates } from "../../host/certificates.ts";
import { proxyFor } from "../../host/proxy.ts";
import { answer, inTurn, login, neutron, nova, password, standIn, token } from "./stand-in.fixture.ts";

const mark = (machine) => `grigri/1 controller=c model=m machine=${machine} attempt=a name=grigri-${machine}`;
const port = (id, change = {}) => ({
  id,
  tenant_id: "p",
  description: mark(id),
  device_id: "",
  device_owner: "",
  security_groups: [],
  ...change,
});
const page = (ports, marker) => ({
  ports,
  ports_links: marker ? [{ rel: "next", href: `http://elsewhere.invalid/v2.0/ports?limit=2&marker=${marker}` }] : [],
});
const listPorts = `GET ${neutron}/ports`;
const readGroup = `GET ${neutron}/security-groups/g`;
const neutronError = (status, type) => answer(status, { NeutronError: { type, message: "no" } });
const calls = ({ asked }) => asked.map(({ call }) => call);

describe("logging in", () => {
  test("callers share one login, which a wrong clock does not shorten", async () => {
    const server = await standIn();
    const { firewall } = server.open();
    await Promise.all([firewall.ports("c"), firewall.ports("c")]);
    await firewall.ports("c");
    expect(calls(server)).toEqual([login, listPorts, listPorts, listPorts]);
  });

  test("renews a token before it expires, and checks the identity each time", async () => {
    const spent = { expires_at: "2017-02-22T10:00:00Z" };
    const server = await standIn({ [login]: token(spent) });
    const { identity } = await server.open().describe();
    expect(identity).toBe("openstack:identity/east/p");
    const { firewall } = server.open({ identity });
    await firewall.ports("c");
    server.routes[login] = token({ ...spent, project: { id: "another", name: "shop" } });
    await expect(firewall.ports("c")).rejects.toMatchObject({ code: "conflict" });
  });

  test("logs in again after a 401, but only once", async () => {
    const server = await standIn({ [listPorts]: answer(401, "Authentication required") });
    await expect(server.open().firewall.ports("c")).rejects.toMatchObject({ code: "unauthorized" });
    expect(calls(server)).toEqual([login, listPorts, login, listPorts]);
    server.routes[listPorts] = inTurn(answer(401), page([port("1")]));
    expect(await server.open().firewall.ports("c")).toHaveLength(1);
  });

  test.each([
    [{ region: "west" }, `GET /west${neutron}/ports`],
    [{ "endpoint-type": "internal" }, `GET /internal${neutron}/ports`],
  ])("chooses endpoints by %o", async (settings, call) => {
    const server = await standIn({ [call]: { ports: [port("1")] } });
    expect(await server.open(settings).firewall.ports("c")).toHaveLength(1);
  });

  test.each([
    ["/v2/p", "volumev2", "/v2/p", "/v2.1/p", "/v3/p"],
    ["/compute", "block-storage", "/volume/", "/compute/v2.1", "/volume/v3/p"],
    ["/compute/v2.1", "volume", "/v1/p", "/compute/v2.1", "/v3/p"],
    ["/v1/gateway/nova", "volumev3", "/v3", "/v1/gateway/nova/v2.1", "/v3/p"],
  ])("finds its versions from Nova at %s and %s at %s", async (novaPath, cinderType, cinderPath, ...roots) => {
    const server = await standIn();
    const entry = (type, path) => ({
      type,
      endpoints: [{ interface: "public", region: "east", url: `http://127.0.0.1:${server.port}${path}` }],
    });
    server.routes[login] = token({ catalog: [entry("compute", novaPath), entry(cinderType, cinderPath)] });
    const cloud = server.open();
    await cloud.stop({ id: "s", mark: {} }).catch(() => undefined);
    await cloud.volumes.list("c").catch(() => undefined);
    expect(calls(server)).toEqual([login, `GET ${roots[0]}/servers/s`, `GET ${roots[1]}/volumes/detail`]);
  });

  test.each([
    [{ region: "wets" }, { code: "not-found", hint: 'did you mean "west"?' }],
    [{ region: "default" }, { code: "not-found", hint: "choose from: east, west" }],
    [{ project: "another" }, { code: "invalid" }],
  ])("refuses %o", async (settings, error) => {
    await expect((await standIn()).open(settings).describe()).rejects.toMatchObject(error);
  });

  test.each([
    ["a web page", answer(200, "<html>Horizon</html>"), "unreachable"],
    ["a call for a second factor", answer(401, { receipt: {} }, { "openstack-auth-receipt": "r" }), "unauthorized"],
    ["an outage", answer(503, "<h1>Service Unavailable</h1>"), "unavailable"],
    ["a refusal that quotes the password", answer(400, { error: { message: `bad: ${password}` } }), "unauthorized"],
  ])("diagnoses %s", async (_, route, code) => {
    const error = await (await standIn({ [login]: route }))
      .open()
      .describe()
      .catch((failure) => failure);
    expect(error.code).toBe(code);
    expect(JSON.stringify(error)).not.toContain(password);
  });
});

describe("listing", () => {
  test("follows pages at the catalog's address, each item once, and filters again", async () => {
    const pages = [page([port("1"), port("2", { tenant_id: "q" })], "2"), page([port("1"), port("3")], "3"), page([])];
    const server = await standIn({ [listPorts]: inTurn(...pages) });
    expect((await server.open().firewall.ports("c")).map(({ id }) => id)).toEqual(["1", "3"]);
    expect(server.asked.at(-1).query).toEqual({ project_id: "p", limit: "2", marker: "3" });
  });

  test("callers share a listing, but never one that began before they asked", async () => {
    const server = await standIn({ [listPorts]: inTurn(answer(500), page([port("1")]), page([])) });
    const { firewall } = server.open();
    const outcomes = await Promise.allSettled([1, 2, 3, 4].map(() => firewall.ports("c")));
    expect(outcomes.map(({ value }) => value?.length)).toEqual([undefined, 1, 1, 1]);
    expect(await firewall.ports("c")).toEqual([]);
  });

  test("starts again when the item that ended a page has been deleted", async () => {
    const route = inTurn(page([port("1")], "1"), neutronError(404, "PortNotFound"), page([port("2")]));
    expect(await (await standIn({ [listPorts]: route })).open().firewall.ports("c")).toMatchObject([{ id: "2" }]);
  });

  test.each([
    ["a page that fails", inTurn(page([port("1")], "1"), answer(500, "oops"))],
    ["a page that is cut short", (_, response) => void response.writeHead(200).end('{"ports": [')],
    ["a page that is not a list", { ports: null }],
    ["an item with no id", page([port(undefined)])],
    ["an item whose mark is not text", page([port("1", { description: 7 })])],
    ["links that are not a list", { ports: [], ports_links: { rel: "next" } }],
    ["a link with no address", { ports: [], ports_links: [{ rel: "next" }] }],
    ["a next page that is not text", { ports: [], next: 2 }],
    ["pages that go round", page([port("1")], "1")],
  ])("rejects rather than return a part: %s", async (_, route) => {
    const { firewall } = (await standIn({ [listPorts]: route })).open();
    await expect(firewall.ports("c")).rejects.toMatchObject({ code: "cloud-failed" });
  });
});

describe("requests", () => {
  test("only the service's own word proves that something is gone", async () => {
    const server = await standIn({ [readGroup]: neutronError(404, "SecurityGroupNotFound") });
    const { firewall } = server.open();
    expect(await firewall.group("g")).toBeUndefined();
    for (const route of [
      answer(404, "<h1>Not Found</h1>"),
      neutronError(404, "HTTPNotFound"),
      neutronError(404, ["SecurityGroupNotFound"]),
      neutronError(404, { toString: 1 }),
      { security_groups: [] },
    ]) {
      server.routes[readGroup] = route;
      await expect(firewall.group("g")).rejects.toMatchObject({ name: "GrigriError" });
    }
  });

  test.each(["", ".", "..", undefined])("the id %j is never sent", async (id) => {
    const server = await standIn();
    await expect(server.open().firewall.group(id)).rejects.toMatchObject({ code: "cloud-refused" });
    expect(calls(server)).toEqual([login]);
  });

  test("an empty filter is never sent", async () => {
    const server = await standIn();
    await expect(server.open().remove({ id: null, mark: { name: "" } })).rejects.toThrow("a filter is empty");
    expect(calls(server)).toEqual([login]);
  });

  test.each([
    { name: "a 429 is repeated", route: answer(429, "", { "retry-after": "0" }), sent: 4 },
    { name: "so is a read after a 503", route: answer(503, "", { "retry-after": new Date(0).toUTCString() }), sent: 4 },
    { name: "a long wait is left to the caller", route: answer(429, "", { "retry-after": "3600" }), sent: 1 },
    { name: "a quota's 413 is not repeated", route: answer(413, "", { "retry-after": "0" }), sent: 1 },
    {
      name: "a rate limit's 413 is",
      route: inTurn(answer(413, { overLimitFault: { message: "slow down" } }, { "retry-after": "1" }), answer(500)),
      sent: 2,
    },
    { name: "a 500 is not repeated", route: answer(500), sent: 1 },
  ])("Retry-After: $name", async ({ route, sent }) => {
    const server = await standIn({ [listPorts]: route });
    await expect(server.open().firewall.ports("c")).rejects.toMatchObject({ name: "GrigriError" });
    expect(calls(server).filter((call) => call === listPorts)).toHaveLength(sent);
  });

  test("a request has a deadline, and a reply a greatest size", async () => {
    const server = await standIn({ [login]: () => undefined });
    await expect(server.open({}, { timeoutMs: 50 }).describe()).rejects.toMatchObject({ code: "timeout" });
    expect(server.trace).toEqual([expect.stringMatching(/^POST \S+: no answer in \d+ ms$/)]);
    server.routes[login] = token();
    await expect(server.open({}, { mostBytes: 100 }).describe()).rejects.toMatchObject({ code: "too-large" });
  });

  test("no more than the limit are under way at once", async () => {
    const held = [];
    const server = await standIn({ [readGroup]: (_, response) => void held.push(response) });
    const { firewall } = server.open({}, { atOnce: 2 });
    const reads = Promise.all(Array.from({ length: 6 }, () => firewall.group("g")));
    for (let round = 0; round < 3; round++) {
      await vi.waitUntil(() => held.length >= 2, 60_000);
      // A whole exchange later, a third would have arrived.
      await server.open().describe();
      expect(held).toHaveLength(2);
      for (const response of held.splice(0))
        response.end('{"security_group": {"id": "g", "security_group_rules": []}}');
    }
    await reads;
  });

  test("each is traced, with no secret, and only Nova is sent a microversion", async () => {
    const server = await standIn();
    await server.open().list("c");
    expect(server.trace).toHaveLength(server.asked.length);
    expect(server.trace.at(-1)).toMatch(/^GET http:\S+\/servers\/detail: 200 req-4 in \d+ ms$/);
    expect(server.trace.join()).not.toMatch(/horse|gAAAA/);
    const versioned = server.asked.filter(({ headers }) => headers["x-openstack-nova-api-version"]);
    expect(versioned).toMatchObject([{ call: `GET ${nova}/servers/detail` }]);
  });
});

describe("TLS", () => {
  async function certificates(dns = "keystone.invalid", ip = ["127.0.0.1"]) {
    const folder = mkdtempSync(join(tmpdir(), "openstack-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    return createCertificates(join(folder, "keys"), dns, { dns: [dns], ip }, Date.now());
  }

  test("trusts the cloud's own authority, and sends nothing to a server that it has not signed", async () => {
    const [ours, other] = [await certificates(), await certificates("other.invalid", [])];
    const [server, misnamed] = [await standIn({}, ours.server), await standIn({}, other.server)];
    const untrusted = { code: "unauthorized", hint: expect.stringContaining("ca-certificates") };
    const trustingOther = { "ca-certificates": other.authority.cert };
    await expect(server.open().describe()).rejects.toMatchObject(untrusted);
    await expect(server.open(trustingOther).describe()).rejects.toMatchObject(untrusted);
    await expect(misnamed.open(trustingOther).describe()).rejects.toMatchObject(untrusted);
    expect([...server.asked, ...misnamed.asked]).toEqual([]);
    expect(await misnamed.open({ "ssl-hostname-verification": "false" }).list("c")).toEqual([]);
    const both = `${other.authority.cert}\n${ours.authority.cert}`;
    expect(await server.open({ "ca-certificates": both }).list("c")).toEqual([]);
  });

  test("goes through a proxy, and still checks the server", async () => {
    const { authority, server: keys } = await certificates();
    const server = await standIn({}, keys);
    const tunnels = [];
    const proxy = createServer().on("connect", ({ url, headers }, socket) => {
      tunnels.push(`${url} ${atob(headers["proxy-authorization"].slice(6))}`);
      const inner = connect(server.port, "127.0.0.1");
      for (const end of [socket, inner]) end.on("error", () => undefined);
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket.pipe(inner).pipe(socket);
    });
    await new Promise((resolve) => proxy.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => void proxy.close());
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv("https_proxy", `http://ann:p%40ss@127.0.0.1:${proxy.address().port}`);
    vi.stubEnv("no_proxy", "example.com");
    const open = (host) => server.open({ endpoint: `https://${host}:5000`, "ca-certificates": authority.cert });
    expect(await open("keystone.invalid").list("c")).toEqual([]);
    expect(tunnels).toEqual(Array(4).fill("keystone.invalid:5000 ann:p@ss"));
    await expect(open("other.invalid").list("c")).rejects.toMatchObject({ code: "unauthorized" });
  });

  test.each([
    ["api.example.com", "example.com", false],
    ["api.example.com", ".example.com:5000", false],
    ["api.example.com", "example.com:443, ample.com", true],
    ["192.0.2.7", "192.0.2.0/24", false],
    ["192.0.2.7", "192.0.2.8,2001:db8::/32", true],
    ["127.0.0.1", "", false],
    ["api.example.com", "*", false],
  ])("%s with no_proxy=%s is proxied: %s", (host, no_proxy, isProxied) => {
    expect(proxyFor(host, 5000, { HTTPS_PROXY: "proxy:3128", no_proxy })?.host).toBe(
      isProxied ? "proxy:3128" : undefined,
    );
  });
});
