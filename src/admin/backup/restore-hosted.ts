/** Restores onto a new instance, made and installed as a bootstrap's is, once the old ones have been stopped. */
import { existsSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Place } from "../../base/cloud-definition.ts";
import { asGrigriError, GrigriError } from "../../base/errors.ts";
import type { Cloud } from "../../clouds/cloud.ts";
import { openCloud } from "../../clouds/registry.ts";
import { keptFolders } from "../../host/backup-entries.ts";
import { controllerFiles, type Hosted, type Manifest, parsePlacesNote } from "../../host/controller-folder.ts";
import { readVersioned, writeDurably } from "../../host/files.ts";
import { useProxySettings } from "../../host/proxy.ts";
import { SshKeys } from "../../host/ssh-keys.ts";
import { proxyVariablesOf } from "../../model/model-config.ts";
import { moveController, startEpoch } from "../../model/restore.ts";
import type { World } from "../../model/world.ts";
import { BootstrapLog } from "../bootstrap-log.ts";
import { secretAttributes } from "../clouds.ts";
import type { Restoring } from "../hosted/install.ts";
import { controllerInstances } from "../hosted/instance.ts";
import { type Launch, launchController, nodeForInstance, usualTimeoutMs } from "../hosted/launch.ts";
import { distinctPlaces, placeFromFiles, reachPinned } from "../places.ts";
import { within } from "../waiting.ts";
import { changeWorld, loadWorld } from "./contents.ts";
import type { RestoreJob } from "./restore.ts";
import { fenceOld } from "./restore-database.ts";
import { highestListed, type Moved } from "./restore-redirect.ts";

/** How far a restore has got. It is on disk before the cloud is changed. */
export interface Progress {
  readonly version: 1;
  /** Its SHA-256. */
  readonly backup: string;
  /** The names of the controller's instances from before this restore. */
  readonly old: readonly string[];
  /** Set once the new controller serves. From then on it is never installed again. */
  readonly addresses?: readonly string[];
}

const disableMs = 20_000;

export async function restoreHosted(job: RestoreJob): Promise<Moved> {
  const { backup, folder, scratch, copy, reporter } = job;
  const { uuid, name } = backup.manifest;
  const world = await loadWorld(copy);
  useProxySettings(() => proxyVariablesOf(world.tables.models.first("name", "controller")?.config ?? {}));
  const home = await findHome(job);
  const cloud = openCloud(home);
  if (!folder.manifest()) {
    const { hosted, ...manifest } = backup.manifest;
    const place = { name: home.name, type: home.type, settings: home.settings };
    folder.saveManifest({ ...manifest, cloud: place, credential: hosted?.credential?.name, stage: "ready" });
  }

  const path = join(scratch, "progress.json");
  const save = (progress: Progress): Progress => {
    writeDurably(path, JSON.stringify(progress));
    return progress;
  };
  let progress = readVersioned<Progress>(path, 1);
  if (progress?.backup === backup.sha256) reporter.step(`Resuming the restore of controller "${name}"`);
  else {
    for (const suffix of ["-wal", "-shm", ""]) rmSync(ledgerOf(job) + suffix, { force: true });
    // They stay good for the old instance, but its host key is not to be had again.
    const keys = folder.path("sshKeys");
    if (existsSync(keys)) renameSync(keys, `${keys}-replaced-${Date.now()}`);
    const old = (await controllerInstances(cloud, uuid)).map((instance) => instance.name);
    progress = save({ version: 1, backup: backup.sha256, old });
  }
  if (progress.addresses) return { world, home, addresses: progress.addresses };

  await retire(job, cloud, progress.old);
  // On a second run, the members in the database may be this restore's own, and are replaced with the rest.
  await fenceOld(job);
  if (job.databaseUrl) folder.saveDatabaseUrl(job.databaseUrl);
  else rmSync(folder.path("databaseUrl"), { force: true });
  const addresses = await build(job, world, home);
  save({ ...progress, addresses });
  new SshKeys(folder.path("sshKeys")).forgetHostKey();
  return { world, home, addresses };
}

const ledgerOf = ({ scratch }: RestoreJob): string => join(scratch, "ledger.db");

