import { execFile } from "node:child_process";
import { once } from "node:events";
import {
  appendFileSync,
  chmodSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { build } from "esbuild";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { bundling } from "../../scripts/bundling.mjs";
import { createCertificates, localNames, readCertificates } from "../host/certificates.ts";
import { identify } from "../host/processes.ts";
import { serverName } from "../protocol/wire.ts";
import { writeToolFolder } from "./system/tool-folder.ts";
import { RealMachine } from "./testing/real-machine.ts";
import { sampleStorage } from "./testing/samples.ts";

const folder = realpathSync(mkdtempSync(join(tmpdir(), "agent-")));
const program = join(folder, "agent.mjs");
let bundled = [];
let certificates = null;
let machine = null;

async function certify(file, name) {
  await createCertificates(join(folder, file), "test", localNames(name), Date.now());
  return readCertificates(join(folder, file));
}

beforeAll(async () => {
  const { metafile } = await build({
    ...bundling,
    entryPoints: ["src/agent/main.ts"],
    outfile: program,
    metafile: true,
  });
  bundled = Object.keys(metafile.inputs);
  certificates = await certify("certificates.json", serverName);
});
afterAll(() => rmSync(folder, { recursive: true }));
beforeEach(() => {
  machine = new RealMachine(mkdtempSync(join(folder, "m")), program, certificates);
  machine.startAgent();
});
afterEach(() => machine.close());

const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 10 });
const inJuju = (path) => join(machine.root, "var/lib/juju", path);
const inCharm = (path) => inJuju(join("agents/unit-web-0/charm", path));
const read = (path) => readFileSync(inCharm(path), "utf8");
const pidIn = (path) => eventually(() => Number(/^(\d+)\n/.exec(read(path))[1]));
const runScript = async (script, run = {}) =>
  machine.run({ charm: await machine.addCharm({ dispatch: `#!/bin/sh -e\n${script}\n` }), ...run });

test("the bundle leaves out the schema library", () => {
  expect(bundled).toContain("src/agent/agent.ts");
  expect(bundled.filter((path) => path.includes("/zod/"))).toEqual([]);
});

test("a hook gets Juju's environment and none of the agent's", async () => {
  const departed = { kind: "relation-departed", relation: 3, endpoint: "db", remoteApplication: "store" };
  const hook = { ...departed, remoteUnit: "store/0", departingUnit: "web/0" };
  await runScript('env >env; "$GRIGRI_MACHINE_ROOT"/var/lib/juju/tools/machine-*/jujud version >version', { hook });
  const lines = read("env").split("\n");
  expect(lines).toEqual(
    expect.arrayContaining([
      `JUJU_CHARM_DIR=${inCharm("")}`,
      "JUJU_DISPATCH_PATH=hooks/db-relation-departed",
      "JUJU_RELATION_ID=db:3",
      "JUJU_DEPARTING_UNIT=web/0",
      "JUJU_MACHINE_ID=3",
      "JUJU_PRINCIPAL_UNIT=",
    ]),
  );
  expect(lines.filter((line) => /^(HOME|VITEST)=/.test(line))).toEqual([]);
  expect(read("version")).toMatch(/^3\.6\.0-ubuntu-\w+\n$/);
});

test.each(["Perl", "Node"])("the %s tool carries arguments, input, files and exit codes", async (client) => {
  await runScript("");
  if (client === "Node")
    writeToolFolder(inJuju("tools/machine-3"), "ubuntu@24.04", { agent: [process.execPath, program] });
  const outcome = await runScript(`
    mkdir sub; cd sub
    PERL_UNICODE=SDA state-set 'odd=a b\n"é" $x' empty=
    printf 'big: %0900000d' 1 | state-set --file -
    echo 'file: 1.10' >in; state-set --file in; state-get file -o out
    printf '1\\n2\\n' | while read n; do state-set "line$n=x"; done
    state-get big | wc -c | tr -d ' ' >>out
    relation-list -r 9 2>>out || echo $? >>out
    state-set --file absent 2>/dev/null || echo $? >>out
    yes 2>/dev/null | state-set --file - 2>>out || true
    JUJU_CONTEXT_ID=old state-set stale=1 2>>out || true`);
  const written = { odd: 'a b\n"é" $x', empty: "", file: "1.10", line1: "x", line2: "x" };
  expect(outcome).toEqual({
    kind: "completed",
    writes: { relations: [], state: { ...written, big: "1".padStart(900_000, "0") } },
  });
  expect(read("sub/out").split("\n")).toEqual([
    "1.10",
    "900001",
    'ERROR invalid value "9" for option -r: relation not found',
    "2",
    "1",
    "ERROR cannot read standard input: it is larger than 16 MiB",
    "ERROR the hook that this call belongs to is over",
    "",
  ]);
});

