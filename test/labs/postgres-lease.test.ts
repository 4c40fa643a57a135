/** The lease, and the fence that it puts before every write. */
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { packageFile } from "../../src/host/installation.ts";
import { openPostgresJournal } from "../../src/store/postgres/journal.ts";
import { mostRetiredMembers, SharedStore } from "../../src/store/postgres/shared-store.ts";
import { PostgresServer } from "./postgres-server.ts";

let server: PostgresServer;
beforeAll(async () => {
  server = await PostgresServer.start();
});
afterAll(() => server?.destroy());

const member = (id: string) => ({ id, address: `${id}:17070` });
const user = (name: string) => [
  { table: "users", model: null, key: name, before: undefined, after: { name, password: "" } },
];
const long = 600_000;

function connect(url: string, controller = "ours") {
  const store = new SharedStore(url, controller);
  onTestFinished(() => store.close());
  return store;
}

async function site() {
  const url = await server.createDatabase();
  const store = connect(url);
  await store.create();
  const take = async (id: string, ms = long) => {
    const tenure = await connect(url).acquire(member(id), ms);
    if (tenure) onTestFinished(() => tenure.release());
    return tenure;
  };
  /** As if the owner had been paused, and had yet to notice. */
  const expire = () => server.sql(url, "UPDATE grigri.lease SET expires = now()");
  const users = async () => (await store.rows("users")).map(({ name }) => name);
  return { url, store, take, expire, users };
}

test("of several that ask at once, one gets it, and the others learn where it is", async () => {
  const { store, take } = await site();
  const ids = ["a", "b", "c", "d"];
  const tenures = await Promise.all(ids.map((id) => take(id)));
  expect(tenures.filter(Boolean)).toHaveLength(1);
  expect(await store.owner()).toMatchObject({ ...member(ids[tenures.findIndex(Boolean)]), term: 1 });
  expect((await store.members()).map(({ id }) => id)).toEqual(ids);
  await tenures.find(Boolean).release();
  expect([await store.owner(), (await take("e")).term]).toEqual([undefined, 2]);
});

test("an owner that still believes in its lease cannot commit once it has run out", async () => {
  const { take, expire, users } = await site();
  const old = await take("a");
  const journal = await openPostgresJournal(old);
  await journal.commit(user("early"));
  await expire();
  expect(old.held()).toBe(true);
  await expect(journal.commit(user("late"))).rejects.toThrow("no longer holds the lease");
  expect([old.held(), await users()]).toEqual([false, ["early"]]);
});

test("an owner frozen inside a transaction neither holds up its successor, nor commits", async () => {
  const { take, expire, users } = await site();
  const old = await take("a");
  const frozen = old.writer("journal").write(async (session) => {
    await session.query("INSERT INTO users VALUES ('both', 'old'), ('old', '')");
    await expire();
    await (await openPostgresJournal(await take("b"))).commit(user("both"));
  });
  await expect(frozen).rejects.toThrow();
  expect(await users()).toEqual(["both"]);
});

test("a member that has started again takes its own lease at once, and fences its past", async () => {
  const { take, users } = await site();
  const past = await openPostgresJournal(await take("a"));
  expect((await take("a")).term).toBe(2);
  for (const name of ["first", "again"]) await expect(past.commit(user(name))).rejects.toThrow();
  expect(await users()).toEqual([]);
});

test("a reload sees the outcome of a commit that was left in doubt", async () => {
  const { url, take, users } = await site();
  await server.sql(
    url,
    `CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(600); RETURN NULL; END';
     CREATE CONSTRAINT TRIGGER slow AFTER INSERT ON grigri.users INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION slow()`,
  );
  const committing = () => server.sql(url, "SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep'");
  const tenure = await take("a");
  const doubtful = expect((await openPostgresJournal(tenure)).commit(user("doubt"))).rejects.toThrow();
  await vi.waitFor(async () => expect(await committing()).toHaveLength(1), 20_000);
  const reloaded = [...(await (await openPostgresJournal(tenure)).load())];
  await doubtful;
  expect([reloaded, await committing(), await users()]).toEqual([[], [], []]);
});

