import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { grigriVersion } from "../../src/base/version.ts";
import { isRunning } from "../../src/host/processes.ts";
import { kill } from "./harness/sandbox.ts";
import { controllerName, describeLocal } from "./harness/suite.ts";
import { until } from "./harness/until.ts";
import { otherRelease } from "./harness/upgrade-release.ts";

const migration = "CREATE TABLE later (id INTEGER)";
/** By then it has migrated the real database. */
const freezesOnTrial = `if (process.argv.includes("--on-trial")) {
  const fs = await import("node:fs");
  setInterval(() => fs.existsSync("model.db-wal") && fs.statSync("model.db-wal").size && process.kill(process.pid, "SIGSTOP"), 10);
}`;

describeLocal("upgrade-controller", {}, (suite) => {
  test("goes back by itself however it is cut short, and then moves the controller and its agent", async () => {
    const { sandbox } = suite;
    const folder = join(sandbox.data, "local", controllerName);
    const read = (file) => JSON.parse(readFileSync(join(folder, file), "utf8"));
    const running = (word) => sandbox.census.processes().filter(({ argv }) => argv.includes(word));
    const model = await suite.addModel();
    await model.deployRecorder("app", "on start sh -c 'setsid sleep 86399 >/dev/null 2>&1 &'");
    await model.wait();
    const workload = running("86399");
    expect(workload).toHaveLength(1);
    const versions = async () => {
      const status = await model.status();
      return [status.model["grigri-version"], status.machines[0]["juju-status"]["grigri-version"]];
    };

    const unsound = await otherRelease(sandbox, "90.0.0", { migration: "ALTER TABLE absent ADD x" })();
    expect(unsound).toMatchObject({ status: 1, stderr: expect.stringMatching(/on a copy.*no such table: absent/s) });

    const freezes = otherRelease(sandbox, "91.0.0", { migration, controller: freezesOnTrial });
    for (const alsoDies of [[], ["the old release"]]) {
      const old = read("daemon.json").process;
      const command = freezes();
      const trial = await until("the trial to freeze", () =>
        running("--on-trial").find(({ pid }) => /\) T /.test(readFileSync(`/proc/${pid}/stat`, "utf8"))),
      );
      await kill([...running("upgrade-controller"), ...alsoDies.map(() => old)]);
      await kill([trial]);
      await command;
      // With the old release alive, nobody has to ask.
      if (alsoDies.length === 0) await until("the old release to serve", () => read("daemon.json").ready);
      expect(await versions()).toEqual([grigriVersion, grigriVersion]);
      expect(read("release.json").failure).toMatch(alsoDies.length === 0 ? /SIGKILL/ : /interrupted/);
    }

    const agent = `if (!process.argv.includes("--version")) throw new Error("a bad agent")`;
    const halfGood = await otherRelease(sandbox, "92.0.0", { migration, agent })();
    expect(halfGood).toMatchObject({ status: 1, stderr: expect.stringMatching(/1 migration.*a bad agent/s) });
    await model.settle("config", "app", "script=on config-changed status-set active served");
    expect((await model.unit("app/0"))["workload-status"].message).toBe("served");
    expect(await versions()).toEqual(["92.0.0", grigriVersion]);

    const good = otherRelease(sandbox, "93.0.0", { migration });
    expect(await good("--dry-run")).toMatchObject({ status: 0, stderr: expect.stringContaining("can move") });
    expect(read("release.json").current.version).toBe("92.0.0");
    expect(await good()).toMatchObject({ status: 0, stderr: expect.stringContaining("1 of 1") });
    expect(workload.map(isRunning)).toEqual([true]);
    expect(existsSync(join(folder, "before-upgrade"))).toBe(false);
    expect(readdirSync(join(folder, "releases")).filter((name) => name !== "node_modules")).toHaveLength(1);

    // This client is now the older one, and starts the controller's release rather than its own.
    await sandbox.killEverything();
    await model.wait();
    expect(await versions()).toEqual(["93.0.0", "93.0.0"]);
    expect((await sandbox.attempt(["upgrade-controller"])).stderr).toContain("cannot go back");
  });
});
