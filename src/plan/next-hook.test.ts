import { describe, expect, test } from "vitest";
import { destroyRelation, writeBag } from "../model/relations.ts";
import { destroyUnit, replaceMachine } from "../model/units.ts";
import { nextHook } from "./next-hook.ts";
import { Scene } from "./scene.fixture.ts";

const remove = (scene, unit) => scene.change(() => destroyUnit(scene.model, scene.unit(unit), false));
const write = (scene, owner, value) => scene.change(() => writeBag(scene.model, 0, owner, { value }));
const unrelate = (scene) => scene.change(() => destroyRelation(scene.model, scene.model.relations.need(0)));
const joining = (endpoint, unit) => [`${endpoint}-relation-joined ${unit}`, `${endpoint}-relation-changed ${unit}`];

/** web/0 and web/1, related to db/0 and db/1. */
function related(providerEndpoint = "out") {
  const scene = new Scene();
  scene.deploy("web", { units: 2 });
  scene.deploy("db", { units: 2 });
  scene.relate("db", "web", providerEndpoint);
  return scene;
}

describe("set-up", () => {
  test.each([
    { unit: "web/0", leadership: "leader-elected" },
    { unit: "web/1", leadership: "leader-settings-changed" },
  ])("$unit gets $leadership, and meets remote units only after start", ({ unit, leadership }) => {
    const scene = related();
    scene.runHooks("db/0");
    const setUp = ["install", "in-relation-created", leadership, "config-changed", "start"];
    expect(scene.runHooks(unit)).toEqual([...setUp, ...joining("in", "db/0")]);
  });

  test.each([
    { ran: 0, hooks: [] },
    { ran: 1, hooks: ["remove"] },
    { ran: 2, hooks: ["in-relation-broken", "remove"] },
    { ran: 5, hooks: ["in-relation-broken", "stop", "remove"] },
  ])("a unit removed after $ran hooks undoes only what it did", ({ ran, hooks }) => {
    const scene = related();
    scene.runHooks("web/0", ran);
    remove(scene, "web/0");
    expect(scene.runHooks("web/0")).toEqual(hooks);
  });

  test("the provider of juju-info hears nothing of it", () => {
    const scene = related("juju-info");
    scene.runHooks("web/0");
    expect(scene.runHooks("db/0")).toEqual(["install", "leader-elected", "config-changed", "start"]);
    expect(scene.runHooks("web/0")).toEqual(joining("in", "db/0"));
  });
});

const departures = ["in-relation-departed db/0", "in-relation-departed db/1"];

test.each([
  { name: "nothing has changed", change: () => {}, hooks: [] },
  {
    name: "two changes of config fold into one",
    change: (s) => [s.configure("web", 1), s.configure("web", 2)],
    hooks: ["config-changed"],
  },
  { name: "an option is set to its default", change: (s) => s.configure("web", 0), hooks: [] },
  { name: "its address changes", change: (s) => s.arrive("0", { address: "10.0.0.99" }), hooks: ["config-changed"] },
  {
    name: "start follows a reboot, before all else",
    change: (s) => [s.configure("web", 1), s.arrive("0", { boot: "second" })],
    hooks: ["start", "config-changed"],
  },
  { name: "another unit takes the lead", change: (s) => s.elect("web/1"), hooks: ["leader-settings-changed"] },
  { name: "it regains the lead", change: (s) => [s.elect("web/1"), s.elect("web/0")], hooks: ["leader-elected"] },
  { name: "a remote unit arrives", change: (s) => [s.addUnit("db"), s.runHooks("db/2")], hooks: joining("in", "db/2") },
  { name: "a remote unit is not installed yet", change: (s) => s.addUnit("db"), hooks: [] },
  {
    name: "a remote unit writes twice",
    change: (s) => [write(s, "db/1", "a"), write(s, "db/1", "b")],
    hooks: ["in-relation-changed db/1"],
  },
  { name: "a write changes nothing", change: (s) => write(s, "db/1", ""), hooks: [] },
  { name: "its own side writes", change: (s) => ["web", "web/0", "web/1"].map((o) => write(s, o, "a")), hooks: [] },
  {
    name: "departures come before application data, and that before a unit's",
    change: (s) => [write(s, "db/0", "a"), write(s, "db", "a"), remove(s, "db/1")],
    hooks: ["in-relation-departed db/1", "in-relation-changed", "in-relation-changed db/0"],
  },
  { name: "the relation ends", change: unrelate, hooks: [...departures, "in-relation-broken"] },
  {
    name: "removal outranks config",
    change: (s) => [s.configure("web", 1), remove(s, "web/0")],
    hooks: [...departures, "in-relation-broken", "stop", "remove"],
  },
  {
    name: "the changed that follows a joined is owed even if the remote unit has left",
    change: (s) => [s.addUnit("db"), s.runHooks("db/2"), s.runHooks("web/0", 1), remove(s, "db/2")],
    hooks: ["in-relation-changed db/2", "in-relation-departed db/2"],
  },
  {
    name: "its machine is replaced",
    change: (s) => [s.change(() => replaceMachine(s.model, s.model.machines.need(0), "")), s.arrive("0")],
    hooks: ["install", "in-relation-created", "leader-elected", "config-changed", "start"].concat(
      joining("in", "db/0"),
      joining("in", "db/1"),
    ),
  },
])("a settled unit: $name", ({ change, hooks }) => {
  const scene = related();
  scene.settle();
  change(scene);
  expect(scene.runHooks("web/0")).toEqual(hooks);
});

test.each([
  { name: "its peer leaves", change: (s) => remove(s, "app/1"), hooks: ["ring-relation-departed app/1"] },
  { name: "its peer writes", change: (s) => write(s, "app/1", "a"), hooks: ["ring-relation-changed app/1"] },
  { name: "it writes its own data", change: (s) => write(s, "app/0", "a"), hooks: [] },
  { name: "it writes the application's data", change: (s) => write(s, "app", "a"), hooks: ["ring-relation-changed"] },
  {
    name: "it leaves, with no broken hook",
    change: (s) => remove(s, "app/0"),
    hooks: ["ring-relation-departed app/1", "stop", "remove"],
  },
])("a leader among peers: $name", ({ change, hooks }) => {
  const scene = new Scene();
  scene.deploy("app", { units: 2, peers: true });
  scene.settle();
  change(scene);
  expect(scene.runHooks("app/0")).toEqual(hooks);
});

test("both sides of a departure name the unit that is going", () => {
  const scene = related();
  scene.settle();
  remove(scene, "db/1");
  const hookOf = (unit) => nextHook(scene.model, scene.unit(unit))?.hook;
  expect(hookOf("web/0")).toMatchObject({ remoteUnit: "db/1", departingUnit: "db/1" });
  expect(hookOf("db/1")).toMatchObject({ remoteUnit: "web/0", departingUnit: "db/1" });
});
