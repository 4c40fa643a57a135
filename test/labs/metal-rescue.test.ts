/** What an operator does over a real sshd when things go wrong, on the simulated MAAS, which has no exec of its own. */
import { spawn } from "node:child_process";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { Model } from "../e2e/harness/model.ts";
import { Sandbox } from "../e2e/harness/sandbox.ts";
import { until } from "../e2e/harness/until.ts";
import { guestId, maasLab } from "./hypervisor/maas.ts";
import { SshUser } from "./metal-manual-site.ts";

let lab: Awaited<ReturnType<typeof maasLab>>;
let user: SshUser;
let sandbox: Sandbox;
let model: Model;

const on = async (machine: string, script: string) => {
  const node = lab.maas.node((await model.status()).machines[machine]["instance-id"]);
  return lab.hypervisor.exec(guestId(node), "sh", "-c", script);
};

beforeAll(async () => {
  lab = await maasLab({ nodes: [{}, {}, {}, {}], stepMs: 50, silenceMs: 500 });
  user = new SshUser();
  sandbox = new Sandbox(user.env);
  const rack = { type: "maas", "auth-types": ["oauth1"], endpoint: lab.maas.url, config: { "settling-time": "1s" } };
  const credentials = { rack: { mine: { "auth-type": "oauth1", "maas-oauth": lab.maas.key() } } };
  await sandbox.run(
    "add-cloud",
    "rack",
    "--client",
    "--file",
    sandbox.write("c.yaml", JSON.stringify({ clouds: { rack } })),
  );
  await sandbox.run(
    "add-credential",
    "rack",
    "--client",
    "--file",
    sandbox.write("k.yaml", JSON.stringify({ credentials })),
  );
  const keys = `--model-default=authorized-keys=${user.newKey("key").trim()}`;
  await sandbox.run("bootstrap", "rack", "main", "--default-model", "shop", keys);
  model = new Model(sandbox, "shop");
  await model.deployRecorder("app", "on start status-set active", "-n", "2");
  await model.wait("--status", "active");
}, 300_000);

afterAll(async () => {
  try {
    await sandbox?.close();
  } finally {
    await user?.close();
    await lab?.maas.close();
    await lab?.hypervisor.close();
  }
});

test("debug-hooks lends a hook to a shell, and lets go of it when the client is killed", async () => {
  const env = { ...process.env, ...user.env, GRIGRI_DATA: sandbox.data };
  const child = spawn(process.execPath, ["bin/grigri", "debug-hooks", "app/0", "config-changed"], { env });
  onTestFinished(() => void child.kill());
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const shows = (text: string) => until(text, () => expect(output).toContain(text) ?? true);
  await shows("Waiting for config-changed");

  await model.run("config", "app", "script=# first");
  await shows("Caught config-changed");
  child.stdin.write('status-set active "$(whoami) in $JUJU_UNIT_NAME"; exit 0\n');
  await shows("config-changed ended with status 0");
  await model.wait();
  expect((await model.unit("app/0"))["workload-status"].message).toBe("root in app/0");

  output = "";
  await model.run("config", "app", "script=# second");
  await shows("Caught config-changed");
  child.stdin.write("echo $((6 * 7))x; sleep 1000\n");
  await shows("42x");
  child.kill("SIGKILL");
  await until("the hook to run by itself", async () => (await model.attempt("wait", "--timeout", "5s")).status === 0);
  expect(await on("0", "pgrep -x sleep || :")).toBe("");
});

test("a restore gives agents its address and authority by SSH, and names the repair for one that it cannot enter", async () => {
  const backup = join(sandbox.folder, "main.backup");
  await sandbox.run("create-backup", "--filename", backup);
  await sandbox.run("rotate-ca");
  await sandbox.run("rotate-ca", "--finish", "--force");
  const { machines } = await model.status();
  const closed = guestId(lab.maas.node(machines[1]["instance-id"]));
  await on("1", "systemctl stop ssh.socket ssh || systemctl stop ssh");

  const { stderr } = await sandbox.run("restore-backup", backup, "--no-prompt");
  const repairs = [...stderr.matchAll(/(machine \d).* could not be told.*?run on it: ([^\n]*)/gs)];
  expect(repairs.map(([, machine]) => machine)).toEqual(["machine 1"]);
  await model.run("exec", "--machine", "0", "true");
  await lab.hypervisor.exec(closed, "sh", "-c", repairs[0][2]);
  await model.run("exec", "--machine", "1", "true");
  await sandbox.run("accept-restore", "--no-prompt");
});
