import { refuseTogether, toggle, usageError } from "./flags.ts";

export const forceFlags = {
  force: toggle("Skip hooks and waiting, but not the clean-up"),
  "no-wait": toggle("With --force: do not wait for any step"),
};

const destroyStorage = { "destroy-storage": toggle("Destroy attached storage (there never is any)") };

export const removeFlags = {
  ...forceFlags,
  "dry-run": toggle("Print what would be removed, and change nothing"),
  "no-prompt": toggle("Do not ask first (this command never does)"),
};

export const removeUnitsFlags = { ...removeFlags, ...destroyStorage };

export const destroyFlags = {
  "no-prompt": toggle("Do not ask for the name to be typed"),
  ...forceFlags,
  ...destroyStorage,
  "release-storage": toggle("Keep attached storage (there never is any)"),
};

interface Forcing {
  readonly force: boolean;
  readonly "no-wait": boolean;
}

export function readForce(flags: Forcing): boolean {
  if (flags["no-wait"] && !flags.force) throw usageError("--no-wait needs --force");
  return flags.force;
}

export function readTeardown(
  flags: Forcing & { readonly "destroy-storage": boolean; readonly "release-storage": boolean },
  timeoutMs: number | undefined,
): { force: boolean; graceMs: number | undefined } {
  refuseTogether(flags, ["destroy-storage", "release-storage"]);
  return { force: readForce(flags), graceMs: flags["no-wait"] ? 0 : timeoutMs };
}
