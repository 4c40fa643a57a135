import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { Connection } from "../../src/client/connection.ts";
import { ClientFiles } from "../../src/client/files.ts";
import { checkLocal } from "../../src/clouds/local/checks.ts";
import { readIfPresent } from "../../src/host/files.ts";
import { packageFile } from "../../src/host/installation.ts";
import { awkwardText, terminalControls, unstorableText } from "../support/awkward-text.ts";
import { Model } from "./harness/model.ts";
import { controllerName, describeLocal } from "./harness/suite.ts";
import { until } from "./harness/until.ts";

const scratch = mkdtempSync(join(tmpdir(), "grigri-text-"));
const marker = join(scratch, "ran");
const text = awkwardText(marker);
/** Each secret is this and a word, and is hidden only if it is known: nothing in its shape gives it away. */
const planted = (what) => `planted-${what}-4711`;

// The data folder's own name reaches the scripts that a machine writes for its tools.
const awkwardFolder = join(scratch, `it's "日本" $(touch ${marker})`);
mkdirSync(awkwardFolder, { recursive: true });
vi.stubEnv("TMPDIR", awkwardFolder);
vi.stubEnv("PGPASSWORD", planted("database"));
vi.stubEnv("GRIGRI_BACKUP_PASSPHRASE", planted("passphrase"));
afterAll(() => rmSync(scratch, { recursive: true }));

test.each(["\\", ":"])("a data folder with a %s, from which nothing could run, is refused", async (mark) => {
  vi.stubEnv("GRIGRI_LOCAL_ISOLATION", "processes");
  const { checks } = await checkLocal(join(scratch, `a${mark}b`));
  expect(checks).toContainEqual(expect.objectContaining({ name: "folder", result: "failed" }));
});