test("output is logged by stream, here and on the machine, by the time the hook is reported", async () => {
  await runScript("juju-log -l error told; echo out; echo err >/dev/stderr; printf %050000d 0");
  const lines = machine.log.map(({ level, module, message }) => `${level} ${module} ${message.replace(/0+/, "0")}`);
  expect(lines.toSorted()).toEqual([
    "DEBUG unit.web/0.start 0 [cut]",
    "DEBUG unit.web/0.start out",
    "ERROR unit.web/0.juju-log told",
    "WARNING unit.web/0.start err",
  ]);
  const file = join(machine.root, "var/log/juju/unit-web-0.log");
  await eventually(() => expect(readFileSync(file, "utf8")).toContain("WARNING unit.web/0.start err\n"));
});

test.each([
  { name: "an exit status", script: "#!/bin/sh\necho why >&2; exit 3", detail: /^exit status 3\nwhy$/ },
  { name: "a signal", script: "#!/bin/sh\nkill -9 $$", detail: /^killed by SIGKILL$/ },
  { name: "CRLF", script: "#!/bin/sh\r\ntrue\r\n", detail: /hooks\/start has Windows \(CRLF\) line ends/ },
  { name: "a missing interpreter", script: "#!/no/such\n", detail: /hooks\/start needs \/no\/such, which is not/ },
  { name: "one missing from PATH", script: "#!/usr/bin/env nosuch\n", detail: /hooks\/start needs nosuch,/ },
])("a failure names $name", async ({ script, detail }) => {
  const outcome = await machine.run({ charm: await machine.addCharm({ "hooks/start": script }) });
  expect(outcome).toEqual({ kind: "failed", detail: expect.stringMatching(detail) });
});

test("a missing hook succeeds, and one with no run bit or #! line runs", async () => {
  const charm = await machine.addCharm({ "hooks/install": 'basename "$0" >ran' });
  expect(await machine.run({ charm })).toMatchObject({ kind: "completed" });
  chmodSync(inCharm("hooks/install"), 0o644);
  expect(await machine.run({ charm, hook: { kind: "install" } })).toMatchObject({ kind: "completed" });
  expect(read("ran")).toBe("install\n");
});

test("a daemon that holds the pipes outlives its hook and the agent, and stays out of later hooks' output", async () => {
  const charm = await machine.addCharm({
    "hooks/start": "(while echo noise && echo >>beats; do sleep 0.02; done) & echo $! >pid",
    "hooks/stop": "sleep 0.1; exit 1",
  });
  const beatsOn = async () => {
    const before = await eventually(() => read("beats").length);
    await eventually(() => expect(read("beats").length).toBeGreaterThan(before + 2));
  };
  expect(await machine.run({ charm })).toMatchObject({ kind: "completed" });
  try {
    await machine.endAgents("SIGKILL");
    await beatsOn();
    machine.startAgent();
    expect(await machine.run({ charm, hook: { kind: "stop" } })).toEqual({ kind: "failed", detail: "exit status 1" });
    await beatsOn();
    expect(readFileSync(join(machine.root, "var/log/juju/machine-3.log"), "utf8")).toContain("daemon noise");
  } finally {
    process.kill(await pidIn("pid"), "SIGKILL");
  }
});

test.each([
  { name: "still runs", ending: "wait" },
  { name: "has ended meanwhile", ending: "until [ -e go ]; do sleep 0.01; done" },
])("after kill -9 and a torn record, the next agent kills the children of a hook that $name", async ({ ending }) => {
  const outcome = runScript(`echo $$ >hook; sleep 300 & echo $! >child; ${ending}`);
  const [child, hook] = [await pidIn("child"), await pidIn("hook")];
  await machine.endAgents("SIGKILL");
  appendFileSync(inJuju("agents/machine-3/run.jsonl"), '\n{"version":1,"id":1,"outc');
  writeFileSync(inCharm("go"), "");
  if (ending !== "wait") await eventually(() => expect(identify(hook)).toBeUndefined());
  expect(identify(child)).toBeDefined();
  machine.startAgent();
  expect(await outcome).toEqual({ kind: "interrupted" });
  expect([identify(child), identify(hook)]).toEqual([undefined, undefined]);
});

