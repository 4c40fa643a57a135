/** The targets that are functions of their input. None touches the network, or a file outside the round's folder. */
import { createHash, X509Certificate } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { buffer } from "node:stream/consumers";
import yazl from "yazl";
import { checkBackup } from "../../src/admin/backup/contents.ts";
import { parseListenAddress } from "../../src/admin/listen-address.ts";
import { readScpWords, readSshWords } from "../../src/admin/ssh/words.ts";
import { sampleKey } from "../../src/base/authorized-keys.fixture.ts";
import { parseKeys } from "../../src/base/authorized-keys.ts";
import { parseCidr } from "../../src/base/cidr.ts";
import { parseDatabaseUrl } from "../../src/base/database-url.ts";
import { parseDuration } from "../../src/base/duration.ts";
import { LoggingConfig } from "../../src/base/log-config.ts";
import { logMatcher } from "../../src/base/log-filter.ts";
import { redact } from "../../src/base/redaction.ts";
import { scrub } from "../../src/base/scrub.ts";
import { parseBase } from "../../src/charm/base.ts";
import { charmKey } from "../../src/charm/bundle.ts";
import { examineBundle } from "../../src/charm/bundle-check.ts";
import { bundleDocument } from "../../src/charm/bundle-document.ts";
import { parseBundle } from "../../src/charm/bundle-file.ts";
import { parseCharmReference, parsePlacement } from "../../src/charm/bundle-syntax.ts";
import { charmDocument } from "../../src/charm/charm-document.ts";
import { parseCharm } from "../../src/charm/charm-files.ts";
import { checkCloudConfig } from "../../src/charm/cloud-config.ts";
import { editCloudFile, parseClouds, parseCredentials } from "../../src/charm/cloud-files.ts";
import { formatConstraints, parseConstraints } from "../../src/charm/constraints.ts";
import { Findings } from "../../src/charm/findings.ts";
import { ignoreRules } from "../../src/charm/ignore-rules.ts";
import * as openStack from "../../src/charm/openstack-files.ts";
import { parseTyped } from "../../src/charm/options.ts";
import { parseChannel } from "../../src/charm/origin.ts";
import { parseRelationEnd } from "../../src/charm/relations.ts";
import { parseSettingsFile } from "../../src/charm/settings-file.ts";
import { parseStorageDirective } from "../../src/charm/storage.ts";
import { readYaml, writeYaml } from "../../src/charm/yaml.ts";
import { readBindings } from "../../src/cli/bindings.ts";
import { catalogue } from "../../src/cli/catalogue.ts";
import { parseCommandLine } from "../../src/cli/flags.ts";
import { modelSettingsFile } from "../../src/cli/model-settings-file.ts";
import { moment } from "../../src/cli/moment-flag.ts";
import { readPlainYaml, writePlainYaml } from "../../src/client/plain-yaml.ts";
import { readRegistration } from "../../src/client/registration.ts";
import { distrust, readAuthorities } from "../../src/client/trust.ts";
import { readToken } from "../../src/clouds/lxd/credentials.ts";
import { parseEndpoint } from "../../src/clouds/lxd/endpoint.ts";
import { markOf } from "../../src/clouds/lxd/records.ts";
import { readSurvey } from "../../src/clouds/manual/survey.ts";
import { readMark, writeMark } from "../../src/clouds/mark-text.ts";
import { entryHead } from "../../src/host/backup-entries.ts";
import { BackupFile } from "../../src/host/backup-file.ts";
import { fingerprintsOf } from "../../src/host/certificate-chain.ts";
import { readArchive } from "../../src/host/charm-archive.ts";
import { parseBaselineNote } from "../../src/host/controller-folder.ts";
import { proxyFor } from "../../src/host/proxy.ts";
import { readSecretContent } from "../../src/host/secret-content.ts";
import { parseDestination } from "../../src/host/ssh-destination.ts";
import { decodeText } from "../../src/host/text-file.ts";
import { modelConfigDefaults, parseModelConfig } from "../../src/model/model-config.ts";
import type { Chance } from "../sim/scheduler.ts";
import { pick, spoilBytes, spoilText, spoilValue, toJson } from "./mutate.ts";
import type { Target } from "./round.ts";
import * as samples from "./samples.ts";
import { certificatesOf, definition } from "./stage.ts";

