import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { parseConstraints } from "../../charm/constraints.ts";
import { LxdCloud } from "./lxd-cloud.ts";
import { failure, serverRecord, standIn, sync } from "./stand-in.fixture.ts";
import { newClientCertificate } from "./trust.ts";

const gibibyte = 2 ** 30;
const bridge = (config) => sync({ type: "bridge", managed: true, config });
const well = {
  "GET /1.0/images/aliases/debian%2F12": sync({ type: "container", target: "f00d" }),
  "GET /1.0/images": sync([]),
  "GET /1.0/resources": sync({ cpu: { total: 4 }, memory: { total: 4 * gibibyte, used: gibibyte } }),
  "GET /1.0/storage-pools": sync([{ name: "default" }]),
  "GET /1.0/storage-pools/default/resources": sync({ space: { total: 20 * gibibyte, used: gibibyte } }),
  "GET /1.0/networks/lxdbr0": bridge({ "ipv4.address": "10.0.8.1/24" }),
};

async function findings(endpoint, { base = "debian@12", constraints = "", settings = {}, credential = null } = {}) {
  const cloud = new LxdCloud({ name: "test", type: "lxd", settings: { endpoint }, credential });
  const checks = await cloud.checks({ base, constraints: parseConstraints(constraints), settings });
  return checks.map(({ name, result, message, hint }) => `${name} ${result}: ${message}; ${hint}`);
}

const faults = (all) => all.filter((line) => !/^\w+ ok/.test(line));

test.each([
  { name: "all is well", expected: [] },
  {
    name: "an image that must be downloaded",
    wanted: { base: "ubuntu@24.04", settings: { "image-metadata-url": "https://me:secret@mirror/" } },
    expected: [/^image warning: cannot tell .* "24.04" from https:\/\/mirror\/; .* --alias ubuntu\/24.04/],
  },
  {
    name: "one that has been",
    wanted: { base: "debian@13" },
    routes: {
      "GET /1.0/images": sync([
        { type: "container", update_source: { alias: "debian/13/cloud", server: "https://images.lxd.canonical.com" } },
      ]),
    },
    expected: [],
  },
  {
    name: "no image server",
    wanted: { base: "debian@13", settings: { "image-metadata-defaults-disabled": "true" } },
    expected: [/^image failed: .* no image "debian\/13".* lxc image import/],
  },
  {
    name: "several faults at once",
    wanted: {
      base: "ubuntu@24.04",
      constraints: "arch=amd64 root-disk-source=defualt",
      settings: { "image-stream": "x" },
    },
    routes: { "GET /1.0/networks/lxdbr0": bridge({ "ipv4.address": "none" }) },
    expected: [
      /^image failed: .* no image stream "x"/,
      /^capacity failed: the server is arm64, not amd64/,
      /^storage failed: .*"defualt".*"default"/,
      /^network failed: .*"lxc network set lxdbr0/,
    ],
  },
  {
    name: "a server that was never set up",
    routes: { "GET /1.0/profiles/default": sync({ devices: null }) },
    expected: [/^storage failed: .*"lxd init/, /^network failed: .* no network/],
  },
  {
    name: "a small host, and a network that is not LXD's",
    wanted: { constraints: "mem=8G root-disk=30G" },
    routes: { "GET /1.0/networks/lxdbr0": sync({ type: "bridge", managed: false }) },
    expected: [/^capacity warning: .* 3072 of its 4096/, /^storage warning: .* 19456 MiB/, /^network warning: cannot/],
  },
  {
    name: "figures that are hidden",
    routes: {
      "GET /1.0/resources": failure(403, "no"),
      "GET /1.0/storage-pools/default/resources": failure(403, "no"),
    },
    expected: [/^capacity warning: cannot tell/, /^storage warning: cannot tell/],
  },
  {
    name: "no hypervisor",
    wanted: { constraints: "virt-type=virtual-machine" },
    routes: { "GET /1.0": serverRecord({ driver: "lxc" }) },
    expected: [/^image warning/, /^capacity failed: .*kvm/],
  },
  { name: "no project", routes: { "GET /1.0/projects/default": failure(404, "") }, expected: [/^credential failed/] },
])("pre-flight: $name", async ({ routes, wanted, expected }) => {
  const { endpoint, asked } = await standIn({ ...well, ...routes });
  expect(faults(await findings(endpoint, wanted))).toEqual(expected.map((words) => expect.stringMatching(words)));
  expect(asked.filter(({ call }) => !call.startsWith("GET"))).toEqual([]);
});

test("pre-flight tells a dead endpoint, a wrong certificate, an untrusted client and a wrong clock apart", async () => {
  const [own, client] = await Promise.all([newClientCertificate(), newClientCertificate()]);
  const { endpoint, routes } = await standIn(well, own);
  const pinning = ({ cert }) => ({
    credential: {
      "auth-type": "certificate",
      "client-cert": client.cert,
      "client-key": client.key,
      "server-cert": cert,
    },
  });
  const subjects = async (...args) => (await findings(...args)).map((line) => line.split(":")[0]).join(", ");
  expect(await subjects(endpoint, pinning(own))).toBe(
    "endpoint ok, tls ok, clock ok, credential ok, image ok, capacity ok, storage ok, network ok",
  );
  expect(await subjects(endpoint, pinning(client))).toBe("endpoint ok, clock ok, tls failed");
  expect(await subjects("/nowhere/unix.socket")).toBe("endpoint failed");

  // The name resolves nowhere: only the proxy knows the way.
  const proxy = createServer().listen(0, "127.0.0.1");
  proxy.on("connect", (_, socket) => {
    const onward = connect(Number(endpoint.split(":")[1]), "127.0.0.1").on("error", () => {});
    socket.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n");
    socket.pipe(onward).pipe(socket);
  });
  await once(proxy, "listening");
  onTestFinished(() => void [proxy.close(), vi.unstubAllEnvs()]);
  vi.stubEnv("https_proxy", `127.0.0.1:${proxy.address().port}`).stubEnv("no_proxy", "none.invalid");
  expect(faults(await findings("lxd.invalid", pinning(own)))).toEqual([]);

  routes["GET /1.0"] = (_, response) => {
    response.setHeader("date", new Date(0).toUTCString());
    return sync({ auth: "untrusted" });
  };
  expect(await subjects(endpoint, pinning(own))).toBe("endpoint ok, clock warning, credential failed");
});
