import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { recorderCharm } from "./harness/model.ts";
import { describeLocal } from "./harness/suite.ts";

describeLocal("bundles", { isolation: "processes" }, (suite) => {
  test("a bundle is planned, applied, exported, and pruned after a question", async () => {
    const { sandbox } = suite;
    const model = await suite.addModel();
    const write = (applications) => sandbox.write("bundle.yaml", JSON.stringify({ applications }));
    const kept = { charm: recorderCharm, num_units: 1 };
    const bundle = write({ kept, extra: { ...kept, to: ["kept"] } });

    const { id } = JSON.parse((await model.run("plan", bundle, "--format", "json")).stdout);
    const files = readdirSync(sandbox.data, { recursive: true });
    expect(files.filter((file) => String(file).endsWith(".charm"))).toEqual([]);
    const stale = await model.attempt("apply", bundle, "--allow-unisolated", "--plan", "0123");
    expect(stale).toMatchObject({ status: 1, stderr: expect.stringContaining(`with the id ${id}`) });
    const applied = await model.run("apply", bundle, "--allow-unisolated", "--plan", id);
    expect(applied.stdout).toMatch(/^\+ unit extra\/0 on machine 0 +# the bundle has 1 unit, and the model 0$/m);

    const exported = join(sandbox.folder, "exported.yaml");
    await model.run("export-bundle", "--filename", exported, "--include-charm-defaults");
    expect((await model.run("plan", exported, "--prune")).stdout).toBe("No changes.\n");

    write({ kept });
    expect((await model.run("diff-bundle", bundle)).stdout).toBe("applications:\n  extra:\n    missing: bundle\n");
    const prune = (answer) => sandbox.attempt(["apply", "--model", model.name, bundle, "--prune"], answer);
    expect(await prune("")).toMatchObject({ status: 1, stderr: expect.stringContaining("--no-prompt") });
    expect(await prune("y\n")).toMatchObject({ status: 0, stdout: expect.stringContaining("- application extra") });
    await model.wait();
    expect(Object.keys(await model.units())).toEqual(["kept/0"]);
  });
});
