import { createHash } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { afterEach, beforeEach, expect, test } from "vitest";
import { readCharm } from "../../host/charm-source.ts";
import { packageFile } from "../../host/installation.ts";
import { CharmStore } from "./charm-store.ts";
import { FileStore, mostUnused, reservedMs } from "./file-store.ts";

const { archive, sha256, definition } = await readCharm(packageFile("examples/web"));
let folder: string;
let now: number;
let store: CharmStore;
const open = () => new CharmStore(folder, { steady: () => now });
const upload = () => store.store(sha256, Readable.from([archive.subarray(0, 10), archive.subarray(10)]));

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "grigri-charms-"));
  now = 0;
  store = open();
});
afterEach(() => rmSync(folder, { recursive: true }));

test("keeps an archive by its hash, across a restart, however many upload it at once", async () => {
  await expect(store.definition(sha256)).rejects.toMatchObject({ code: "not-found" });
  await Promise.all([upload(), upload()]);
  writeFileSync(join(folder, "cut-short.upload"), "half");
  store = open();
  expect(readFileSync(store.find(sha256))).toEqual(archive);
  expect(await store.definition(sha256)).toEqual(definition);
  expect(readdirSync(folder)).toEqual([`${sha256}.charm`]);
});

const rubbish = Buffer.from("not a zip");
test.each([
  { name: "content that does not match its hash", hash: "0".repeat(64), content: archive },
  { name: "what is not a charm", hash: createHash("sha256").update(rubbish).digest("hex"), content: rubbish },
])("refuses $name, and keeps nothing", async ({ hash, content }) => {
  await expect(store.store(hash, Readable.from([content]))).rejects.toMatchObject({ code: "invalid" });
  expect([store.find(hash), readdirSync(folder)]).toEqual([undefined, []]);
});

test("sweeps an archive once it is out of use, but keeps it for an hour for whoever is about to use it", async () => {
  const sweepAfter = (ms, ...inUse) => {
    now += ms;
    store.sweep(new Set(inUse));
    return readdirSync(folder).length;
  };
  await upload();
  expect(sweepAfter(reservedMs - 1)).toBe(1);
  store.reserve(sha256);
  expect(sweepAfter(reservedMs - 1)).toBe(1);
  expect(sweepAfter(1)).toBe(0);
  await upload();
  store.used(sha256);
  expect(sweepAfter(5 * reservedMs, sha256)).toBe(1);
  await upload();
  store.used(sha256);
  expect(sweepAfter(0)).toBe(0);
  expect(store.find(sha256)).toBeUndefined();
});

test("refuses an upload while too many are unused, until one is used or they are an hour old", async () => {
  const files = new FileStore(folder, "resource", { steady: () => now });
  const put = (n) => files.store(null, Readable.from([Buffer.from(`${n}`)]));
  const stored = [];
  while (stored.length < mostUnused)
    stored.push(...(await Promise.all(Array.from({ length: 50 }, (_, n) => put(stored.length + n)))));
  await expect(put("more")).rejects.toMatchObject({ code: "too-large" });
  expect(readdirSync(folder)).toHaveLength(mostUnused);
  files.used(stored[0]);
  await put("more");
  await expect(put("further")).rejects.toMatchObject({ code: "too-large" });
  now += reservedMs;
  expect(files.sizeOf(await put("further"))).toBe(7);
});
