import { expect, test } from "vitest";
import { addCharm } from "../../model/charms.ts";
import { addOperation, askForReboot, startTask } from "../../model/tasks.ts";
import { Scene } from "../../plan/scene.fixture.ts";
import { statusReport } from "./status.ts";

const origin = { name: "shop", id: "x", channel: "2/edge", revision: 9, architecture: "amd64" };
const backup = { action: "backup", params: {}, parallel: false, executionGroup: "", local: null };

const refresh = ({ model }, rest = {}) => {
  addCharm(model, "next", model.charms.need("app").definition);
  model.applications.update(model.applications.need("app"), {
    charm: "next",
    charmVersion: 1,
    charmRevision: rest.origin?.revision ?? 1,
    ...rest,
  });
};
const act = ({ model }, at) => {
  addOperation(model, backup, [{ machine: "0", unit: "app/0" }], at);
  startTask(model, model.tasks.all()[0], at);
};

test.each([
  {
    name: "is on an older local charm",
    change: (s) => refresh(s),
    application: { charm: "local:app-1", "charm-rev": 1 },
    unit: { "upgrading-from": "local:app-0" },
  },
  {
    name: "is on an older revision from the store",
    change: (s) => refresh(s, { origin }),
    application: { charm: "shop", "charm-origin": "charmhub", "charm-rev": 9, "charm-channel": "2/edge" },
    unit: { "upgrading-from": "ch:amd64/shop-0" },
  },
  {
    name: "runs an action",
    change: act,
    unit: { "juju-status": { current: "executing", message: "running action backup" } },
  },
  { name: "has lost its agent", change: (s) => s.away.set("0", 0), unit: { "juju-status": { current: "lost" } } },
  {
    name: "is away for a reboot",
    change: (s) => [askForReboot(s.model, "0", "app/0"), s.away.set("0", 0)],
    unit: { "juju-status": { current: "rebooting" } },
  },
])("a unit that $name", ({ change, application, unit }) => {
  const scene = new Scene();
  scene.deploy("app");
  scene.settle();
  const shown = () => statusReport(scene, "c", [], 0, []).status.applications.app;
  expect(shown().units["app/0"]).not.toMatchObject(unit);
  scene.change((at) => change(scene, at));
  expect(shown()).toMatchObject({ ...application, units: { "app/0": unit } });
});
