import { expect, test } from "vitest";
import { localMachine } from "./harness/local-machine.ts";
import { describeLocal } from "./harness/suite.ts";

/** Once `value` is set, config-changed makes every kind of buffered write, then fails unless "mended" is raised. */
const script = `
  if [ "$JUJU_HOOK_NAME" = config-changed ] && [ -n "$(config-get value)" ]; then
    note "state=$(state-get word)"
    state-set word=written
    open-port 4321/tcp
    for relation in $(relation-ids out); do relation-set -r "$relation" word=written; done
    raised mended || { echo "out of cheese" >&2; exit 7; }
  fi`;

describeLocal("a failed hook", {}, (suite) => {
  async function breakUnit(...config) {
    const model = await suite.addModel(...config);
    await model.deployRecorder("a", script);
    await model.deployRecorder("b", "", "--to", "0");
    await model.settle("integrate", "a:out", "b:in");
    const machine = await localMachine(model, "0");
    await machine.news();
    await model.run("config", "a", "value=1");
    return { model, machine, waited: await model.attempt("wait") };
  }

  test("fails wait, drops its writes, and runs again when resolved", async () => {
    const { model, machine, waited } = await breakUnit("automatically-retry-hooks=false");
    expect(waited).toMatchObject({ status: 1, stdout: "" });
    expect(waited.stderr).toMatch(/unit a\/0: config-changed hook failed: exit status 7.*out of cheese/s);
    const failed = await model.unit("a/0");
    expect(failed["workload-status"]).toMatchObject({ current: "error", message: 'hook failed: "config-changed"' });
    expect(failed["open-ports"]).toBeUndefined();
    expect(await machine.news()).toEqual({ "a/0": ["config-changed", "state="] });
    expect((await model.run("debug-log", "--replay", "--no-tail")).stdout).toMatch(
      /^unit-a-0: .* WARNING .* out of cheese$/m,
    );

    await machine.raise("mended");
    await model.settle("resolved", "a/0");
    expect(await machine.news()).toEqual({ "a/0": ["config-changed", "state="], "b/0": ["in-relation-changed a/0"] });
    expect((await model.unit("a/0"))["open-ports"]).toEqual(["4321/tcp"]);
    await model.settle("config", "a", "value=2");
    expect(await machine.news()).toEqual({ "a/0": ["config-changed", "state=written"] });
  });

  test("holds up the unit's other hooks, until resolved --no-retry skips it", async () => {
    const { model, machine } = await breakUnit("automatically-retry-hooks=false");
    await machine.news();
    await model.run("remove-relation", "a", "b");
    await machine.reaches("b/0 in-relation-broken");
    expect(Object.keys(await machine.news())).toEqual(["b/0"]);

    await model.settle("resolved", "a/0", "--no-retry");
    expect(await machine.news()).toEqual({ "a/0": ["out-relation-departed b/0 departing=b/0", "out-relation-broken"] });
    const unit = await model.unit("a/0");
    expect(unit["juju-status"].current).toBe("idle");
    expect(unit["open-ports"]).toBeUndefined();
  });

  test("is retried unasked", async () => {
    const { model, machine, waited } = await breakUnit();
    expect(waited.status).toBe(1);
    await machine.raise("mended");
    await machine.reaches("b/0 in-relation-changed a/0", 2);
    await model.wait();
    expect((await model.unit("a/0"))["open-ports"]).toEqual(["4321/tcp"]);
  });
});
