import * as z from "zod";
import type { CharmDefinition } from "../charm/definition.ts";
import type { Origin } from "../charm/origin.ts";
import type { ListedEntry } from "../charm/refresh-rules.ts";
import { origin } from "./deploy.ts";
import { bindings, flag, model, settings, sha256, text } from "./fields.ts";
import { type ResourceContents, suppliedResources } from "./resources.ts";
import type { Changed } from "./results.ts";

const batch = z.number().int().min(1).max(100_000);
const timeoutMs = z
  .number()
  .int()
  .min(1000)
  .max(500 * 3_600_000);
/** Absent if all units are to move at once. */
const pace = z.object({ batch, timeoutMs }).optional();

export const refreshCalls = {
  refresh: z.object({
    model,
    application: text,
    /** Uploaded beforehand. */
    charm: sha256,
    /** Absent for a local charm. */
    origin: origin.optional(),
    /** The charm may have another name. */
    switch: flag,
    /** Run `upgrade-charm` even if the charm is the one that the application has. */
    again: flag,
    /** A local charm keeps the revision that `add-charm` gave it. */
    keepRevision: flag,
    base: text.optional(),
    config: settings,
    /** A directive for each store. */
    storage: settings,
    bindings,
    resources: suppliedResources,
    /** Left as it is if absent. */
    trust: z.boolean().optional(),
    force: flag,
    forceBase: flag,
    forceUnits: flag,
    allowUnisolated: flag,
    pace,
  }),
  "rollback-refresh": z.object({ model, application: text, pace }),
  /** With `force`, it goes on without the units that are not well. */
  "resume-refresh": z.object({
    model,
    application: text,
    batch: batch.optional(),
    timeoutMs: timeoutMs.optional(),
    force: flag,
  }),
  "application-charm": z.object({ model, application: text }),
  /** What a patch for the application is to be made over. */
  "charm-entries": z.object({ model, application: text }),
};

/** What a client must know to choose an application's next charm. */
export interface ApplicationCharm {
  readonly sha256: string;
  readonly definition: CharmDefinition;
  readonly origin: Origin | null;
  readonly base: string;
  readonly architecture: string;
  readonly resources: ResourceContents;
}

export interface RefreshResults {
  refresh: Changed;
  "rollback-refresh": Changed;
  "resume-refresh": Changed;
  "application-charm": ApplicationCharm;
  "charm-entries": Readonly<{ sha256: string; entries: readonly ListedEntry[] }>;
}
