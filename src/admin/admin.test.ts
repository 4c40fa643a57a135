/** Drives real daemons, built from dist/controller.mjs. */
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { Census } from "../../test/e2e/harness/census.ts";
import { kill } from "../../test/e2e/harness/sandbox.ts";
import { Connection } from "../client/connection.ts";
import { ClientFiles } from "../client/files.ts";
import { Inventory } from "../clouds/local/inventory.ts";
import { openCloud } from "../clouds/registry.ts";
import type { ControllerFolder } from "../host/controller-folder.ts";
import { packageFile } from "../host/installation.ts";
import { endProcess, isRunning } from "../host/processes.ts";
import { openDatabase } from "../store/sqlite.ts";
import { bootstrap } from "./bootstrap.ts";
import { destroyController } from "./destroy-controller.ts";
import { folderFor } from "./folder.ts";
import { killController } from "./kill-controller.ts";
import { reviveController, startController, stopController } from "./lifecycle.ts";
import { listenAddress, setListenAddress } from "./listen-address.ts";
import type { Reporter } from "./reporter.ts";

const name = "home";
let root: string;
let files: ClientFiles;
let folder: ControllerFolder;
let warnings: string[];
let reporter: Reporter;

beforeEach(() => {
  vi.stubEnv("GRIGRI_LOCAL_ISOLATION", "processes");
  root = mkdtempSync(join(tmpdir(), "grigri-admin-"));
  files = new ClientFiles(join(root, "longer-than-a-socket-address-".repeat(4)));
  folder = folderFor(files, name, "local");
  warnings = [];
  reporter = { step() {}, progress() {}, warn: (text) => warnings.push(text) };
});

afterEach(async () => {
  if (folder.manifest()) await destroy({ force: true });
  rmSync(root, { recursive: true });
  vi.unstubAllEnvs();
});

const boot = (options = {}) => bootstrap({ files, cloud: "local", name, config: {}, reporter, ...options });
const destroy = (options = {}) =>
  destroyController({ files, name, destroyAllModels: true, force: false, reporter, ...options });
const revive = () => reviveController(files, name, reporter);
const call = (operation, params = {}) => new Connection(files.controller(name), name).call(operation, params);
const modelNames = async () => (await call("models")).map((model) => model.name).sort();
const daemon = () => folder.daemonState().process;
const crash = () => endProcess(daemon(), "SIGKILL", 60_000);
const cloud = () => openCloud({ ...folder.manifest().cloud, credential: null });
const instanceStates = async () => (await cloud().list(folder.manifest().uuid)).map(({ state }) => state);
const eventually = (read) => expect.poll(read, { timeout: 120_000 });

function expectNothingLeft() {
  expect([existsSync(join(files.folder, "local")), files.controller(name)]).toEqual([false, undefined]);
}

async function takePort() {
  const server = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return server.address().port;
}

async function bootWithMachine() {
  await boot();
  await call("add-model", { name: "work" });
  await call("add-machine", { model: "work" });
  const agent = async () => (await call("status", { model: "work" })).status.machines["0"]["juju-status"].current;
  await eventually(agent).toBe("started");
}

/** Leaves things as a bootstrap does that is killed once its daemon is up. */
async function bootCutShort() {
  await boot();
  files.removeController(name);
  return folder.saveManifest({ ...folder.manifest(), stage: "bootstrapping" });
}

describe("bootstrap", () => {
  test("makes a private controller with the given settings, once, however many ask", async () => {
    vi.stubEnv("NODE_OPTIONS", "--no-such-option");
    const config = { "automatically-retry-hooks": "false" };
    const results = await Promise.all([boot({ config }), boot({ config })]);
    expect(results.map(({ created }) => created).sort()).toEqual([false, true]);
    expect(await call("controller")).toMatchObject({ name, uuid: files.controller(name).uuid, cloud: "local" });
    expect((await call("model-config", { model: "controller" }))["automatically-retry-hooks"].value).toBe(false);
    const modes = [folder.root, folder.path("manifest"), folder.path("certificates")].map((at) => statSync(at).mode);
    expect(modes.map((mode) => mode & 0o777)).toEqual([0o700, 0o600, 0o600]);
    expect(statSync(folder.path("socket")).isSocket()).toBe(true);
    await boot({ config: { "api-port": "1234" } });
    expect(warnings.at(-1)).toContain("not applied: api-port");
  });

  test.each([
    { options: { cloud: "locl" }, error: { code: "not-found", hint: 'did you mean "local"?' } },
    { options: { base: "debian@12" }, error: { code: "unsupported" } },
    { options: { modelDefaults: { "default-base": "noble" } }, error: { code: "invalid" } },
    { options: { name: "../up" }, error: { code: "invalid" } },
    { options: { config: { "api-port": "65536" } }, error: { code: "invalid" } },
    { options: { config: { "automatically-retry-hooks": "perhaps" } }, error: { code: "invalid" } },
  ])("refuses $options before it makes anything", async ({ options, error }) => {
    await expect(boot(options)).rejects.toMatchObject(error);
    expect(readdirSync(root)).toEqual([]);
  });

  test("names a folder that it cannot make", async () => {
    writeFileSync(join(root, "file"), "");
    await expect(boot({ files: new ClientFiles(join(root, "file")) })).rejects.toMatchObject({
      code: "storage-failed",
    });
  });

  test("says that a named port is taken, and leaves nothing", async () => {
    const port = await takePort();
    await expect(boot({ config: { "api-port": `${port}` } })).rejects.toMatchObject({
      code: "preflight-failed",
      problems: [{ at: "network", message: expect.stringContaining(`cannot listen on 127.0.0.1:${port}`) }],
    });
    expectNothingLeft();
  });

  test("resumes one that was cut short", async () => {
    const { uuid } = await bootCutShort();
    await crash();
    expect(await boot()).toEqual({ created: true });
    expect(await call("controller")).toMatchObject({ uuid });
  });

  test("leaves another controller of that name alone", async () => {
    await boot();
    const other = new ClientFiles(join(root, "other"));
    other.saveController(name, files.controller(name));
    await expect(boot({ files: other })).rejects.toMatchObject({ code: "already-exists" });
    await expect(destroy({ files: other })).rejects.toMatchObject({ code: "unsupported" });
    expect(await reviveController(other, name, reporter)).toBe(false);
  });
});

