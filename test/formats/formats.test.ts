/** Each release leaves a file here, and every later one must open all that is in it. */
import { X509Certificate } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { ZipFile } from "yazl";
import { checkBackup } from "../../src/admin/backup/contents.ts";
import { LogSpool } from "../../src/agent/log-spool.ts";
import { heldAuthorities } from "../../src/agent/system/authorities.ts";
import { findLxd } from "../../src/agent/system/containers/home.ts";
import { addressesOf } from "../../src/agent/system/dial.ts";
import { Layout } from "../../src/agent/system/layout.ts";
import { spoolFile } from "../../src/agent/system/log-files.ts";
import { savedFiles } from "../../src/agent/system/saved-files.ts";
import { SettingsRecord } from "../../src/agent/system/settings/record.ts";
import { Programs } from "../../src/agent/system/upgrade-record.ts";
import { grigriVersion } from "../../src/base/version.ts";
import { CloudFiles } from "../../src/client/cloud-files.ts";
import { ClientFiles } from "../../src/client/files.ts";
import { readRegistration } from "../../src/client/registration.ts";
import { temporaryFolder } from "../../src/client/stand-in.fixture.ts";
import { Inventory } from "../../src/clouds/local/inventory.ts";
import { RunFile } from "../../src/clouds/local/run-file.ts";
import { readSettings } from "../../src/clouds/local/settings.ts";
import { profilesIn, profilesKey } from "../../src/clouds/lxd/profiles.ts";
import { readSurvey } from "../../src/clouds/manual/survey.ts";
import { readGroupMark, readMark, readVolumeMark } from "../../src/clouds/mark-text.ts";
import { matchesChosen } from "../../src/controller/access/passwords.ts";
import { Certifier } from "../../src/controller/daemon/certifier.ts";
import { LogFile } from "../../src/controller/daemon/log-file.ts";
import { BackupFile } from "../../src/host/backup-file.ts";
import { fingerprintsOf } from "../../src/host/certificate-chain.ts";
import { readCertificates } from "../../src/host/certificates.ts";
import { ControllerFolder, parseBaselineNote } from "../../src/host/controller-folder.ts";
import { readVersioned } from "../../src/host/files.ts";
import { readBeneath } from "../../src/host/refresh-layers.ts";
import { Releases } from "../../src/host/upgrade-releases.ts";
import { FileVault } from "../../src/host/vault.ts";
import { World } from "../../src/model/world.ts";
import { openDatabase } from "../../src/store/sqlite.ts";
import { openJournal } from "../../src/store/sqlite-journal.ts";

const releases = readdirSync(import.meta.dirname).filter((name) => name.endsWith(".yaml"));

const passphrase = "belay on";

function unpack(release) {
  const root = temporaryFolder();
  const files = parse(readFileSync(join(import.meta.dirname, release), "utf8"));
  const at = (path) => join(root, path);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(at(name)), { recursive: true });
    writeFileSync(at(name), content);
    if (!name.endsWith(".sql")) continue;
    const database = openDatabase(at(name.replace(/sql$/, "db")));
    database.exec(`PRAGMA foreign_keys = OFF; BEGIN; ${content} COMMIT`);
    database.close();
  }
  return { files, at };
}

test("this release has left its fixture", () => expect(releases).toContain(`${grigriVersion}.yaml`));

test.each(releases)("opens the client's files of %s", (release) => {
  const { files, at } = unpack(release);
  const client = new ClientFiles(at("client"));
  expect(client.controller("kept")).toMatchObject({ type: "local", user: "admin" });
  expect(client.currentModel("kept")).toBe("admin/shop");
  const clouds = new CloudFiles(at("client"));
  expect(clouds.clouds().rack.type).toBe("maas");
  expect(clouds.credentialNames("rack")).toEqual(["mine"]);
  expect(readRegistration(files["client/registration.txt"]).record.user).toBe("guest");
  expect(readVersioned(at("client/restore/progress.json"), 1).old).toEqual(["kept-0"]);
});

test.each(releases.flatMap((release) => ["plain", "encrypted"].map((kind) => [kind, release])))(
  "unpacks the %s backup of %s",
  async (kind, release) => {
    const { files, at } = unpack(release);
    writeFileSync(at("backup/file"), files[`backup/${kind}.base64`], "base64");
    const file = await BackupFile.open(at("backup/file"));
    expect(file.isEncrypted).toBe(kind === "encrypted");
    const backup = await checkBackup(file, passphrase);
    expect(backup).toMatchObject({ account: { user: "admin" }, manifest: { name: "kept" } });
    const folder = await backup.unpack(at("restored"));
    expect(readCertificates(folder.path("certificates")).authority.key).toContain("PRIVATE KEY");
    expect(new FileVault(folder.path("vaultKey")).open(files["controller/sealed.txt"])).toBe("hidden");
    expect(readdirSync(folder.path("charms"))).toHaveLength(1);
  },
);