function target<T>(make: (chance: Chance) => T, read: (input: T) => unknown): Target {
  return async ({ chance, inputs, attempt }) => {
    for (let left = inputs; left > 0; left--) {
      const input = make(chance);
      await attempt(Buffer.isBuffer(input) ? input.toString("base64") : JSON.stringify(input), () => read(input));
    }
  };
}

const phrase = (read: (text: string) => unknown, ...sound: string[]): Target =>
  target((chance) => spoilText(chance, pick(chance, sound)), read);

const json = (read: (text: string) => unknown, sound: unknown): Target =>
  target((chance) => toJson(spoilValue(chance, sound)), read);

/** Half of them keep their syntax, and so reach what reads the values. */
function spoilFile(chance: Chance, sound: unknown): string {
  return chance.happens(0.5) ? toJson(spoilValue(chance, sound)) : spoilText(chance, writeYaml(sound), 60_000);
}

const file = (read: (text: string) => unknown, sound: unknown): Target =>
  target((chance) => spoilFile(chance, sound), read);

function readBundle(...texts: string[]): unknown {
  const findings = new Findings({ lenient: true });
  const text = (path: string): string => texts[Number(path)] ?? "included";
  const files = { resolve: (_, path) => posix.resolve("/", path), exists: () => false, text, base64: text };
  const parsed = parseBundle(Object.keys(texts), files, findings);
  if (!parsed) throw findings.error("cannot read");
  const charms = new Map(parsed.bundle.applications.map((each) => [charmKey(each), definition]));
  examineBundle({ bundle: parsed.bundle, charms, target: undefined, findings });
  findings.settle("cannot read");
  return writeYaml(bundleDocument(parsed.bundle, { ...parsed, charmOf: () => definition }));
}

const readCharm = (files: object): unknown =>
  writeYaml(charmDocument(parseCharm(new Map(Object.entries(files)), "charm").definition));

const readOpenStack = (entry: openStack.OpenStackEntry): unknown => [
  openStack.toDefinition(entry, () => samples.pem),
  openStack.toCredential(entry),
];

const base64 = (text: string): string => Buffer.from(text).toString("base64");
const mark = { version: 1, controller: "c", model: "m", machine: "0/lxd/1", attempt: "a", name: "n" } as const;
const record = { uuid: "u", addresses: ["[::1]:17070"], caCert: samples.pem, cloud: "c", region: "r", type: "t" };
const rule = { direction: "ingress", family: 4, protocol: "tcp", ports: { from: 1, to: 2 }, remote: "anywhere" };
const logLine = "password=hunter2 https://me:pw@host/ Bearer abcdefgh12 -----BEGIN PRIVATE KEY-----\nAAAA\n";

const flags: Target = async (round) => {
  const entries = Object.values(catalogue).flatMap((group) => Object.entries(group));
  const commands = new Map();
  for (const [name, { load }] of entries) commands.set(name, (await load()).command);
  const make = (chance: Chance): string[] => {
    const [name, { flags, examples }] = pick(chance, [...commands]);
    const more = [`--${pick(chance, Object.keys(flags))}`, pick(chance, ["1", "10m", "a,b", "2024-03-23", "json"])];
    return [name, ...spoilText(chance, [pick(chance, examples), ...more].join(" "), 50_000).split(" ")];
  };
  // The command itself is never run.
  await target(make, ([name, ...words]) => parseCommandLine(words, commands.get(name).flags))(round);
};

const archives: Target = async ({ chance, inputs, attempt }) => {
  const entries = {
    "metadata.yaml": "name: sim",
    dispatch: "#!/bin/sh\n",
    "hooks/start": "-> ../dispatch",
    l: "-> hooks",
  };
  for (let left = inputs; left > 0; left--) {
    const spoilsBytes = chance.happens(0.6);
    const zip = new yazl.ZipFile();
    const each = (text: string): string => (!spoilsBytes && chance.happens(0.2) ? spoilText(chance, text, 1000) : text);
    for (const [index, [name, text]] of Object.entries(entries).entries()) {
      const options = { mode: text.startsWith("->") ? 0o120777 : 0o100644, mtime: new Date(0), compress: index === 0 };
      zip.addBuffer(Buffer.from(each(text.replace("-> ", ""))), "x", options);
      // The library refuses to write an unsafe name.
      zip.entries[index].utf8FileName = Buffer.from(each(name));
    }
    zip.end();
    const sound = await buffer(zip.outputStream);
    const archive = spoilsBytes ? spoilBytes(chance, sound) : sound;
    await attempt(archive.toString("base64"), () => readArchive(archive, "charm"));
  }
};

