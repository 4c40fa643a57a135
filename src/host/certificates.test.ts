import { spawnSync } from "node:child_process";
import { createPrivateKey, X509Certificate } from "node:crypto";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { createCertificates, localNames, readCertificates, renewal } from "./certificates.ts";

const day = 86_400_000;
const now = Date.now();
const names = localNames("juju-apiserver");
const hasOpenssl = /^OpenSSL/.test(spawnSync("openssl", ["version"], { encoding: "utf8" }).stdout ?? "");
if (!hasOpenssl) console.warn("openssl is not installed, so strict verification is not tested");

let folder: string;
let path: string;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "grigri-certificates-"));
  path = join(folder, "certificates.json");
});
afterEach(() => rmSync(folder, { recursive: true }));

test("makes a private, backdated P-256 certificate for the server's names", async () => {
  const { authority, server } = await createCertificates(path, "owner", names, now);
  const leaf = new X509Certificate(server.cert);
  expect(leaf.verify(new X509Certificate(authority.cert).publicKey)).toBe(true);
  expect(leaf.checkPrivateKey(createPrivateKey(server.key))).toBe(true);
  expect(leaf.publicKey.asymmetricKeyDetails).toEqual({ namedCurve: "prime256v1" });
  expect(leaf.subjectAltName).toBe("DNS:juju-apiserver, DNS:localhost, IP Address:127.0.0.1");
  expect(leaf.ca).toBe(false);
  expect(Date.parse(leaf.validFrom)).toBeLessThan(now - day);
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

test.runIf(hasOpenssl)("passes the strict verification that Python 3.13 asks of OpenSSL", async () => {
  const { authority, server } = await createCertificates(path, "owner", names, now);
  writeFileSync(join(folder, "ca.pem"), authority.cert);
  const flags = "verify -x509_strict -purpose sslserver -verify_hostname juju-apiserver -CAfile ca.pem".split(" ");
  const { stdout, stderr } = spawnSync("openssl", flags, { cwd: folder, input: server.cert, encoding: "utf8" });
  expect(stdout + stderr).toBe("stdin: OK\n");
});

test("never replaces the authority", async () => {
  const first = await createCertificates(path, "owner", names, now);
  expect(await createCertificates(path, "owner", names, now)).toEqual(first);
});

test.each([
  { name: "keeps a young certificate", days: 200, renewed: false },
  { name: "renews one that is near its end", days: 300, renewed: true },
  { name: "renews one that an outage outlasted", days: 900, renewed: true },
])("$name", async ({ days, renewed }) => {
  const first = await createCertificates(path, "owner", names, now);
  const later = await renewal(first, names, now + days * day);
  const leaf = new X509Certificate(later.server.cert);
  expect(later.server.cert !== first.server.cert).toBe(renewed);
  expect(leaf.checkIssued(new X509Certificate(first.authority.cert))).toBe(true);
  expect(Date.parse(leaf.validTo)).toBeGreaterThan(now + (days + 90) * day);
  expect(await renewal(later, names, now + days * day)).toEqual(later);
});

test("does not make up for a missing authority", () => {
  expect(() => readCertificates(path)).toThrow(expect.objectContaining({ code: "storage-failed" }));
});