describe("a controller's life", () => {
  test("racing commands revive it once after kill -9, on another port if its own is taken", async () => {
    await boot();
    await call("add-model", { name: "kept" });
    expect(await revive()).toBe(false);
    await crash();
    const port = await takePort();
    folder.saveDaemonState({ ...folder.daemonState(), port });
    files.saveController(name, { ...files.controller(name), addresses: [`127.0.0.1:${port}`] });
    expect(await Promise.all([revive(), revive(), revive()])).toEqual([true, true, true]);
    expect(await modelNames()).toEqual(["controller", "kept"]);
    expect(readFileSync(folder.path("output"), "utf8").match(/is serving/g)).toHaveLength(2);
  });

  test("a second daemon on the same folder exits", async () => {
    await boot();
    const second = spawnSync(process.execPath, [packageFile("dist/controller.mjs"), folder.root], { encoding: "utf8" });
    expect(second).toMatchObject({ status: 1, stderr: expect.stringContaining("another controller is running") });
    expect(await modelNames()).toEqual(["controller"]);
  });

  test("a failed commit is not acknowledged, and the same process reloads from the disk", async () => {
    await boot();
    const first = daemon();
    const rival = openDatabase(folder.path("database"));
    rival.exec("BEGIN IMMEDIATE");
    await expect(call("add-model", { name: "lost" })).rejects.toThrow();
    rival.close();
    await eventually(modelNames).toEqual(["controller"]);
    expect(isRunning(first)).toBe(true);
  });

  test("a start that fails says why, with the end of the log", async () => {
    await boot();
    await crash();
    const certificates = readFileSync(folder.path("certificates"));
    writeFileSync(folder.path("certificates"), '{"version": 2}');
    await expect(revive()).rejects.toMatchObject({
      code: "newer-format",
      detail: expect.stringContaining("is serving"),
    });
    writeFileSync(folder.path("certificates"), certificates);
  });

  test("stop parks even a suspended daemon, with its machines, until start", async () => {
    await bootWithMachine();
    const suspended = daemon();
    process.kill(suspended.pid, "SIGSTOP");
    await stopController(files, name, reporter);
    expect([isRunning(suspended), await instanceStates()]).toEqual([false, ["down"]]);
    await expect(revive()).rejects.toMatchObject({
      code: "unavailable",
      hint: expect.stringMatching(/start-controller/),
    });
    await startController(files, name, reporter);
    await eventually(instanceStates).toEqual(["running"]);
  });
});

