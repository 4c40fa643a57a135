import { chmodSync, existsSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import type { Check } from "../base/checks.ts";
import { asGrigriError, describeError, GrigriError } from "../base/errors.ts";
import { newUuid } from "../base/ports.ts";
import { own, type Strings } from "../base/records.ts";
import { createCertificates, localNames } from "../host/certificates.ts";
import { type ControllerFolder, isDismantling, type Manifest } from "../host/controller-folder.ts";
import { flush } from "../host/files.ts";
import { mirrorVariable } from "../host/runtime-node.ts";
import { systemRandom } from "../host/system.ts";
import { serverName } from "../protocol/wire.ts";
import { type BootstrapOptions, type Bootstrapper, type BootstrapRequest, readRequest } from "./bootstrap-request.ts";
import { resolveCloud, secretAttributes } from "./clouds.ts";
import { checkDatabase, databaseKey } from "./database.ts";
import { dismantle } from "./dismantle.ts";
import { exclusively } from "./exclusive.ts";
import { refusalOf, warningsOf } from "./findings.ts";
import { findKept, folderFor, kindOf } from "./folder.ts";
import { hostedBootstrapper } from "./hosted/bootstrap.ts";
import { listenAddressKey } from "./listen-address.ts";
import { localBootstrapper } from "./local/bootstrap.ts";

const oldestNode = { major: 20, minor: 10 };

interface Job extends BootstrapRequest {
  /** The cloud's own name, without an alias or a region. */
  readonly cloud: string;
  readonly folder: ControllerFolder;
  readonly bootstrapper: Bootstrapper;
}

/**
 * Makes a controller and saves it in the client files, or finishes making it. `created` is false if this very
 * controller was there already; it then runs.
 */
export async function bootstrap(options: BootstrapOptions): Promise<{ created: boolean }> {
  const job = await prepare(options);
  return exclusively(job.folder, job.reporter, () => run(job));
}

/** The pre-flight of that bootstrap, alone. */
export async function preflight(options: Omit<BootstrapOptions, "name">): Promise<{ cloud: string; checks: Check[] }> {
  const { cloud, bootstrapper, reporter } = await prepare({ ...options, name: "doctor" });
  return { cloud, checks: reporter.cleaned([...(await bootstrapper.preflight()).checks]) };
}

async function prepare(options: BootstrapOptions): Promise<Job> {
  checkNode();
  const request = readRequest(options);
  const { files, name, reporter } = request;
  const cloud = await resolveCloud(files, request.cloud, request.credential);
  reporter.hide(...secretAttributes.map((key) => cloud.credential?.value[key] ?? ""));
  const kind = kindOf(cloud.definition);
  const onCloud = (kind === "local" ? localBootstrapper : hostedBootstrapper)(request, cloud);
  const bootstrapper = request.databaseUrl ? withDatabase(onCloud, request.databaseUrl, kind === "hosted") : onCloud;
  return { ...request, cloud: cloud.name, folder: folderFor(files, name, kind), bootstrapper };
}

function withDatabase(bootstrapper: Bootstrapper, url: string, isHosted: boolean): Bootstrapper {
  return {
    ...bootstrapper,
    async preflight() {
      const [found, database] = await Promise.all([bootstrapper.preflight(), checkDatabase(url, isHosted)]);
      const checks = [...found.checks, database];
      return database.result === "failed" ? { checks } : { ...found, checks };
    },
  };
}

async function run(job: Job): Promise<{ created: boolean }> {
  const { files, name, cloud, folder, reporter } = job;
  const earlier = await findEarlier(job);
  // A resumed bootstrap has no pre-flight: its own instance may hold the last of a quota, or the only machine.
  const manifest = earlier ?? (await journal(job));
  const created = manifest.stage === "bootstrapping";
  reporter.hide(manifest.password);
  try {
    if (created) {
      reporter.stage(
        "instance",
        `${earlier ? "Resuming the bootstrap of" : "Starting"} controller "${name}" on ${cloud}`,
      );
      // Made here rather than by the daemon, which would carry the X.509 library in memory for the rest of its life.
      await createCertificates(folder.path("certificates"), manifest.uuid, localNames(serverName), Date.now());
    }
    await job.bootstrapper.bringUp(folder, manifest);
  } catch (cause) {
    // Until the client files list it, nobody can have put anything on it.
    if (!created || files.controller(name)) throw cause;
    const error = reporter.fail(asGrigriError(cause));
    await cleanUp(job, manifest);
    throw error;
  }
  return { created };
}

async function cleanUp(job: Job, manifest: Manifest): Promise<void> {
  const { name, folder, reporter } = job;
  const kill = `grigri kill-controller ${name}`;
  if (job.keepBroken) {
    if (existsSync(folder.path("sshKeys")))
      reporter.step(`To log in to the instance: cd ${folder.path("sshKeys")} && ssh -F config root@ADDRESS`);
    return reporter.warn(`what was made is kept; to try again, repeat this command; to remove it, run: ${kill}`);
  }
  // That can take a cloud's whole settling time.
  reporter.step("Removing what was made");
  await dismantle({ folder, manifest: { ...manifest, stage: "emptied" } }, job).then(
    ({ notes }) => {
      for (const note of notes) reporter.warn(note);
      reporter.step("The bootstrap failed, for the reason above, and has left nothing behind");
    },
    (failure) => {
      const left = (asGrigriError(failure).problems ?? []).map(
        ({ message, hint }) => `  ${message}${hint ? `; ${hint}` : ""}`,
      );
      reporter.warn([`${describeError(failure)}; to clean up, run: ${kill}`, ...left].join("\n"));
    },
  );
}

/** The manifest of an earlier run to carry on with, if there is one. Throws if the name is not free to use. */
async function findEarlier(job: Job): Promise<Manifest | undefined> {
  const { files, name, folder, reporter } = job;
  const manifest = folder.manifest();
  const record = files.controller(name);
  const destroy = `grigri destroy-controller ${name}`;
  const isOther = (uuid: string | undefined): boolean => uuid !== undefined && uuid !== manifest?.uuid;
  const isElsewhere = record !== undefined && manifest?.cloud.name !== job.cloud;
  if (isOther((record ?? findKept(files, name)?.manifest)?.uuid) || isElsewhere || (manifest?.name ?? name) !== name) {
    throw new GrigriError("already-exists", `another controller is already named "${manifest?.name ?? name}"`, {
      hint: `choose another name, or first run: ${destroy}`,
    });
  }
  if (!manifest) {
    if (!existsSync(folder.path("database"))) return undefined;
    throw new GrigriError("conflict", `${folder.root} holds a controller's data, but not its manifest`, {
      hint: `choose another name, or restore ${folder.path("manifest")}`,
    });
  }
  const differing = differences(manifest, job);
  const unwanted = manifest.stage === "emptied" || (manifest.stage === "bootstrapping" && differing.length > 0);
  if (unwanted && !record) {
    reporter.step(`Clearing away what an earlier command left of controller "${name}"`);
    await dismantle({ folder, manifest: { ...manifest, stage: "emptied" } }, job);
    return undefined;
  }
  if (manifest.stage === "destroying" || isDismantling(manifest)) {
    throw new GrigriError("conflict", `controller "${name}" is being destroyed`, {
      hint: `to finish, run: ${destroy}`,
    });
  }
  if (differing.length > 0) reporter.warn(`controller "${name}" already exists; not applied: ${differing.join(", ")}`);
  return manifest;
}

function differences(earlier: Manifest, job: Job): string[] {
  const changed = (given: Strings, stored: Strings): string[] =>
    Object.keys(given).filter((key) => given[key] !== own(stored, key));
  return [
    ...(job.cloud === earlier.cloud.name ? [] : ["cloud"]),
    ...(job.apiPort === null || job.apiPort === earlier.apiPort ? [] : ["api-port"]),
    ...(!job.listenAddress || job.listenAddress === earlier.listenAddress ? [] : [listenAddressKey]),
    ...(!job.databaseUrl || job.databaseUrl === job.folder.databaseUrl() ? [] : [databaseKey]),
    ...changed(job.config, earlier.config),
    ...changed(job.modelDefaults, earlier.modelDefaults ?? {}),
    ...job.bootstrapper.differences(earlier),
  ];
}

/** Records all that a later command needs to resume or clean up, before anything is made. */
async function journal(job: Job): Promise<Manifest> {
  const { files, folder, name, cloud, config, modelDefaults, apiPort, listenAddress, reporter } = job;
  reporter.stage("pre-flight", `Checking cloud "${cloud}"`);
  const found = await job.bootstrapper.preflight();
  const checks = reporter.cleaned(found.checks);
  for (const warning of warningsOf(checks)) reporter.warn(warning);
  if (!found.plan) throw refusalOf(cloud, checks);
  const planned = await found.plan(folder);
  chmodSync(folder.root, 0o700);
  // The folders above are new too, and a power cut must not take the manifest away with them.
  for (const parent of [dirname(folder.root), files.folder]) flush(parent);
  // A bootstrap that was killed just here may have left another.
  rmSync(folder.path("databaseUrl"), { force: true });
  if (job.databaseUrl) folder.saveDatabaseUrl(job.databaseUrl);
  return folder.saveManifest({
    version: 1,
    uuid: newUuid(systemRandom),
    password: systemRandom.hex(24),
    ...{ name, config, modelDefaults, apiPort, listenAddress, ...planned },
    nodeMirror: process.env[mirrorVariable],
    stage: "bootstrapping",
    parked: false,
    notes: [],
  });
}

function checkNode(): void {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  if (major > oldestNode.major || (major === oldestNode.major && minor >= oldestNode.minor)) return;
  throw new GrigriError("unsupported", `cannot bootstrap with Node.js ${process.versions.node}`, {
    hint: `install Node.js ${oldestNode.major}.${oldestNode.minor} or newer`,
  });
}
