import { get } from "node:https";
import { expect, test } from "vitest";
import { loadClientState } from "../../src/client/snapshot.ts";
import { serverName } from "../../src/protocol/wire.ts";
import { lackedFor, pressTab } from "./harness/shells.ts";
import { controllerName, describeLocal } from "./harness/suite.ts";
import { patienceMs } from "./harness/until.ts";

function fetchFrom({ addresses, caCert }, path, auth?) {
  return new Promise((resolve, reject) => {
    get(`https://${addresses[0]}${path}`, { ca: caCert, servername: serverName, auth, agent: false }, async (reply) => {
      resolve({
        status: reply.statusCode,
        type: reply.headers["content-type"],
        body: (await reply.toArray()).join(""),
      });
    }).on("error", reject);
  });
}

const shells = ["bash", "zsh", "fish"].filter((shell) => {
  const lacked = lackedFor(shell);
  if (lacked) console.warn(`Not testing completion in ${shell}: ${lacked} is not on PATH.`);
  return !lacked;
});

describeLocal("insight", {}, (suite) => {
  test("history outlives a crash, a monitor can look in, and shells complete names", async () => {
    const { sandbox } = suite;
    const model = await suite.addModel();
    await model.deployRecorder("web", "true");
    await model.settle("config", "web", "value=hunter2");

    const record = (await loadClientState(sandbox.data)).controller(controllerName);
    expect(await fetchFrom(record, "/health")).toMatchObject({ status: 200, body: "ok\n" });
    expect(await fetchFrom(record, "/metrics")).toMatchObject({ status: 401 });
    const metrics = await fetchFrom(record, "/metrics", `${record.user}:${record.password}`);
    expect(metrics.type).toBe("text/plain; version=0.0.4; charset=utf-8");
    expect(metrics.body).toContain(`\ngrigri_agents{model="admin/${model.name}",state="connected"} 1\n`);
    expect(metrics.body).toMatch(/^process_resident_memory_bytes \d+$/m);

    sandbox.write("bundle.yaml", "");
    const completions = {
      "grigri hist": "history",
      "grigri history --format=j": "--format=json",
      "grigri status -m e2e:mo": `e2e:${model.name}`,
      "grigri remove-unit w": "web/0",
      "grigri deploy ./bun": "./bundle.yaml",
    };
    // On a busy host, completion may give up on the controller.
    for (const shell of shells)
      await expect
        .poll(() => pressTab(sandbox, shell, Object.keys(completions)), { timeout: patienceMs, message: shell })
        .toEqual(Object.values(completions));

    await sandbox.killController();
    const unanswered = await sandbox.attempt(["completion", "bash", "--suggest"], "remove-unit\nw\n");
    expect(unanswered).toEqual({ status: 0, stdout: "", stderr: "" });
    const { stdout } = await model.run("history", "web", "--since", "1h");
    expect(stdout).toMatch(/user admin +Deployed "web".*Changed value of "web" \(config\)/s);
    expect(stdout).toContain("making web/0 the leader: it has no leader");
    expect(stdout).not.toContain("hunter2");
  });
});
