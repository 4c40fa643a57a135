import { expect, test } from "vitest";
import { estateOf, surplus } from "./estate.ts";

const unit = (rest = {}, workload = {}, agent = "idle") => ({
  "workload-status": { current: "active", ...workload },
  "juju-status": { current: agent },
  ...rest,
});
const machine = (rest = {}) => ({
  "juju-status": { current: "started" },
  "machine-status": { current: "running" },
  ...rest,
});
const application = (units) => ({ "application-status": { current: "active" }, units });
const estate = (applications, machines = {}) =>
  estateOf({ status: { model: {}, applications, machines }, relations: [] });

test("a subordinate's units count as its own, on their principal's machine, which may be a container", () => {
  const web = application({ "web/0": unit({ machine: "0/lxd/0", subordinates: { "ntp/3": unit() } }) });
  const { applications, machines } = estate(
    { web, ntp: application() },
    { 0: machine({ containers: { "0/lxd/0": machine() } }) },
  );
  const members = (all) => Object.fromEntries(all.map(({ name, units }) => [name, units.map((each) => each.name)]));
  expect(members(applications)).toEqual({ web: ["web/0"], ntp: ["ntp/3"] });
  expect(members(machines)).toEqual({ 0: [], "0/lxd/0": ["web/0", "ntp/3"] });
});

test("an application whose agents are all lost is not shown as active", () => {
  const { applications } = estate({ web: application({ "web/0": unit({}, { current: "unknown" }, "lost") }) });
  expect(applications).toMatchObject([{ status: "lost", tone: "bad" }]);
});

test.each([
  { wanted: 3, leaving: [] },
  { wanted: 2, leaving: ["web/10"] },
  { wanted: 1, leaving: ["web/2", "web/10"] },
])("shrinking to $wanted spares the leader, and does not count a dying unit", ({ wanted, leaving }) => {
  const units = {
    "web/10": unit(),
    "web/2": unit(),
    "web/11": unit({ leader: true }),
    "web/0": unit({}, { life: "dying" }),
  };
  expect(surplus(estate({ web: application(units) }).units, wanted)).toEqual(leaving);
});
