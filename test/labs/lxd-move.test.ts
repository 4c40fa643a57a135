/** A hosted controller moves to PostgreSQL on the lab's bridge, gains a member, and is restored there. */
import { join } from "node:path";
import { expect, test } from "vitest";
import { destroyLeavingNothing, scene, sql, url, useSceneWithDatabase } from "./lxd-postgres.ts";
import { containers, labBase, patiently } from "./lxd-scene.ts";

useSceneWithDatabase();

test("a restore stops and fences every old member, and the teardown drops the schema", async () => {
  const backup = join(scene.folder, "home.backup");
  await scene.run("bootstrap", "localhost", "home", ...labBase);
  await scene.run("add-user", "before");
  await scene.run("move-database", url);
  await scene.run("enable-ha", "-n", "2");
  await scene.run("create-backup", "--filename", backup);
  await scene.run("add-user", "afterwards");

  await scene.run("restore-backup", backup, "--no-prompt", "--database-url", url);
  const names = await sql("SELECT name FROM grigri.users ORDER BY name");
  expect(names.map(({ name }) => name)).toEqual(["admin", "before"]);
  const members = await sql("SELECT retired FROM grigri.controller_members ORDER BY retired");
  expect(members.map(({ retired }) => retired)).toEqual([false, true, true]);
  expect((await containers()).map(({ status }) => status).sort()).toEqual(["Running", "Stopped", "Stopped"]);
  await scene.run("accept-restore", "--no-prompt");
  const machines = async () => Object.keys((await scene.json("status", "-m", "controller")).machines);
  await expect.poll(machines, patiently).toEqual(["0"]);
  expect(await containers()).toHaveLength(3);

  await destroyLeavingNothing("home");
});