test("a unit that leaves loses its running hook, its folder and its archive", async () => {
  const outcome = runScript("mkdir -p locked/in; chmod 500 locked; echo $$ >pid; sleep 300");
  const pid = await pidIn("pid");
  machine.assign({ units: [], run: null });
  expect(await outcome).toEqual({ kind: "interrupted" });
  expect(identify(pid)).toBeUndefined();
  const left = () => ["agents", "tools", "charms"].flatMap((name) => readdirSync(inJuju(name)));
  await eventually(() => expect(left()).toEqual(["machine-3", "machine-3"]));
});

test("an archive is fetched with the agent's credential, checked, and then kept", async () => {
  const charm = await machine.addCharm({});
  const archive = machine.archives.get(charm);
  machine.archives.set(charm, Buffer.from("something else"));
  expect(await machine.run({ charm })).toEqual({ kind: "failed", detail: expect.stringContaining("does not match") });
  expect(existsSync(inCharm(""))).toBe(false);
  machine.archives.set(charm, archive);
  await machine.run({ charm });
  rmSync(inCharm(""), { recursive: true });
  expect(await machine.run({ charm })).toMatchObject({ kind: "completed" });
  const { credential } = JSON.parse(readFileSync(inJuju("agents/machine-3/identity.json"), "utf8"));
  expect(machine.downloads).toEqual(Array(2).fill(`Basic ${btoa(`machine-3@model-uuid:${credential}`)}`));
});

test("a second agent on the same machine leaves the first alone", async () => {
  await runScript("");
  const second = machine.startAgent();
  const [said, [code]] = await Promise.all([text(second.stderr), once(second, "exit")]);
  expect([code, said]).toEqual([1, "ERROR another agent is already running on this machine\n"]);
  expect(await runScript("config-get port")).toMatchObject({ kind: "completed" });
});

test.each([
  { name: "of another authority", certified: serverName, trusted: false },
  { name: "for another name", certified: "other", trusted: true },
])("a certificate $name is refused", async ({ certified, trusted }) => {
  const other = await certify(`${certified}.json`, certified);
  const authority = trusted ? other.authority : certificates.authority;
  await machine.close();
  machine = new RealMachine(mkdtempSync(join(folder, "m")), program, { ...other, authority });
  machine.startAgent();
  const file = join(machine.root, "var/log/juju/machine-3.log");
  await eventually(() => expect(readFileSync(file, "utf8")).toMatch(/cannot reach the controller: .*api.sock: .*cert/));
});

test("a root with no seed is an error, not a stack trace", async () => {
  const failure = await promisify(execFile)(process.execPath, [program, "--root", folder]).catch((error) => error);
  expect([failure.code, failure.stderr]).toEqual([
    1,
    expect.stringMatching(/^ERROR .*seed.json does not exist\n.*\n$/),
  ]);
});

test("on a machine that is a folder, rootfs storage is a folder in it, and other storage is refused", async () => {
  const storage = [sampleStorage({ location: join(folder, "the host's own") })];
  const hook = { kind: "storage-attached", storage: "data/0" };
  const script = 'echo "$JUJU_STORAGE_ID $JUJU_STORAGE_KIND $JUJU_STORAGE_LOCATION" >"$(storage-get location)/told"';
  await runScript(script, { hook, storage });
  const real = inJuju("storage/data/0");
  expect(readFileSync(join(real, "told"), "utf8")).toBe(`data/0 filesystem ${real}\n`);
  await runScript(script, { hook: { ...hook, kind: "storage-detaching" }, storage, release: ["data/0"] });
  expect([real, storage[0].location].filter(existsSync)).toEqual([]);

  const { detail } = await runScript("", { storage: [sampleStorage({ id: "data/1", source: { provider: "tmpfs" } })] });
  expect(detail).toMatch(/^cannot attach storage data\/1: tmpfs storage needs a machine of its own.*\n.*"rootfs" pool/);
});