/** The backup has the controller's own way to its cloud, which need not work from here. */
function findHome({ files, backup, folder }: RestoreJob): Promise<Place> {
  const kept = folder.manifest();
  if (kept) return reachPinned(files, kept.cloud, kept.credential);
  const { cloud, hosted } = backup.manifest;
  const { region, project, identity = "" } = cloud.settings;
  const credential = hosted?.credential?.name;
  const ours = placeFromFiles(files, { cloud: cloud.name, region, project, credential });
  const settings = { ...cloud.settings, ...ours.settings, identity };
  return reachPinned(files, { name: ours.name, type: ours.type, settings }, credential);
}

/** Two controllers must never drive one cloud, so nothing is built until every old one is stopped. */
async function retire({ backup, folder, reporter }: RestoreJob, cloud: Cloud, old: readonly string[]): Promise<void> {
  for (const instance of await controllerInstances(cloud, backup.manifest.uuid)) {
    if (!old.includes(instance.name) || instance.state === "parts") continue;
    // It may name clouds that the backup does not, and that a teardown must still sweep.
    if (instance.note) folder.savePlaces(distinctPlaces([...folder.places(), ...parsePlacesNote(instance.note)]));
    reporter.step(`Stopping the old controller's instance ${instance.name}; it is kept`);
    // For whoever starts the instance to look inside. It may well be too broken to answer.
    const disable = ["systemctl", "disable", "--now", "grigri-controller.service"];
    if (instance.state === "running" && cloud.hosting?.exec)
      await within(disableMs, cloud.hosting.exec(instance, disable)).catch(() => undefined);
    try {
      await cloud.hosting?.unsettle?.(instance);
      await cloud.stop(instance);
    } catch (cause) {
      const { code, message, detail } = asGrigriError(cause);
      throw new GrigriError(code, `cannot stop the old controller: ${message}`, {
        ...{ cause, detail },
        hint: `stop or delete ${instance.name} on the cloud, and run this command again`,
      });
    }
  }
}

/** Resolves to the addresses at which machines reach the new controller. */
async function build(job: RestoreJob, world: World, place: Place): Promise<readonly string[]> {
  const { files, backup, folder, copy } = job;
  const { uuid, name, hosted } = backup.manifest;
  const model = world.model(hosted?.mark.model ?? "");
  if (!hosted || !model) throw new GrigriError("invalid", "the backup does not describe the controller's instance");
  const { base, constraints } = hosted;
  const reporter = new BootstrapLog(job.reporter, files.folder, name);
  const secrets = secretAttributes.map((key) => place.credential?.[key] ?? "");
  reporter.hide(backup.manifest.password, backup.account.password, ...secrets);
  const cloud = openCloud(place);
  const launch: Launch = {
    ...{ files, cloud, keys: new SshKeys(folder.path("sshKeys")), ledger: ledgerOf(job) },
    plan: { facts: await cloud.describe(), model: model.row.uuid, base, constraints },
    // This ledger knows one instance, and would take all of the model's others for strays.
    config: { ...model.row.config, "provisioner-harvest-mode": "destroyed" },
  };
  const node = await nodeForInstance(launch, reporter);

  let addresses: readonly string[] = [];
  const restoring: Restoring = {
    account: backup.account,
    async files(to: Hosted, settings) {
      const number = highestListed(await cloud.list(uuid));
      await changeWorld(copy, (world, at) => {
        const row = world.tables.clouds.need(world.controller.cloud);
        world.tables.clouds.update(row, { settings: { ...row.settings, ...settings } });
        moveController(world, to);
        startEpoch(world, { epoch: 0, number }, at);
      });
      addresses = to.addresses;
      const stored = keptFolders.flatMap((name) => readdirSync(join(copy.root, name)).map((file) => `${name}/${file}`));
      return [controllerFiles.database, ...(job.databaseUrl ? [controllerFiles.move] : []), ...stored];
    },
  };
  const where = { name: place.name, type: place.type, settings: place.settings };
  const manifest: Manifest = { ...backup.manifest, cloud: where, stage: "ready" };
  const credential = place.credential && { name: hosted.credential?.name ?? "default", value: place.credential };
  const resolved = { name: place.name, region: place.settings.region, definition: hosted.definition, credential };
  const parts = { folder: copy, manifest, place, cloud: resolved, node, reporter, restoring };

  reporter.stage("instance", `Starting a new instance for controller "${name}" on ${place.name}`);
  await launchController(launch, { ...parts, timeoutMs: usualTimeoutMs }).catch((error) => {
    reporter.warn("the restore is not finished; to go on with it, repeat this command");
    throw error;
  });
  return addresses;
}
