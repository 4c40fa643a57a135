import { spawn } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packageFile } from "../../src/host/installation.ts";
import { bestIsolation, describeLocal } from "./harness/suite.ts";
import { until } from "./harness/until.ts";

describeLocal("a bad charm", { isolation: bestIsolation }, (suite) => {
  test("halts a staged refresh, is debugged, and is rolled back", async () => {
    const { sandbox } = suite;
    const model = await suite.addModel("automatically-retry-hooks=false");
    const charm = (folder, script) => {
      sandbox.write(`${folder}/metadata.yaml`, "name: app\n");
      sandbox.write(`${folder}/dispatch`, `#!/bin/sh\n${script}\n`);
      return join(sandbox.folder, folder);
    };
    const attach = async (...args) => {
      const env = { ...process.env, GRIGRI_DATA: sandbox.data };
      const child = spawn(process.execPath, [packageFile("bin/grigri"), ...args, "-m", model.name], { env });
      onTestFinished(() => void child.kill());
      let output = "";
      for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
      const shows = (text) => until(text, () => expect(output).toContain(text) ?? true);
      await shows("Waiting for upgrade-charm");
      await model.run("resolved", "app/1");
      return { child, shows };
    };
    const hasFailed = () =>
      until("an error", async () => (await model.unit("app/1"))["workload-status"].current === "error");

    await model.settle("deploy", charm("good", "status-set active"), "--allow-unisolated");
    await model.settle("add-unit", "app", "--to", "0");
    await model.run("refresh", "app", "--batch", "1", "--path", charm("bad", 'echo "at=$JUJU_DEBUG_AT"; exit 3'));
    await until("a halt", async () => (await model.status()).model.warnings?.[0].includes("halted at 1 of 2 units"));
    expect((await model.attempt("wait")).stderr).toContain("a staged refresh has halted");

    const shell = await attach("debug-hooks", "app/1", "upgrade-charm");
    await shell.shows("Caught upgrade-charm");
    shell.child.stdin.write('echo "leads=$(is-leader)"; exit 5\n');
    await shell.shows("leads=False");
    await shell.shows("upgrade-charm ended with status 5");
    await hasFailed();
    await model.run("resolved", "app/1");
    shell.child.stdin.write("echo $((6 * 7))x; sleep 1000\n");
    await shell.shows("42x");
    shell.child.kill("SIGKILL");
    await hasFailed();
    expect(sandbox.census.processes().filter(({ argv }) => argv.join(" ") === "sleep 1000")).toEqual([]);

    const code = await attach("debug-code", "--at", "hook", "app/1", "upgrade-charm");
    await code.shows("at=hook");
    await code.shows("ended with status 3");
    code.child.stdin.write("\x03");
    await until("the session to end", () => code.child.exitCode === 0);

    await model.run("refresh", "app", "--rollback");
    await model.wait("--status", "active");
  });
});
