import { createHash } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { entryHead } from "./backup-entries.ts";
import { BackupFile, writeBackup } from "./backup-file.ts";

const whole = { "backup.json": "{}", "model.db": "rows", "manifest.json": "", "certificates.json": "secret" };
const sha256 = (bytes) => createHash("sha256").update(bytes).digest();
let folder: string;
let path: string;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "grigri-backup-"));
  path = join(folder, "file");
});
afterEach(() => rmSync(folder, { recursive: true }));

async function* entries(files) {
  for (const [name, text] of Object.entries(files)) yield* [entryHead(name, text.length), Buffer.from(text)];
}

async function read(passphrase?: string) {
  const files = {};
  const pieces = await (await BackupFile.open(path)).unlock(passphrase);
  for await (const { name, bytes } of pieces()) files[name] = (files[name] ?? "") + bytes;
  return files;
}

test("an encrypted backup opens only with its passphrase, and only unaltered", async () => {
  await writeBackup(path, entries(whole), "right");
  expect(await read("right")).toEqual(whole);
  await expect(read("wrong")).rejects.toMatchObject({ code: "unauthorized" });
  const body = readFileSync(path).subarray(0, -32);
  expect(body.includes("secret")).toBe(false);
  body[body.length - 20] ^= 1;
  writeFileSync(path, Buffer.concat([body, sha256(body)]));
  await expect(read("right")).rejects.toMatchObject({ code: "unauthorized" });
});

test.each([
  ["cut short", (text) => text.slice(0, -1), /SHA-256 does not match/],
  ["changed", (text) => text.replace("rows", "cows"), /SHA-256 does not match/],
  ["newer", (text) => text.replace("backup 1", "backup 2"), /format 2, newer than 1/],
  ["empty", () => "", /not a grigri backup/],
])("a file that is %s is refused", async (_, spoil, message) => {
  await writeBackup(path, entries(whole));
  writeFileSync(path, spoil(readFileSync(path, "latin1")), "latin1");
  await expect(read()).rejects.toThrow(message);
});

test.each([
  ["lacks the database", { "backup.json": "{}".repeat(20) }, /model.db is missing/],
  ["leads out of the folder", { ...whole, "../x": "" }, /a file that no backup has/],
  ["has a changed charm", { ...whole, [`charms/${sha256("a").toString("hex")}.charm`]: "b" }, /has changed/],
])("content that %s leaves no file", async (_, files, message) => {
  await expect(writeBackup(path, entries(files))).rejects.toThrow(message);
  expect(readdirSync(folder)).toEqual([]);
});
