/** The host loses power again and again during one deploy, and nobody helps. */
import { afterAll, beforeAll, expect, test } from "vitest";
import { lab, onDirPool } from "./lab.ts";
import { allActive, containers, goesActive, labBase, patiently, Scene } from "./lxd-scene.ts";

let scene: Scene;

beforeAll(async () => {
  scene = await Scene.open();
});
afterAll(() => scene.close());

test("a five-machine deploy goes active with exactly five instances", async () => {
  await scene.run("bootstrap", "localhost", "home", ...labBase);
  const model = await scene.addModel("five");
  const machines = async () => (await containers()).filter(({ mark }) => mark.role !== "controller");
  const installing = async () =>
    Object.values(await model.units()).some((unit) => unit["workload-status"].message === "installing");
  const moments = {
    "the first instances are being made": async () => (await machines()).length > 0,
    "one has just started": async () => (await machines()).some(({ status }) => status === "Running"),
    "an install hook is running": installing,
    "the last is being made": async () => new Set((await machines()).map(({ mark }) => mark.machine)).size === 5,
  };

  const install = "on install status-set maintenance installing; on install sleep 2";
  await model.deployRecorder("app", `${install}; ${goesActive}`, "--num-units", "5", "--constraints", onDirPool);
  for (const [message, hasCome] of Object.entries(moments)) {
    await expect.poll(hasCome, { ...patiently, interval: 200, message }).toBe(true);
    await lab.powercut();
    await lab.up();
  }

  await allActive(model, 5);
  const recorded = Object.values((await model.status()).machines).map((machine) => `${machine["instance-id"]} Running`);
  expect(recorded).toHaveLength(5);
  const found = async () => (await machines()).map(({ name, status }) => `${name} ${status}`);
  await expect.poll(found, patiently).toEqual(recorded.sort());

  await scene.run("kill-controller", "home", "--no-prompt");
  expect(await containers()).toEqual([]);
});
