import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ClientFiles } from "../client/files.ts";
import { resolveCloud } from "./clouds.ts";

function resolve(type: string, endpoint: string) {
  const folder = mkdtempSync(join(tmpdir(), "grigri-clouds-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "clouds.yaml"), JSON.stringify({ clouds: { site: { type, endpoint } } }));
  return resolveCloud(new ClientFiles(folder), "site");
}

test.each([
  ["lxd", "https://lxd.test:8443"],
  ["maas", "http://maas.test:5240/MAAS"],
  ["openstack", "http://keystone.test:5000/v3"],
])("a %s cloud at %s needs a credential", async (type, endpoint) => {
  await expect(resolve(type, endpoint)).rejects.toMatchObject({
    code: "not-found",
    hint: "add one: grigri add-credential site",
  });
});

test.each([
  ["lxd", "unix:///run/lxd.socket"],
  ["manual", "root@host.test"],
])("a %s cloud at %s needs none", async (type, endpoint) => {
  expect(await resolve(type, endpoint)).toMatchObject({ name: "site", credential: null });
});