test.each(releases)("opens the controller's folder of %s", async (release) => {
  const { files, at } = unpack(release);
  const folder = new ControllerFolder(at("controller"));
  const journal = openJournal(folder.path("database"));
  const world = new World(await journal.load());
  await journal.close();
  const shop = world.models().find(({ row }) => row.name === "shop");
  expect([...shop.units.keys()].sort()).toEqual(["db/0", "web/0"]);
  expect(shop.relations.size).toBe(3);

  const logs = new LogFile(folder.path("logBook"));
  expect(logs.page(null, { after: 0, upTo: logs.lastId(), size: 5 })).toHaveLength(5);
  logs.close();

  expect(folder.manifest().uuid).toBe(world.controller.uuid);
  expect(readSettings(folder.manifest().cloud.settings).isolation).toBe("processes");
  expect(folder.daemonState().ready).toBe(true);
  expect(folder.places()).toMatchObject([{ type: "maas" }]);
  expect(`${new Releases(folder).record().current.version}.yaml`).toBe(release);
  const vault = new FileVault(folder.path("vaultKey"));
  const { authority, server } = readCertificates(folder.path("certificates"));
  const certifier = await Certifier.open(
    folder,
    { now: () => Date.parse(new X509Certificate(server.cert).validFrom) },
    vault,
  );
  await certifier.follow(world.tables.authorities.all());
  expect(certifier.current).toMatchObject({ authority, server });
  expect(certifier.trusted).toBe(world.controller.caCert);
  expect(await matchesChosen(passphrase, world.tables.users.need("guest").password)).toBe(true);
  expect(vault.open(files["controller/sealed.txt"])).toBe("hidden");

  const zip = new ZipFile();
  zip.addBuffer(Buffer.from(files["charm/.grigri-patch.json"]), ".grigri-patch.json");
  zip.end();
  writeFileSync(at("patch.charm"), await buffer(zip.outputStream));
  expect(await readBeneath(at("patch.charm"))).toBe("0".repeat(64));
});

test.each(releases)("reads what %s left on clouds", (release) => {
  const { files, at } = unpack(release);
  expect(readMark(files["cloud/instance-mark.txt"]).name).toBe("kept-0");
  expect(readVolumeMark(files["cloud/volume-mark.txt"]).storage).toBe("data/0");
  expect(readGroupMark(files["cloud/group-mark.txt"]).purpose).toBe("baseline");
  expect(parseBaselineNote(files["cloud/note.json"])).toMatchObject([{ protocol: "tcp" }]);
  expect(Object.keys(profilesIn({ [profilesKey]: files["cloud/profiles.json"] }))).toEqual(["db"]);
  expect(new Inventory(at("cloud")).find("one").record.mark.machine).toBe("0");
  expect(new RunFile(at("cloud/run/one"), "run").read().supervisor.pid).toBeGreaterThan(0);
});

test.each(releases)("opens a machine's files of %s", (release) => {
  const { files, at } = unpack(release);
  const saved = savedFiles(at("machine"));
  const seed = readVersioned(at("machine/var/lib/juju/seed.json"), 1);
  expect(saved.readIdentity().attempt).toBe(seed.attempt);
  expect(addressesOf([], at("machine/var/lib/juju"))).toEqual(["192.0.2.7:17070", "[2001:db8::7]:17070"]);
  expect(fingerprintsOf(heldAuthorities(at("machine/var/lib/juju"), seed.caCert))).toHaveLength(2);
  const { batches } = new LogSpool(spoolFile(at("machine/log-spool.jsonl"))).open();
  expect(batches).toMatchObject([{ entries: [{ message: "unsent" }] }]);
  expect(saved.readRun().outcome.kind).toBe("completed");
  expect(saved.readTasks()).toMatchObject([{ processes: expect.any(String) }]);
  expect(readVersioned(at("machine/unit.json"), 1).paths).toContain("dispatch");
  expect(new Programs(at("machine")).read().current).toMatch(/^[0-9a-f]{64}$/);
  expect(new SettingsRecord(at("machine")).done.updated).toBe(true);
  for (const lxd of ["var/snap/lxd/common/lxd", "var/lib/lxd"])
    mkdirSync(at(`machine/${lxd}/database`), { recursive: true });
  expect(findLxd(new Layout(at("machine"), "0")).kind).toBe("package");
  const survey = readSurvey(`id one\nname kept-0\nmark ${files["machine/mark.json"]}\n`, { askedAt: 0, answeredAt: 0 });
  expect(survey.claim.mark.name).toBe("kept-0");
});
