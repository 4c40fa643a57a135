/** One controller, through the command line: from SQLite to PostgreSQL, through a restore there, and back. */
import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { keepUrl } from "../../src/admin/database.ts";
import { ControllerFolder } from "../../src/host/controller-folder.ts";
import { SharedStore } from "../../src/store/postgres/shared-store.ts";
import { newFolder } from "../contract/store-contract.ts";
import { Model } from "../e2e/harness/model.ts";
import { Sandbox } from "../e2e/harness/sandbox.ts";
import { until } from "../e2e/harness/until.ts";
import { databasePassword, PostgresServer } from "./postgres-server.ts";

const sandbox = new Sandbox({ PGPASSWORD: databasePassword });
const folder = new ControllerFolder(join(sandbox.data, "local", "moved"));
const model = new Model(sandbox, "work");
const backup = join(sandbox.folder, "moved.backup");
const secret = randomBytes(12).toString("hex");
let server: PostgresServer;
/** Without its password, which the commands find in their environment. */
let url: string;
let taken: string;

const bare = (full: string) => full.replace(/:pg-[^@]*/, "");
const count = async (table: string) => (await server.sql(url, `SELECT count(*)::int FROM grigri.${table}`))[0].count;
const users = async () => (await sandbox.run("users")).stdout;

beforeAll(async () => {
  server = await PostgresServer.start();
  url = bare(await server.createDatabase());
  const theirs = await server.createDatabase();
  const other = new SharedStore(theirs, "another");
  await other.create().finally(() => other.close());
  taken = bare(theirs);
  await sandbox.run("bootstrap", "local", "moved");
  await sandbox.run("add-model", "work");
  await model.deployRecorder("app", "on start juju-log -l WARNING said-on-sqlite\non start status-set active");
  await model.run("add-secret", "token", `value=${secret}`);
  await model.wait();
});
afterAll(() => sandbox.close().finally(() => server?.destroy()));

test("a database that cannot be used is refused, and nothing changes", async () => {
  for (const [to, why] of [
    [taken, "holds another controller"],
    [url.replace("@", ":wrong-s3cret@"), "check the user and the password"],
    ["mysql://grigri@db/main", "invalid database URL"],
  ]) {
    const { status, stderr } = await sandbox.attempt(["move-database", to]);
    expect([status === 0, stderr.includes("s3cret"), stderr]).toEqual([false, false, expect.stringContaining(why)]);
  }
  expect(folder.databaseUrl()).toBeUndefined();
});

test("a hosted controller's client trades the URL that it has only for one that works", async () => {
  const [right, kept] = [await server.createDatabase(), { folder: newFolder(), manifest: folder.manifest() }];
  const another = `${right}?sslmode=disable`;
  for (const [given, saved, warnings] of [
    [bare(right), bare(right), 1],
    [right, right, 0],
    [bare(right), right, 1],
    [another, another, 0],
  ]) {
    const warn = vi.fn();
    await keepUrl(kept, given, { warn });
    expect([kept.folder.databaseUrl(), warn.mock.calls.length]).toEqual([saved, warnings]);
  }
});

