import { createHash } from "node:crypto";
import { Readable } from "node:stream";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { defaultBounds } from "../../src/controller/daemon/log-limits.ts";
import { postgresStorage } from "../../src/controller/daemon/postgres-storage.ts";
import { mostWaitingBytes } from "../../src/controller/daemon/shared-logs.ts";
import { systemClock } from "../../src/host/system.ts";
import { SharedStore } from "../../src/store/postgres/shared-store.ts";
import { type Engine, newFolder, storeContract } from "../contract/store-contract.ts";
import { PostgresServer } from "./postgres-server.ts";

let server: PostgresServer;
beforeAll(async () => {
  server = await PostgresServer.start();
});
afterAll(() => server?.destroy());

async function newEngine(): Promise<Engine & { url: string }> {
  const url = await server.createDatabase();
  const store = new SharedStore(url, "ours");
  onTestFinished(() => store.close());
  await store.create();
  return {
    url,
    async open(clock, bounds) {
      const tenure = await store.acquire({ id: "a", address: "" }, 600_000);
      const storage = await postgresStorage(newFolder(), tenure, clock, () => {}, bounds);
      return { ...storage, close: () => Promise.resolve(storage.close()).then(() => tenure.release()) };
    },
    async makeNewer() {
      await server.sql(url, "UPDATE grigri.store_format SET model = model + 1");
      return () => server.sql(url, "SELECT schema_to_xml('grigri', true, false, '')");
    },
  };
}

storeContract(newEngine);

const clock = systemClock();
const line = (message: string) => ({ time: 1, entity: "machine-0", level: "INFO", module: "m", message });
const upload = (files, text: string) => files.store(sha256Of(text), Readable.from([Buffer.from(text)]));
const sha256Of = (text: string) => createHash("sha256").update(text).digest("hex");

async function opened() {
  const { url, open } = await newEngine();
  const storage = await open(clock, defaultBounds);
  onTestFinished(() => storage.close());
  const messages = async () => {
    const all = [];
    for await (const batch of storage.logs.read({ model: "a", backlog: null }, new AbortController().signal))
      all.push(...batch.map(({ message }) => message));
    return all;
  };
  return { ...storage, url, open, messages };
}

test("text that PostgreSQL cannot hold comes back as it was", async () => {
  const { openJournal, logs, messages } = await opened();
  const row = { name: "a\0b", password: "\ud800 \udc00\ud83e \x01d800" };
  const journal = await openJournal();
  await journal.commit([{ table: "users", model: null, key: row.name, after: row }]);
  logs.append("a", [line(row.name + row.password)]);
  expect([...(await journal.load())]).toEqual([{ table: "users", model: null, row }]);
  expect(await messages()).toEqual([row.name + row.password]);
});

test("a deposed owner can neither add nor sweep a file, nor write a log", async () => {
  const { url, resources, logs } = await opened();
  await upload(resources, "kept");
  await server.sql(url, "UPDATE grigri.lease SET term = term + 1");
  resources.used(sha256Of("kept"));
  logs.append("a", [line("late")]);
  await logs.flushed();
  await expect(resources.sweep(new Set())).rejects.toThrow("no longer holds the lease");
  await expect(upload(resources, "late")).rejects.toThrow("no longer holds the lease");
  const stored = "SELECT sha256 FROM grigri.stored_files UNION SELECT message FROM grigri.log_entries";
  expect(await server.sql(url, stored)).toEqual([{ sha256: sha256Of("kept") }]);
});

test("logs wait out a restart, up to a limit, and none is stored twice", async () => {
  const { logs, messages } = await opened();
  await server.stop();
  logs.append("a", [line("during")]);
  await logs.flushed();
  expect(logs.failure).toContain("cannot use the database");
  const flood = Array.from({ length: 100 }, () => line("x".repeat(16_000)));
  for (let n = 1; n <= 20; n++) logs.append("b", flood, { machine: "0", stream: "s", received: n });
  expect(logs.received("b", { machine: "0", stream: "s" })).toBe(Math.ceil(mostWaitingBytes / 1_620_000));
  await server.resume();
  await vi.waitFor(() => expect(logs.failure).toBeUndefined(), 30_000);
  expect(await messages()).toEqual(["during"]);
});

test("a damaged file is not served, and an unfinished one is swept", async () => {
  const { url, resources, open } = await opened();
  await upload(resources, "content");
  await server.sql(
    url,
    "UPDATE grigri.stored_chunks SET content = 'altered'; INSERT INTO grigri.stored_files VALUES ('resource', 'half')",
  );
  const next = await open(clock, defaultBounds);
  onTestFinished(() => next.close());
  await expect(next.resources.find(sha256Of("content"))).rejects.toThrow("is damaged in the database");
  await next.resources.sweep(new Set());
  expect(await server.sql(url, "SELECT sha256 FROM grigri.stored_files")).toEqual([{ sha256: sha256Of("content") }]);
});
