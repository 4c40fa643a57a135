/** A hosted controller moves to PostgreSQL on the lab's bridge, gains a member, and is restored there. */
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { lab } from "./lab.ts";
import { containers, labBase, patiently, Scene } from "./lxd-scene.ts";
import { PostgresServer } from "./postgres-server.ts";

let scene: Scene;
let server: PostgresServer;

beforeAll(async () => {
  scene = Object.assign(await Scene.open(), { commandMs: 600_000 });
  server = await PostgresServer.start({ addresses: [(await lab.env()).LXD_LAB_GATEWAY] });
});
afterAll(() => scene.close().finally(() => server?.destroy()));

test("a restore stops and fences every old member, and the teardown drops the schema", async () => {
  const url = await server.createDatabase((await lab.env()).LXD_LAB_GATEWAY);
  const backup = join(scene.folder, "home.backup");
  await scene.run("bootstrap", "localhost", "home", ...labBase);
  await scene.run("add-user", "before");
  await scene.run("move-database", url);
  await scene.run("enable-ha", "-n", "2");
  await scene.run("create-backup", "--filename", backup);
  await scene.run("add-user", "afterwards");

  await scene.run("restore-backup", backup, "--no-prompt", "--database-url", url);
  const names = await server.sql(url, "SELECT name FROM grigri.users ORDER BY name");
  expect(names.map(({ name }) => name)).toEqual(["admin", "before"]);
  const members = await server.sql(url, "SELECT retired FROM grigri.controller_members ORDER BY retired");
  expect(members.map(({ retired }) => retired)).toEqual([false, true, true]);
  expect((await containers()).map(({ status }) => status).sort()).toEqual(["Running", "Stopped", "Stopped"]);
  await scene.run("accept-restore", "--no-prompt");
  const machines = async () => Object.keys((await scene.json("status", "-m", "controller")).machines);
  await expect.poll(machines, patiently).toEqual(["0"]);
  expect(await containers()).toHaveLength(3);

  await scene.run("destroy-controller", "home", "--destroy-all-models", "--no-prompt");
  expect(await containers()).toEqual([]);
  expect(await server.sql(url, "SELECT FROM pg_namespace WHERE nspname = 'grigri'")).toEqual([]);
});