test("it is renewed while a write is open, and lost when the database goes away", async () => {
  const { url, store, take } = await site();
  const tenure = await take("a", 3000);
  const expiry = async () => (await server.sql(url, "SELECT expires::text FROM grigri.lease"))[0].expires;
  await tenure.writer("files").write(async () => {
    const before = await expiry();
    await vi.waitFor(async () => expect(await expiry()).not.toBe(before), 20_000);
  });
  const lost = once(tenure.lost, "abort");
  await server.stop("immediate");
  await lost;
  await expect(store.owner()).rejects.toMatchObject({
    code: "unavailable",
    hint: expect.stringContaining("is running"),
  });
  await server.resume();
  expect(tenure.lost.reason.message).toContain("could not be renewed");
  await vi.waitFor(async () => expect(await take("b")).toBeDefined(), 20_000);
  expect((await store.owner()).id).toBe("b");
});

test("a restart within the lease costs no commit", async () => {
  const { take, users } = await site();
  const journal = await openPostgresJournal(await take("a"));
  await journal.commit(user("before"));
  await server.restart("immediate");
  await journal.commit(user("after"));
  await vi.waitFor(async () => expect(await users()).toEqual(["before", "after"]));
});

test("a retired member loses the lease, and never has it again", async () => {
  const { store, take } = await site();
  const journal = await openPostgresJournal(await take("a"));
  await store.retire();
  await expect(journal.probe()).rejects.toThrow("no longer holds");
  await expect(take("a")).rejects.toMatchObject({ code: "forbidden" });
  expect(await take("b")).toBeDefined();
  expect((await store.members()).map(({ id }) => id)).toEqual(["b"]);
});

test("only the members that were retired last are remembered, however long one had been silent", async () => {
  const { url, store, take } = await site();
  await server.sql(
    url,
    `INSERT INTO grigri.controller_members
       SELECT n, '', '{}', now() - n * interval '1 day', true FROM generate_series(1, ${mostRetiredMembers}) AS n;
     INSERT INTO grigri.controller_members VALUES ('lost', '', '{}', 'epoch'), ('silent', '', '{}', 'epoch')`,
  );
  await store.retire("lost");
  const kept = (await server.sql(url, "SELECT id FROM grigri.controller_members")).map(({ id }) => id);
  expect(kept).toHaveLength(mostRetiredMembers + 1);
  expect(kept).toContain("silent");
  expect(kept).not.toContain(`${mostRetiredMembers}`);
  await expect(take("lost")).rejects.toMatchObject({ code: "forbidden" });
});

test("another controller can neither use the database, nor empty it, until its own has", async () => {
  const { url, store, take } = await site();
  await openPostgresJournal(await take("a"));
  const other = connect(url, "theirs");
  for (const attempt of [() => other.create(), () => other.acquire(member("a"), long), () => other.drop()])
    await expect(attempt()).rejects.toThrow("it holds another controller, ours");
  await other.retire();
  expect((await store.owner()).id).toBe("a");
  await store.drop();
  await other.create();
  await expect(take("a")).rejects.toThrow("it holds another controller, theirs");
});

test("a teardown, or the manual's statement, drops nothing while something of another's would go too", async () => {
  const { url, store } = await site();
  const [, statement] = /```sql\n(DO .*?)```/s.exec(readFileSync(packageFile("docs/postgresql.md"), "utf8"));
  const dropByHand = () => server.sql(url, `SET ROLE grigri; ${statement}`);
  for (const [theirs, name] of [
    ["TABLE grigri.notes ()", "TABLE grigri.notes"],
    ["VIEW public.report AS SELECT name FROM grigri.models", "VIEW public.report"],
  ]) {
    await server.sql(url, `SET ROLE grigri; CREATE ${theirs}`);
    await expect(store.drop()).rejects.toMatchObject({
      code: "storage-failed",
      detail: expect.stringContaining(name.split(".")[1]),
    });
    await expect(dropByHand()).rejects.toMatchObject({ code: "2BP01" });
    expect(await store.exists()).toBe(true);
    await server.sql(url, `DROP ${name}`);
  }
  await dropByHand();
  expect(await store.exists()).toBe(false);
  await store.create();
  await store.drop();
  expect(await server.sql(url, "SELECT FROM pg_namespace WHERE nspname = 'grigri'")).toEqual([]);
  await server.sql(url, "SET ROLE grigri; CREATE SCHEMA grigri; CREATE TYPE grigri.theirs AS ENUM ()");
  await expect(store.create()).rejects.toThrow("holds something else");
});
