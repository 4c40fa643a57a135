/** What `destroy-controller` and `kill-controller` share: finding the controller, and recording how far they have got. */
import { existsSync } from "node:fs";
import { GrigriError, hasCode } from "../base/errors.ts";
import { Connection } from "../client/connection.ts";
import type { ControllerRecord } from "../client/files.ts";
import { isDismantling, type Manifest } from "../host/controller-folder.ts";
import { dismantle, type Removal, type RemovalRequest, sweepPlaces, trustNotes } from "./dismantle.ts";
import { exclusively } from "./exclusive.ts";
import { controllerKinds, findKept, folderFor, isControllerName, type KeptController, kindOf } from "./folder.ts";
import { journalForeign } from "./hosted/folder.ts";
import { reachOthers } from "./places.ts";

/** How the attempt to have the controller remove its own models ended. */
export type Outcome = Pick<Manifest, "notes" | "abandoned"> & { readonly stage: "emptied" | "killed" };

/** Has `empty` deal with the controller, unless an earlier command got past that, and then dismantles it. */
export async function removeController(
  request: RemovalRequest,
  empty: (kept: KeptController) => Promise<Outcome>,
): Promise<Removal> {
  const { files, name, reporter } = request;
  const kept = findKept(files, name);
  if (!kept) return removeUnkept(request, () => removeController(request, empty));
  const { folder, manifest } = kept;
  // One that the client files never listed has no models, and may not even be able to start.
  const neverUsed = manifest.stage === "bootstrapping" && !files.controller(name);
  const outcome: Outcome = neverUsed || isDismantling(manifest) ? { stage: "emptied", notes: [] } : await empty(kept);
  return exclusively(folder, reporter, async () => {
    const latest = folder.manifest();
    if (latest?.uuid !== manifest.uuid) return { notes: outcome.notes, abandoned: outcome.abandoned ?? [] };
    // A bootstrap that held the lock until now may have finished.
    if (neverUsed && files.controller(name)) {
      throw new GrigriError("conflict", `the bootstrap of controller "${name}" has just finished`, {
        hint: "run this command again",
      });
    }
    reporter.step(`Removing controller "${name}"`);
    return dismantle({ folder, manifest: isDismantling(latest) ? latest : { ...latest, ...outcome } }, request);
  });
}

/** Runs `work` on the manifest, or rejects as `cancelled` if another command has begun to dismantle the controller. */
export function withManifest<T>(
  { folder, manifest }: KeptController,
  { name, reporter }: RemovalRequest,
  work: (latest: Manifest) => Promise<T>,
): Promise<T> {
  return exclusively(folder, reporter, () => {
    const latest = folder.manifest();
    if (latest?.uuid === manifest.uuid && !isDismantling(latest)) return work(latest);
    throw new GrigriError("cancelled", `another command has emptied controller "${name}"`);
  });
}

/** This client has no folder for it: another bootstrapped it, or the folder was deleted. */
async function removeUnkept(request: RemovalRequest, again: () => Promise<Removal>): Promise<Removal> {
  const { files, name, abandon, reporter } = request;
  await removeBareFolders(request);
  const record = files.controller(name);
  if (!record) throw new GrigriError("not-found", `controller "${name}" not found`);
  const unchecked = [];
  if (kindOf(record) === "hosted") {
    const failure = await journalForeign(files, name, record, reporter).then(
      () => undefined,
      (error: Error) => error,
    );
    if (!failure) return again();
    if (!abandon) throw failure;
    unchecked.push({ subject: `controller "${name}"`, reason: failure.message });
  }
  if (await answers(record, name)) {
    throw new GrigriError("unsupported", `cannot remove controller "${name}": its files are not in ${files.folder}`, {
      hint: "run this command with the client that bootstrapped it",
    });
  }
  const others = await reachOthers(files, name, [], undefined);
  const swept = await sweepPlaces(record.uuid, { ...others, unchecked: [...unchecked, ...others.unchecked] }, request);
  files.removeController(name);
  const note = `controller "${name}" had no folder in ${files.folder} and did not answer; its entry was removed`;
  return { ...swept, notes: [...swept.notes, ...trustNotes(others.places), note] };
}

/** A command that was killed before it wrote the manifest, or just after it deleted it, leaves a folder of locks. */
async function removeBareFolders({ files, name, reporter }: RemovalRequest): Promise<void> {
  for (const kind of isControllerName(name) ? controllerKinds : []) {
    const folder = folderFor(files, name, kind);
    if (existsSync(folder.root)) await exclusively(folder, reporter, async () => {});
  }
}

/** A refusal is an answer too. */
export async function answers(record: ControllerRecord, name: string): Promise<boolean> {
  try {
    await new Connection(record, name).call("controller", {});
    return true;
  } catch (error) {
    return !hasCode(error, "unreachable");
  }
}