const backups: Target = (round) => {
  const entries = {
    "backup.json": { version: 1, takenAt: 0, account: { user: "admin", password: "pw" } },
    "manifest.json": { version: 1, name: "one", cloud: { settings: {} } },
    "certificates.json": { version: 1 },
    "model.db": "rows",
  };
  const make = (chance: Chance): Buffer => {
    const spoilsBytes = chance.happens(0.5);
    const parts = Object.entries((spoilsBytes ? entries : spoilValue(chance, entries, 2)) ?? {}).flatMap(
      ([name, value]) => {
        const bytes = Buffer.from(toJson(value));
        return [entryHead(name, bytes.length), bytes];
      },
    );
    const sound = Buffer.concat([Buffer.from("grigri-backup 1 plain\n"), ...parts]);
    const body = spoilsBytes ? spoilBytes(chance, sound) : sound;
    return Buffer.concat([body, createHash("sha256").update(body).digest()]);
  };
  const path = join(round.folder, "backup");
  return target(make, async (bytes) => {
    writeFileSync(path, bytes);
    return checkBackup(await BackupFile.open(path), undefined);
  })(round);
};

const certificates: Target = async (round) => {
  const { authority, server } = await certificatesOf(round.folder);
  const pemOf = (der: Buffer): string =>
    samples.pem.replace("AAAA", der.toString("base64").replace(/.{64}(?=.)/g, "$&\n"));
  const make = (chance: Chance): string[] => {
    const spoilt = chance.between(0, 1);
    return [authority, server].map(({ cert }, index) =>
      index === spoilt ? pemOf(spoilBytes(chance, new X509Certificate(cert).raw)) : cert,
    );
  };
  await target(make, ([trusted = "", shown = ""]) => [
    fingerprintsOf(trusted),
    distrust(readAuthorities(shown, "c")[0], readAuthorities(trusted, "c"), Date.now()),
  ])(round);
};

const soundCharm = { ...samples.charmFiles, ...samples.otherCharmFiles };