test("a move loses nothing, whether it fails or is killed on either side of the restart", async () => {
  // The model's copy stops at a gate, for as long as this test keeps it shut.
  const store = new SharedStore(`${url}?password=${encodeURIComponent(databasePassword)}`, folder.manifest().uuid);
  await store.create().finally(() => store.close());
  await server.sql(
    url,
    `CREATE TABLE public.gate AS SELECT 1 AS term, false AS fails; GRANT SELECT ON public.gate TO grigri;
     CREATE FUNCTION public.hold() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
       WHILE EXISTS (SELECT FROM public.gate JOIN grigri.lease USING (term) WHERE NOT fails) LOOP PERFORM pg_sleep(0.1); END LOOP;
       IF EXISTS (SELECT FROM public.gate JOIN grigri.lease USING (term)) THEN RAISE 'planted failure'; END IF;
       RETURN NULL; END $$;
     CREATE TRIGGER hold AFTER INSERT ON grigri.units EXECUTE FUNCTION public.hold()`,
  );
  const gate = (term: number, fails = false) =>
    server.sql(url, `UPDATE public.gate SET term = ${term}, fails = ${fails}`);
  const heldIn = (term: number) =>
    until("the copy to reach the gate", async () => {
      const held = `SELECT FROM pg_stat_activity, grigri.lease WHERE wait_event = 'PgSleep' AND term = ${term}`;
      return (await server.sql(url, held)).length > 0;
    });

  const killedEarly = sandbox.attempt(["move-database", url]);
  await heldIn(1);
  await sandbox.killController();
  expect((await killedEarly).status).not.toBe(0);

  await gate(3, true);
  expect((await sandbox.attempt(["move-database", url])).stderr).toMatch(/stays on SQLite.*planted failure/s);

  await gate(4);
  const killedLate = sandbox.attempt(["move-database", url]);
  await heldIn(4);
  await sandbox.run("add-user", "during");
  expect((await sandbox.attempt(["move-database", taken])).stderr).toContain("on its way there");
  await gate(5);
  await heldIn(5);
  await sandbox.killController();
  expect((await killedLate).stderr).toContain(`keeps its state in ${url}`);

  expect([existsSync(folder.path("database")), await users()]).toEqual([false, expect.stringContaining("during")]);
  expect((await model.run("history")).stdout).toContain("app");
  expect((await model.run("debug-log", "--replay", "--no-tail")).stdout.match(/said-on-sqlite/g)).toHaveLength(1);
  expect((await sandbox.run("move-database", url)).stderr).toContain("keeps its state in");
  expect((await sandbox.attempt(["move-database", taken])).stderr).toContain("already in");
});

test("charms come from the database, and no key or password is in it, or in a log", async () => {
  for (const name of readdirSync(folder.path("charms"))) rmSync(join(folder.path("charms"), name));
  await model.settle("add-unit", "app");
  const [{ all }] = await server.sql(url, "SELECT schema_to_xml('grigri', true, false, '') AS all");
  const key = Object.values(JSON.parse(readFileSync(folder.path("vaultKey"), "utf8"))).find((each) => each.length > 20);
  const told = [all, readFileSync(folder.path("output")), (await sandbox.run("controller-config")).stdout].join();
  expect([secret, key, "PRIVATE KEY", "s3cret"].filter((hidden) => told.includes(hidden))).toEqual([]);
  expect(await count("units")).toBe(2);
});

test("a restore in place fences every old member, and keeps what it replaces", async () => {
  await sandbox.run("enable-ha", "-n", "2");
  await sandbox.run("create-backup", "--filename", backup);
  await sandbox.run("add-user", "afterwards");
  const old = folder.allMembers().map((member) => member.memberFile().id);
  const refused = await sandbox.attempt(["restore-backup", backup, "--no-prompt", "--database-url", taken]);
  expect([refused.stderr, await users()]).toEqual([
    expect.stringContaining("another controller"),
    expect.stringContaining("afterwards"),
  ]);

  await sandbox.run("restore-backup", backup, "--no-prompt", "--database-url", url);
  const retired = await server.sql(url, "SELECT id FROM grigri.controller_members WHERE retired ORDER BY id");
  expect([retired.map(({ id }) => id), folder.allMembers().length]).toEqual([old.sort(), 1]);
  expect(await users()).not.toContain("afterwards");
  expect(readFileSync(folder.path("replacedDatabase")).includes("afterwards")).toBe(true);
  await sandbox.run("accept-restore", "--no-prompt");
  await model.settle("add-unit", "app", "--to", "0");
  expect(await count("units")).toBe(3);
});

test("the same backup restores to SQLite, and the state that it leaves behind is not overwritten", async () => {
  const { stderr } = await sandbox.run("restore-backup", backup, "--no-prompt");
  expect([stderr, folder.databaseUrl()]).toEqual([expect.stringContaining("the old state stays in"), undefined]);
  expect(await count("controller_members WHERE NOT retired")).toBe(0);
  await sandbox.run("accept-restore", "--no-prompt");
  expect((await model.run("show-secret", "token", "--reveal")).stdout).toContain(secret);
  expect(Object.keys(await model.units())).toEqual(["app/0", "app/1"]);
  expect((await sandbox.attempt(["move-database", url])).stderr).toContain("holds an earlier state");
  expect(await count("units")).toBe(3);
});
