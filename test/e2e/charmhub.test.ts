import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { StandInStore } from "../charmhub/stand-in.ts";
import { describeLocal } from "./harness/suite.ts";
import { until } from "./harness/until.ts";

const files = {
  "metadata.yaml": "name: greeter\nresources: {words: {type: file, filename: words.txt}}\n",
  dispatch: { text: '#!/bin/sh\nstatus-set active "$(cat "$(resource-get words)")"\n', mode: 0o100755 },
};

describeLocal("the store", { isolation: "processes" }, (suite) => {
  test("gives a charm, its resource and a bundle, after an interrupted download and a corrupt one", async () => {
    const hub = await StandInStore.start();
    onTestFinished(() => hub.close());
    await hub.publish({ name: "greeter", files, channels: ["2/edge"], revision: 7, resources: { words: "hello" } });
    const model = await suite.addModel(`charmhub-url=${hub.url}`);
    const flags = ["greeter", "--channel", "2/edge", "--force", "--allow-unisolated"];
    const cache = join(suite.sandbox.data, "cache", "charmhub-1");

    hub.inject("download", "stall", "corrupt");
    const env = { ...process.env, GRIGRI_DATA: suite.sandbox.data };
    const first = spawn(process.execPath, ["bin/grigri", "deploy", "-m", model.name, ...flags], {
      env,
      stdio: "ignore",
    });
    await until("the download to start", async () => existsSync(cache) && readdirSync(cache).length > 0);
    first.kill("SIGINT");
    expect(await once(first, "exit")).toEqual([null, "SIGINT"]);
    expect(readdirSync(cache)).toEqual([]);

    expect((await model.run("deploy", ...flags)).stderr).toMatch(
      /corrupt.*trying again.*revision 7 in channel 2\/edge/s,
    );
    const bundle = "applications: {more: {charm: greeter, channel: 2/edge}}";
    await hub.publish({ name: "stack", files: { "bundle.yaml": bundle } });
    expect((await model.run("deploy", "stack", "--force", "--dry-run")).stdout).toContain("more");
    await model.settle("deploy", "stack", "--force", "--allow-unisolated");
    const { applications } = await model.status();
    expect(applications.more["charm-rev"]).toBe(7);
    expect(applications.greeter).toMatchObject({
      "charm-origin": "charmhub",
      "charm-channel": "2/edge",
      "charm-rev": 7,
      units: { "greeter/0": { "workload-status": { message: "hello" } } },
    });
  });
});
