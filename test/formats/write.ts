/**
 * Writes this release's fixture: `npm run build && node scripts/run.mjs test/formats/write.ts`. Most files come from a
 * real controller, which is then destroyed, so their keys and passwords open nothing.
 */
import { hash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { stringify } from "yaml";
import type { Progress } from "../../src/admin/backup/restore-hosted.ts";
import { LogSpool } from "../../src/agent/log-spool.ts";
import type { Mark } from "../../src/base/instances.ts";
import { grigriVersion } from "../../src/base/version.ts";
import { CloudFiles } from "../../src/client/cloud-files.ts";
import { profilesKey, withProfiles } from "../../src/clouds/lxd/profiles.ts";
import { formatMark } from "../../src/clouds/manual/survey.ts";
import { writeMark } from "../../src/clouds/mark-text.ts";
import { entryHead } from "../../src/host/backup-entries.ts";
import { BackupFile, writeBackup } from "../../src/host/backup-file.ts";
import { addressesFile, authoritiesFile } from "../../src/host/boot-script-paths.ts";
import { formatPlacesNote } from "../../src/host/controller-folder.ts";
import { packageFile } from "../../src/host/installation.ts";
import type { PatchNote } from "../../src/host/refresh-layers.ts";
import { FileVault } from "../../src/host/vault.ts";
import { openDatabase } from "../../src/store/sqlite.ts";
import { Model } from "../e2e/harness/model.ts";
import { Sandbox } from "../e2e/harness/sandbox.ts";
import { until } from "../e2e/harness/until.ts";
import { otherRelease } from "../e2e/harness/upgrade-release.ts";

const mostLogRows = 20;
const passphrase = "belay on";

function dump(path: string, mostRows = -1): string {
  const database = openDatabase(path);
  const column = (sql: string): string[] =>
    database
      .prepare(sql)
      .all()
      .map((row) => `${Object.values(row as object)[0]}`);
  const own = "FROM sqlite_master WHERE name NOT LIKE 'sqlite_%'";
  database.exec("BEGIN");
  const rows = column(`SELECT name ${own} AND type = 'table'`).flatMap((table) => {
    const values = column(`SELECT name FROM pragma_table_info('${table}')`).map((name) => `quote("${name}")`);
    const inserts = column(`SELECT ${values.join(" || ', ' || ")} FROM "${table}" LIMIT ${mostRows}`);
    return inserts.map((row) => `INSERT INTO "${table}" VALUES (${row})`);
  });
  const format = `PRAGMA user_version = ${column("PRAGMA user_version")[0]}`;
  const statements = [...column(`SELECT sql ${own}`), ...rows, format];
  database.close();
  return statements.map((statement) => `${statement};\n`).join("");
}

/** The first file below the folder whose path ends so. */
function find(folder: string, ending: RegExp): string | undefined {
  const name = readdirSync(folder, { recursive: true, encoding: "utf8" }).find((path) => ending.test(path));
  return name && join(folder, name);
}

/** In base64. A real one would be mostly an empty database's pages, which encryption keeps from being compressed. */
async function takeBackups(sandbox: Sandbox): Promise<Record<string, string>> {
  const at = (name: string): string => join(sandbox.folder, name);
  await sandbox.run("create-backup", "--filename", at("real"));
  const read = await (await BackupFile.open(at("real"))).unlock();
  const files = new Map<string, Buffer>();
  for await (const { name, bytes } of read())
    if (name.endsWith(".json")) files.set(name, Buffer.concat([files.get(name) ?? Buffer.alloc(0), bytes]));
  const charm = Buffer.from("a charm");
  files.set("model.db", Buffer.from("see model.sql")).set(`charms/${hash("sha256", charm)}.charm`, charm);
  async function* entries(): AsyncGenerator<Uint8Array> {
    for (const [name, content] of files) {
      const bytes = Buffer.from(anonymous(`${content}`));
      yield* [entryHead(name, bytes.length), bytes];
    }
  }
  await writeBackup(at("plain"), entries());
  await writeBackup(at("encrypted"), entries(), passphrase);
  return Object.fromEntries(
    ["plain", "encrypted"].map((name) => [`backup/${name}.base64`, readFileSync(at(name), "base64")]),
  );
}

function anonymous(text: string): string {
  return text
    .replaceAll(sandbox.folder, "/fixture")
    .replaceAll(packageFile("."), "/grigri")
    .replaceAll(RegExp(`\\b${hostname()}\\b`, "g"), "host");
}

async function fromController(sandbox: Sandbox): Promise<Record<string, string>> {
  const folder = join(sandbox.data, "local/kept");
  await sandbox.run("bootstrap", "local", "kept");
  await sandbox.run("add-model", "shop");
  const model = new Model(sandbox, "shop");
  await model.deployRecorder("db", "on start status-set active");
  await model.deployRecorder("web", "", "--to", "0");
  await model.run("integrate", "db:out", "web:in");
  await model.settle("add-secret", "key", "word=hidden");
  const backups = await takeBackups(sandbox);
  const registration = /register (\S+)/.exec(Object.values(await sandbox.run("add-user", "guest")).join(" "))?.[1];
  const changed = await sandbox.attempt(["change-user-password", "guest"], `${passphrase}\n${passphrase}\n`);
  if (changed.status !== 0) throw new Error(changed.stderr);
  // The second is left under way, so that there is an authority of each stage.
  for (const flags of [[], ["--finish"], []]) await sandbox.run("rotate-ca", ...flags);
  // The same version, but another build.
  await otherRelease(sandbox, grigriVersion, { agent: "void 0" })();
  await model.run("exec", "--unit", "db/0", "--background", "--", "sleep 600");
  const machines = join(folder, "machines");
  await until("the task to start", () => find(machines, /tasks\/\d+\.json$/));
  const clouds = new CloudFiles(sandbox.data);
  clouds.saveCloud("rack", {
    type: "maas",
    endpoint: "http://192.0.2.1/MAAS",
    authTypes: ["oauth1"],
    regions: [],
    config: {},
    caCertificates: [],
  });
  clouds.saveCredential("rack", "mine", { "auth-type": "oauth1", "maas-oauth": "a:b:c" });

  const files: Record<string, string> = {
    ...backups,
    "client/registration.txt": `${registration}`,
    "controller/model.sql": dump(join(folder, "model.db")),
    "controller/logs.sql": dump(join(folder, "logs.db"), mostLogRows),
    "controller/sealed.txt": new FileVault(join(folder, "vault-key.json")).seal("hidden"),
  };
  const keep = (name: string, path: string | undefined): void => {
    if (!path || !existsSync(path)) throw new Error(`there is no ${name} to keep`);
    files[name] = readFileSync(path, "utf8");
  };
  for (const name of readdirSync(sandbox.data).filter((each) => each.endsWith(".yaml")))
    keep(`client/${name}`, join(sandbox.data, name));
  for (const name of readdirSync(folder).filter((each) => each.endsWith(".json")))
    keep(`controller/${name}`, join(folder, name));
  keep("cloud/machines/one/machine.json", find(machines, /\/machine\.json$/));
  keep("cloud/run/one/run.json", find(machines, /^run\/.*\.json$/));
  for (const name of ["seed.json", "program.json", authoritiesFile])
    keep(`machine/var/lib/juju/${name}`, find(machines, RegExp(`juju/${name}$`)));
  for (const name of ["identity.json", "run.jsonl", "unit.json"])
    keep(`machine/${name}`, find(machines, RegExp(`/${name}$`)));
  keep("machine/tasks/1.json", find(machines, /tasks\/\d+\.json$/));
  await model.run("cancel-task", "2");
  return files;
}

/** What only another cloud, or a whole machine, would store. */
function fromWriters(): Record<string, string> {
  const owner = { version: 1, controller: "c", model: "m" } as const;
  const mark: Mark = { ...owner, machine: "0", attempt: "a1", name: "kept-0" };
  const profile = { config: { "security.nesting": "true" }, devices: {} };
  const rule = {
    direction: "ingress",
    family: 4,
    protocol: "tcp",
    ports: { from: 22, to: 22 },
    remote: "0.0.0.0/0",
  } as const;
  const spooled: string[] = [];
  const entries = [{ time: 0, entity: "machine-0", level: "INFO", module: "juju.agent", message: "unsent" } as const];
  new LogSpool({ read: () => [], append: (line) => spooled.push(line), replace() {} }).hold({ entries });
  return {
    "machine/log-spool.jsonl": spooled.join("\n"),
    "cloud/instance-mark.txt": writeMark(mark),
    "cloud/volume-mark.txt": writeMark({ ...owner, storage: "data/0", name: "kept-data-0" }),
    "cloud/group-mark.txt": writeMark({ ...owner, purpose: "baseline", attempt: "a1" }),
    "controller/places.json": formatPlacesNote([{ name: "rack", type: "maas", settings: {} }]),
    "cloud/note.json": formatPlacesNote([{ name: "rack", type: "maas", settings: {} }], [rule]),
    "cloud/profiles.json": `${withProfiles({ config: {}, devices: {} }, { db: profile }, "container").config[profilesKey]}`,
    "client/restore/progress.json": JSON.stringify({
      version: 1,
      backup: "0".repeat(64),
      old: ["kept-0"],
      addresses: ["192.0.2.7:17070"],
    } satisfies Progress),
    [`machine/var/lib/juju/${addressesFile}`]: "192.0.2.7:17070 [2001:db8::7]:17070\n",
    "machine/mark.json": formatMark(mark),
    "machine/var/lib/juju/settings.json": JSON.stringify({ version: 1, updated: true, snapKeys: ["proxy.http"] }),
    "machine/var/lib/juju/agents/machine-0/lxd.json": JSON.stringify({ version: 1, kind: "package" }),
    "charm/.grigri-patch.json": JSON.stringify({
      version: 1,
      beneath: "0".repeat(64),
      removed: ["old"],
    } satisfies PatchNote),
  };
}

const sandbox = new Sandbox({ GRIGRI_LOCAL_ISOLATION: "processes", HOME: "/nonexistent" });
const files = { ...(await fromController(sandbox).finally(() => sandbox.close())), ...fromWriters() };
const text = anonymous(stringify(files, { lineWidth: 0 }));
const heading = `# What grigri ${grigriVersion} stores, by path. Written by write.ts; the keys are throw-away ones.\n`;
writeFileSync(packageFile(`test/formats/${grigriVersion}.yaml`), heading + text);
