import { once } from "node:events";
import { readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { StandInStore } from "../../../test/charmhub/stand-in.ts";
import { folderOf, rejectionOf } from "../../../test/support/charm-fixtures.ts";
import { createCertificates, localNames } from "../../host/certificates.ts";
import { definitionOf } from "../../host/charmhub/definition.ts";
import { resolveRelease } from "../../host/charmhub/resolve.ts";
import { fetchRelease } from "./fetch.ts";
import { storeAt, storeOfModel } from "./store.ts";

const pause = vi.hoisted(() => vi.fn());
vi.mock("node:timers/promises", async (original) => ({ ...(await original()), setTimeout: pause }));

const metadata = "name: db\nresources:\n  seed: {type: file, filename: seed.sql}\n";
const db = { name: "db", architecture: "amd64" };

const fetchCharm = async (store, wanted, choices) => fetchRelease(store, await resolveRelease(store, wanted), choices);

async function scene(options = {}) {
  const hub = await StandInStore.start();
  onTestFinished(() => hub.close());
  const files = { "metadata.yaml": metadata };
  const amd = { name: "db", files, architectures: ["amd64"] };
  await hub.publish({ ...amd, bases: ["ubuntu@20.04"], resources: { seed: "one" } });
  await hub.publish({ ...amd, bases: ["ubuntu@24.04", "ubuntu@22.04"], channels: ["14"], resources: { seed: "two" } });
  await hub.publish({ ...amd, channels: ["14/edge", "14/edge/fix"], resources: { seed: 1 }, defaultTrack: "14" });
  await hub.publish({ name: "db", files, channels: ["14"], architectures: ["arm64"] });
  await hub.publish({ name: "stack", files: { "bundle.yaml": "applications: {db: {charm: db}}" } });
  const store = storeAt(hub.url, { cache: folderOf(), pauseMs: 1, ...options });
  return { hub, store, held: () => readdirSync(store.cache).map((name) => name.split(".")[0]) };
}

test.each([
  { name: "the default track, on the store's first base", wanted: {}, got: "2 14/stable ubuntu@24.04 seed:2" },
  { name: "a bare track", wanted: { channel: "latest" }, got: "1 latest/stable ubuntu@20.04 seed:1" },
  { name: "a bare risk", wanted: { channel: "edge" }, got: "3 14/edge ubuntu@24.04 seed:1" },
  { name: "a branch", wanted: { channel: "14/edge/fix" }, got: "3 14/edge/fix ubuntu@24.04 seed:1" },
  {
    name: "a branch that lacks the preferred bases",
    wanted: { channel: "14/edge/fix", preferredBases: ["debian@12", "ubuntu@22.04"] },
    got: "3 14/edge/fix ubuntu@24.04 seed:1",
  },
  { name: "an empty channel, still followed", wanted: { channel: "beta" }, got: "2 14/beta ubuntu@24.04 seed:2" },
  { name: "a base", wanted: { base: "ubuntu@22.04/stable" }, got: "2 14/stable ubuntu@22.04 seed:2" },
  {
    name: "a preferred base",
    wanted: { preferredBases: ["debian@12", "ubuntu@22.04"] },
    got: "2 14/stable ubuntu@22.04 seed:2",
  },
  {
    name: "another base, when forced",
    wanted: { base: "debian@12", force: true },
    got: "2 14/stable ubuntu@24.04 seed:2",
  },
  { name: "an architecture", wanted: { architecture: "arm64" }, got: "4 14/stable ubuntu@24.04 " },
  {
    name: "a revision, with its channel's resources",
    wanted: { revision: 2, channel: "edge" },
    got: "2 14/edge ubuntu@24.04 seed:1",
  },
  { name: "a bundle", wanted: { name: "stack" }, got: "1 latest/stable undefined " },
])("resolves $name", async ({ wanted, got }) => {
  const { hub, store } = await scene();
  const { origin, resources } = await resolveRelease(store, { ...db, ...wanted });
  const listed = resources.map(({ name, revision }) => `${name}:${revision}`);
  expect(`${origin.revision} ${origin.channel} ${origin.base} ${listed}`).toBe(got);
  expect(hub.count("download")).toBe(0);
});

test.each([
  { wanted: { name: "dbb" }, told: 'no charm or bundle "dbb" (run "grigri find dbb"' },
  { wanted: { channel: "15" }, told: "no release in channel 15/stable for amd64 (choose" },
  {
    wanted: { channel: "15" },
    told: "\n  14/stable: ubuntu@22.04 (amd64), ubuntu@24.04 (amd64), ubuntu@24.04 (arm64)\n",
  },
  {
    wanted: { base: "ubuntu@20.04" },
    told: "\n  latest/stable: ubuntu@20.04 (amd64)\nor add --force to take one for another base",
  },
  { wanted: { base: "ubuntu@20.04", channel: "14" }, told: "\nor add --force to take the one for ubuntu@24.04" },
  { wanted: { architecture: "s390x", force: true }, told: "no release in channel stable for s390x" },
  { wanted: { revision: 9 }, told: '"db" has no revision 9 (run "grigri info db"' },
  { wanted: { channel: "14/stabel" }, told: 'is not a channel (did you mean "stable"?)' },
  { wanted: { name: "stack" }, told: '"stack" is a bundle' },
  { choices: { sead: 1 }, told: 'did you mean "seed"?' },
  { choices: { seed: 7 }, told: 'no revision 7 of resource "seed"' },
])("refuses $wanted $choices", async ({ wanted, choices, told }) => {
  const { store } = await scene();
  expect(await rejectionOf(fetchCharm(store, { ...db, ...wanted }, choices))).toContain(told);
});

test("warns of a revision whose channel has no release", async () => {
  const { store } = await scene();
  const warningsIn = async (channel) => (await fetchCharm(store, { ...db, revision: 2, channel })).warnings;
  expect(await warningsIn("14")).toEqual([]);
  expect(await warningsIn("41")).toEqual([expect.stringContaining("no release to follow in channel 41/stable")]);
});

test("describes a charm without downloading it", async () => {
  const { store } = await scene();
  const { summary } = await resolveRelease(store, { ...db, channel: "edge" });
  expect(definitionOf(summary, "db")).toMatchObject({
    resources: [{ name: "seed" }],
    bases: [{ base: "ubuntu@24.04", architectures: ["amd64"] }],
  });
});

test("takes the released resource, a revision of it, the user's file, or none", async () => {
  const { store } = await scene();
  const seedOf = async (seed) => (await fetchCharm(store, db, seed === undefined ? {} : { seed })).resources.seed;
  const [released, pinned] = [await seedOf(undefined), await seedOf(1)];
  expect([released.revision, readFileSync(released.path, "utf8")]).toEqual([2, "two"]);
  expect([pinned.revision, readFileSync(pinned.path, "utf8")]).toEqual([1, "one"]);
  expect(await seedOf({ path: "/mine", revision: null })).toEqual({ path: "/mine", revision: null });
  expect(await seedOf(null)).toBeUndefined();
});

test.each([503, 429, "drop", "cut", "corrupt", "longer"])("outlasts a download that meets %s", async (fault) => {
  const retrying = vi.fn();
  const { hub, store, held } = await scene({ progress: { retrying, download: (_, __, work) => work(() => {}) } });
  hub.inject("refresh", 502, "cut");
  hub.inject("download", fault, fault, fault);
  expect((await fetchCharm(store, db)).definition.name).toBe("db");
  expect([retrying.mock.calls.length, held()]).toEqual([5, ["db_r2", "db_seed_r2"]]);
});

test.each([
  { fault: "corrupt", tries: 4, told: "it is corrupt: its SHA-256 is" },
  { fault: "cut", tries: 4, told: "the connection broke off" },
  { fault: 403, tries: 1, told: "answered HTTP 403" },
])("a download that keeps meeting $fault leaves nothing", async ({ fault, tries, told }) => {
  const { hub, store, held } = await scene();
  hub.inject("download", ...Array(9).fill(fault));
  const error = await fetchCharm(store, db).catch((thrown) => thrown);
  expect(`${error.message} ${error.detail}`).toContain(told);
  expect([hub.count("download"), held()]).toEqual([tries, []]);
});

test("gives up on a silent store, and at once on what is not a store", async () => {
  const { hub, store } = await scene();
  hub.inject("refresh", "page", ...Array(4).fill("stall"));
  await expect(resolveRelease(store, db)).rejects.toMatchObject({ detail: "HTTP 200, and not JSON" });
  await expect(resolveRelease({ ...store, silenceMs: 20 }, db)).rejects.toMatchObject({
    detail: "nothing came for 0.02s",
  });
});

test("pauses for as long as the store asks, within a limit", async () => {
  const { hub, store } = await scene();
  vi.spyOn(Date, "now").mockReturnValue(Date.UTC(2030, 0));
  onTestFinished(() => void vi.restoreAllMocks());
  hub.inject("refresh", ...["7", "Tue, 01 Jan 2030 00:00:09 GMT", "86400"].map((retryAfter) => ({ retryAfter })));
  pause.mockClear();
  await resolveRelease(store, db);
  expect(pause.mock.calls.flat()).toEqual([7000, 9000, 30_000]);
});

test("says at once what to do about a certificate that it does not trust", async () => {
  const keys = await createCertificates(join(folderOf(), "keys"), "test", localNames("hub"), Date.now());
  const server = createServer(keys.server);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const store = storeAt(`https://127.0.0.1:${server.address().port}`, { proxies: {} });
  expect(await rejectionOf(resolveRelease(store, db))).toContain("is not trusted");
});

test("a corrupt resource is refused too", async () => {
  const { hub, store, held } = await scene();
  await fetchCharm(store, db, { seed: null });
  hub.inject("download", ...Array(4).fill("corrupt"));
  await expect(fetchCharm(store, db)).rejects.toThrow('cannot download resource "seed", revision 2');
  expect(held()).toEqual(["db_r2"]);
});

test("clients share the cache, which replaces a damaged file", async () => {
  const { hub, store, held } = await scene();
  const [first, second] = await Promise.all([fetchCharm(store, db), fetchCharm(store, db)]);
  expect([second.sha256, held()]).toEqual([first.sha256, ["db_r2", "db_seed_r2"]]);
  const downloads = hub.count("download");
  await fetchCharm(store, db);
  expect(hub.count("download")).toBe(downloads);
  writeFileSync(first.path, "rot");
  expect((await fetchCharm(store, db)).sha256).toBe(first.sha256);
  expect(hub.count("download")).toBe(downloads + 1);
});

test("makes room by dropping a dead client's draft and the oldest files, but none in use", async () => {
  const { store, held } = await scene({ cacheBytes: 25_000 });
  const plant = (name, hoursAgo) => {
    const at = new Date(Date.now() - hoursAgo * 3_600_000);
    writeFileSync(join(store.cache, name), "x".repeat(10_000));
    utimesSync(join(store.cache, name), at, at);
  };
  plant("oldest", 9);
  plant("old", 5);
  plant(`live.${process.pid}.a.part`, 0);
  plant("dead.99999999.a.part", 0);
  await fetchCharm(store, db, { seed: null });
  expect(held()).toEqual(["db_r2", "live", "old"]);
  await fetchCharm({ ...store, cacheBytes: 1 }, db);
  expect(held()).toEqual(["db_r2", "db_seed_r2", "live"]);
});

test("goes through a proxy", async () => {
  const { hub, store } = await scene();
  const { origin } = await resolveRelease(
    { ...store, url: "http://hub.invalid", proxies: { http_proxy: hub.url } },
    db,
  );
  expect([origin.revision, hub.requests[0].url]).toEqual([2, "http://hub.invalid/v2/charms/refresh"]);
});

test("a model names its store, and its proxy unless the environment has one", async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of Object.keys(process.env).filter((each) => /_proxy$/i.test(each))) vi.stubEnv(name, "");
  const of = (config, source = "model") => {
    const settings = Object.entries(config).map(([key, value]) => [key, { value, source }]);
    return storeOfModel({ call: async () => Object.fromEntries(settings) }, "m");
  };
  const config = { "charmhub-url": "https://hub.test/", "juju-https-proxy": "proxy.test:3128" };
  expect(await of(config)).toMatchObject({
    url: "https://hub.test",
    proxies: { https_proxy: "http://proxy.test:3128" },
  });
  vi.stubEnv("no_proxy", "*");
  expect((await of(config)).proxies).toBeUndefined();
  vi.stubEnv("CHARMHUB_URL", "none");
  await expect(of(config, "default")).rejects.toThrow("CHARMHUB_URL is not the address of a store");
});
