import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createServer } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { createCertificates, localNames } from "../../src/host/certificates.ts";
import { localMachine } from "./harness/local-machine.ts";
import { describeLocal } from "./harness/suite.ts";
import { until } from "./harness/until.ts";

const script = `
  if [ "$JUJU_HOOK_NAME" = start ]; then
    juju-log "configured with $(config-get value)"
    secret-add pin=planted-by-charm
  fi`;

describeLocal("insight", {}, (suite) => {
  test("logs reach debug-log and syslog across kills, and doctor's report holds no secret", async () => {
    const { sandbox } = suite;
    const file = join(sandbox.folder, "syslog.json");
    const { authority, server: pair } = await createCertificates(file, "syslog", localNames("syslog"), Date.now());
    let heard = "";
    const receiver = createServer({ ...pair, requestCert: true, rejectUnauthorized: false }, (socket) =>
      socket.on("error", () => {}).on("data", (data) => (heard += data)),
    );
    onTestFinished(() => void receiver.close());
    await new Promise((resolve) => receiver.listen(0, "127.0.0.1", resolve));
    const model = await suite.addModel(
      "logforward-enabled=true",
      `syslog-host=127.0.0.1:${receiver.address().port}`,
      `syslog-ca-cert=${authority.cert}`,
      `syslog-client-cert=${pair.cert}`,
      `syslog-client-key=${pair.key}`,
      "snap-http-proxy=http://me:planted-in-proxy@127.0.0.1:9",
    );
    const keyLine = pair.key.split("\n")[2];
    expect((await model.run("model-config", "--format=json")).stdout).not.toContain(keyLine);
    await model.deployRecorder("a", script, "--config", "value=planted-in-config");
    await model.run("add-secret", "mine", "pin=planted-by-user");
    const cloud = "clouds: {lab: {type: maas, auth-types: [oauth1], endpoint: 'http://127.0.0.1:9/MAAS'}}";
    const credential = "credentials: {lab: {me: {auth-type: oauth1, maas-oauth: 'aaaa:bbbb:planted-in-credential'}}}";
    await sandbox.run("add-cloud", "lab", sandbox.write("c.yaml", cloud), "--client", "-c", "e2e");
    await sandbox.run("add-credential", "lab", "-f", sandbox.write("k.yaml", credential), "-c", "e2e");
    await model.wait();

    const machine = await localMachine(model, "0");
    await sandbox.killController();
    await machine.killAgent();
    const [, password] = /password: "?([^"\s]+)/.exec(readFileSync(join(sandbox.data, "accounts.yaml"), "utf8"));
    const planted = ["by-charm", "by-user", "in-proxy", "in-credential"].map((end) => `planted-${end}`);
    await model.run(
      "exec",
      "--unit",
      "a/0",
      `juju-log 'leaked' ${planted.join(" and ")} and ${password} and ${keyLine}`,
    );
    await until("syslog to hear the last line", () => heard.includes("leaked"));
    expect(heard).toContain("configured with");
    const { stdout } = await model.run("debug-log", "--since", "1h");
    expect(stdout.match(/configured with|ended abruptly|leaked/g)).toEqual([
      "configured with",
      "ended abruptly",
      "leaked",
    ]);

    const path = join(sandbox.folder, "report.txt");
    expect((await sandbox.run("doctor", "--report", path)).stdout).toMatch(/logs +ok +stored, and forwarded for 1/);
    const report = readFileSync(path, "utf8");
    expect(report).toContain(`leaked ${Array(6).fill("[hidden]").join(" and ")}`);
    for (const secret of ["planted", password, keyLine]) expect(report).not.toContain(secret);
  });
});
