import { expect, test } from "vitest";
import { addMachine } from "../../model/machines.ts";
import { Scene } from "../../plan/scene.fixture.ts";
import { routeTo } from "./ssh.ts";

const hops = (host) => (host ? [...hops(host.via), `${host.machine} at ${host.addresses}`] : []);

test("a route prefers the public address, and goes through the controller and a container's host", () => {
  const scene = new Scene();
  const { model, world } = scene;
  scene.deploy("web");
  scene.arrive(scene.addMachine({ purpose: "controller" }).id);
  scene.change((at) => {
    world.tables.models.update(model.row, { isController: true });
    model.attempts.update(model.attempts.first("machine", "0"), { publicAddress: "192.0.2.1" });
    addMachine(model, { id: "0/lxd/0", base: "debian@12", constraints: "", purpose: "user" }, at);
  });
  expect(routeTo(model, "0/lxd/0", undefined)).toEqual({ kind: "pending", machine: "0/lxd/0" });
  scene.arrive("0/lxd/0", { address: "10.0.3.2" });
  scene.set("proxy-ssh", "true");

  const way = (target, proxy?) => hops(routeTo(model, target, proxy).host);
  expect(way("web/leader", false)).toEqual(["0 at 192.0.2.1,10.0.0.0"]);
  expect(way("0/lxd/0")).toEqual(["1 at 10.0.0.1", "0 at 10.0.0.0,192.0.2.1", "0/lxd/0 at 10.0.3.2"]);
  expect(way("1")).toEqual(["1 at 10.0.0.1"]);
});
