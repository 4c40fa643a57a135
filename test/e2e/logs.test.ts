import { expect, test } from "vitest";
import { describeLocal } from "./harness/suite.ts";

const script = `
  value=$(config-get value)
  if [ "$JUJU_HOOK_NAME" = config-changed ] && [ -n "$value" ]; then
    juju-log --debug "debug $value"
    juju-log "info $value"
    echo "stdout $value"
    [ "$value" != bad ]
  fi`;

describeLocal("the log", {}, (suite) => {
  test("follows logging-config as it changes, and always shows why a hook failed", async () => {
    const model = await suite.addModel("automatically-retry-hooks=false");
    const log = async (...flags) => (await model.run("debug-log", "--replay", ...flags)).stdout;
    const charmSaid = async () => (await log("-i", "a", "--include-module", "unit")).match(/\w+ \w+$/gm);
    await model.deployRecorder("a", script, "--config", "value=1");
    await model.wait();
    await expect.poll(charmSaid, { timeout: 20_000 }).toEqual(["info 1"]);

    await model.run("model-config", "logging-config=<root>=WARNING;unit.a/0=DEBUG");
    const controllerSaid = await log("-i", "controller-0");
    expect(controllerSaid).toContain("running the config-changed");
    await model.settle("config", "a", "value=2");
    await expect.poll(charmSaid, { timeout: 20_000 }).toEqual(["info 1", "debug 2", "info 2", "stdout 2"]);
    expect(await log("-i", "controller-0")).toBe(controllerSaid);

    await model.run("model-config", "--reset", "logging-config");
    await model.run("config", "a", "value=bad");
    expect((await model.attempt("wait")).status).toBe(1);
    expect(await log("--firehose", "--level", "ERROR")).toMatch(
      new RegExp(`^${model.name} unit-a-0: .* failed: exit status 1\n  stdout bad$`, "m"),
    );
  });
});
