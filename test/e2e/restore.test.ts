import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { endProcess } from "../../src/host/processes.ts";
import { Model } from "./harness/model.ts";
import { controllerName, describeLocal } from "./harness/suite.ts";
import { until } from "./harness/until.ts";

describeLocal("backup and restore", {}, (suite) => {
  test("a restore that is killed half-way is finished by the same command, and deletes nothing", async () => {
    const { sandbox } = suite;
    const folder = join(sandbox.data, "local", controllerName);
    const file = join(sandbox.folder, "e2e.backup");
    const passphrase = ["--passphrase-file", sandbox.write("passphrase", "belay on\n")];
    await sandbox.run("add-model", "work");
    const model = new Model(sandbox, "work");
    await model.deployRecorder("app", "on start status-set active");
    await model.wait();
    await sandbox.run("create-backup", "--filename", file, ...passphrase);
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(readFileSync(file).includes("PRIVATE KEY")).toBe(false);

    await model.run("add-machine");
    await model.settle("add-unit", "app", "--to", "0");
    const machines = join(folder, "machines", "machines");
    const instances = readdirSync(machines).sort();
    writeFileSync(join(folder, "model.db"), "not a database");

    // It is frozen for each look, so it cannot finish first.
    const restore = ["restore-backup", file, "--no-prompt", ...passphrase];
    const killed = sandbox.attempt(restore);
    const command = await until("the command", () =>
      sandbox.census.processes().find(({ argv }) => argv[2] === restore[0]),
    );
    await until("the old database to be put aside", async () => {
      await endProcess(command, "SIGSTOP", 0);
      const hasCome = readdirSync(folder).some((name) => name.startsWith("replaced"));
      return endProcess(command, hasCome ? "SIGKILL" : "SIGCONT", 0).then((isOver) => hasCome || isOver);
    });
    expect(await killed).toMatchObject({ status: null });

    const ahead = Math.floor(Date.now() / 1000) + 3600;
    mkdirSync(join(folder, `replaced-${ahead}`));
    const { stdout } = await sandbox.run(...restore);
    expect(readdirSync(folder)).toContain(`replaced-${ahead + 1}`);
    expect(stdout).toContain(`grigri adopt ${instances[1]}`);
    expect(stdout).not.toContain("has not been accepted");
    await sandbox.run("adopt", instances[1]);
    await model.settle("add-unit", "app", "--to", "1");
    expect(Object.keys(await model.units())).toEqual(["app/0", expect.stringMatching(/^app\/\d000$/)]);
    const listing = 'ls "$JUJU_CHARM_DIR/../.."';
    expect((await model.run("exec", "--unit", "app/0", listing)).stdout).toMatch(/^unit-app-1$/m);

    expect((await sandbox.attempt(["doctor"])).stdout).toContain("its restore has not been accepted");
    await model.run("remove-machine", "0", "--force", "--no-prompt");
    await until("the hold to show", async () => (await model.run("why")).stdout.includes("accept-restore"));
    expect(readdirSync(machines).sort()).toEqual(instances);
    await model.sandbox.run("accept-restore", "--no-prompt");
    await model.wait();
    expect(readdirSync(machines)).toEqual([instances[1]]);
  });

  test("a machine that was replaced after the backup adopts its newer instance, and keeps its unit", async () => {
    const model = await suite.addModel();
    await model.deployRecorder("app", "on start status-set active");
    await model.wait();
    const file = join(suite.sandbox.folder, "replaced.backup");
    await suite.sandbox.run("create-backup", "--filename", file);
    await model.settle("replace-machine", "0", "--force", "--no-prompt");
    await model.run("exec", "--unit", "app/0", "echo precious >data");
    const instance = (await model.status()).machines[0]["instance-id"];

    const { stdout } = await suite.sandbox.run("restore-backup", file, "--no-prompt");
    expect(stdout).toContain(`"grigri adopt ${instance}" gives that machine and its units this instance`);
    await suite.sandbox.run("adopt", instance);
    await suite.sandbox.run("accept-restore", "--no-prompt");
    await model.wait("--status", "active");
    expect((await model.run("exec", "--unit", "app/0", "cat data")).stdout).toBe("precious\n");
    await suite.sandbox.run("doctor");
  });
});
