import { expect, test } from "vitest";
import { localMachine } from "./harness/local-machine.ts";
import { Model } from "./harness/model.ts";
import { controllerName, describeLocal } from "./harness/suite.ts";

async function addModelWithUnit(sandbox, name) {
  await sandbox.run("add-model", name);
  const model = new Model(sandbox, name);
  await model.deployRecorder("app");
  await model.wait();
  return model;
}

const modelNames = async (sandbox) => (await sandbox.json("models")).models.map((model) => model["short-name"]);

describeLocal("several models", {}, (suite) => {
  test("keep the same names apart, and are destroyed one at a time", async () => {
    const { sandbox } = suite;
    const left = await addModelWithUnit(sandbox, "left");
    const right = await addModelWithUnit(sandbox, "right");
    // jubilant cannot read a user who lacks either.
    expect((await sandbox.json("show-model", "left")).left.users).toMatchObject({
      admin: { access: "admin", "last-connection": expect.stringMatching(/^\d{4}-\d\d-\d\d$|^never connected$/) },
    });
    const machines = [await localMachine(left, "0"), await localMachine(right, "0")];
    const news = () => Promise.all(machines.map((machine) => machine.news()));
    await news();

    await sandbox.run("switch", "left");
    await sandbox.run("config", "app", "value=1");
    await left.wait();
    await right.wait();
    expect(await news()).toEqual([{ "app/0": ["config-changed"] }, {}]);

    const [leftAgent, rightAgent] = await Promise.all(machines.map((machine) => machine.agent()));
    await sandbox.run("destroy-model", "left", "--no-prompt");
    expect(await modelNames(sandbox)).toEqual(["controller", "right"]);
    const alive = sandbox.census.processes();
    expect(alive).not.toContainEqual(leftAgent);
    expect(alive).toContainEqual(rightAgent);
    await right.settle("config", "app", "value=2");
    expect(await machines[1].news()).toEqual({ "app/0": ["config-changed"] });

    const mistyped = await sandbox.attempt(["status", "--model", "rihgt"]);
    expect(mistyped).toMatchObject({ status: 1, stderr: expect.stringMatching(/did you mean.*right/) });
  });
});

describeLocal("destroy commands", {}, (suite) => {
  test("list what will go, and go ahead only when the name is typed", async () => {
    const { sandbox } = suite;
    const shop = await addModelWithUnit(sandbox, "shop");
    await sandbox.run("add-model", "spare");
    const destroyController = ["destroy-controller", controllerName, "--destroy-all-models"];
    for (const command of [["destroy-model", "shop"], destroyController]) {
      for (const answer of ["", "y\n"]) {
        const { status, stderr } = await sandbox.attempt(command, answer);
        expect(status).toBe(1);
        expect(stderr).toMatch(/shop.*app.*was not destroyed/s);
      }
    }
    const unforced = await sandbox.attempt(["destroy-controller", controllerName, "--no-prompt"]);
    expect(unforced).toMatchObject({ status: 1, stderr: expect.stringContaining("--destroy-all-models") });
    await shop.wait();
    expect(Object.keys(await shop.units())).toEqual(["app/0"]);

    expect(await sandbox.attempt(["destroy-model", "spare"], "spare\n")).toMatchObject({ status: 0 });
    expect(await modelNames(sandbox)).toEqual(["controller", "shop"]);
    // The census must be able to see what it later finds gone.
    expect(sandbox.census.leftovers().join("\n")).toMatch(
      suite.isolation === "namespaces" ? /agent\.mjs.*^cgroup /ms : /agent\.mjs/,
    );
    expect(await sandbox.attempt(destroyController, `${controllerName}\n`)).toMatchObject({ status: 0 });
    expect(sandbox.census.leftovers()).toEqual([]);
  });
});
