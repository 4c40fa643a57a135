import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { recorderCharm } from "./harness/model.ts";
import { describeLocal } from "./harness/suite.ts";

const metadata = `
name: side
summary: A subordinate
description: Named as most are, after the interface that every charm provides.
subordinate: true
requires:
  juju-info: { interface: juju-info, scope: container }
`;

const script = `
  on juju-info-relation-joined relation-set seen="$(relation-list)"
  on start status-set active "beside $JUJU_PRINCIPAL_UNIT"`;

describeLocal("a subordinate", {}, (suite) => {
  test("runs beside its principal, and the show commands tell of it", async () => {
    const model = await suite.addModel();
    const charm = join(suite.sandbox.folder, "side");
    cpSync(recorderCharm, charm, { recursive: true });
    writeFileSync(join(charm, "metadata.yaml"), metadata);
    await model.deployRecorder("web");
    await model.run("deploy", charm, "--allow-unisolated", `--config=script=${script}`);
    await model.settle("integrate", "side", "web");

    expect((await model.run("status", "side")).stdout).toMatch(/^web\/0\*.*\n {2}side\/0\* +active .* beside web\/0$/m);
    const shown = await model.run("show-unit", "web/0", "--endpoint", "juju-info", "--format", "json");
    expect(JSON.parse(shown.stdout)["web/0"]["relation-info"]).toMatchObject([
      { "related-units": { "side/0": { "in-scope": true, data: { seen: "web/0" } } } },
    ]);
    const history = await model.run("show-status-log", "side/0", "--type", "workload", "-n", "1", "--utc");
    expect(history.stdout).toMatch(/^Time +Type +Status +Message\n[\d-]+ [\d:]+Z +workload +active +beside web\/0\n$/);
    expect((await model.attempt("show-machine", "1")).stderr).toContain('machine "1" not found');
  });
});
