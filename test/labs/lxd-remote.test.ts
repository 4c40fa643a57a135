/** A controller and a cloud that are apart: a local controller with models on LXD. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { lab } from "./lab.ts";
import { allActive, containers, goesActive, labBase, patiently, Scene } from "./lxd-scene.ts";

const { LXD_LAB_GATEWAY: gateway } = await lab.env();
let scene: Scene;

beforeAll(async () => {
  scene = await Scene.open();
  await scene.addRemote("far");
});
afterAll(() => scene.close());

test("a local controller deploys over the socket and over TLS, and is swept without its help", async () => {
  await scene.run("bootstrap", "local", "desk", ...labBase);
  const refused = await scene.attempt(["add-model", "near", "localhost"]);
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining(`api-listen-address=${gateway}`) });
  await scene.run("controller-config", `api-listen-address=${gateway}`);
  const models = [await scene.addModel("near", "localhost"), await scene.addModel("away", "far")];
  for (const model of models) await model.deployRecorder("app", goesActive);
  for (const model of models) await allActive(model, 1);
  expect(await containers()).toMatchObject([{ status: "Running" }, { status: "Running" }]);

  // A reboot, after which the controller is up before the bridge is.
  await scene.killController();
  await lab.powercut();
  await scene.run("models");
  expect(readFileSync(join(scene.data, "local/desk/daemon.log"), "utf8")).toContain("will keep trying");
  await lab.up();
  for (const model of models) {
    await model.run("config", "app", "script=on config-changed status-set active back");
    await expect.poll(async () => (await model.unit("app/0"))["workload-status"].message, patiently).toBe("back");
  }

  await scene.killController();
  await lab.crash();
  const blind = await scene.attempt(["kill-controller", "desk", "--no-prompt"]);
  expect(blind).toMatchObject({ status: 1, stderr: expect.stringContaining('cloud "far": cannot be checked') });
  await lab.up();
  await scene.run("kill-controller", "desk", "--no-prompt");
  expect([await containers(), await scene.controllers()]).toEqual([[], []]);
});
