import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { FileVault } from "./vault.ts";

const folder = mkdtempSync(join(tmpdir(), "grigri-vault-"));
afterAll(() => rmSync(folder, { recursive: true }));
const vault = (name = "key") => new FileVault(join(folder, name));

test("opens what an earlier process sealed, and never seals alike twice", () => {
  const [first, second] = [vault().seal("sécret"), vault().seal("sécret")];
  expect([vault().open(first), vault().open(second), first === second]).toEqual(["sécret", "sécret", false]);
  expect(statSync(join(folder, "key")).mode & 0o777).toBe(0o600);
});

test("refuses a changed text, another key, a lost key and a newer format", () => {
  const sealed = vault().seal("secret");
  vault("other").seal("");
  expect(() => vault().open(sealed.slice(0, -4))).toThrow("cannot decrypt");
  expect(() => vault("other").open(sealed)).toThrow("cannot decrypt");
  expect(() => vault("lost").open(sealed)).toThrow("is missing");
  expect(() => vault().open(sealed.replace("v1", "v2"))).toThrow("format is unknown");
});
