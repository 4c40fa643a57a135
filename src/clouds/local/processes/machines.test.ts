import { spawn } from "node:child_process";
import { readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, onTestFinished, test } from "vitest";
import { eventually, LocalRig } from "../../../../test/contract/local-rig.ts";
import { identify } from "../../../host/processes.ts";

let rig: LocalRig;
let dataFolder: string;

beforeEach(() => {
  rig = new LocalRig("processes");
  dataFolder = join(rig.machineFolder("a"), "root/var/lib/juju");
});
afterEach(() => rig.tearDown());

/** Boots a machine whose hook leaves a daemon in a session of its own, with the environment given as JavaScript. */
async function bootWithDaemon(env: string) {
  const ref = await rig.create("a");
  const daemon = `require("child_process").spawn("/bin/sleep", ["600"], { detached: true, stdio: "ignore", env: ${env} })`;
  const hook = `rm hook; "$NODE" -e 'const d = ${daemon}; d.unref(); console.log("" + d.pid)' >new; mv new pid`;
  writeFileSync(join(dataFolder, "hook"), hook);
  await rig.cloud.start(ref);
  return { ref, pid: await eventually(() => Number(readFileSync(join(dataFolder, "pid"), "utf8"))) };
}

test("gives the agent a private seed and the controller's socket", async () => {
  await rig.create("a");
  expect(readFileSync(join(dataFolder, "seed.json"), "utf8")).toBe("seed of a");
  expect(statSync(join(dataFolder, "seed.json")).mode & 0o777).toBe(0o600);
  expect(realpathSync(join(dataFolder, "controller"))).toBe(rig.socketFolder);
});

test("restarts a killed agent in the same boot, and leaves its daemons running", async () => {
  const { ref, pid } = await bootWithDaemon("process.env");
  const first = await rig.agentStart(ref, 1);
  process.kill(first.pid, "SIGKILL");
  expect((await rig.agentStart(ref, 2)).boot).toBe(first.boot);
  expect(identify(pid)).toBeDefined();
});

test("stopping ends a daemon even if the supervisor was killed, but not a user's process in the folder", async () => {
  const { ref, pid } = await bootWithDaemon("process.env");
  const shell = spawn("sleep", ["600"], { cwd: dataFolder });
  onTestFinished(() => void shell.kill());
  await rig.crash(ref);
  await rig.cloud.stop(ref);
  expect(identify(pid)).toBeUndefined();
  expect(identify(Number(shell.pid))).toBeDefined();
});

test.runIf(process.platform === "linux")("removing ends a daemon that cleared its environment", async () => {
  const { ref, pid } = await bootWithDaemon("{}");
  expect(identify(pid)).toBeDefined();
  await rig.cloud.remove(ref);
  expect(identify(pid)).toBeUndefined();
});
