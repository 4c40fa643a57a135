import { expect, test } from "vitest";
import { Scene } from "../plan/scene.fixture.ts";
import { addedHostsOf, addMachine } from "./machines.ts";
import { World } from "./world.ts";

function sceneWith(...machines) {
  const scene = new Scene();
  const usual = { base: "debian@12", constraints: "", purpose: "user" };
  scene.change((at) => machines.map((machine) => addMachine(scene.model, { ...usual, ...machine }, at)));
  return scene;
}

const host = (id) => ({ id, placement: `ssh:root@host${id}` });
const idsIn = (model) => addedHostsOf(model).map(({ id }) => id);

test.each([
  { name: "leaves out a cloud's machine", machines: [{ id: "0" }, host("1")], found: ["1"] },
  { name: "leaves out a machine that was asked for by name", machines: [{ id: "0", placement: "ssh" }], found: [] },
  { name: "leaves out a host's container", machines: [host("0"), { id: "0/lxd/0" }], found: ["0"] },
  { name: "is in the order of their numbers", machines: ["10", "2", "9"].map(host), found: ["2", "9", "10"] },
])("the list of added hosts $name", ({ machines, found }) => {
  expect(idsIn(sceneWith(...machines).model)).toEqual(found);
});

test("it follows changes and removals, and a dry run leaves it as it was", () => {
  const scene = sceneWith(host("0"), host("1"), host("2"));
  const { machines } = scene.model;
  scene.change(() => machines.update(machines.need(1), { life: "dying" }));
  scene.change(() => machines.delete(machines.need(2)));
  scene.world.transact(() => machines.delete(machines.need(0)), false);
  expect(addedHostsOf(scene.model)).toMatchObject([
    { id: "0", life: "alive" },
    { id: "1", life: "dying" },
  ]);
});

test("it is there after a restart", () => {
  const { changes } = sceneWith(host("0"), { id: "1" });
  const loaded = new World(changes.map(({ table, model, after }) => ({ table, model, row: after })));
  expect(idsIn(loaded.model("m"))).toEqual(["0"]);
});
