/** Puts a controller on its running instance, and proves that this client can reach it. */

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { Place } from "../../base/cloud-definition.ts";
import { GrigriError } from "../../base/errors.ts";
import type { ControllerRecord } from "../../client/files.ts";
import type { InstanceRef } from "../../clouds/cloud.ts";
import { openCloud } from "../../clouds/registry.ts";
import { keptFolders } from "../../host/backup-entries.ts";
import { bootScript } from "../../host/boot-script.ts";
import { readCertificates } from "../../host/certificates.ts";
import {
  type ControllerFolder,
  controllerFiles,
  type Hosted,
  hostPort,
  loopback,
  type Manifest,
} from "../../host/controller-folder.ts";
import { readIfPresent } from "../../host/files.ts";
import { systemRandom } from "../../host/system.ts";
import { FileVault } from "../../host/vault.ts";
import type { AgentSeed } from "../../protocol/agent.ts";
import { defaultApiPort, routes, serverName } from "../../protocol/wire.ts";
import type { BootstrapLog } from "../bootstrap-log.ts";
import type { ResolvedCloud } from "../clouds.ts";
import { withStore } from "../database.ts";
import clearScript from "./clear.sh";
import { databaseFiles } from "./database.ts";
import { checkWayToCloud, checkWayToController } from "./paths.ts";
import { readProgram } from "./payload.ts";
import type { Shell } from "./shell.ts";
import startScript from "./start.sh";

/** On the instance. The controller's own folder is `controller` in it. */
const home = "/var/lib/grigri";

export interface Parts {
  readonly folder: ControllerFolder;
  readonly manifest: Manifest;
  readonly place: Place;
  readonly cloud: ResolvedCloud;
  /** The path of the binary to send. */
  readonly node: string;
  readonly reporter: BootstrapLog;
  readonly timeoutMs: number;
  readonly restoring?: Restoring;
}

/** For a controller that starts from a backup, which is unpacked in `folder`. */
export interface Restoring {
  readonly account: Pick<ControllerRecord, "user" | "password">;
  /** Readies the state for this instance, and resolves to the paths in `folder` to send. */
  files(to: Hosted, settings: Place["settings"]): Promise<string[]>;
}

interface Target {
  readonly ref: InstanceRef;
  /** As the user knows it: a node or an SSH host has a name of its own. */
  readonly name: string;
  readonly shell: Shell;
  readonly addresses: readonly string[];
  readonly base: string;
  readonly constraints: string;
}

