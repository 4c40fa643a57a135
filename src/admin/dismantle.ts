/** The end of every teardown: stop the controller, sweep its clouds by tag, and only then forget it. */

import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Place } from "../base/cloud-definition.ts";
import { describeError, GrigriError } from "../base/errors.ts";
import type { StorageChoice } from "../base/volumes.ts";
import type { ClientFiles } from "../client/files.ts";
import { Inventory } from "../clouds/local/inventory.ts";
import { openCloud } from "../clouds/registry.ts";
import { refuseIfVolumes, sweep } from "../engine/sweep.ts";
import { controllerFiles, lockFiles, parsePlacesNote } from "../host/controller-folder.ts";
import { systemClock, systemRandom } from "../host/system.ts";
import { mayHaveMade } from "../model/models.ts";
import type { Unmet } from "../protocol/results.ts";
import { dropTables } from "./database.ts";
import { type KeptController, kindOf } from "./folder.ts";
import { controllerInstances } from "./hosted/instance.ts";
import { withDaemonStopped } from "./local/daemon.ts";
import { attempt, distinctPlaces, type Reached, reachOthers, reachPinned } from "./places.ts";
import type { Reporter } from "./reporter.ts";

export interface RemovalRequest {
  readonly files: ClientFiles;
  readonly name: string;
  /** Forget the controller even though something is left, or cannot be checked. */
  readonly abandon?: boolean | undefined;
  /** Without it, a removal that finds volumes rejects as `has-storage`. */
  readonly storage?: StorageChoice | undefined;
  readonly reporter: Reporter;
}

export interface Removal {
  /** The final report. */
  readonly notes: readonly string[];
  /** What was never confirmed gone. */
  readonly abandoned: readonly string[];
}

/** The manifest's stage is `emptied` or `killed`. The caller holds the admin lock, and repeats this if it fails. */
export async function dismantle(kept: KeptController, request: RemovalRequest): Promise<Removal> {
  const { folder, manifest } = kept;
  folder.saveManifest(manifest);
  const work = async (): Promise<Removal> => {
    const swept = await sweepAll(kept, request);
    const dropped = await dropTables(kept, request.abandon === true);
    const [notes, abandoned] = [
      [...swept.notes, ...dropped.notes],
      [...swept.abandoned, ...dropped.abandoned],
    ];
    // Local machines that the sweep has left are the user's copies, or were released to the user.
    const machines = new Inventory(folder.path("machines")).all();
    await forget(kept, request, machines.length > 0 ? [controllerFiles.machines] : []);
    return { notes: [...notes, ...machines.map((each) => `${each.name} stays in ${each.folder}`)], abandoned };
  };
  return kindOf(manifest.cloud) === "local" ? withDaemonStopped(folder, request.reporter, work) : work();
}

async function sweepAll(kept: KeptController, request: RemovalRequest): Promise<Removal> {
  const { folder, manifest } = kept;
  const { files, name } = request;
  const { cloud, credential, abandoned = [] } = manifest;
  const home = await attempt(cloud.name, cloud.settings.project, async () => {
    const place = await reachPinned(files, cloud, credential);
    if (kindOf(cloud) === "hosted") await silence(kept, place);
    return place;
  });
  const others = await reachOthers(files, name, folder.places(), cloud);
  // An emptied controller has itself seen its other clouds to the end, with credentials that we may not have.
  const isVouchedFor = manifest.stage === "emptied";
  const unchecked = [...("subject" in home ? [home] : []), ...(isVouchedFor ? [] : others.unchecked)];
  const places = [...("subject" in home ? [] : [home]), ...others.places];
  // It has also waited for all of its calls to land. That is not so of a bootstrap that never reached the client files.
  const isSettled = isVouchedFor && abandoned.length === 0 && files.controller(name)?.uuid === manifest.uuid;
  const swept = await sweepPlaces(manifest.uuid, { places, unchecked, isSettled, isEmptied: isVouchedFor }, request);
  const notes = [...manifest.notes, ...swept.notes, ...(isVouchedFor ? [] : trustNotes(places))];
  return { notes: [...new Set(notes)], abandoned: [...abandoned, ...swept.abandoned] };
}

