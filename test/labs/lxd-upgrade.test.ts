/** A controller on an instance, where systemd is what starts each release. */
import { afterAll, beforeAll, expect, test } from "vitest";
import { grigriVersion } from "../../src/base/version.ts";
import { otherRelease } from "../e2e/harness/upgrade-release.ts";
import { lab, onDirPool } from "./lab.ts";
import { allActive, containers, goesActive, labBase, patiently, Scene } from "./lxd-scene.ts";

let scene: Scene;

beforeAll(async () => {
  scene = await Scene.open();
});
afterAll(() => scene.close());

test("a bad release is undone, a good one reaches every agent, and both outlast a reboot", async () => {
  await scene.run("bootstrap", "localhost", "home", ...labBase);
  const model = await scene.addModel("kept");
  const daemon = "on start sh -c 'setsid sleep 86399 >/dev/null 2>&1 & echo $! >/run/workload.pid'";
  await model.deployRecorder("app", `${daemon}; ${goesActive}`, "--constraints", onDirPool);
  await allActive(model, 1);
  const versions = async () => {
    const { model: about, machines } = await model.status();
    const agent = machines[0]["juju-status"];
    return [about["grigri-version"], agent["grigri-version"], agent.current];
  };

  const migration = "CREATE TABLE later (id INTEGER)";
  const controller = `if (process.argv.includes("--on-trial")) setTimeout(() => { throw new Error("a bug") }, 900)`;
  const bad = await otherRelease(scene, "90.0.0", { migration, controller })();
  expect(bad).toMatchObject({ status: 1, stderr: expect.stringContaining(`is back on ${grigriVersion}`) });
  await expect.poll(versions, patiently).toEqual([grigriVersion, grigriVersion, "started"]);

  const good = await otherRelease(scene, "91.0.0", { migration })();
  expect(good).toMatchObject({ status: 0, stderr: expect.stringContaining("2 of 2") });
  expect(await versions()).toEqual(["91.0.0", "91.0.0", "started"]);
  await model.run("exec", "--unit", "app/0", "--", "grep -q 86399 /proc/$(cat /run/workload.pid)/cmdline");

  const names = (await containers()).map(({ name }) => name);
  await lab.lxc("restart", "--force", ...names);
  await expect.poll(versions, patiently).toEqual(["91.0.0", "91.0.0", "started"]);
  // It would have fetched its program again, had it started as the old one.
  const { stdout } = await model.run("exec", "--unit", "app/0", "--", "cat /var/log/juju/machine-0.log");
  expect(stdout.match(/restarting, to upgrade/g)).toHaveLength(1);
});
