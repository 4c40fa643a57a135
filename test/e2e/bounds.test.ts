import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { reserveSlices, sliceBytes } from "../../src/host/reserve.ts";
import { localMachine } from "./harness/local-machine.ts";
import { Model } from "./harness/model.ts";
import { bestIsolation, controllerName, describeLocal } from "./harness/suite.ts";
import { until } from "./harness/until.ts";

const mayMount = bestIsolation === "namespaces";
if (!mayMount) console.warn("Not testing a full disk: that needs root.");

const flooding = `
  if [ "$JUJU_HOOK_NAME" = start ]; then
    wide=$(printf '%0120000d' 0)
    n=0
    until raised calm; do
      yes "$(printf '%016000d' 0)" | head -n 40 >&2
      leader-set n=$((n += 1)) a=$wide b=$wide c=$wide d=$wide e=$wide f=$wide g=$wide
    done
  fi`;

describeLocal("bounds", { isolation: "processes", bootstrap: false }, (suite) => {
  const folder = () => join(suite.sandbox.data, "local", readdirSync(join(suite.sandbox.data, "local"))[0]);
  const filler = () => join(suite.sandbox.data, "filler");
  const findings = async () => JSON.parse((await suite.sandbox.attempt(["doctor", "--format=json"])).stdout).findings;
  const reserveIsWhole = () =>
    until("a whole reserve", () => statSync(join(folder(), "reserve")).size >= reserveSlices.least * sliceBytes);
  /** To the last byte. */
  const fill = () => expect(() => appendFileSync(filler(), Buffer.alloc(256 * 2 ** 20))).toThrow("ENOSPC");

  beforeAll(async () => {
    const { data } = suite.sandbox;
    mkdirSync(data);
    if (mayMount) execFileSync("mount", ["-t", "tmpfs", "-o", "size=64m,mode=700", "tmpfs", data]);
    await suite.sandbox.run("bootstrap", "local", controllerName);
  });
  afterAll(async () => {
    if (!mayMount) return;
    try {
      fill();
      await suite.sandbox.run("destroy-controller", controllerName, "--destroy-all-models", "--no-prompt");
    } finally {
      execFileSync("umount", ["--lazy", suite.sandbox.data]);
    }
  });

  test.runIf(mayMount)("a full disk refuses additions, loses nothing, and allows removals", async () => {
    const { sandbox } = suite;
    const model = await suite.addModel();
    await model.deployRecorder("a", "", "--config=value=kept");
    await model.wait();
    await sandbox.run("add-model", "doomed");
    await new Model(sandbox, "doomed").deployRecorder("b");
    await new Model(sandbox, "doomed").wait();
    const machine = await localMachine(model, "0");
    const [identity] = execFileSync("find", [await machine.path("var/lib/juju"), "-name", "identity.json"], {
      encoding: "utf8",
    }).split("\n");
    const before = readFileSync(identity, "utf8");
    await reserveIsWhole();

    fill();
    expect(await model.attempt("config", "a", "value=refused")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("the controller's disk is full"),
    });
    expect(await findings()).toContainEqual(expect.objectContaining({ kind: "disk" }));
    await sandbox.killController();
    await machine.killAgent();
    fill();
    expect((await model.run("config", "a", "value")).stdout.trim()).toBe("kept");
    fill();
    expect((await model.run("exec", "--unit", "a/0", "echo here")).stdout).toContain("here");
    expect(readFileSync(identity, "utf8")).toBe(before);
    fill();
    await sandbox.run("destroy-model", "doomed", "--no-prompt", "--timeout", "5s");
    expect((await sandbox.run("models")).stdout).not.toContain("doomed");

    rmSync(filler());
    await model.settle("config", "a", "value=accepted");
    await reserveIsWhole();
    expect(await findings()).toEqual([]);
  });

  test("a stalled controller changes no leader, and a hook waits for it", async () => {
    const model = await suite.addModel();
    await model.deployRecorder(
      "a",
      'if [ "$(config-get value)" = go ]; then gate stalled; note "$(is-leader)"; fi',
      "-n2",
    );
    await model.wait();
    const [leader] = await model.leaders();
    const machines = await Promise.all(["0", "1"].map((id) => localMachine(model, id)));
    const agents = await Promise.all(machines.map((each) => each.agent()));
    for (const machine of machines) await machine.news();
    await model.run("config", "a", "value=go");
    for (const [n, machine] of machines.entries()) await machine.reaches(`a/${n} config-changed`, 2);

    const { pid } = suite.sandbox.census.processes().find(({ argv }) => argv[1]?.endsWith("/controller.mjs"));
    process.kill(pid, "SIGSTOP");
    try {
      for (const machine of machines) await machine.raise("stalled");
      const log = await machines[0].path("var/log/juju/machine-0.log");
      await until("an agent to hang up", () => existsSync(log) && readFileSync(log, "utf8").includes("closed"));
      await pause(Number(process.env.GRIGRI_TEST_STALL_MS ?? 0));
    } finally {
      process.kill(pid, "SIGCONT");
    }
    await model.wait();
    expect(await model.leaders()).toEqual([leader]);
    for (const [n, machine] of machines.entries()) {
      expect(await machine.news()).toEqual({ [`a/${n}`]: ["config-changed", leader === `a/${n}` ? "True" : "False"] });
      expect((await machine.agent()).pid).toBe(agents[n].pid);
    }
  });

  test("a charm that floods its settings and its log is named, while another model settles", async () => {
    if (mayMount) execFileSync("mount", ["-o", "remount,size=256m", suite.sandbox.data]);
    const [noisy, quiet] = [await suite.addModel(), await suite.addModel()];
    await noisy.deployRecorder("a", flooding);
    await until("both floods to be named", async () => (await findings()).length === 2);
    expect(await findings()).toMatchObject(
      Array(2).fill({ kind: "throttled", subject: `unit a/0 of model "${noisy.name}"` }),
    );
    expect((await noisy.run("debug-log", "--replay", "--include-module=grigri.throttle")).stdout).toContain(
      "floods the log",
    );
    await quiet.deployRecorder("b");
    await quiet.wait();
    await (await localMachine(noisy, "0")).raise("calm");
    await noisy.wait();
  });
});
