/** Three real controllers on one PostgreSQL. The tests share them, and run in order. */

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { WebSocket } from "ws";
import { ClientFiles } from "../../src/client/files.ts";
import { Inventory } from "../../src/clouds/local/inventory.ts";
import { readIfPresent } from "../../src/host/files.ts";
import { isRunning } from "../../src/host/processes.ts";
import { kill } from "../e2e/harness/sandbox.ts";
import { until } from "../e2e/harness/until.ts";
import { otherRelease } from "../e2e/harness/upgrade-release.ts";
import { HaSite, name, Stream } from "./postgres-ha-site.ts";

const site = new HaSite();
const { sandbox, model } = site;
const everyone = ["0", "1", "2"];
const daemons = () => sandbox.census.processes().filter(({ argv }) => argv[1]?.endsWith("/controller.mjs"));
beforeAll(() => site.start());
afterAll(() => site.close());
afterEach(({ task }) => {
  if (task.result?.state !== "fail") return;
  for (const member of site.folder.allMembers()) console.error(member.root, readIfPresent(member.path("output")));
});

test("a wrong password is diagnosed before anything is made, and no password is shown", async () => {
  const wrong = site.url.replace("s3cret", "m1stake");
  const refused = await sandbox.attempt(["bootstrap", "local", name, "--config", `database-url=${wrong}`]);
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining("check the user and the password") });
  expect([refused.stderr.includes("m1stake"), site.folder.manifest()]).toEqual([false, undefined]);

  const printed = await site.bootstrap();
  expect(printed).toMatch(/0 +owner.*\n1 +standby.*\n2 +standby/);
  const shown = await Promise.all(["show-controller", "controller-config", "doctor"].map((each) => sandbox.run(each)));
  const processes = daemons().flatMap(({ pid }) =>
    ["cmdline", "environ"].map((file) => readFileSync(`/proc/${pid}/${file}`, "utf8")),
  );
  expect(JSON.stringify([printed, shown, processes, everyone.map((each) => site.output(each))])).not.toContain(
    "s3cret",
  );
  expect(shown[2].stdout).toContain("with 2 standbys");
});

test("a standby forwards calls, uploads, streams and WebSockets, and names the real caller", async () => {
  expect(
    await Promise.all([site.ask("0", "/health?owner"), site.ask("1", "/health"), site.ask("1", "/health?owner")]),
  ).toEqual(["200 ok", "200 standby", "503 standby"]);
  const files = new ClientFiles(sandbox.data);
  const { addresses, uuid } = site.record;
  files.saveAddresses(name, uuid, [`localhost:${site.folder.member("1").daemonState().port}`]);
  await model.deployRecorder("app", "", "-n", "2");
  await model.wait();
  files.saveAddresses(name, uuid, addresses);

  const port = site.folder.member("1").daemonState().port;
  const socket = new WebSocket(`wss://127.0.0.1:${port}/api`, { ca: site.record.caCert });
  await once(socket, "open");
  const params = { "auth-tag": "user-admin", credentials: site.record.password };
  socket.send(JSON.stringify({ "request-id": 1, type: "Admin", version: 3, request: "Login", params }));
  const { response } = JSON.parse((await once(socket, "message"))[0]);
  socket.close();
  expect(response.servers.flat()).toContainEqual(expect.objectContaining({ port }));

  const login = (from, password, headers = {}) =>
    site.ask("1", "/grigri/v1/call/controller", { from, auth: `admin:${password}`, headers });
  await until("the guesser to be slowed", async () =>
    /too many|try again in/.test(await login("127.0.0.7", "a guess")),
  );
  // It cannot pass for another by claiming to be a member.
  expect(await login("127.0.0.7", "a guess", { "grigri-member": `${"0".repeat(64)} 127.0.0.9` })).toMatch(
    /too many|try again in/,
  );
  expect(await login("127.0.0.8", site.record.password)).toMatch(/^200/);
});

test("standbys follow a rotation of the authority", async () => {
  await sandbox.run("rotate-ca");
  await sandbox.run("rotate-ca", "--finish", "--force");
  for (const member of everyone) await until(`member ${member}`, () => site.connect(member).call("controller", {}));
  expect(site.record.caCert.match(/BEGIN/g)).toHaveLength(1);
});

