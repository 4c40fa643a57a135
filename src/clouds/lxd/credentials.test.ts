import { X509Certificate } from "node:crypto";
import { dirname } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { builtInClouds, checkCredential, checkDefinition, finalizeCredential, openCloud } from "../registry.ts";
import { fingerprintOf } from "./credentials.ts";
import { formatEndpoint, parseEndpoint, socketCandidates } from "./endpoint.ts";
import { standIn, sync } from "./stand-in.fixture.ts";
import { newClientCertificate } from "./trust.ts";

const [client, server] = await Promise.all([newClientCertificate(), newClientCertificate()]);
const definition = { type: "lxd", authTypes: [], endpoint: "", regions: [], config: {}, caCertificates: [] };
const certificate = {
  "auth-type": "certificate",
  "client-cert": client.cert,
  "client-key": client.key,
  "server-cert": server.cert,
};

function token(change = {}) {
  const fields = { fingerprint: fingerprintOf(new X509Certificate(server.cert)), secret: "hush", ...change };
  return { "auth-type": "interactive", "trust-token": Buffer.from(JSON.stringify(fields)).toString("base64") };
}

afterEach(() => void vi.unstubAllEnvs());

describe("endpoints", () => {
  test.each([
    ["/run/lxd.socket", "unix:///run/lxd.socket"],
    ["unix:///run/lxd.socket", "unix:///run/lxd.socket"],
    ["lxd.example", "https://lxd.example:8443"],
    ["lxd.example:9000", "https://lxd.example:9000"],
    ["https://lxd.example:443/", "https://lxd.example:443"],
    ["[fd00::1]:8443", "https://[fd00::1]:8443"],
  ])("%s is %s", (text, endpoint) => {
    expect(formatEndpoint(parseEndpoint(text))).toBe(endpoint);
  });

  test.each(["http://host", "https://host/1.0", "https://me:hush@host", "unix:relative", "./socket", "host:port"])(
    "%s is refused",
    (endpoint) => {
      expect(() => checkDefinition("x", { ...definition, endpoint })).toThrow(/^(?!.*hush).* is not an LXD endpoint/);
    },
  );

  test("the first variable that is set rules out every other place", () => {
    expect(socketCandidates({ LXD_SOCKET: "/a", LXD_DIR: "/b" })).toEqual(["/a"]);
    expect(socketCandidates({ LXD_SOCKET: "", LXD_DIR: "/b", INCUS_SOCKET: "/c" })).toEqual(["/b/unix.socket"]);
    expect(socketCandidates({ INCUS_DIR: "/d" })).toEqual(["/d/unix.socket"]);
  });

  test("localhost is the socket that is found, and its absence is a diagnosis", async () => {
    const { endpoint } = await standIn({});
    const open = () => openCloud({ name: "localhost", type: "lxd", settings: { endpoint: "" }, credential: null });
    vi.stubEnv("LXD_SOCKET", "").stubEnv("LXD_DIR", dirname(endpoint));
    expect(builtInClouds().localhost.endpoint).toBe(`unix://${endpoint}`);
    expect(await open().list("c")).toEqual([]);
    vi.stubEnv("LXD_SOCKET", `${endpoint}.absent`);
    expect(builtInClouds().localhost.endpoint).toBe("");
    await expect(open().list("c")).rejects.toMatchObject({ detail: `there is no socket at ${endpoint}.absent` });
  });
});

test.each([
  [{ type: "lxc" }, 'cloud type "lxc" not found'],
  [{ authTypes: ["userpass"] }, 'auth-type "userpass"'],
  [{ caCertificates: [server.cert] }, "ca-certificates"],
])("a definition that cannot work is refused: %#", (change, why) => {
  expect(() => checkDefinition("x", { ...definition, ...change })).toThrow(why);
});

test.each([
  [{ "auth-type": "userpass" }, 'auth-type "userpass"'],
  [{ "auth-type": "interactive", "trust-password": "hush" }, "use trust-token"],
  [{ "auth-type": "interactive", "trust-token": "hush" }, "not an LXD token"],
  [{ ...certificate, "server-cert": "" }, "lacks server-cert"],
  [{ ...certificate, "client-crt": "" }, 'cannot have "client-crt"'],
  [{ ...certificate, "client-key": "hush" }, "client-key cannot be read"],
  [{ ...certificate, "client-key": server.key }, "not the key of its client-cert"],
])("a credential that cannot work is refused, and not quoted: %#", (credential, why) => {
  expect(() => checkCredential(definition, credential)).toThrow(why);
  expect(() => checkCredential(definition, credential)).not.toThrow("hush");
});

describe("a trust token", () => {
  test.each([
    { name: "LXD 5.0 and Incus", extensions: [], path: "certificates", fields: ["type", "trust_token", "password"] },
    { name: "newer LXD", extensions: ["explicit_trust_token"], path: "certificates", fields: ["type", "trust_token"] },
    {
      name: "an identity",
      extensions: [],
      type: "Client certificate",
      path: "auth/identities/tls",
      fields: ["trust_token"],
    },
  ])("is traded for a certificate: $name", async ({ extensions, type, path, fields }) => {
    const routes = {
      "GET /1.0": sync({ auth: "untrusted", api_extensions: extensions }),
      [`POST /1.0/${path}`]: sync({}),
    };
    const { endpoint, asked } = await standIn(routes, server);
    const credential = await finalizeCredential({ ...definition, endpoint }, token({ type }));
    expect(Object.keys(JSON.parse(asked.at(-1).body))).toEqual(fields);
    expect(credential["server-cert"]).toBe(server.cert);
    checkCredential(definition, credential);
    expect(await finalizeCredential(definition, credential)).toBe(credential);
  });

  test("is not shown to a server that it does not name", async () => {
    const { endpoint, asked } = await standIn({}, client);
    await expect(finalizeCredential({ ...definition, endpoint }, token())).rejects.toMatchObject({
      code: "unauthorized",
    });
    expect(asked).toEqual([]);
  });

  test("is no use on a socket", async () => {
    await expect(finalizeCredential(definition, token())).rejects.toThrow("reached by a socket");
  });
});
