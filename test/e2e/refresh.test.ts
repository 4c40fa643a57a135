import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packageFile } from "../../src/host/installation.ts";
import { StandInStore } from "../charmhub/stand-in.ts";
import { controllerName, describeLocal } from "./harness/suite.ts";
import { until } from "./harness/until.ts";

const metadata = "name: app\nresources: { seed: { type: file, filename: seed.txt } }\n";
const files = (version) => ({
  "metadata.yaml": metadata,
  dispatch: "#!/bin/sh -e\n. ./src/main\n",
  "venv/dependency": "built",
  "src/main": main(version),
});
const main = (version) => `case $JUJU_HOOK_NAME in
  install) echo remembered >.state ;;
  config-changed) status-set active "${version} $(cat .state) $(cat venv/dependency) $(cat "$(resource-get seed)")" ;;
esac`;

describeLocal("refresh", { isolation: "processes" }, (suite) => {
  test("follows the store, takes a resource, and sends each save", async () => {
    const { sandbox } = suite;
    const hub = await StandInStore.start();
    onTestFinished(() => hub.close());
    await hub.publish({ name: "app", files: files("v1"), bases: ["ubuntu@24.04"], resources: { seed: "first" } });
    const model = await suite.addModel(`charmhub-url=${hub.url}`, "automatically-retry-hooks=false");
    const message = async () => (await model.unit("app/0"))["workload-status"].message;
    const stored = () =>
      ["charms", "resources"].map((kind) => readdirSync(join(sandbox.data, "local", controllerName, kind)).length);

    await model.settle("deploy", "app", "--force", "--allow-unisolated");
    await hub.publish({ name: "app", files: files("v2"), bases: ["ubuntu@24.04"], resources: { seed: "second" } });
    await model.settle("refresh", "app");
    expect(await message()).toBe("v2 remembered built second");

    await model.run("attach-resource", "app", `seed=${sandbox.write("my seed", "mine")}`);
    expect((await model.run("refresh", "app")).stderr).toContain("already up-to-date");
    expect(await sandbox.json("resources", "app", "-m", model.name)).toMatchObject({
      resources: [{ name: "seed", path: "seed.txt", origin: "upload", size: 4 }],
    });

    sandbox.write("tree/metadata.yaml", metadata);
    sandbox.write("tree/src/main", "echo oops >&2; exit 1");
    const args = ["refresh", "app", "-m", model.name, "--path", join(sandbox.folder, "tree"), "--watch"];
    const watch = spawn(process.execPath, [packageFile("bin/grigri"), ...args], {
      env: { ...process.env, GRIGRI_DATA: sandbox.data },
    });
    const ended = once(watch, "exit");
    let output = "";
    watch.stderr.setEncoding("utf8").on("data", (text) => {
      output += text;
    });
    const shows = (text) => until(`"${text}"`, () => output.includes(text));
    try {
      await shows('app/0: error: hook failed: "upgrade-charm"');
      sandbox.write("tree/metadata.yaml", "name: [");
      await shows("metadata.yaml:1:");
      sandbox.write("tree/src/main", main("v3"));
      sandbox.write("tree/metadata.yaml", metadata);
      await shows("app/0: active: v3 remembered built mine");
      await until("the older files to go", () => stored().join() === "2,1");
    } finally {
      watch.kill();
      await ended;
    }

    const back = ["refresh", "app", "-m", model.name, "--switch", "app", "--force-base"];
    await expect(sandbox.run(...back)).rejects.toThrow("--allow-unisolated");
  });
});