test("no acknowledged change is lost to a kill, a freeze, a restart of PostgreSQL or a partition", async () => {
  const leaders = await model.leaders();
  const stream = new Stream(site);
  const seconds = {};
  try {
    await stream.survive(() => {});
    let owner = await site.whole();
    // The command does not wait for the instance, which is usually still being made when the owner dies.
    await model.run("add-machine");
    seconds["kill -9"] = await stream.survive(() => kill([site.process(owner)]));
    await sandbox.run("start-controller");

    owner = await site.whole();
    const frozen = site.process(owner);
    seconds.SIGSTOP = await stream.survive(() => process.kill(frozen.pid, "SIGSTOP"));
    process.kill(frozen.pid, "SIGCONT");
    await until("the old owner to give up", () => !isRunning(frozen));
    expect(await site.whole()).not.toBe(owner);

    seconds["PostgreSQL restart"] = await stream.survive(() => site.server.restart("immediate"));
    await site.whole();

    await site.maroon("2");
    expect(await site.whole()).toBe("2");
    await stream.survive(() => {});
    seconds.partition = await stream.survive(() => site.island.cut(true));
    expect(site.output("2")).toMatch(/restarting: .*no longer holds the lease/);
    site.island.cut(false);
    expect(await site.whole()).not.toBe("2");
  } finally {
    await stream.stop();
  }
  console.log("seconds until work resumed:", seconds);
  await model.wait();
  const kept = Object.values(await site.connect().call("secrets", { model: "m" })).map((secret) => secret.name);
  expect(stream.acknowledged.length).toBeGreaterThan(5);
  expect(stream.acknowledged.filter((each) => !kept.includes(each))).toEqual([]);
  expect(await model.leaders()).toEqual(leaders);
  expect(Object.keys((await model.status()).machines)).toEqual(everyone);
  expect(new Inventory(site.folder.path("machines")).all()).toHaveLength(3);
  expect(sandbox.census.processes().filter(({ argv }) => argv[1]?.endsWith("/agent.mjs"))).toHaveLength(3);
});

test("every member follows an upgrade, one that was down too, and a lost one can be removed", async () => {
  const owner = await site.whole();
  // Frozen, since a command that finds the first member restarting would start a dead one too.
  process.kill(site.process("2").pid, "SIGSTOP");
  await site.whole(2);
  expect((await sandbox.attempt(["doctor"])).stdout).toMatch(/member 2.*has not reached the database/s);
  expect((await sandbox.run("controllers", "--refresh")).stdout).toContain("2/3");
  const upgraded = await otherRelease(sandbox, "90.0.0", { migration: "CREATE TABLE later (id INTEGER)" })();
  expect(upgraded).toMatchObject({ status: 0, stderr: expect.stringContaining("member 2 still runs") });
  expect(await site.whole(2)).toBe(owner);
  await kill([site.process("2")]);
  await sandbox.run("start-controller");
  await until("it to follow", async () => {
    const members = await site
      .connect()
      .call("members", {})
      .catch(() => []);
    return members.filter(({ role, release }) => role !== "lost" && release.version === "90.0.0").length === 3;
  });

  await kill([site.process("1")]);
  const { members } = await sandbox.json("enable-ha", "-n", "2");
  expect(members.map((member) => member.name)).toEqual(["0", "2"]);
});

test("it stops and starts whole, and a teardown leaves no process and no table", async () => {
  await sandbox.run("stop-controller");
  expect(sandbox.census.processes()).toEqual([]);
  await sandbox.run("start-controller");
  await site.whole(2);
  await model.wait();
  const { stdout, stderr } = await sandbox.run("destroy-controller", name, "--destroy-all-models", "--no-prompt");
  expect(stdout + stderr).toContain("the schema grigri was dropped");
  expect(sandbox.census.leftovers()).toEqual([]);
  expect(await site.server.sql(site.url, "SELECT FROM pg_namespace WHERE nspname = 'grigri'")).toEqual([]);
});

test("without its database a controller says why, and kill-controller finishes once that is back", async () => {
  await site.bootstrap();
  await site.server.stop();
  await until("a diagnosis", async () =>
    /check that PostgreSQL is running/.test((await sandbox.attempt(["status"])).stderr),
  );
  process.kill(site.process("1").pid, "SIGSTOP");
  const command = ["kill-controller", name, "--no-prompt", "--timeout", "0s"];
  expect(await sandbox.attempt(command)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("cannot drop the tables"),
  });
  expect(sandbox.census.leftovers()).toEqual([]);
  await site.server.resume();
  await sandbox.run(...command);
  expect(await site.server.sql(site.url, "SELECT FROM pg_namespace WHERE nspname = 'grigri'")).toEqual([]);
});
