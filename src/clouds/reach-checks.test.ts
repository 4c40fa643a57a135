import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { temporaryFolder } from "../client/stand-in.fixture.ts";
import { createCertificates } from "../host/certificates.ts";
import { reachChecks } from "./reach-checks.ts";

async function serve(handle, tls?) {
  const server = (tls ? createTlsServer(tls, handle) : createServer(handle)).listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  return { server, url: `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}/api` };
}

const findings = async (reach) =>
  (await reachChecks(reach)).flatMap(({ name, result, message }) =>
    result === "ok" ? [] : `${name} ${result}: ${message}`,
  );
const finds = (reach, pattern) => expect(findings(reach)).resolves.toEqual([expect.stringMatching(pattern)]);
const refuse = (_, response) => response.writeHead(401).end();

test("any status is an answer, and a password in the URL goes nowhere", async () => {
  const seen = [];
  const { url } = await serve((request, response) => refuse(seen.push(request.headers.authorization), response));
  const checks = await reachChecks({ url: url.replace("//", "//ann:hunter2@"), trace: (line) => seen.push(line) });
  expect(checks.map(({ name, result }) => `${name} ${result}`)).toEqual(["endpoint ok", "tls ok", "clock ok"]);
  expect(seen).toEqual([undefined, expect.stringContaining(`GET ${url}: 401 in`)]);
});

test("tells apart the ways in which an endpoint is wrong", async () => {
  const [silent, plain, closed] = [await serve(() => {}), await serve(refuse), await serve(refuse)];
  await once(closed.server.close(), "close");
  await finds({ url: "ftp://maas" }, /^endpoint failed: .* not an http or https URL/);
  await finds({ url: closed.url }, /^endpoint failed: nothing listens at/);
  await finds({ url: silent.url, timeoutMs: 50 }, /^endpoint failed: no answer from .* within/);
  await finds({ url: plain.url.replace("http", "https") }, /^tls failed: .* does not speak TLS/);
});

test("tells apart the ways in which a certificate is wrong", async () => {
  const signed = async (ip, at = Date.now()) => {
    const keys = await createCertificates(join(temporaryFolder(), "keys"), "u", { dns: ["cloud.invalid"], ip }, at);
    return { url: (await serve(refuse, keys.server)).url, caCertificates: keys.authority.cert };
  };
  const [good, misnamed, early] = [await signed(["127.0.0.1"]), await signed([]), await signed([], Date.now() + 1e10)];
  expect(await findings(good)).toEqual([]);
  await finds({ ...good, caCertificates: misnamed.caCertificates }, /^tls failed: .* is not trusted/);
  await finds(misnamed, /^tls failed: .* is for another name/);
  await finds(early, /^tls failed: .* is not valid today/);
  await finds({ ...misnamed, verify: false }, /^tls warning: .* is not checked/);
  expect(await findings({ ...misnamed, isPinned: true })).toEqual([]);
});

test.each([
  { cloudAheadMs: 30_000, found: undefined },
  { cloudAheadMs: 200_000, found: /^clock warning: this host's clock is \d+ seconds behind the cloud's/ },
  { cloudAheadMs: -900_000, found: /^clock failed: this host's clock is \d+ seconds ahead of the cloud's/ },
  { cloudAheadMs: Number.NaN, found: /^clock warning: cannot tell/ },
])("a cloud whose clock is $cloudAheadMs ms ahead", async ({ cloudAheadMs, found }) => {
  const date = () => new Date(Date.now() + cloudAheadMs).toUTCString();
  const { url } = await serve((_, response) => response.writeHead(200, { date: date() }).end());
  expect(await findings({ url, mostSkewMs: 300_000 })).toEqual(found ? [expect.stringMatching(found)] : []);
});
