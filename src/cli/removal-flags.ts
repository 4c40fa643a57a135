import type { StorageChoice } from "../base/volumes.ts";
import { type FlagValues, refuseTogether, toggle, usageError } from "./flags.ts";

const forceFlags = {
  force: toggle("Skip hooks and waiting, but not the clean-up"),
  "no-wait": toggle("With --force: do not wait for any step"),
};

export const removeFlags = {
  ...forceFlags,
  "dry-run": toggle("Print what would be removed, and change nothing"),
  "no-prompt": toggle("Do not ask first (this command never does)"),
};

export const removeUnitsFlags = { ...removeFlags, "destroy-storage": toggle("Also delete their volumes") };

export const doomFlags = {
  "no-prompt": toggle("Do not ask for the name to be typed"),
  "dry-run": toggle("List what would go, in order, and change nothing"),
  "destroy-storage": toggle("Delete the volumes, with their data"),
  "release-storage": toggle("Leave the volumes on the cloud, as yours"),
  abandon: toggle("A cloud is gone for good: drop the records, and save a list of what may be left"),
};

export const destroyFlags = { ...doomFlags, ...forceFlags };

interface Forcing {
  readonly force: boolean;
  readonly "no-wait": boolean;
}

export function readForce(flags: Forcing): boolean {
  if (flags["no-wait"] && !flags.force) throw usageError("--no-wait needs --force");
  return flags.force;
}

export function readStorageChoice(flags: FlagValues<typeof doomFlags>): StorageChoice | undefined {
  refuseTogether(flags, ["destroy-storage", "release-storage"]);
  return flags["destroy-storage"] ? "destroy" : flags["release-storage"] ? "release" : undefined;
}

export function readTeardown(
  flags: FlagValues<typeof destroyFlags>,
  timeoutMs: number | undefined,
): { force: boolean; graceMs: number | undefined; abandon: boolean; storage: StorageChoice | undefined } {
  const storage = readStorageChoice(flags);
  return { force: readForce(flags), graceMs: flags["no-wait"] ? 0 : timeoutMs, abandon: flags.abandon, storage };
}
