import { expect, test } from "vitest";
import { localMachine } from "./harness/local-machine.ts";
import { describeLocal } from "./harness/suite.ts";

const setUp = (leadership) => ["install", "peer-relation-created", leadership, "config-changed", "start"];
const meets = (endpoint, unit) => [`${endpoint}-relation-joined ${unit}`, `${endpoint}-relation-changed ${unit}`];

describeLocal("hooks", {}, (suite) => {
  test("run in Juju's order through an application's life", async () => {
    const model = await suite.addModel();
    await model.deployRecorder("a");
    await model.wait();
    const machine = await localMachine(model, "0");
    const after = async (...command) => {
      await model.settle(...command);
      return machine.news();
    };
    expect(await machine.news()).toEqual({ "a/0": setUp("leader-elected") });

    expect(await after("add-unit", "a", "--to", "0")).toEqual({
      "a/0": meets("peer", "a/1"),
      "a/1": [...setUp("leader-settings-changed"), ...meets("peer", "a/0")],
    });
    expect(await after("config", "a", "value=1")).toEqual({ "a/0": ["config-changed"], "a/1": ["config-changed"] });
    expect(await after("config", "a", "value=1")).toEqual({});

    await model.deployRecorder("b", "", "--to", "0");
    await model.wait();
    expect(await machine.news()).toEqual({ "b/0": setUp("leader-elected") });
    const related = await after("integrate", "a:out", "b:in");
    expect(related).toEqual({
      "a/0": ["out-relation-created", ...meets("out", "b/0")],
      "a/1": ["out-relation-created", ...meets("out", "b/0")],
      "b/0": ["in-relation-created", ...meets("in", "a/0"), ...meets("in", "a/1")],
    });

    const removed = await after("remove-unit", "a/0");
    expect(removed["a/0"]).toEqual([
      "peer-relation-departed a/1 departing=a/0",
      "out-relation-departed b/0 departing=a/0",
      "out-relation-broken",
      "stop",
      "remove",
    ]);
    // Juju does not order a hand-over against the old leader's departure.
    expect(removed["a/1"].toSorted()).toEqual(["leader-elected", "peer-relation-departed a/0 departing=a/0"]);
    expect(removed["b/0"]).toEqual(["in-relation-departed a/0 departing=a/0"]);
    expect(await model.leaders()).toEqual(["a/1", "b/0"]);

    expect(await after("remove-relation", "a", "b")).toEqual({
      "a/1": ["out-relation-departed b/0 departing=b/0", "out-relation-broken"],
      "b/0": ["in-relation-departed a/1 departing=a/1", "in-relation-broken"],
    });
    expect(await after("remove-application", "a")).toEqual({ "a/1": ["stop", "remove"] });
  });

  test("carry a leader's settings and data to the other units", async () => {
    const model = await suite.addModel();
    const script = `
      publish() {
        value=$(config-get value)
        [ "$(is-leader)" = False ] || [ -z "$value" ] || $1
      }
      settings() { [ "$value" != settings ] || leader-set word=one; }
      data() { [ "$value" != data ] || relation-set -r "$(relation-ids peer)" --app word=two; }
      on config-changed publish settings
      on config-changed publish data
      on leader-settings-changed note "read $(leader-get word)"
      case $JUJU_HOOK_NAME in peer-relation-changed) note "read $(relation-get --app word a)" ;; esac`;
    await model.deployRecorder("a", script);
    await model.wait();
    await model.settle("add-unit", "a", "--to", "0");
    const machine = await localMachine(model, "0");
    await machine.news();
    const besidesConfig = async () =>
      Object.values(await machine.news()).map((lines) => lines.filter((line) => line !== "config-changed"));

    await model.settle("config", "a", "value=settings");
    expect((await besidesConfig()).toSorted()).toEqual([[], ["leader-settings-changed", "read one"]]);
    await model.settle("config", "a", "value=data");
    expect(await besidesConfig()).toEqual(Array(2).fill(["peer-relation-changed", "read two"]));
  });

  test("take turns on one machine, while other machines go on", async () => {
    const model = await suite.addModel();
    await model.deployRecorder("slow", "on start gate go; note end");
    const machine = await localMachine(model, "0");
    await machine.reaches("slow/0 start");
    await model.deployRecorder("near", "note end", "-n", "2", "--to", "0,0");
    await model.deployRecorder("far");
    await (await localMachine(model, "1")).reaches("far/0 start");

    const held = await model.attempt("wait", "--timeout", "0");
    expect(held.status).toBe(1);
    expect(held.stderr).toContain("unit slow/0: running start hook");
    expect((await machine.journal()).at(-1)).toBe("slow/0 start");

    await machine.raise("go");
    await model.wait();
    const journal = await machine.journal();
    const begun = journal.filter((line) => !line.endsWith(" end"));
    expect(begun).toEqual(expect.arrayContaining(["near/0 start", "near/1 start"]));
    expect(journal).toEqual(begun.flatMap((line) => [line, `${line.split(" ")[0]} end`]));
  });

  test("fold the changes made during a hook into one more", async () => {
    const model = await suite.addModel();
    await model.deployRecorder("a", 'on start gate go; on config-changed note "saw $(config-get value)"');
    const machine = await localMachine(model, "0");
    await machine.reaches("a/0 start");
    await machine.news();
    for (const value of [1, 2, 3]) await model.run("config", "a", `value=${value}`);
    await machine.raise("go");
    await model.wait();
    expect(await machine.news()).toEqual({ "a/0": ["config-changed", "saw 3"] });
  });
});