// A process machine shares this host's files, so a marker that it made would show.
describeLocal("untrusted text and secrets", { isolation: "processes" }, (suite) => {
  const record = () => new ClientFiles(suite.sandbox.data).controller(controllerName);
  const ask = (name, params = {}) => new Connection(record(), controllerName).call(name, { model: "m", ...params });

  test("text comes back unchanged as data, is inert where it is shown, and never runs", async () => {
    const { sandbox } = suite;
    const model = new Model(sandbox, "m");
    const config = { "extra-info": text, "logging-config": "<root>=DEBUG" };
    await ask("add-model", { name: "m", config });
    const charm = packageFile("test/e2e/charms/parrot");
    await model.run("deploy", charm, "--allow-unisolated", "--config", `text=${text}`);
    await until("the status", async () =>
      (await ask("why")).chains.flat().some(({ reason }) => reason.includes("日本語")),
    );

    const stored = text + unstorableText;
    await ask("add-user", { user: "ann", displayName: stored });
    await ask("add-secret", { name: "note", description: stored, content: { kind: "" } });
    await ask("disable-command", { commands: "destroy-model", message: stored });
    onTestFinished(async () => void (await ask("enable-command", { commands: "destroy-model" })));
    await ask("set-annotations", { entity: "parrot", set: { [text]: stored } });
    const ran = await model.run("run", "parrot/0", "repeat", "--string-args", `text=${text}`, "--format=json");
    expect(JSON.parse(ran.stdout)["parrot/0"].results.text).toBe(text);
    // From here on, all of it has been read back from the disk.
    await sandbox.killController();

    const yaml = await model.run("status", "--format=yaml");
    const parrot = parse(yaml.stdout).applications.parrot;
    expect([parrot.version, parrot.units["parrot/0"]["workload-status"].message]).toEqual([text, text]);
    expect((await model.run("config", "parrot", "text")).stdout).toBe(`${text}\n`);
    expect(await ask("show-user", { user: "ann" })).toMatchObject({ displayName: stored });
    expect(Object.values(await ask("secrets"))).toMatchObject([{ description: stored }, { label: text }]);
    expect(JSON.stringify(await ask("disabled-commands"))).toContain(JSON.stringify(stored));
    expect(await ask("annotations", { entity: "parrot" })).toEqual({ [text]: stored });
    const log = await model.run("debug-log", "--replay", "--no-tail", "--format=json");
    const messages = log.stdout
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line).message);
    expect(messages).toEqual(expect.arrayContaining([text, "before\0after"]));

    const shown = [ran, yaml, log];
    const views = `status; why; history; debug-log --replay --no-tail; show-status-log parrot/0; show-unit parrot/0; show-secret note
      show-task 2; model-config; export-bundle; disabled-commands; destroy-model m --no-prompt; wait --timeout 1s`;
    for (const [command, ...args] of views.split(/[;\n] +/).map((line) => line.split(" ")))
      shown.push(await sandbox.attempt([command, ...(command === "destroy-model" ? [] : ["-m", "m"]), ...args]));
    shown.push(await sandbox.run("users"));
    for (const { stdout, stderr } of shown) {
      expect(stdout + stderr).toContain("日本語");
      expect(stdout + stderr).not.toMatch(terminalControls);
    }
    expect(existsSync(marker)).toBe(false);
  });

  test("a secret is only in the files that are meant to hold it, and in no output or process list", async () => {
    const { sandbox } = suite;
    const seen = new Map<string, string>();
    const lookAtProcesses = () => {
      for (const { pid, argv } of sandbox.census.processes()) seen.set(`process ${pid} ${argv[0]}`, argv.join(" "));
    };
    const run = async (status, args, input = "") => {
      const running = sandbox.attempt([...args, "--debug"], input);
      lookAtProcesses();
      const result = await running;
      expect(result, args.join(" ")).toMatchObject({ status });
      seen.set(args.join(" "), result.stdout + result.stderr);
    };

    // A cloud that quotes its caller's key in its refusal.
    const cloud = createServer(({ headers: { authorization } }, response) =>
      response.writeHead(authorization ? 400 : 200).end(authorization ?? '{"version":"3.5.0","capabilities":[]}'),
    );
    await once(cloud.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void cloud.close());
    const endpoint = `http://127.0.0.1:${cloud.address().port}/MAAS`;
    const clouds = `clouds: {lab: {type: maas, auth-types: [oauth1], endpoint: '${endpoint}'}}`;
    const key = `credentials: {lab: {me: {auth-type: oauth1, maas-oauth: 'aaaa:bbbb:${planted("credential")}'}}}`;
    const both = ["--client", "-c", controllerName];
    await run(0, ["add-cloud", "lab", sandbox.write("clouds.yaml", clouds), ...both]);
    await run(0, ["add-credential", "lab", "-f", sandbox.write("key.yaml", key), ...both]);
    await run(1, ["add-model", "far", "lab"]);
    expect(seen.get("add-model far lab")).toContain("oauth_signature");
    await run(1, ["move-database", `postgres://me@/none?host=${scratch}`]);

    const proxy = `http://me:at@${planted("proxy")}@${endpoint.split("/")[2]}`;
    await run(0, ["model-config", "-m", "m", "--file", "-"], `http-proxy: ${proxy}`);
    await run(1, ["model-config", "-m", "m", "--file", "-"], `no-proxy: ${proxy}`);
    await run(0, ["change-user-password", "--no-prompt"], `${planted("password")}\n`);
    await run(0, ["add-secret", "-m", "m", "login", "--file", "-"], `password: ${planted("secret")}`);
    await ask("grant-secret", { secret: "login", applications: ["parrot"] });
    const { id } = await ask("show-secret", { secret: "login" });
    await ask("set-config", { application: "parrot", set: { login: `secret:${id}` } });
    await run(0, ["run", "-m", "m", "parrot/0", "blab"]);
    expect([...seen.values()].at(-1)).toMatch(/failed: refused \[hidden]\n.*word=\[hidden]/s);

    const [began, go] = [join(scratch, "began"), join(scratch, "go")];
    const command = `: ${planted("command")}; touch ${began}; until [ -e ${go} ]; do sleep 0.1; done`;
    await ask("exec", { machines: ["0"], command });
    await until("the command", () => existsSync(began));
    lookAtProcesses();
    writeFileSync(go, "");
    await until("its end", async () => (await ask("operations", { statuses: ["running"] })).operations.length === 0);

    const [backup, report] = ["sealed.backup", "report.txt"].map((name) => join(sandbox.data, name));
    await run(0, ["create-backup", "--encrypt", "--filename", backup]);
    await sandbox.attempt(["doctor", "--report", report]);
    await run(0, ["debug-log", "-m", "m", "--replay", "--no-tail"]);
    for (const name of ["status", "why", "history", "secrets", "clouds", "export-bundle", "metrics"])
      seen.set(name, JSON.stringify(await ask(name)));
    seen.set("status log", JSON.stringify(await ask("show-status-log", { entity: "parrot/0" })));

    const files = readdirSync(sandbox.data, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && !/^node|\.mjs$/.test(entry.name))
      .map((entry) => join(entry.parentPath ?? entry.path, entry.name));
    const contents = new Map(files.map((path) => [path, readIfPresent(path) ?? ""]));
    const json = (name) => JSON.parse(contents.get(files.find((path) => basename(path) === name)));
    const places = (secret) => {
      const spellings = [secret, btoa(secret).replaceAll("=", "")];
      const holders = [...seen, ...contents].filter(([, held]) => spellings.some((each) => held.includes(each)));
      for (const [path] of holders) if (/\.(json|yaml)$/.test(path)) expect(statSync(path).mode & 0o77, path).toBe(0);
      return [...new Set(holders.map(([place]) => basename(place).replace(/-wal$/, "")))].sort();
    };
    expect(files).toContain(report);
    expect({
      ...Object.fromEntries(
        ["secret", "password", "passphrase", "database", "credential", "proxy", "command"].map((what) => [
          what,
          places(planted(what)),
        ]),
      ),
      "charm's secret": places(planted("secret").toUpperCase()),
      session: places(record().password),
      "agent's token": places(json("seed.json").token),
      "agent's credential": places(json("identity.json").credential),
      "vault's key": places(json("vault-key.json").key),
      "authority's key": places(json("certificates.json").authority.key.split("\n")[2]),
    }).toEqual({
      ...{ secret: [], "charm's secret": [], password: [], passphrase: [], database: [] },
      credential: ["credentials.yaml"],
      proxy: ["model.db"],
      command: ["model.db"],
      session: ["accounts.yaml"],
      "agent's token": ["seed.json"],
      "agent's credential": ["identity.json"],
      "vault's key": ["vault-key.json"],
      "authority's key": ["certificates.json"],
    });
  });
});
