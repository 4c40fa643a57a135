import * as z from "zod";
import type { BaseTarget } from "../charm/base.ts";
import type { Bundle } from "../charm/bundle.ts";
import type { BundleChange, BundleDiff, ExportedBundle } from "../charm/bundle-plan.ts";
import type { CharmDefinition } from "../charm/definition.ts";
import type { Origin } from "../charm/origin.ts";
import { charmDefinition } from "./charm-definition.ts";
import { listOf, mapOf } from "./collections.ts";
import { origin } from "./deploy.ts";
import { deployment, flag, howMany, model, networks, sha256, text } from "./fields.ts";
import { type ResourceContents, suppliedResources } from "./resources.ts";
import type { Changed } from "./results.ts";

const annotations = mapOf(text, z.string()).optional();

const bundle: z.ZodType<Bundle, Bundle> = z.object({
  applications: listOf(
    z.object({
      at: text,
      name: text,
      charm: text,
      units: howMany,
      to: z.array(
        z.object({
          at: text,
          container: text.optional(),
          target: z.discriminatedUnion("kind", [
            z.object({ kind: z.literal("new") }),
            z.object({ kind: z.literal("machine"), id: text }),
            z.object({ kind: z.literal("unit"), application: text, unit: howMany.optional() }),
          ]),
        }),
      ),
      base: text.optional(),
      constraints: text,
      options: z.array(z.object({ at: text, name: text, value: z.string() })),
      expose: z.boolean(),
      exposedEndpoints: mapOf(text, networks).optional(),
      storage: mapOf(text, text).optional(),
      trust: z.boolean().optional(),
      bindings: mapOf(text, text).optional(),
      channel: text.optional(),
      revision: z.int().min(0).optional(),
      resources: mapOf(text, z.union([z.int().min(0), text])).optional(),
      annotations,
    }),
  ),
  machines: z.array(z.object({ at: text, id: text, base: text.optional(), constraints: text, annotations })),
  relations: z.array(z.object({ at: text, ends: z.tuple([text, text]) })),
});

const machines = z.object({ existing: z.boolean(), pairs: mapOf(text, text) }).default({ existing: false, pairs: {} });

const desired = {
  ...deployment,
  bundle,
  /** By application. */
  charms: mapOf(text, z.object({ sha256, origin: origin.nullable().default(null), resources: suppliedResources })),
  machines,
  prune: flag,
  /** The volumes of the units that are pruned go too. */
  destroyStorage: flag,
};

export const bundleCalls = {
  "deployed-charms": z.object({ model }),
  /** It needs nothing uploaded: `definitions` has, by hash, each charm that the model lacks. */
  "plan-bundle": z.object({ ...desired, definitions: mapOf(sha256, charmDefinition).default({}) }),
  /** With `plan`, it refuses unless that is still the id of what it would do. */
  "deploy-bundle": z.object({ ...desired, plan: text.optional() }),
  /** `names` has the name of each application's charm, where the bundle gives a path. */
  "diff-bundle": z.object({ model, bundle, names: mapOf(text, text), machines, annotations: flag }),
  "export-bundle": z.object({ model, charmDefaults: flag, series: flag }),
};

export interface DeployedCharms {
  readonly target: BaseTarget;
  /** By hash. */
  readonly charms: Readonly<Record<string, { revision: number; definition: CharmDefinition }>>;
  readonly applications: Readonly<
    Record<string, { sha256: string; origin: Origin | null; base: string; resources: ResourceContents }>
  >;
}

export interface BundlePlan {
  /** The same only for the same changes to the same model. */
  readonly id: string;
  readonly changes: readonly BundleChange[];
  /** How many things and settings only pruning changes, whether or not this plan prunes. */
  readonly prunable: number;
  readonly warnings: readonly string[];
}

export interface BundleResults {
  "deployed-charms": DeployedCharms;
  "plan-bundle": BundlePlan;
  "deploy-bundle": Changed;
  "diff-bundle": BundleDiff;
  "export-bundle": ExportedBundle;
}
