/** A controller is rebuilt from its backup on a new instance, by a command that is killed half-way. */
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { allActive, containers, goesActive, labBase, Scene } from "./lxd-scene.ts";

let scene: Scene;
beforeAll(async () => {
  scene = await Scene.open();
});
afterAll(() => scene.close());

const controllers = async () => (await containers()).filter(({ mark }) => mark.role === "controller");

test("the old instance is stopped and kept, the agent follows, and kill-controller clears both", async () => {
  await scene.run("bootstrap", "localhost", "here", ...labBase);
  const model = await scene.addModel("work");
  await model.deployRecorder("app", goesActive);
  await model.wait();
  const file = join(scene.folder, "here.backup");
  await scene.run("create-backup", "--filename", file);
  const [old] = await controllers();

  const restore = ["restore-backup", file, "--no-prompt"];
  await scene.interrupt(restore, async () => (await controllers()).length === 2);
  const { stdout, stderr } = await scene.run(...restore);
  expect(stderr).not.toContain("does not have the new address");
  expect(stdout).toContain(`grigri harvest ${old.name}`);
  const after = await controllers();
  expect(after.map(({ status }) => status).sort()).toEqual(["Running", "Stopped"]);
  expect(after.find(({ name }) => name === old.name)).toMatchObject({
    status: "Stopped",
    config: { "boot.autostart": "false" },
  });

  await allActive(model, 1);
  expect((await model.run("exec", "--unit", "app/0", "echo reached")).stdout).toContain("reached");
  await scene.run("kill-controller", "here", "--no-prompt");
  expect(await containers()).toEqual([]);
});