describe("destroy-controller", () => {
  test("changes nothing when refused, and wakes a parked controller to do its work", async () => {
    await bootWithMachine();
    await stopController(files, name, reporter);
    await expect(destroy({ destroyAllModels: false })).rejects.toMatchObject({
      hint: expect.stringMatching(/--destroy-all/),
    });
    expect([folder.manifest().parked, isRunning(daemon())]).toEqual([true, false]);
    await destroy();
    expectNothingLeft();
  });

  test("outlasts a crash of the controller", async () => {
    await bootWithMachine();
    const first = daemon();
    reporter.progress = () => isRunning(first) && process.kill(first.pid, "SIGKILL");
    await destroy();
    expect(warnings.at(-1)).toContain("trying again");
    expectNothingLeft();
  });

  test("restarts a frozen controller", async () => {
    await boot();
    const frozen = daemon();
    process.kill(frozen.pid, "SIGSTOP");
    await destroy();
    expect(isRunning(frozen)).toBe(false);
    expectNothingLeft();
  });

  test("finishes after the models have gone, with their report, and sweeps what no model knew", async () => {
    await boot();
    await stopController(files, name, reporter);
    const { uuid } = folder.saveManifest({ ...folder.manifest(), stage: "emptied", notes: ["a hook was skipped"] });
    const mark = { version: 1, controller: uuid, model: uuid, machine: "7", attempt: "a1", name: "stray-7" };
    const [base] = (await cloud().describe()).bases;
    await cloud().create({ mark, base, constraints: {}, seed: "{}" });
    await expect(boot()).rejects.toMatchObject({ code: "conflict" });
    expect(await destroy()).toEqual({ notes: ["a hook was skipped"], abandoned: [] });
    expectNothingLeft();
  });

  test("leaves a user's copy of a machine where it is, and says so", async () => {
    await bootWithMachine();
    const [machine] = new Inventory(folder.path("machines")).all();
    const record = join(`${machine.folder}-copy`, "machine.json");
    cpSync(join(machine.folder, "machine.json"), record);
    const { notes } = await destroy();
    expect(notes).toContain(`${machine.name}-copy stays in ${machine.folder}-copy`);
    expect([existsSync(record), existsSync(machine.folder), files.controller(name)]).toEqual([true, false, undefined]);
    expect(readdirSync(folder.root)).toEqual(["machines"]);
  });

  test("leaves a machine that was released to the user where it is, and says so", async () => {
    await bootWithMachine();
    const [machine] = new Inventory(folder.path("machines")).all();
    await call("remove-machine", { model: "work", machines: ["0"], keepInstance: true });
    await eventually(instanceStates).toEqual([]);
    const { notes } = await destroy();
    try {
      expect(notes).toContain(`${machine.name} stays in ${machine.folder}`);
      expect([existsSync(join(machine.folder, "machine.json")), files.controller(name)]).toEqual([true, undefined]);
    } finally {
      // Nothing of grigri's ends a released machine.
      if (process.platform === "linux") await kill(new Census(root).processes());
    }
  });

  test("clears a bootstrap that was cut short", async () => {
    await bootCutShort();
    const orphan = daemon();
    await destroy();
    expect(isRunning(orphan)).toBe(false);
    expectNothingLeft();
  });

  test("finishes when only a lock and the client's entry are left", async () => {
    await boot();
    const record = files.controller(name);
    await destroy();
    files.saveController(name, record);
    mkdirSync(folder.root, { recursive: true });
    writeFileSync(folder.path("adminLock"), "");
    await destroy();
    expectNothingLeft();
    await expect(destroy()).rejects.toMatchObject({ code: "not-found" });
  });
});

describe("kill-controller", () => {
  const kill = (options = {}) => killController({ files, name, reporter, ...options });

  test("lets a controller that answers do the work", async () => {
    await bootWithMachine();
    warnings.length = 0;
    expect(await kill()).toMatchObject({ abandoned: [] });
    expect(warnings).toEqual([]);
    expectNothingLeft();
  });

  test("gives a frozen controller five seconds, then ends it and its machines", async () => {
    await bootWithMachine();
    const frozen = daemon();
    process.kill(frozen.pid, "SIGSTOP");
    await kill();
    expect([warnings.at(-1), isRunning(frozen)]).toEqual([expect.stringContaining("did not answer in 5s"), false]);
    expectNothingLeft();
  });

  test("keeps what it needs while a cloud cannot be checked, until that is abandoned", async () => {
    await bootWithMachine();
    await crash();
    const settings = { endpoint: `unix://${root}/absent.socket`, identity: "far" };
    folder.savePlaces([{ name: "far", type: "lxd", settings }]);
    files.rememberPlace(name, { model: "admin/other", cloud: "forgotten" });
    const problems = ["far", "forgotten"].map((cloud) => ({
      message: expect.stringContaining(`cloud "${cloud}": cannot be checked`),
    }));
    await expect(kill()).rejects.toMatchObject({ code: "leftovers", problems });
    expect(await instanceStates()).toEqual([]);
    await expect(revive()).rejects.toThrow("is being destroyed");
    await expect(destroy()).rejects.toMatchObject({ code: "leftovers", problems });
    expect((await kill({ abandon: true })).abandoned).toEqual(problems.map(({ message }) => message));
    expectNothingLeft();
  });
});

describe("api-listen-address", () => {
  test.each(["0.0.0.0", "127.0.0.2", "::1", "example.com", "192.0.2.1:17070"])("refuses %s", async (address) => {
    await expect(boot({ config: { "api-listen-address": address } })).rejects.toMatchObject({ code: "invalid" });
  });

  test("is kept though the host lacks it, with a port that stays when the loopback port moves", async () => {
    await boot({ config: { "api-listen-address": "2001:DB8:0::7" } });
    expect([listenAddress(files, name), warnings[0]]).toEqual(["2001:db8::7", expect.stringMatching(/not in use/)]);
    const { port } = folder.daemonState();
    await crash();
    folder.saveDaemonState({ ...folder.daemonState(), port: await takePort(), listenPort: port - 1 });
    await revive();
    expect((await call("controller")).addresses).toContain(`[2001:db8::7]:${port - 1}`);
    await setListenAddress(files, name, "", reporter);
    expect((await call("controller")).addresses).toEqual(files.controller(name).addresses);
  });
});
