import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { zipOf } from "../support/charm-fixtures.ts";
import { localMachine } from "./harness/local-machine.ts";
import { recorderCharm } from "./harness/model.ts";
import { describeLocal } from "./harness/suite.ts";

describeLocal("a packed charm", { isolation: "processes" }, (suite) => {
  test("runs by itself, and in a bundle with an overlay", async () => {
    const { sandbox } = suite;
    const model = await suite.addModel();
    const files = ["metadata.yaml", "config.yaml", "dispatch"].map((name) => [
      name,
      readFileSync(join(recorderCharm, name), "utf8"),
    ]);
    const charm = join(sandbox.folder, "recorder.charm");
    writeFileSync(charm, await zipOf(files, true));
    const each = "{ charm: ./recorder.charm, num_units: 1 }";
    const bundle = sandbox.write("bundle.yaml", `applications: { kept: ${each}, dropped: ${each} }`);
    const overlay = sandbox.write(
      "overlay.yaml",
      "applications: { kept: { options: { script: note overlaid } }, dropped: }",
    );

    await model.run("deploy", charm, "alone", "--allow-unisolated");
    await model.settle("deploy", bundle, "--overlay", overlay, "--allow-unisolated");
    expect(Object.keys(await model.units()).sort()).toEqual(["alone/0", "kept/0"]);
    expect(await (await localMachine(model, "0")).journal()).toContain("alone/0 start");
    expect(await (await localMachine(model, "1")).journal()).toContain("kept/0 overlaid");
  });
});
