import { expect, test } from "vitest";
import { addOperation, askForReboot } from "../model/tasks.ts";
import { destroyUnit } from "../model/units.ts";
import { brief, Scene } from "./scene.fixture.ts";
import { planUnit } from "./unit.ts";

const queue = (rest) => (s) => {
  const wanted = { action: "backup", params: {}, parallel: false, executionGroup: "", local: null, ...rest };
  s.change((at) => addOperation(s.model, wanted, [{ machine: "0", unit: "app/0" }], at));
};
const [action, jujuExec] = [queue({}), queue({ local: { ticket: "t", relation: null } })];
const settle = (s) => s.settle();
const configure = (s) => s.configure("app", 1);
const remove = (s) => s.change(() => destroyUnit(s.model, s.unit("app/0"), false));
const reboot = (s) => s.change(() => askForReboot(s.model, "0", "app/0"));

test.each([
  { name: "follows install", given: [action], plan: /^run-hook install/ },
  {
    name: "follows the first config-changed",
    given: [(s) => s.runHooks("app/0", 2), action],
    plan: /^run-hook config-/,
  },
  { name: "goes before config-changed", given: [settle, configure, action], plan: /^start-task: action backup/ },
  { name: "of juju-exec follows config-changed", given: [settle, configure, jujuExec], plan: /^run-hook config-/ },
  { name: "follows leader-elected", given: [settle, (s) => s.elect("app/0"), action], plan: /^run-hook leader-/ },
  {
    name: "follows the start after a reboot",
    given: [settle, (s) => s.arrive("0", { boot: "second" }), action],
    plan: /^run-hook start/,
  },
  { name: "runs after a failed install", given: [(s) => s.failHook("app/0"), jujuExec], plan: /^start-task/ },
  { name: "runs on a dying unit", given: [settle, remove, action], plan: /^start-task/ },
  { name: "does not keep a unit that is done", given: [settle, remove, settle, action], plan: /^remove-unit/ },
  { name: "waits for a reboot", given: [settle, reboot, action], plan: /^wait: .* machine 0 is rebooting/ },
  { name: "waits for its agent", given: [settle, (s) => s.away.set("0", s.now), action], plan: /is not ready$/ },
])("a task $name", ({ given, plan }) => {
  const scene = new Scene();
  scene.deploy("app");
  for (const step of given) step(scene);
  expect(brief(planUnit(scene, scene.unit("app/0")))).toMatch(plan);
});
