import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { expect, test } from "vitest";
import { sampleKey } from "../../src/base/authorized-keys.fixture.ts";
import { listen } from "../../src/client/stand-in.fixture.ts";
import { localMachine } from "./harness/local-machine.ts";
import { describeLocal } from "./harness/suite.ts";
import { until } from "./harness/until.ts";

describeLocal("settings", {}, (suite) => {
  test("come from the defaults, reach hooks and the machine, and follow changes while a hook hangs", async () => {
    const { sandbox, isolation } = suite;
    await sandbox.run("model-defaults", "http-proxy=proxy.test:3128", "default-series=jammy");
    await sandbox.run("model-defaults", "--region", "local/localhost", "no-proxy=10.0.0.0/8");
    await sandbox.run("model-defaults", "--reset", "default-series");
    expect((await sandbox.run("model-defaults", "no-proxy")).stdout).toMatch(/^ {2}localhost +10.0.0.0\/8 +-$/m);
    const model = await suite.addModel(`authorized-keys=${sampleKey("a")}`, "http-proxy=other.test:1");
    await model.run("model-config", "--reset", "http-proxy");
    const printed = (await model.run("model-config", "--format", "json")).stdout;
    expect(JSON.parse(printed)).toMatchObject({
      "http-proxy": { Value: "proxy.test:3128", Source: "controller" },
      "no-proxy": { Source: "region" },
      "default-base": { Value: "", Source: "default" },
    });
    const again = await model.run(
      "model-config",
      "--file",
      sandbox.write("all.json", printed),
      "--ignore-read-only-fields",
    );
    expect(again.stderr).toContain("Nothing to change.");

    await model.deployRecorder("probe", 'on install note "$HTTP_PROXY $no_proxy"; on start gate go');
    const machine = await localMachine(model, "0");
    await machine.reaches("probe/0 start");
    expect(await machine.journal()).toContain("probe/0 http://proxy.test:3128 10.0.0.0/8");
    const added = await model.run("add-ssh-key", sampleKey("b"));
    for (const [words, refusal] of [
      [["add-ssh-key", `no-pty ${sampleKey("b")}`], "with other options"],
      [["model-config", `authorized-keys-path=${sandbox.write("none.pub", "")}`], "holds no SSH key"],
    ])
      expect((await sandbox.attempt([...words, "-m", model.name])).stderr).toContain(refusal);
    await model.run("remove-ssh-key", "a@laptop", sampleKey("a", "any comment"));
    expect((await model.run("ssh-keys")).stdout).toMatch(/^Keys used in model: \S+\n(\w\w:){15}\w\w \(b@laptop\)\n$/);
    const [keys, proxies] = [
      await machine.path("root/.ssh/authorized_keys"),
      await machine.path("etc/juju-proxy.conf"),
    ];
    if (isolation === "namespaces") {
      await until("the keys to change", () => readFileSync(keys, "utf8") === `${sampleKey("b", "grigri:b@laptop")}\n`);
      expect(readFileSync(proxies, "utf8")).toContain("export http_proxy='http://proxy.test:3128'");
    } else {
      expect(added.stderr).toContain('authorized-keys has no effect on cloud "local"');
      expect([keys, proxies].filter(existsSync)).toEqual([]);
    }
    await machine.raise("go");

    await model.run("set-constraints", "probe", "mem=1G", "cores=2");
    await model.run("set-model-constraints", "mem=2G");
    expect((await model.run("constraints", "probe")).stdout).toBe("cores=2 mem=1024M\n");
    expect(await sandbox.json("model-constraints", "-m", model.name)).toEqual({ mem: 2048 });
  });

  test("that a new model only inherits are warned about too", async () => {
    const { sandbox } = suite;
    await sandbox.run("model-defaults", "image-stream=daily");
    const { stderr } = await sandbox.run("add-model", "heir");
    await sandbox.run("model-defaults", "--reset", "image-stream");
    expect(stderr).toContain('image-stream has no effect on cloud "local"');
  });

  test("of the controller's model name the proxy by which it reaches a cloud", async () => {
    const { sandbox } = suite;
    const asked = [];
    const proxy = await listen(createServer(({ url }, response) => response.writeHead(403).end(`${asked.push(url)}`)));
    await sandbox.run("model-config", "-m", "controller", `juju-http-proxy=${proxy}`);
    const cloud = `clouds: {far: {type: maas, auth-types: [oauth1], endpoint: "http://maas.test:5240/MAAS"}}
credentials: {far: {ops: {auth-type: oauth1, maas-oauth: "a:b:c"}}}`;
    const file = sandbox.write("far.yaml", cloud);
    await sandbox.run("add-cloud", "far", file);
    await sandbox.run("add-credential", "far", "-f", file);
    expect((await sandbox.attempt(["add-model", "far", "far"])).status).toBe(1);
    expect(asked[0]).toMatch(/^http:\/\/maas.test:5240\/MAAS\//);
    expect((await sandbox.attempt(["model-defaults"])).stderr).toContain("--cloud with one of: local, far");
    expect((await sandbox.run("controller-config", "model-logs-size=1G")).stderr).toContain("has no effect");
  });
});
