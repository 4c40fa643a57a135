import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeEach, expect, test } from "vitest";
import { isSelfContained, nodeFor } from "./runtime-node.ts";
import { RuntimeStore } from "./runtime-store.ts";

const root = mkdtempSync(join(tmpdir(), "grigri-runtime-"));
const sha256 = (content) => createHash("sha256").update(content).digest("hex");
mkdirSync(join(root, "node-v1.0.0-linux-other/bin"), { recursive: true });
writeFileSync(join(root, "node-v1.0.0-linux-other/bin/node"), "a stand-in", { mode: 0o755 });
const archive = execFileSync("tar", ["-czf", "-", "-C", root, "node-v1.0.0-linux-other"]);
const release = { version: "v1.0.0", builds: { foreign: { arch: "other", sha256: sha256(archive) } } };

let served: Buffer;
let requests: string[];
let cache: string;
const server = createServer((request, response) => {
  requests.push(request.url);
  response.writeHead(served ? 200 : 404).end(served);
}).listen(0, "127.0.0.1");
await once(server, "listening");
const mirror = `http://127.0.0.1:${server.address().port}/dist/`;

beforeEach(() => {
  [served, requests, cache] = [archive, [], mkdtempSync(join(root, "cache-"))];
});
afterAll(() => {
  server.close();
  rmSync(root, { recursive: true });
});

test("downloads another platform's Node once, and keeps it by its hash across restarts", async () => {
  const store = () => new RuntimeStore(cache, { mirror, release });
  const { node, agent } = await store().prepare("foreign");
  expect(await store().prepare("foreign")).toEqual({ node: sha256("a stand-in"), agent });
  expect(readFileSync(store().find(node), "utf8")).toBe("a stand-in");
  expect(sha256(readFileSync(store().find(agent)))).toBe(agent);
  expect(requests).toEqual(["/dist/v1.0.0/node-v1.0.0-linux-other.tar.gz"]);
  expect(store().find("node-v1.0.0-linux-other")).toBeUndefined();
});

test.each([
  { name: "another file", content: Buffer.from("something else"), detail: /its SHA-256 is/ },
  { name: "no file", content: undefined, detail: /HTTP 404/ },
])("keeps nothing from a mirror that has $name, and tries again later", async ({ content, detail }) => {
  const store = new RuntimeStore(cache, { mirror, release });
  served = content;
  const hint = expect.stringContaining("GRIGRI_NODE_MIRROR");
  await expect(store.prepare("foreign")).rejects.toMatchObject({ detail: expect.stringMatching(detail), hint });
  expect(readdirSync(cache)).toEqual([]);
  served = archive;
  expect(await store.prepare("foreign")).toMatchObject({ node: sha256("a stand-in") });
});

test("refuses an architecture by name", async () => {
  await expect(nodeFor("s390x", { cache, mirror })).rejects.toThrow("the agent cannot run on s390x machines");
  expect(requests).toEqual([]);
});

const glibc = [
  "linux-vdso.so.1",
  "/lib/aarch64-linux-gnu/libstdc++.so.6",
  "/lib64/libc.so.6",
  "/lib/ld-linux-aarch64.so.1",
];

test.each([
  { name: "an official build", compiler: "2.28", objects: [...glibc, "/app/sqlite.node"], expected: true },
  { name: "Debian's package", compiler: "2.28", objects: [...glibc, "/lib/x86_64-linux-gnu/libnode.so.108"] },
  { name: "a build with its own C library", compiler: "2.28", objects: ["/nix/store/abc/lib/libc.so.6"] },
  { name: "a build for a newer glibc", compiler: "2.39", objects: glibc },
  { name: "a musl build", compiler: undefined, objects: [] },
])("knows whether $name runs on any machine", ({ compiler, objects, expected = false }) => {
  expect(isSelfContained({ header: { glibcVersionCompiler: compiler }, sharedObjects: objects })).toBe(expected);
});
