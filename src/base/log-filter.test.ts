import { expect, test } from "vitest";
import { logMatcher } from "./log-filter.ts";

const lines = {
  web0: { entity: "unit-web-0", level: "INFO", module: "unit.web/0.juju-log" },
  web10: { entity: "unit-web-10", level: "WARNING", module: "unit.web/10.install" },
  webDb: { entity: "unit-web-db-0", level: "ERROR", module: "juju.worker.uniter" },
  learner: { entity: "unit-machine-learning-1", level: "INFO", module: "unit.machine-learning/1.start" },
  machine: { entity: "machine-0", level: "INFO", module: "juju.agent" },
  repair: { entity: "controller-0", level: "WARNING", module: "juju.provider.openstack" },
  request: { entity: "controller-0", level: "DEBUG", module: "juju.provider.openstack.http" },
};

test("both ends of a span of time count", () => {
  const matches = logMatcher({ since: 2, until: 3 });
  expect([1, 2, 3, 4].filter((time) => matches({ ...lines.web0, time }))).toEqual([2, 3]);
});

test.each([
  [{}, "web0 web10 webDb learner machine repair request"],
  [{ level: "WARNING" }, "web10 webDb repair"],
  [{ include: ["web/0"] }, "web0"],
  [{ include: ["unit-web-1"] }, ""],
  [{ include: ["web"] }, "web0 web10"],
  [{ include: ["application-web"] }, "web0 web10"],
  [{ include: ["web/*"] }, "web0 web10"],
  [{ include: ["unit-web-*"] }, "web0 web10 webDb"],
  [{ include: ["machine-learning"] }, "learner"],
  [{ include: ["0", "controller-0"] }, "machine repair request"],
  [{ include: ["u*db*0"] }, "webDb"],
  [{ include: ["web*b"] }, "webDb"],
  [{ include: ["unit.web.0", "%", "(", "a*"] }, ""],
  [{ include: ["unit-*"], exclude: ["web", "*-1"] }, "webDb"],
  [{ includeModules: ["juju.provider.openstack"] }, "repair request"],
  [{ includeModules: ["juju.prov", "unit.web/1"] }, ""],
  [{ includeModules: ["unit.web", "juju.agent"] }, "web0 web10 machine"],
  [{ includeModules: ["juju"], excludeModules: ["juju.provider"], level: "ERROR" }, "webDb"],
  [{ includeLabels: ["http"] }, "request"],
  [{ include: ["controller-0"], excludeLabels: ["http"] }, "repair"],
])("%j shows %j", (filter, shown) => {
  const matches = logMatcher(filter);
  expect(
    Object.keys(lines)
      .filter((name) => matches(lines[name]))
      .join(" "),
  ).toBe(shown);
});
