import { expect, test } from "vitest";
import { refusalOf } from "../../../test/support/charm-fixtures.ts";
import { parseCredentials } from "../../charm/cloud-files.ts";
import { authorization, checkMaasCredential, checkMaasDefinition, maasUrl, readKey } from "./credentials.ts";

test.each([
  ["http://maas.lab:5240/MAAS", "http://maas.lab:5240/MAAS"],
  ["  http://maas.lab:5240/MAAS/\n", "http://maas.lab:5240/MAAS"],
  ["http://maas.lab:5240", "http://maas.lab:5240/MAAS"],
  ["http://maas.lab:5240/MAAS/api/2.0/", "http://maas.lab:5240/MAAS"],
  ["http://maas.lab:5240/MAAS/api/2.0/api/2.0/version/", "http://maas.lab:5240/MAAS"],
  ["http://maas.lab:5240/api/2.0", "http://maas.lab:5240/MAAS"],
  ["http://maas.lab:5240/maas/api/1.0", "http://maas.lab:5240/MAAS"],
  ["http://maas.lab:5240/MAAS/r/machines?status=ready", "http://maas.lab:5240/MAAS"],
  ["http://maas.lab:5240/MAAS/l/machine/abc123", "http://maas.lab:5240/MAAS"],
  ["HTTP://Maas.Lab/MAAS/#/nodes", "http://maas.lab/MAAS"],
  ["<https://maas.lab:5443/MAAS//>", "https://maas.lab:5443/MAAS"],
  ["https://proxy.lab/maas/MAAS/r/", "https://proxy.lab/maas/MAAS"],
  ["https://proxy.lab/site-2/", "https://proxy.lab/site-2/MAAS"],
  ["maas", "http://maas:5240/MAAS"],
  ["10.0.0.2/MAAS", "http://10.0.0.2:5240/MAAS"],
  ["maas.lab:80", "http://maas.lab/MAAS"],
  ["maas.lab:5443/MAAS", "https://maas.lab:5443/MAAS"],
  ["[fd00::2]", "http://[fd00::2]:5240/MAAS"],
])("reads the address %j", (pasted, url) => {
  expect(maasUrl(pasted)).toBe(url);
});

test.each(["", "ftp://maas.lab", "http//maas.lab", "http://me:hunter2@maas.lab", "maas lab", "maas.lab:99999"])(
  "refuses the address %j, without quoting it",
  (pasted) => {
    expect(refusalOf(() => maasUrl(pasted))).toMatch(/^(?!.*hunter2).*must be the address/s);
  },
);

const definition = { type: "maas", authTypes: [], endpoint: "maas.lab", regions: [], config: {}, caCertificates: [] };

test.each([
  [{ authTypes: ["userpass"] }, "oauth1"],
  [{ config: { architecture: "x86" } }, "amd64"],
  [{ config: { "settling-time": "30" } }, "give a unit"],
  [{ config: { "resource-pool": "lab" } }, 'did you mean "pool"?'],
  [{ caCertificates: ["-"] }, "cannot be read"],
  [{ regions: [{ name: "east", endpoint: "ftp://x" }] }, "must be the address"],
])("refuses a definition with %j", (change, words) => {
  expect(refusalOf(() => checkMaasDefinition("rack", { ...definition, ...change }))).toContain(words);
});

test.each([
  [{ "maas-oauth": "hunter2:hunter2" }, "this has 2"],
  [{ "maas-oauth": "hunter2:hunter2:" }, "this has 2"],
  [{ "maas-oauth": "hunter2:b:c:d" }, "this has 4"],
  [{}, "sudo maas apikey"],
  [{ "maas-auth": "hunter2" }, 'did you mean "maas-oauth"?'],
  [{ "auth-type": "userpass" }, "oauth1"],
])("refuses the credential %j, without quoting it", (attributes, words) => {
  const said = refusalOf(() => checkMaasCredential({ "auth-type": "oauth1", ...attributes }));
  expect(said).toContain(words);
  expect(said).not.toContain("hunter2");
});

test("signs with a key that was wrapped in its file, and never with the same nonce", () => {
  const text =
    'credentials:\n  rack:\n    me:\n      auth-type: oauth1\n      maas-oauth: con:tok\n        en:se"cret\n';
  const { credentials, warnings } = parseCredentials(text, "credentials.yaml");
  const key = readKey(credentials.rack.named.me);
  expect(warnings).toEqual([]);
  expect(authorization(key)).toContain('consumer_key="con", oauth_token="token", oauth_signature="%26se%22cret"');
  expect(authorization(key)).not.toBe(authorization(key));
});
