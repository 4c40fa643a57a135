import * as z from "zod";
import { flag } from "./fields.ts";

export const backupCalls = {
  /** Lets removals go ahead again. */
  "accept-restore": z.strictObject({ dryRun: flag }),
};

export const backupStreams = {
  /** The controller's files, as the entries of a backup. */
  "create-backup": z.strictObject({}),
};

/** `models` names those that were waiting. */
export type BackupResults = { "accept-restore": { readonly models: readonly string[] } };
export type BackupEvents = { "create-backup": { readonly base64: string } };
