/** A local controller is restored in its own folder, whose socket its machines have mounted. They run on throughout. */
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { GrigriError } from "../../base/errors.ts";
import type { Strings } from "../../base/records.ts";
import { localSettings } from "../../clouds/local/index.ts";
import { readSettings } from "../../clouds/local/settings.ts";
import { openCloud } from "../../clouds/registry.ts";
import { keptFolders } from "../../host/backup-entries.ts";
import { restoredAuthoritiesFile } from "../../host/boot-script-paths.ts";
import { controllerFiles, hostPort, type Manifest } from "../../host/controller-folder.ts";
import { flush, writeDurably } from "../../host/files.ts";
import { laterOf, startEpoch } from "../../model/restore.ts";
import { ensureDaemon, withDaemonStopped } from "../local/daemon.ts";
import { recordOf } from "../local/folder.ts";
import { changeWorld, loadWorld } from "./contents.ts";
import type { RestoreJob } from "./restore.ts";
import { fenceOld } from "./restore-database.ts";
import { highestListed, type Moved } from "./restore-redirect.ts";

const { database, certificates, vaultKey, places, databaseUrl, move: moveFile } = controllerFiles;

/** Each run starts afresh, in an epoch of its own. */
export async function restoreLocal(job: RestoreJob): Promise<Moved> {
  const { files, backup, folder, copy, reporter } = job;
  const { name, uuid, listenAddress } = backup.manifest;
  const settings = settingsHere(job);
  const manifest: Manifest = { ...backup.manifest, cloud: { ...backup.manifest.cloud, settings }, stage: "ready" };
  // A database that this grigri cannot open must be found out while the old controller still runs.
  await loadWorld(copy);
  const earlierPort = folder.daemonState()?.listenPort;

  if (folder.manifest()) reporter.step(`Stopping the old controller "${name}"; its machines keep running`);
  // Parked, so that no other command revives it in between.
  folder.saveManifest({ ...manifest, parked: true });
  mkdirSync(folder.path("socketFolder"), { recursive: true, mode: 0o700 });
  const world = await withDaemonStopped(folder, reporter, async () => {
    const cloud = openCloud({ ...manifest.cloud, credential: null });
    const { identity } = await cloud.describe();
    // The old database may be the very thing that is broken.
    const former = (await fenceOld(job)) ?? folder;
    const old =
      existsSync(former.path("database")) &&
      (await loadWorld(former)
        .then(laterOf)
        .catch(() => undefined));
    const number = Math.max(highestListed(await cloud.list(uuid)), old ? old.number : 0);
    const epoch = Math.max(old ? old.epoch : 0, ...epochsKeptIn(folder.root));
    const world = await changeWorld(copy, (world, at) => {
      const row = world.tables.clouds.need(world.controller.cloud);
      world.tables.clouds.update(row, { settings: { ...settings, identity }, facts: { ...row.facts, identity } });
      startEpoch(world, { epoch, number }, at);
    });
    // Its machines may have learnt a later authority since.
    writeDurably(join(folder.path("socketFolder"), restoredAuthoritiesFile), world.controller.caCert, 0o644);
    swapIn(job, `replaced-${world.controller.epoch}`);
    return world;
  });

  reporter.step(`Starting controller "${name}" from the backup`);
  folder.saveManifest({ ...manifest, parked: false });
  const port = await ensureDaemon(folder, reporter);
  files.saveController(name, { ...recordOf({ folder, manifest }, port), ...backup.account });
  const listenPort = folder.daemonState()?.listenPort;
  const hasMoved = listenAddress && listenPort && listenPort !== earlierPort;
  return { world, addresses: hasMoved ? [hostPort(listenAddress, listenPort)] : [] };
}

/** Without the old database, only these tell that an earlier restore had this very second, or a clock that was ahead. */
function epochsKeptIn(root: string): number[] {
  return readdirSync(root).map((name) => Number(/^replaced-(\d{1,15})$/.exec(name)?.[1] ?? 0));
}

function settingsHere({ files, backup, folder }: RestoreJob): Strings {
  const { settings } = backup.manifest.cloud;
  const was = readSettings(settings);
  if (was.folder === folder.path("machines")) return settings;
  const old = dirname(was.folder);
  if (existsSync(was.folder) || existsSync(join(old, controllerFiles.manifest))) {
    throw new GrigriError("conflict", `the old controller, or its machines, are still in ${old}`, {
      hint: `a local controller is restored where its machines are: set GRIGRI_DATA=${dirname(dirname(old))}`,
    });
  }
  const here = { folder: folder.path("machines"), socketFolder: folder.path("socketFolder") };
  return localSettings({ ...was, ...here, hide: [resolve(files.folder)] });
}

/** The database leaves first and arrives last, so that no daemon can start on a mixture. */
function swapIn({ folder, copy, reporter }: RestoreJob, kept: string): void {
  const move = (from: string, to: string, names: readonly string[]): void => {
    mkdirSync(to, { recursive: true, mode: 0o700 });
    for (const name of names) if (existsSync(join(from, name))) renameSync(join(from, name), join(to, name));
    flush(to);
  };
  // Under one name until all is there, so that a killed run does not part a database from its log.
  const aside = join(folder.root, "replaced");
  for (const member of folder.allMembers().slice(1)) rmSync(member.path("socket"), { force: true });
  const old = [
    ...[databaseUrl, moveFile, controllerFiles.member, controllerFiles.members, controllerFiles.replacedDatabase],
    database,
    `${database}-wal`,
    `${database}-shm`,
    certificates,
    vaultKey,
    controllerFiles.release,
    ...keptFolders,
  ];
  if (existsSync(aside) || old.some((name) => existsSync(join(folder.root, name)))) {
    move(folder.root, aside, old);
    renameSync(aside, join(folder.root, kept));
    reporter.step(`The old controller's database and keys are kept in ${join(folder.root, kept)}`);
  }
  for (const name of keptFolders)
    move(join(copy.root, name), join(folder.root, name), readdirSync(join(copy.root, name)));
  // A note that is there may list clouds that came into use since the backup.
  move(copy.root, folder.root, [certificates, vaultKey, ...(existsSync(folder.path("places")) ? [] : [places])]);
  move(copy.root, folder.root, [moveFile, database, databaseUrl]);
}
