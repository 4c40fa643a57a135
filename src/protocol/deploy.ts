import * as z from "zod";
import type { Origin } from "../charm/origin.ts";
import { bindings, deployment, howMany, names, settings, sha256, text } from "./fields.ts";
import { suppliedResources } from "./resources.ts";
import type { Changed } from "./results.ts";

export const origin: z.ZodType<Origin, Origin> = z.object({
  name: text,
  id: text,
  channel: text,
  revision: z.int().min(0),
  architecture: text,
  base: text.optional(),
});

export const deployCalls = {
  deploy: z.object({
    ...deployment,
    /** Uploaded beforehand. */
    charm: sha256,
    application: text.optional(),
    units: howMany.default(1),
    to: names.default([]),
    config: settings,
    constraints: text.default(""),
    base: text.optional(),
    /** A directive for each store. */
    storage: settings,
    /** Ids, for the one new unit. */
    attachStorage: names.default([]),
    bindings,
    origin: origin.optional(),
    resources: suppliedResources,
  }),
};

export interface DeployResults {
  deploy: Changed;
}