/** Starts afresh each time. */
export async function installController(parts: Parts, target: Target): Promise<ControllerRecord> {
  const { folder, manifest, place, reporter, restoring } = parts;
  const { ref, shell } = target;
  const cloud = openCloud(place);
  const { hosting } = cloud;
  if (!hosting) throw new GrigriError("unsupported", `cloud "${place.name}" cannot hold a controller`);
  const run = async (what: string, script: string, ...args: string[]): Promise<void> => {
    const { code, output } = await shell.exec(["sh", "-c", script, "sh", home, ...args]);
    if (code === 0) return;
    throw new GrigriError("bootstrap-failed", `cannot ${what} on instance ${target.name}`, {
      // A crash in a bundle prints its whole source line.
      detail: output.trimEnd().replace(/^(.{300}).+/gm, "$1"),
      hint: startAdvice(output),
    });
  };

  reporter.stage("copy", `Copying the controller to instance ${target.name}`);
  const program = await readProgram(parts.node);
  const folders = new Set([...program.keys()].map((path) => posix.dirname(path)));
  await run(
    "prepare the controller's folder",
    clearScript,
    ...[...keptFolders, controllerFiles.databaseTls].map((name) => `controller/${name}`),
    ...folders,
  );
  const port = manifest.apiPort ?? defaultApiPort;
  const send = (files: Iterable<[string, Uint8Array]>, mode: number): Promise<unknown> =>
    Promise.all([...files].map(([path, content]) => shell.writeFile(`${home}/${path}`, content, mode)));
  const { addresses, settings } = await hosting.settle(ref, port);
  await send(program, 0o755);

  const caCert = readCertificates(folder.path("certificates")).authority.cert;
  const { controller, model, machine, attempt } = ref.mark;
  const seed: AgentSeed = {
    ...{ version: 1, controller, model, machine, attempt, base: target.base, caCert },
    token: systemRandom.hex(24),
    addresses: [hostPort(loopback, port)],
  };
  reporter.hide(seed.token);
  const runtime = { node: sha256(program.get("node")), agent: sha256(program.get("dist/agent.mjs")) };
  const access = { addresses: ownAddressFirst(addresses, target.addresses, port), tokenSha256: sha256(seed.token) };
  const theirs = manifestOnInstance(parts, target, access, settings);
  const vaultKey = readIfPresent(folder.path("vaultKey"));
  const url = folder.databaseUrl();
  const database = Object.entries(url ? databaseFiles(url, `${home}/controller`) : {});
  // The controller that an earlier try installed has just been removed, and its rows name that try's instance.
  if (url && !restoring) await withStore(url, manifest.uuid, (store) => store.drop());
  const secrets = {
    ...Object.fromEntries(database.map(([path, text]) => [`controller/${path}`, text])),
    "boot-agent": bootScript(seed, runtime, { serverName, route: routes.runtime }),
    [`controller/${controllerFiles.manifest}`]: JSON.stringify(theirs),
    // From its first start on, a missing database is an error rather than a reason to begin anew.
    "controller/manifest.next": JSON.stringify({ ...theirs, stage: "ready" } satisfies Manifest),
    [`controller/${controllerFiles.certificates}`]: readFileSync(folder.path("certificates"), "utf8"),
    ...(vaultKey && { [`controller/${controllerFiles.vaultKey}`]: vaultKey }),
  };
  await send(
    Object.entries(secrets).map(([path, text]) => [path, Buffer.from(text)]),
    0o600,
  );
  // One at a time, since resources can be large.
  for (const path of (await restoring?.files(theirs.hosted, settings)) ?? [])
    await shell.writeFile(`${home}/controller/${path}`, readFileSync(join(folder.root, path)), 0o600);

  const instance = { name: target.name, shell, home };
  reporter.stage("path to the cloud", "Checking the path from the controller to the cloud's API");
  await checkWayToCloud(instance, place, parts.timeoutMs);
  reporter.stage("start", "Waiting for the controller to start");
  await run("start the controller", startScript);
  const { uuid, password } = manifest;
  const where = { cloud: place.name, type: place.type, region: place.settings.region ?? "" };
  const record = { uuid, addresses, caCert, ...where, user: "admin", password, ...restoring?.account };
  reporter.stage("path to the controller", `Checking the path from this host to ${addresses.join(" or ")}`);
  await checkWayToController(instance, { name: manifest.name, record }, reporter);
  return record;
}

/** By what the instance printed. */
export function startAdvice(output: string): string {
  if (/EADDRINUSE/.test(output))
    return "another program there has that port: stop it, or choose another with --config api-port=PORT";
  if (/ENOSPC|No space left/.test(output)) return "the controller needs 256 MiB of free disk in /var/lib";
  return "the image needs systemd and glibc 2.29 or newer, and the instance 256 MiB of memory and of free disk";
}

function manifestOnInstance(
  { folder, manifest, cloud }: Parts,
  { ref, base, constraints }: Target,
  access: { addresses: readonly string[]; tokenSha256: string },
  settings: Place["settings"],
): Manifest & { readonly hosted: Hosted } {
  const { definition, credential: given } = cloud;
  const vault = new FileVault(folder.path("vaultKey"));
  const credential = given && { name: given.name, sealed: vault.seal(JSON.stringify(given.value)) };
  return {
    ...manifest,
    plan: undefined,
    cloud: { ...manifest.cloud, settings: { ...manifest.cloud.settings, ...settings } },
    hosted: { definition, credential, mark: ref.mark, instanceId: ref.id, base, constraints, ...access },
  };
}

/** A machine tries them in order, and most are on the controller's own network. */
function ownAddressFirst(addresses: readonly string[], [own = ""]: readonly string[], port: number): string[] {
  const isOwn = (address: string): number => Number(address === hostPort(own, port));
  return addresses.toSorted((a, b) => isOwn(b) - isOwn(a));
}

function sha256(content: string | Uint8Array = ""): string {
  return createHash("sha256").update(content).digest("hex");
}