/** Only the controller knew which charms were trusted. */
export function trustNotes(places: readonly Place[]): string[] {
  const clouds = new Set(places.flatMap(({ name, credential }) => (credential ? name : [])));
  return [...clouds].map((name) => `any charm that was trusted with the credential of cloud "${name}" ${mayHaveMade}`);
}

/** Rejects as `has-storage` if any of the controller's places holds its volumes. It only reads. */
export async function refuseIfStorage({ folder, manifest }: KeptController, request: RemovalRequest): Promise<void> {
  const { files, name } = request;
  const { uuid, cloud, credential } = manifest;
  let noted = folder.places();
  const home = await attempt(cloud.name, cloud.settings.project, async () => {
    const place = await reachPinned(files, cloud, credential);
    const instances = kindOf(cloud) === "hosted" ? await controllerInstances(openCloud(place), uuid) : [];
    for (const { note } of instances) if (note) noted = distinctPlaces([...noted, ...parsePlacesNote(note)]);
    return place;
  });
  const { places } = await reachOthers(files, name, noted, cloud);
  await refuseIfVolumes({ controller: uuid, places: "subject" in home ? places : [home, ...places], openCloud });
}

/** Stops a hosted controller, so that its note of places is final, and keeps that note for after the instance goes. */
async function silence({ folder, manifest }: KeptController, place: Place): Promise<void> {
  const cloud = openCloud(place);
  let instances = await controllerInstances(cloud, manifest.uuid);
  // One that has been emptied uses no new place.
  if (manifest.stage === "killed" && instances.length > 0) {
    // The sweep tries again, and reports it, if this fails.
    await Promise.allSettled(instances.map(({ id, mark }) => mark && cloud.stop({ id, mark })));
    instances = await controllerInstances(cloud, manifest.uuid);
  }
  // After a restore there are several, and each may know of a place that the others do not.
  const noted = instances.flatMap(({ note }) => (note ? parsePlacesNote(note) : []));
  if (noted.length > 0) folder.savePlaces(distinctPlaces([...folder.places(), ...noted]));
}

/** Rejects as `leftovers` unless every place is known to hold nothing of the controller's, or they are abandoned. */
export async function sweepPlaces(
  uuid: string,
  { places, unchecked, isSettled, isEmptied }: Reached & Readonly<{ isSettled?: boolean; isEmptied?: boolean }>,
  request: RemovalRequest,
): Promise<Removal> {
  const { name, abandon = false, storage, reporter } = request;
  const { leftovers, notes } = await sweep({
    ...{ controller: uuid, places, storage, isEmptied, clock: systemClock(), random: systemRandom },
    openCloud: (place) => Object.assign(openCloud(place), isSettled && { settleMs: 0 }),
    progress: (unmet) => reporter.progress({ unmet, total: unmet.length }),
    keepController: unchecked.length > 0 && !abandon,
  });
  const left = [...unchecked, ...leftovers];
  if (left.length === 0 || abandon) return { notes, abandoned: left.map((each) => problemOf(each).message) };
  for (const note of notes) reporter.warn(note);
  throw new GrigriError("leftovers", `cannot confirm that all of controller "${name}" is gone`, {
    problems: left.map(problemOf),
    hint: "put that right and run this command again; if a cloud is gone for good, add --abandon",
  });
}

export function problemOf({ subject, reason, next }: Unmet): { message: string; hint: string | undefined } {
  return { message: `${subject}: ${reason}`, hint: next };
}

/** The manifest goes last: while it is there, the next command knows what to finish. */
async function forget(
  { folder, manifest }: KeptController,
  { files, name }: RemovalRequest,
  keep: readonly string[],
): Promise<void> {
  const remove = (file: string): Promise<void> =>
    rm(join(folder.root, file), { recursive: true, force: true }).catch((cause) => {
      throw new GrigriError("leftovers", `cannot delete ${join(folder.root, file)}`, {
        cause,
        detail: describeError(cause),
        hint: "put that right, then run this command again",
      });
    });
  const spared = [controllerFiles.manifest, ...lockFiles, ...keep];
  for (const file of await readdir(folder.root)) if (!spared.includes(file)) await remove(file);
  if (files.controller(name)?.uuid === manifest.uuid) files.removeController(name);
  await remove(controllerFiles.manifest);
}
