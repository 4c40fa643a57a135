/** A controller of several instances, with PostgreSQL on the lab's bridge. */

import { expect, test } from "vitest";
import { otherRelease } from "../e2e/harness/upgrade-release.ts";
import { destroyLeavingNothing, scene, url, useSceneWithDatabase } from "./lxd-postgres.ts";
import { allActive, containers, deleteByHand, goesActive, labBase, patiently } from "./lxd-scene.ts";

useSceneWithDatabase();

test("enable-ha adds a machine, which follows an upgrade and takes over from a deleted first, and a teardown leaves nothing", async () => {
  await scene.run(
    "bootstrap",
    "localhost",
    "home",
    ...labBase,
    "--config",
    scene.write("config.yaml", `database-url: ${url}`),
  );
  // Its agent is seeded with the first member's address alone.
  const model = await scene.addModel("kept");
  await model.deployRecorder("app", goesActive);
  const roles = async () => {
    const { home } = await scene.json("show-controller");
    return Object.entries(home.members).map(([name, { role }]) => `${name} ${role}`);
  };
  expect((await scene.attempt(["remove-machine", "-m", "controller", "0", "--no-prompt"])).stderr).toContain(
    "runs the controller",
  );
  await scene.run("enable-ha", "-n", "2");
  expect(await roles()).toEqual(["0 owner", "1 standby"]);
  await allActive(model, 1);
  const members = (await containers()).filter(({ mark }) => mark?.role === "controller");
  expect(members.map(({ config }) => config["user.grigri.note"])).toEqual(
    Array(2).fill(expect.stringContaining("places")),
  );

  const upgraded = await otherRelease(scene, "90.0.0")();
  expect(upgraded).toMatchObject({ status: 0, stderr: expect.not.stringContaining("WARNING member") });
  await expect.poll(roles, patiently).toEqual(["0 owner", "1 standby"]);

  await deleteByHand(members[0].name);
  await expect.poll(async () => (await roles()).join(), patiently).toMatch(/^0 lost.*owner/);
  await model.settle("config", "app", "script=on config-changed status-set active served");
  expect((await model.unit("app/0"))["workload-status"].message).toBe("served");
  // The new owner reaches LXD too.
  await scene.run("remove-machine", "-m", "controller", "0", "--no-prompt");
  await expect.poll(roles, patiently).toEqual(["1 owner"]);

  await destroyLeavingNothing("home");
});
