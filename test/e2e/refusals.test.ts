import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { exampleBundle, recorderCharm } from "./harness/model.ts";
import { describeLocal } from "./harness/suite.ts";

async function expectEmpty(model) {
  const { applications, machines } = await model.status();
  expect({ applications, machines }).toEqual({ applications: {}, machines: {} });
}

describeLocal("deploy", { isolation: "processes" }, (suite) => {
  test("reports all of a bundle's errors together, and changes nothing", async () => {
    const model = await suite.addModel();
    const example = (name) => JSON.stringify(join(exampleBundle, "..", name));
    const lines = [
      "applications:",
      `  store: { charm: ${example("store")}, num_units: 1 }`,
      `  web: { charm: ${example("web")}, num_units: 1, options: { greting: hi } }`,
      `  proxy: { charm: ${example("proxy")}, num_units: 1, options: { port: eighty } }`,
      "  ghost: { charm: ./nowhere }",
      "relations:",
      "  - [proxy, store]",
      "  - [web, stor]",
    ];
    const { status, stdout, stderr } = await model.attempt("deploy", suite.sandbox.write("bad.yaml", lines.join("\n")));
    expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
    expect([...stderr.matchAll(/bad\.yaml:(\d+)/g)].map(([, line]) => Number(line)).sort()).toEqual([3, 4, 5, 7, 8]);
    expect(stderr).toContain('did you mean "greeting"');
    await expectEmpty(model);
  });

  test("refuses a charm for another base, unless forced", async () => {
    const model = await suite.addModel();
    const charm = join(suite.sandbox.folder, "old");
    cpSync(recorderCharm, charm, { recursive: true });
    suite.sandbox.write("old/manifest.yaml", 'bases: [{ name: ubuntu, channel: "14.04" }]');
    const refused = await model.attempt("deploy", charm, "--allow-unisolated");
    expect(refused.status).toBe(1);
    expect(refused.stderr).toMatch(/ubuntu@14\.04.*--force.*LXD/s);
    await expectEmpty(model);
    await model.settle("deploy", charm, "--allow-unisolated", "--force");
    expect(Object.keys(await model.units())).toEqual(["recorder/0"]);
  });

  test("runs a charm without isolation only with consent, unless it is an example", async () => {
    const model = await suite.addModel();
    const bundle = suite.sandbox.write(
      "mine.yaml",
      JSON.stringify({ applications: { mine: { charm: recorderCharm, num_units: 1 } } }),
    );
    for (const source of [recorderCharm, bundle]) {
      const refused = await model.attempt("deploy", source);
      expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining("--allow-unisolated") });
    }
    await expectEmpty(model);
    await model.run("deploy", "./examples/store");
    await model.settle("deploy", bundle, "--allow-unisolated");
    expect(Object.keys(await model.units()).sort()).toEqual(["mine/0", "store/0"]);
  });

  test("refuses a zone on a cloud that has none, where the machine could never be made", async () => {
    const model = await suite.addModel();
    for (const flag of ["--to=zone=a", "--constraints=zones=a"]) {
      const refused = await model.attempt("deploy", "./examples/web", flag);
      expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('has no zone "a"') });
    }
    await expectEmpty(model);
  });

  test("leaves other commands to name a slip, and the way on", async () => {
    const model = await suite.addModel();
    await model.settle("deploy", "./examples/web");
    for (const [line, advice] of [
      ["status wbe", 'did you mean "web"?'],
      ["config web trust=true", "grigri trust web"],
      ["unexpose web --endpoints website", "Nothing to change"],
      ["model-config update-status-hook-interval=5", "cannot set update-status-hook-interval"],
    ]) {
      const { stdout, stderr } = await model.attempt(...line.split(" "));
      expect(stdout + stderr).toContain(advice);
    }
  });

  test("leaves wait to time out, naming the unit that is not active", async () => {
    const model = await suite.addModel();
    await model.settle("deploy", "./examples/web");
    const { status, stderr } = await model.attempt("wait", "--status", "active", "--timeout", "0");
    expect(status).toBe(1);
    expect(stderr).toMatch(/timed out.*web\/0.*needs a relation to a store/s);
  });
});
