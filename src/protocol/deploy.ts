import * as z from "zod";
import type { BaseTarget } from "../charm/base.ts";
import type { Origin } from "../charm/origin.ts";
import { bindings, deployment, flag, howMany, model, names, settings, sha256, text } from "./fields.ts";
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
    /** Changes nothing, and needs neither consent nor the resources' content. */
    dryRun: flag,
  }),
  /** Where a deploy's first unit would go, from which a client chooses among the store's builds. */
  "deploy-target": z.object({ model, to: names.default([]), constraints: text.default("") }),
};

export interface DeployResults {
  deploy: Changed;
  /** `base` is that of the machine that the unit is placed on, if that exists. */
  "deploy-target": Omit<BaseTarget, "force"> & { readonly base?: string | undefined };
}
