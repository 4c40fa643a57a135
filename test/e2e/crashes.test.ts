import { expect, test } from "vitest";
import { localMachine } from "./harness/local-machine.ts";
import { controllerName, describeLocal } from "./harness/suite.ts";

const afterInstall = ["peer-relation-created", "leader-elected", "config-changed", "start"];
/** Counts, in a buffered write, how many runs of install took effect. */
const gatedInstall = `
  install() { state-set "runs=$(state-get runs)+"; note gated; gate go; note released; }
  on install install
  on start note "runs=$(state-get runs)"`;

describeLocal("crashes", {}, (suite) => {
  const instances = async (model) => Object.values((await model.status()).machines).map((it) => it["instance-id"]);
  const agents = () => suite.sandbox.census.processes().filter(({ argv }) => argv[1]?.endsWith("/agent.mjs"));

  async function settledPair() {
    const model = await suite.addModel();
    await model.deployRecorder("a", "", "-n", "2");
    await model.wait();
    const machines = [await localMachine(model, "0"), await localMachine(model, "1")];
    const news = async () => Object.assign({}, ...(await Promise.all(machines.map((machine) => machine.news()))));
    await news();
    return { model, machines, news, leaders: await model.leaders() };
  }

  test("a hook outlives the controller, and counts once", async () => {
    const model = await suite.addModel();
    await model.deployRecorder("a", gatedInstall);
    const machine = await localMachine(model, "0");
    await machine.reaches("a/0 gated");
    await suite.sandbox.killController();
    await machine.raise("go");
    await machine.reaches("a/0 released");
    await model.wait();
    expect(await machine.news()).toEqual({ "a/0": ["install", "gated", "released", ...afterInstall, "runs=+"] });
  });

  test("a controller killed while it makes machines ends with one for each unit", async () => {
    const model = await suite.addModel();
    await model.deployRecorder("a", "status-set active", "-n", "3");
    await suite.sandbox.killController();
    await localMachine(model, "0").then((machine) => machine.agent());
    await suite.sandbox.killController();
    await model.wait("--status", "active");
    expect(new Set(await instances(model)).size).toBe(3);
    expect(agents()).toHaveLength(3);
  });

  test("a hook whose agent is killed is ended, and runs again without its writes", async () => {
    const model = await suite.addModel();
    await model.deployRecorder("a", gatedInstall);
    const machine = await localMachine(model, "0");
    await machine.reaches("a/0 gated");
    await machine.killAgent();
    await machine.reaches("a/0 gated", 2);
    await machine.raise("go");
    await model.wait();
    // Had the first run survived, it too would have been released.
    expect(await machine.news()).toEqual({
      "a/0": ["install", "gated", "install", "gated", "released", ...afterInstall, "runs=+"],
    });
  });

  test("restarting the controller or an idle agent runs no hook and changes no leader", async () => {
    const { model, machines, news, leaders } = await settledPair();
    const restarts = [() => suite.sandbox.killController(), ...machines.map((machine) => () => machine.killAgent())];
    for (const [value, restart] of restarts.entries()) {
      await restart();
      // A hook that the restart had made due would run by the time that this change has settled.
      await model.settle("config", "a", `value=${value}`);
      expect(await news()).toEqual({ "a/0": ["config-changed"], "a/1": ["config-changed"] });
      expect(await model.leaders()).toEqual(leaders);
    }
  });

  test("after a reboot, the next command brings everything back, and only start runs", async () => {
    const { model, news, leaders } = await settledPair();
    const before = await instances(model);
    await suite.sandbox.killEverything();
    await model.wait();
    expect(await news()).toEqual({ "a/0": ["start"], "a/1": ["start"] });
    expect(await instances(model)).toEqual(before);
    expect(await model.leaders()).toEqual(leaders);
  });

  test("stop-controller parks everything until start-controller", async () => {
    const { sandbox } = suite;
    const { model, news, leaders } = await settledPair();
    await sandbox.run("stop-controller", controllerName);
    const refused = await model.attempt("status");
    expect(refused).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("start-controller") });
    expect(sandbox.census.leftovers()).toEqual([]);

    await sandbox.run("start-controller", controllerName);
    await model.wait();
    expect(await news()).toEqual({ "a/0": ["start"], "a/1": ["start"] });
    expect(await model.leaders()).toEqual(leaders);
  });
});
