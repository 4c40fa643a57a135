/** Taking a controller down on a host that holds other things too. */
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { lab } from "./lab.ts";
import { allActive, type Container, containers, deleteByHand, labBase, look, Scene } from "./lxd-scene.ts";

let scene: Scene;
/** All that a teardown must leave exactly as it is. */
let others: Container[] = [];

const bootstrap = (name: string) => ["bootstrap", "localhost", name, ...labBase];
const isNew = ({ name }: Container) => !others.some((other) => other.name === name);

beforeAll(async () => {
  scene = await Scene.open();
});
afterEach(async () => {
  expect(await containers()).toEqual(others);
  expect(JSON.parse((await look("/1.0/profiles")).body).metadata).toEqual(["/1.0/profiles/default"]);
  expect(await scene.controllers()).toEqual(["second"]);
  expect(readdirSync(join(scene.data, "hosted"))).toEqual(["second"]);
  await scene.run("models", "--controller", "second");
});
afterAll(() => scene.close());

// The tests that follow use its controller as their bystander.
test("a bootstrap that is killed as it creates, and again as it installs, is resumed", async () => {
  await scene.interrupt(bootstrap("second"), async () => (await containers()).length > 0);
  const [{ mark }] = await containers();
  const installing = async () =>
    (await look(`/1.0/instances/${mark.name}/files?path=/var/lib/grigri/dist`)).status === 200;
  await scene.interrupt(bootstrap("second"), installing);
  expect((await scene.run(...bootstrap("second"))).stderr).toContain("Resuming");
  others = await containers();
  expect(others).toMatchObject([{ status: "Running", mark }]);
  const agent = async () => (await scene.json("status", "-m", "second:controller")).machines[0]["juju-status"].current;
  await expect.poll(agent, { timeout: 120_000 }).toBe("started");
});

test("kill-controller clears a bootstrap that was killed", async () => {
  await scene.interrupt(bootstrap("half"), async () => (await containers()).some(isNew));
  await scene.run("kill-controller", "half", "--no-prompt");
});

/** A controller with a running machine and a stopped one, among look-alikes and a user's copy. */
async function crowdedHost() {
  await scene.run(...bootstrap("doomed"));
  const model = await scene.addModel("work");
  await model.run("deploy", scene.profiled("app"), "app", "--num-units", "2");
  await allActive(model, 2);
  expect((await model.unit("app/0"))["workload-status"].message).toBe("/dev/probe-app");
  const ours = (await containers()).filter(isNew);
  const controller = ours.find(({ mark }) => mark.role === "controller").name;
  const [stopped, running] = ours.filter(({ name }) => name !== controller).map(({ name }) => name);
  const copy = `${stopped}-copy`;
  await lab.lxc("stop", "--force", stopped);
  await lab.lxc("copy", stopped, copy);
  for (const name of [controller, running]) await lab.lxc("init", "--empty", name.replace(/\w{6}$/, "0a0a0a"));
  others = (await containers()).filter(({ name }) => ![controller, stopped, running].includes(name));
  return { controller, copy };
}

test("destroy-controller removes only ours, the controller last, though it is interrupted twice", async () => {
  const { controller, copy } = await crowdedHost();
  const left = async () => (await containers()).filter(isNew);
  const destroy = ["destroy-controller", "doomed", "--destroy-all-models", "--no-prompt"];
  await scene.interrupt(destroy, async () => (await left()).length < 3);
  await scene.interrupt(destroy, async () => (await left()).every(({ status }) => status !== "Running"));
  expect((await left()).map(({ name }) => name)).toEqual([controller]);
  // As if the command had been killed just after that last step.
  await deleteByHand(controller);
  const { stdout, stderr } = await scene.run(...destroy);
  expect(stdout + stderr).toContain(`${copy} is a copy`);
});

test("kill-controller removes only ours when the controller is frozen", async () => {
  const { controller, copy } = await crowdedHost();
  await lab.lxc("exec", controller, "--", "systemctl", "kill", "--signal", "STOP", "grigri-controller");
  const { stdout, stderr } = await scene.run("kill-controller", "doomed", "--no-prompt");
  expect(stderr).toContain("did not answer in 5s");
  expect(stdout + stderr).toContain(`${copy} is a copy`);
});

test("kill-controller removes only ours after the controller's container was deleted by hand", async () => {
  const { controller } = await crowdedHost();
  await deleteByHand(controller);
  const refused = await scene.attempt(["destroy-controller", "doomed", "--destroy-all-models", "--no-prompt"]);
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining("grigri kill-controller doomed") });
  expect(existsSync(join(scene.data, "hosted", "doomed"))).toBe(true);
  await scene.run("kill-controller", "doomed", "--no-prompt");
});
