import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { connect, GrigriError } from "../../src/library/index.ts";
import { StandInStore } from "../charmhub/stand-in.ts";
import { describeLocal } from "./harness/suite.ts";

const dispatch = `#!/bin/sh
case $JUJU_DISPATCH_PATH in
actions/greet) action-set said="$(action-get word)" ;;
*) [ "$(config-get port)" != 13 ] || exit 1
  juju-log "port is $(config-get port)"; status-set active "on $(config-get port)" ;;
esac
`;
const files = {
  "metadata.yaml": "name: greeter\nsummary: s\ndescription: d\n",
  "config.yaml": "options: {port: {type: int, default: 80}}\n",
  "actions.yaml": "greet: {params: {word: {type: string}}}\n",
  dispatch,
};

test("the manual shows the example as it is", () => {
  expect(readFileSync("docs/library.md", "utf8")).toContain(readFileSync("examples/client.mjs", "utf8"));
});

describeLocal("the library", { isolation: "processes" }, (suite) => {
  const open = () => connect(undefined, { folder: suite.sandbox.data });

  test("deploys, follows a change across a crash, runs an action, and reports a failed hook and its teardown", async () => {
    const { sandbox } = suite;
    const [path] = Object.entries(files).map(([name, text]) => dirname(sandbox.write(`greeter/${name}`, text)));
    const model = await open().addModel("shop", { config: { "automatically-retry-hooks": false } });
    await expect(model.deploy(path)).rejects.toMatchObject({ code: "consent-required" });
    await expect(model.deploy(path, { channel: "edge" })).rejects.toThrow("a path does not take channel");
    await expect(model.deploy(path, { unit: 2 })).rejects.toThrow("a charm does not take unit");
    await model.deploy(path, { application: "front", config: { port: 81 }, allowUnisolated: true });
    expect(await model.wait({ statuses: ["active"], timeoutMs: Number.POSITIVE_INFINITY })).toEqual([]);

    const messages = [];
    for await (const { applications } of model.watch()) {
      messages.push(applications.front.units["front/0"]["workload-status"].message);
      if (messages.at(-1) === "on 82") break;
      if (messages.length > 1) continue;
      await sandbox.killController();
      await model.configure("front", { port: 82 });
    }
    expect(messages[0]).toBe("on 81");
    for await (const { message } of model.log({ backlog: null })) if (message === "port is 82") break;

    const { tasks } = await model.run("front/leader", "greet", { word: "hello" }, { timeoutMs: 2 ** 40 });
    expect(tasks).toMatchObject([{ status: "completed", results: { said: "hello" } }]);

    await model.configure("front", { port: 13 });
    const failure = await model.wait().catch((error) => error);
    expect(failure).toBeInstanceOf(GrigriError);
    expect(failure).toMatchObject({ code: "hook-failed", message: 'a hook failed in model "shop"' });

    expect((await model.destroy({ graceMs: 0 })).notes.join()).toContain("front/0");
    expect((await open().models()).map(({ name }) => name)).toEqual(["controller"]);
    expect(await model.destroy()).toMatchObject({ abandoned: [] });
  });

  test("deploys a charm and a bundle from the store", async () => {
    const hub = await StandInStore.start();
    onTestFinished(() => hub.close());
    await hub.publish({ name: "greeter", files, channels: ["2/edge"], revision: 7 });
    await hub.publish({
      name: "stack",
      files: { "bundle.yaml": "applications: {more: {charm: greeter, channel: 2/edge}}" },
    });
    const model = await open().model((await suite.addModel(`charmhub-url=${hub.url}`)).name);
    const consent = { force: true, allowUnisolated: true };
    await model.deploy("greeter", { ...consent, channel: "2/edge", units: 0 });
    await expect(model.deploy("stack", { ...consent, units: 2 })).rejects.toThrow("a bundle does not take units");
    await model.deploy("stack", consent);
    expect((await model.status()).applications).toMatchObject({
      greeter: { "charm-rev": 7 },
      more: { "charm-rev": 7 },
    });
  });
});
