import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { localMachine } from "./harness/local-machine.ts";
import { Model } from "./harness/model.ts";
import { controllerName, describeLocal } from "./harness/suite.ts";
import { until } from "./harness/until.ts";

async function instanceOf(model) {
  const { stdout } = await model.sandbox.run("destroy-model", model.name, "--dry-run");
  const name = /machine 0 \((.*)\)/.exec(stdout)[1];
  return { name, folder: join(model.sandbox.data, "local", controllerName, "machines", "machines", name) };
}

describeLocal("repair", {}, (suite) => {
  test("why names a failed hook and its fix, and replace-machine installs the unit afresh", async () => {
    const model = await suite.addModel("automatically-retry-hooks=false");
    await model.deployRecorder("app", "on start raised ready");
    expect((await model.attempt("wait")).status).toBe(1);
    expect((await model.run("why", "app")).stdout).toMatch(/unit app\/0: .*start.*\n +next: .*resolved/);
    await model.run("config", "app", "script=");
    await model.settle("resolved", "app/0");
    expect(JSON.parse((await model.run("why", "--format=json")).stdout).chains).toEqual([]);

    const old = await instanceOf(model);
    expect((await model.attempt("replace-machine", "0", "--force")).stderr).toContain("nothing was replaced");
    expect((await model.attempt("replace-machine", "0", "--no-prompt")).stderr).toContain("--force");
    await model.settle("replace-machine", "0", "--force", "--no-prompt");
    expect((await instanceOf(model)).name).not.toBe(old.name);
    expect(existsSync(old.folder)).toBe(false);
    expect((await (await localMachine(model, "0")).journal())[0]).toBe("app/0 install");
  });

  test("a kept instance runs on; with our mark back, doctor finds it for adopt or harvest", async () => {
    const { sandbox } = suite;
    const model = await suite.addModel();
    await model.settle("add-machine");
    const { name, folder } = await instanceOf(model);
    const record = readFileSync(join(folder, "machine.json"));
    const loseTrackOfIt = async () => {
      await model.settle("remove-machine", "0", "--keep-instance");
      expect((await model.status()).machines).toEqual({});
      await sandbox.run("doctor");
      writeFileSync(join(folder, "machine.json"), record);
      const found = await sandbox.attempt(["doctor"]);
      expect(found).toMatchObject({ status: 1, stdout: expect.stringContaining(`grigri adopt ${name}`) });
    };

    await loseTrackOfIt();
    await sandbox.run("adopt", name);
    await model.wait();
    expect((await instanceOf(model)).name).toBe(name);

    await loseTrackOfIt();
    await sandbox.run("harvest", name, "--no-prompt");
    await until("the instance to go", () => !existsSync(folder));
    await sandbox.run("doctor");
  });

  test("dry runs change nothing", async () => {
    const model = await suite.addModel();
    await model.deployRecorder("a");
    await model.deployRecorder("b", "", "--to", "0");
    await model.settle("integrate", "a:out", "b:in");
    const { name } = await instanceOf(model);
    for (let run = 0; run < 2; run++) {
      expect((await model.run("remove-relation", "a", "b", "--dry-run")).stdout).toMatch(/^Will remove relation/);
      expect((await suite.sandbox.run("kill-controller", controllerName, "--dry-run")).stdout).toContain(name);
      await model.wait();
    }
  });

  test("clouds and credentials go to the client and the controller, and come off again", async () => {
    const { sandbox } = suite;
    const both = ["--client", "--controller", controllerName];
    const file = sandbox.write(
      "lab.yaml",
      `\uFEFFclouds:\r\n  lab: {type: lxd, endpoint: "unix://${sandbox.folder}/lxd.socket"}\r\n` +
        "credentials:\r\n  lab:\r\n    ops: {auth-type: empty}\r\n",
    );
    await sandbox.run("add-cloud", "lab", file, ...both);
    await sandbox.run("add-credential", "lab", "-f", file, ...both);
    expect(await sandbox.json("show-cloud", "lab")).toMatchObject([
      { defined: "controller", type: "lxd", "credential-count": 1 },
      { defined: "local", type: "lxd", "credential-count": 1 },
    ]);
    await sandbox.run("remove-credential", "lab", "ops", ...both);
    await sandbox.run("remove-cloud", "lab", ...both);
    expect(Object.keys(await sandbox.json("clouds"))).toEqual(["local", "localhost"]);
    expect(await sandbox.json("credentials")).toEqual({});

    expect((await sandbox.run("controller-config", "api-listen-address")).stdout).toBe("\n");
    expect((await sandbox.attempt(["controller-config", "api-port=1"])).stderr).toContain(
      '"api-port" is not supported',
    );
  });
});

describeLocal("kill-controller", { bootstrap: false }, (suite) => {
  test.each(["running", "dead", "unregistered"])("leaves nothing of a controller that is %s", async (state) => {
    const { sandbox } = suite;
    await sandbox.run("bootstrap", "local", "doomed", "--default-model", "shop");
    await new Model(sandbox, "shop").settle("add-machine");
    if (state === "dead") await sandbox.killController();
    if (state === "unregistered") {
      expect((await sandbox.attempt(["unregister", "doomed"], "n\n")).status).toBe(1);
      const { stderr } = await sandbox.attempt(["unregister", "doomed"], "y\n");
      expect(stderr).toMatch(/keep running.*local\/doomed.*kill-controller doomed/s);
      expect((await sandbox.json("controllers")).controllers).toEqual({});
    }
    expect((await sandbox.attempt(["kill-controller", "doomed"], "y\n")).status).toBe(1);
    expect(sandbox.census.leftovers()).not.toEqual([]);
    expect(await sandbox.attempt(["kill-controller", "doomed"], "doomed\n")).toMatchObject({ status: 0 });
    expect(sandbox.census.leftovers()).toEqual([]);
    expect(existsSync(join(sandbox.data, "local", "doomed"))).toBe(false);
  });
});
