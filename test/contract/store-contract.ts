/** What every engine must do with a controller's model, history, logs and files. */
import { createHash, randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { describe, expect, onTestFinished, test } from "vitest";
import { longestLogMessage } from "../../src/base/log.ts";
import type { Clock } from "../../src/base/ports.ts";
import { temporaryFolder } from "../../src/client/stand-in.fixture.ts";
import { reservedMs } from "../../src/controller/daemon/file-store.ts";
import { type LogBounds, mostReceipts } from "../../src/controller/daemon/log-limits.ts";
import type { Storage } from "../../src/controller/daemon/storage.ts";
import { readCharm } from "../../src/host/charm-source.ts";
import { ControllerFolder } from "../../src/host/controller-folder.ts";
import { packageFile } from "../../src/host/installation.ts";
import { eventOf, timelineLimits } from "../../src/model/history.ts";
import { addModel, removeModel } from "../../src/model/models.ts";
import { tableNames, World } from "../../src/model/world.ts";
import { Scene } from "../../src/plan/scene.fixture.ts";
import { openJournal } from "../../src/store/sqlite-journal.ts";

/** An empty store, which lasts for one test. */
export interface Engine {
  /** As the next process to own it would. Where controllers share a store, that process has a folder of its own. */
  open(clock: Clock, bounds: LogBounds): Promise<Storage>;
  /** Gives the store a newer format. Resolves to a reading of all that it holds. */
  makeNewer(): Promise<() => unknown>;
}

export function newFolder(): ControllerFolder {
  const folder = new ControllerFolder(join(temporaryFolder(), "controller"));
  mkdirSync(folder.root);
  return folder;
}

export const rowsOf = (world) =>
  [world.tables, ...world.models()].map((tables) => tableNames.map((name) => tables[name]?.all()));

export const awkward = `'; -- "\\ {NULL} $1 \x01 \x010000 \u{1F9D7} é\n`;
const bounds = { bytes: 2 ** 20, ageMs: 1000 };

/** Two related applications, one of them in the middle of a hook. */
export function busyScene(): Scene {
  const scene = new Scene();
  scene.deploy("web", { units: 2, peers: true });
  scene.deploy("db");
  scene.relate("db", "web");
  scene.settle();
  scene.configure("web", 1);
  scene.failHook("web/0");
  scene.startHook("web/1");
  scene.change(({ wall }) => {
    scene.model.unitStates.put({ unit: "db/0", data: { [awkward]: "\0 \ud800" } });
    for (const name of ["z", "NULL", "", awkward]) scene.world.tables.users.put({ name, password: name });
    for (const next of [wall + 0.1, Number.MAX_SAFE_INTEGER]) scene.model.counters.put({ name: `${next}`, next });
  });
  return scene;
}

export function storeContract(newEngine: () => Promise<Engine>): void {
  async function site() {
    const engine = await newEngine();
    const time = { now: 0 };
    const clock = { now: () => time.now, steady: () => time.now } as Clock;
    const open = async () => {
      const storage = await engine.open(clock, bounds);
      const journal = await storage.openJournal();
      let closing: Promise<void> | undefined;
      const close = () => (closing ??= Promise.resolve(journal.close()).then(() => storage.close()));
      onTestFinished(close);
      return { ...storage, journal, close, next: () => close().then(open) };
    };
    return { engine, time, ...(await open()) };
  }

  async function busySite() {
    const [store, scene] = [await site(), busyScene()];
    await store.journal.commit(scene.changes.splice(0));
    return { ...store, scene, stored: async (journal = store.journal) => rowsOf(new World(await journal.load())) };
  }

  describe("the journal", () => {
    test("is read back exactly, and in order, by the next owner and from a copy", async () => {
      const { scene, journal, next, stored } = await busySite();
      const { users } = scene.world.tables;
      scene.change(() => {
        users.put({ name: "z", password: "changed" });
        for (let n = 4100; n > 0; n--) users.put({ name: `many-${n}`, password: "" });
        users.delete(users.need("many-7"));
      });
      await journal.commit(scene.changes);
      await journal.probe();
      const after = await next();
      expect(await stored(after.journal)).toEqual(rowsOf(scene.world));
      const path = newFolder().path("database");
      await after.copyTo(path);
      const copy = openJournal(path);
      onTestFinished(() => copy.close());
      expect(await stored(copy)).toEqual(rowsOf(scene.world));
    });

    test.each([
      { name: "a unit without its machine", change: ({ machines }) => machines.delete(machines.need("0")) },
      { name: "a leader that is no unit", change: (m) => m.applications.update({ name: "db" }, { leader: "db/9" }) },
      {
        name: "data without its relation",
        change: (m) => m.bags.put({ relation: 9, owner: "db", family: null, data: {}, version: 1 }),
      },
      { name: "rows without their model", change: ({ world, row }) => world.tables.models.delete(row) },
      { name: "two models of one name", change: ({ world, row }) => world.tables.models.put({ ...row, uuid: "twin" }) },
      { name: "a machine neither alive nor dying", change: (m) => m.machines.update({ id: "0" }, { life: "dead" }) },
    ])("refuses the whole of a commit that would leave $name", async ({ change }) => {
      const { scene, journal, stored } = await busySite();
      const before = rowsOf(scene.world);
      scene.configure("db", 2);
      scene.change(() => change(scene.model));
      await expect(journal.commit(scene.changes)).rejects.toThrow();
      await journal.commit([]);
      expect(await stored()).toEqual(before);
    });

    test("keeps a table that is never loaded, and a copy has it too", async () => {
      const { scene, journal, copyTo } = await busySite();
      const model = scene.model.row.uuid;
      const pages = ["web/0", "web/1"].map((entity) => ({ kind: "workload", entity, slot: 0, page: 3, entries: [] }));
      await journal.commit(pages.map((after) => ({ table: "statusPages", model, key: after.entity, after })));
      const path = newFolder().path("database");
      await copyTo(path);
      const copy = openJournal(path);
      onTestFinished(() => copy.close());
      for (const each of [journal, copy])
        expect(await each.find("statusPages", model, { kind: "workload", entity: "web/1" })).toEqual([pages[1]]);
    });

    test("can give a removed model's name to a new one", async () => {
      const { scene, journal, stored } = await busySite();
      const { row } = scene.model;
      scene.change((at) => [addModel(scene.world, { ...row, uuid: "next" }, at), removeModel(scene.model)]);
      await journal.commit(scene.changes);
      expect(await stored()).toEqual(rowsOf(scene.world));
    });

    test("of a newer format is refused, and left untouched", async () => {
      const { engine, close } = await busySite();
      await close();
      const read = await engine.makeNewer();
      const before = await read();
      const opening = engine.open({ now: () => 0, steady: () => 0 } as Clock, bounds).then(async (storage) => {
        onTestFinished(() => storage.close());
        await storage.openJournal();
      });
      await expect(opening).rejects.toMatchObject({ code: "newer-format" });
      expect(await read()).toEqual(before);
    });
  });

  describe("history", () => {
    async function timeline() {
      const { scene, journal } = await busySite();
      const model = scene.model.row.uuid;
      const event = (what, { time = 0, ...rest } = {}) =>
        eventOf(model, time, { source: "charm", by: "", entities: [], what, why: "", ...rest });
      const read = async (query = {}) => journal.history({ model, entities: [], last: 20_000, ...query });
      return { scene, journal, event, read, whats: async (query?) => (await read(query)).map(({ what }) => what) };
    }

    test("is selected by entity and time, and goes with its model", async () => {
      const { scene, journal, event, read, whats } = await timeline();
      const names = ["web", "web/1", "web/10", "web-ui", "1", "1/lxd/0", "10"];
      const events = names.map((name, time) => event(name, { entities: [name], time, why: awkward }));
      await journal.commit([], events);
      expect(await read()).toEqual(events);
      for (const [query, found] of [
        [{ entities: ["web"] }, "web web/1 web/10"],
        [{ entities: ["web/1"] }, "web web/1"],
        [{ entities: ["1", "web-ui"] }, "web-ui 1 1/lxd/0"],
        [{ entities: ["%"] }, ""],
        [{ since: 1, until: 2 }, "web/1 web/10"],
        [{ last: 2 }, "1/lxd/0 10"],
      ])
        expect((await whats(query)).join(" ")).toBe(found);
      scene.change((at) => [addModel(scene.world, { ...scene.model.row, uuid: "next" }, at), removeModel(scene.model)]);
      await journal.commit(scene.changes, [event("late")]);
      expect(await whats()).toEqual([]);
    });

    test("lets a restless charm push out only its own events", async () => {
      const { journal, event, whats } = await timeline();
      const flood = Array.from({ length: timelineLimits.eventsPerSource + 1 }, (_, n) => event(`${n}`));
      await journal.commit([], [event("deployed", { source: "user" }), ...flood]);
      await journal.commit([], [event("last")]);
      const kept = await whats();
      expect([kept.slice(0, 2), kept.length]).toEqual([["deployed", "2"], timelineLimits.eventsPerSource + 1]);
    });
  });

  describe("logs", () => {
    const entry = (message, level = "INFO") => ({ time: 1.5, entity: "machine-0", level, module: "m", message });
    const entries = (count, width = 0) => Array.from({ length: count }, (_, n) => entry(`${n}`.padEnd(width)));
    const reader = (logs, query = {}, signal = new AbortController().signal) =>
      logs.read({ model: "a", backlog: null, follow: false, ...query }, signal);
    async function messages(logs, query = {}) {
      const all = [];
      for await (const batch of reader(logs, query)) all.push(...batch.map(({ message }) => message));
      return all;
    }

    test("reach the next owner whole, with their receipts", async () => {
      const first = await site();
      first.logs.append("a", [entry(awkward, "ERROR"), entry("x".repeat(99_999))]);
      for (let n = 0; n <= mostReceipts; n++) first.logs.append("a", [], { machine: "0", stream: `${n}`, received: 7 });
      first.logs.append("a", [], { machine: "1", stream: "1", received: 7 });
      await first.logs.flushed?.();
      first.logs.forgetMachine("a", "1");
      const { logs } = await first.next();
      logs.append("a", [entry("later")]);
      const cut = entry(`${"x".repeat(longestLogMessage - 6)} [cut]`);
      expect((await reader(logs).next()).value).toEqual([entry(awkward, "ERROR"), cut, entry("later")]);
      const sources = [
        ["0", "0"],
        ["0", "1"],
        ["1", "1"],
      ].map(([machine, stream]) => ({ machine, stream }));
      expect(sources.map((source) => logs.received("a", source))).toEqual([0, 7, 0]);
    });

    test("are read from a backlog of matching entries, however far apart", async () => {
      const { logs } = await site();
      logs.append(
        "a",
        entries(1000).map((each, n) => (n % 300 === 0 ? { ...each, level: "ERROR" } : each)),
      );
      logs.append("b", [entry("other", "ERROR")]);
      expect(await messages(logs, { level: "ERROR", backlog: 2 })).toEqual(["600", "900"]);
      expect(await messages(logs, { level: "ERROR", model: null })).toEqual(["0", "300", "600", "900", "other"]);
      expect([(await messages(logs)).length, await messages(logs, { backlog: 0 })]).toEqual([1000, []]);
    });

    test("are followed without gaps or repeats, until the signal fires", async () => {
      const [{ logs }, stop] = [await site(), new AbortController()];
      logs.append("a", [entry("old")]);
      const follower = reader(logs, { follow: true, backlog: 0 }, stop.signal);
      for (const message of ["one", "two"]) {
        const next = follower.next();
        logs.append("b", [entry("other")]);
        logs.append("a", [entry(message)]);
        expect((await next).value).toEqual([entry(message)]);
      }
      const last = follower.next();
      stop.abort();
      expect((await last).done).toBe(true);
    });

    test("go by age and with their model, and a forwarder learns what it missed", async () => {
      const { logs, time } = await site();
      await logs.forwarded("a");
      logs.append("a", [entry("sent"), entry("missed")]);
      await logs.flushed?.();
      const [sent] = await logs.pageAfter("a", 0);
      await logs.advance("a", { id: sent.id, dropped: 0 });
      time.now = 900;
      logs.append("a", [entry("young")]);
      logs.append("b", [entry("forgotten")]);
      await logs.flushed?.();
      time.now = 1500;
      logs.trim();
      logs.forget("b");
      expect(await messages(logs, { model: null })).toEqual(["young"]);
      expect([await logs.forwarded("a"), logs.unforwardedSince("a")]).toEqual([{ id: sent.id, dropped: 1 }, 900]);
    });

    test("stay within their size by dropping the oldest of the largest", async () => {
      const { logs } = await site();
      const written = entries(3000, 1000);
      logs.append("quiet", [entry("early")]);
      logs.append("a", written);
      const kept = await messages(logs);
      expect(await messages(logs, { model: "quiet" })).toEqual(["early"]);
      expect(kept.length).toBeGreaterThan(300);
      expect(kept.length * 1000).toBeLessThan(bounds.bytes);
      expect(kept).toEqual(written.slice(-kept.length).map(({ message }) => message));
    });
  });

  describe("files", () => {
    const fileOf = (content: Buffer) => ({ content, sha256: createHash("sha256").update(content).digest("hex") });
    const upload = (files, { sha256, content }) => files.store(sha256, Readable.from([content]));

    test("reach the next owner whole, however many upload or fetch them at once, and are in its backup", async () => {
      const first = await site();
      const charm = await readCharm(packageFile("examples/web"));
      const all = [0, 2 ** 20, 2.5 * 2 ** 20].map((size) => fileOf(randomBytes(size)));
      await Promise.all([...all, ...all].map((file) => upload(first.resources, file)));
      await upload(first.charms, { ...charm, content: charm.archive });
      const { resources, charms, backup } = await first.next();
      const chunks = [];
      for await (const chunk of backup()) chunks.push(chunk);
      for (const { sha256, content } of all) {
        expect(
          Buffer.concat(chunks).includes(
            Buffer.concat([Buffer.from(`${sha256}.resource ${content.length}\n`), content]),
          ),
        ).toBe(true);
        expect([resources.sizeOf(sha256), await charms.find(sha256)]).toEqual([content.length, undefined]);
        for (const path of await Promise.all([resources.find(sha256), resources.find(sha256)]))
          expect(readFileSync(path).equals(content)).toBe(true);
      }
      expect(await charms.definition(charm.sha256)).toEqual(charm.definition);
    });

    test("that fail their check are kept nowhere", async () => {
      const first = await site();
      const file = fileOf(Buffer.from("not a zip"));
      await expect(upload(first.charms, file)).rejects.toMatchObject({ code: "invalid" });
      await expect(upload(first.resources, { ...file, content: Buffer.from("other") })).rejects.toThrow("SHA-256");
      const { charms, resources } = await first.next();
      await expect(charms.definition(file.sha256)).rejects.toMatchObject({ code: "not-found" });
      expect(resources.reserve(file.sha256)).toBeUndefined();
    });

    test("are swept once they are neither in use nor reserved", async () => {
      const { resources, time, next } = await site();
      const all = ["in use", "reserved", "let go", "never used"].map((text) => fileOf(Buffer.from(text)));
      const [inUse, reserved, letGo] = all.map(({ sha256 }) => sha256);
      const kept = (files) => all.filter(({ sha256 }) => files.sizeOf(sha256)).map(({ content }) => `${content}`);
      for (const file of all) await upload(resources, file);
      for (const sha256 of [inUse, letGo]) resources.used(sha256);
      await resources.sweep(new Set([inUse]));
      expect(kept(resources)).toEqual(["in use", "reserved", "never used"]);
      time.now = reservedMs;
      resources.reserve(reserved);
      await resources.sweep(new Set([inUse]));
      expect(readdirSync(join(await resources.find(inUse), ".."))).toHaveLength(2);
      expect(kept((await next()).resources)).toEqual(["in use", "reserved"]);
    });
  });
}
