/** Things go wrong behind a controller's back. It explains each, and destroys nothing unasked. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import type { Model } from "../e2e/harness/model.ts";
import { lab } from "./lab.ts";
import { allActive, containers, deleteByHand, goesActive, labBase, patiently, Scene } from "./lxd-scene.ts";

let scene: Scene;
let model: Model;
let client: string;

const instanceOf = async (id: string) => (await model.status()).machines[id]["instance-id"];
const why = (entity: string) => expect.poll(async () => (await model.run("why", entity)).stdout, patiently);

// Over TLS, so that there is a credential to refuse. The tests share the model, and run in order.
beforeAll(async () => {
  scene = await Scene.open();
  client = await scene.addRemote("far");
  await scene.run("bootstrap", "far", "there", ...labBase);
  model = await scene.addModel("work");
  await model.deployRecorder("app", `${goesActive}; on stop false`, "--num-units", "2");
});
afterAll(() => scene.close());

test("a controller that was bootstrapped over TLS deploys, and keeps its credential sealed", async () => {
  await allActive(model, 2);
  const { name } = (await containers()).find(({ mark }) => mark.role === "controller");
  const withKeys = ["grep", "-rlE", "BEGIN (EC |RSA )?PRIVATE KEY", "/var/lib/grigri/controller"];
  expect(await lab.lxc("exec", name, "--", ...withKeys)).toBe("/var/lib/grigri/controller/certificates.json");
});

test("a machine does not count as gone while the credential is refused, and is replaced only when asked", async () => {
  const lost = await instanceOf("0");
  const trusted = JSON.parse(await lab.lxc("config", "trust", "list", "--format=json"));
  await lab.lxc("config", "trust", "remove", trusted.find(({ name }) => name === client).fingerprint);
  await deleteByHand(lost);
  await why("0").toMatch(/nothing counts as gone.*does not trust this credential/);

  const file = await scene.tokenFile("far", `${client}-again`);
  await scene.run("update-credential", "far", "--file", file, "--client", "--controller", "there");
  await why("0").toMatch(/has vanished.*replace-machine 0/s);
  expect((await model.attempt("retry-provisioning", "0")).stderr).toContain("its instance is now gone");
  expect(await containers()).toHaveLength(2);
  await model.run("replace-machine", "0", "--no-prompt");
  await allActive(model, 2);
  expect(await instanceOf("0")).not.toBe(lost);
});

test("a machine that cannot be made says how to mend that, and is made once it is", async () => {
  await model.run("add-machine", "--constraints", "image-id=late");
  await why("2").toMatch(/no container image "late".*lxc image list.*attempt \d+; next try/);
  await expect.poll(async () => (await scene.attempt(["doctor"])).stdout, patiently).toContain("machine 2");
  const { target } = JSON.parse(await lab.lxc("query", `/1.0/images/aliases/${(await lab.env()).LXD_LAB_IMAGE}`));
  await lab.lxc("image", "alias", "create", "late", target);
  await model.settle("retry-provisioning", "2").finally(() => lab.lxc("image", "alias", "delete", "late"));
});

test("a kept instance runs on; with our mark back, doctor finds it for adopt or harvest", async () => {
  const name = await instanceOf("2");
  const find = async () => (await containers()).find((each) => each.name === name);
  const { mark } = await find();
  const loseTrackOfIt = async () => {
    await model.settle("remove-machine", "2", "--keep-instance");
    expect(await find()).toMatchObject({ status: "Running", mark: undefined });
    await lab.lxc("config", "set", name, `user.grigri.mark=${JSON.stringify(mark)}`);
    expect(await scene.attempt(["doctor"])).toMatchObject({ status: 1, stdout: expect.stringContaining(name) });
  };
  await loseTrackOfIt();
  await scene.run("adopt", name);
  await model.wait();
  await loseTrackOfIt();
  await scene.run("harvest", name, "--no-prompt");
  await expect.poll(find, patiently).toBeUndefined();
});

test("destroy-model names the hooks that it skips and the instance that it cannot delete, and then finishes", async () => {
  const stopped = await instanceOf("1");
  await lab.lxc("config", "set", stopped, "security.protection.delete=true");
  await lab.lxc("stop", "--force", stopped);
  await why("1").toContain("was stopped by someone else");
  const destroy = ["destroy-model", "work", "--no-prompt", "--timeout", "2s"];
  const stuck = await scene
    .attempt(destroy)
    .finally(() => lab.lxc("config", "unset", stopped, "security.protection.delete"));
  expect(stuck).toMatchObject({ status: 1, stderr: expect.stringContaining("security.protection.delete=false") });

  const { stdout, stderr } = await scene.run(...destroy);
  expect(stdout + stderr).toMatch(/app\/0: skipped the stop hook, because it failed/);
  expect(stdout + stderr).toMatch(/app\/1: skipped the .*stop hook.*because machine 1 is stopped/);
  expect(await containers()).toMatchObject([{ mark: { role: "controller" } }]);
});

test("another client with the same files destroys the controller", async () => {
  rmSync(join(scene.data, "hosted"), { recursive: true });
  await scene.run("destroy-controller", "there", "--no-prompt");
  expect([await containers(), await scene.controllers()]).toEqual([[], []]);
});