export const parsers: Readonly<Record<string, Target>> = {
  yaml: target(
    (chance) => spoilText(chance, samples.yaml, 60_000),
    (text) => writeYaml(readYaml(text, "f")),
  ),
  encoding: target(
    (chance) => spoilBytes(chance, Buffer.from("\ufeffa: é\r\n", pick(chance, ["utf8", "utf16le"] as const))),
    (bytes) => decodeText(bytes, "f"),
  ),
  bundle: file(readBundle, samples.bundle),
  overlay: file((text) => readBundle(toJson(samples.bundle), text), samples.overlay),
  "deployer-bundle": file(readBundle, samples.deployerBundle),
  charm: target((chance) => {
    const [name, sound] = pick(chance, Object.entries(soundCharm));
    return { "metadata.yaml": "name: sim", [name]: spoilFile(chance, sound) };
  }, readCharm),
  charmcraft: file((text) => readCharm({ "charmcraft.yaml": text }), samples.charmcraft),
  jujuignore: phrase((text) => ignoreRules(text)("src/a/b.py", false), "*.py[a-c]\n!/src/**/b?.*\n\\#x/\n"),
  settings: file((text) => parseSettingsFile(text, "f", "web"), { web: { title: "1.30", value: 80 } }),
  "model-settings": file((text) => parseModelConfig(modelSettingsFile(true)(text, "f")), {
    "no-proxy": { value: "a,10.0.0.0/8", source: "model" },
    "default-series": "jammy",
  }),
  "model-setting": target((chance) => {
    const [key, value] = pick(chance, Object.entries(modelConfigDefaults));
    return { [key]: spoilText(chance, `${value}` || pick(chance, ["http://me:pw@host:80/a", "a=b c=d", samples.pem])) };
  }, parseModelConfig),
  "cloud-config": file(checkCloudConfig, samples.cloudConfig),
  clouds: file((text) => [parseClouds(text, "f"), editCloudFile(text, "f", [[["clouds", "x"], 1]])], samples.clouds),
  credentials: file((text) => parseCredentials(text, "f"), samples.credentials),
  "openstack-clouds": file(
    (text) => [...openStack.parseOpenStackFile(text, "f", "clouds").entries.values()].map(readOpenStack),
    samples.openStackClouds,
  ),
  openrc: target(
    (chance) => {
      const [name, value] = pick(chance, Object.entries(samples.openrc));
      return { ...samples.openrc, [name]: spoilText(chance, value) };
    },
    (variables) => readOpenStack(openStack.readOpenStackVariables(variables)),
  ),
  "secret-content": file(
    (text) => readSecretContent({ words: [], document: { text, file: "f" }, readBase64: base64 }),
    { "the-key": "value", "other#base64": "AAAA" },
  ),
  "client-file": phrase(readPlainYaml, writePlainYaml({ controllers: { one: record } })),
  constraints: phrase(
    (text) => formatConstraints(parseConstraints(text)),
    "mem=1.5G cores=2 tags=a,^b zones=c\\ d arch=",
  ),
  placement: phrase(parsePlacement, "lxd:web/0", "kvm:12", "new"),
  "charm-name": phrase(parseCharmReference, "ch:amd64/jammy/web", "cs:~me/web-3", "local:web-1"),
  channel: phrase(parseChannel, "14/stable/fix"),
  base: phrase(parseBase, "ubuntu@24.04/stable"),
  "relation-end": phrase(parseRelationEnd, "web:db"),
  storage: phrase(parseStorageDirective, "pool,10GiB,2"),
  number: phrase((text) => parseTyped("int", "o", text), "-1_000", "0x1f", "1.0e3"),
  bindings: phrase((text) => readBindings([text]), "alpha db=beta"),
  duration: phrase(parseDuration, "1h30m0.5s"),
  moment: phrase((text) => moment("").read([text]), "2d3h", "2024-03-23T12:36:37.5+01:00"),
  cidr: phrase(parseCidr, "10.0.0.1/8", "2001:db8::/32", "::ffff:1.2.3.4/100"),
  "listen-address": phrase((text) => parseListenAddress(text, { warn() {} }), "192.0.2.1", "2001:db8::1"),
  "logging-config": phrase(
    (text) => new LoggingConfig(text).keeps("INFO", "a.b"),
    "<root>=INFO;unit.web/0=DEBUG;#http=WARN",
  ),
  "log-filter": phrase(
    (text) => logMatcher({ include: [text] })({ time: 0, entity: "unit-web-0", level: "INFO", module: "a" }),
    "unit-*-0",
  ),
  redaction: phrase((text) => redact([scrub(text)], [text.slice(0, 2000)]), logLine),
  "ssh-keys": phrase(parseKeys, `no-pty,command="a\\"b" ${sampleKey("a")}\n# c\n${sampleKey("b")}`),
  "ssh-destination": phrase(parseDestination, "ssh://me@[2001:db8::1]:22", "me@host"),
  "ssh-words": phrase((text) => readSshWords(text.split(" ")), "me@web/0 -L 80:h:80 -v ls -l"),
  "scp-words": phrase((text) => readScpWords(text.split(" ")), "-r -P 22 ./a me@web/0:/b"),
  proxy: phrase((text) => proxyFor("a.b", 1, { https_proxy: text, no_proxy: text }), "http://me:pw@p:1", "*.b,[::1]:1"),
  "database-url": phrase(parseDatabaseUrl, "postgres://me:p%40w@[::1]:5432/db?sslmode=verify-ca&sslrootcert=/ca"),
  "lxd-endpoint": phrase(parseEndpoint, "https://[2001:db8::1]:8443/", "unix:///a"),
  "lxd-token": json((text) => readToken(base64(text)), { secret: "s", fingerprint: "a".repeat(64), type: "t" }),
  registration: json((text) => readRegistration(base64(text)), {
    ...{ version: 1, controller: "one" },
    record: { ...record, user: "bob", password: "key" },
  }),
  "text-mark": phrase(readMark, writeMark(mark)),
  "lxd-mark": json((text) => markOf({ name: "n", config: { "user.grigri.mark": text } }), mark),
  "host-survey": phrase(
    (text) => readSurvey(text, { askedAt: 0, answeredAt: 0 }),
    `identity i\ntime 1\nconnection a 1 b 2\nmark ${JSON.stringify(mark)}\nnote AAAA\n`,
  ),
  note: json(parseBaselineNote, { version: 1, places: [{ name: "a", type: "b", settings: {} }], baseline: [rule] }),
  flags,
  archives,
  backups,
  certificates,
};
