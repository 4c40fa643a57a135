import * as z from "zod";
import type { Bundle } from "../charm/bundle.ts";
import { deployment, howMany, networks, sha256, text } from "./fields.ts";
import type { Changed } from "./results.ts";

const bundle: z.ZodType<Bundle, Bundle> = z.object({
  applications: z.array(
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
      exposedEndpoints: z.record(text, networks).optional(),
      storage: z.record(text, text).optional(),
      trust: z.boolean().optional(),
      bindings: z.record(text, text).optional(),
    }),
  ),
  machines: z.array(z.object({ at: text, id: text, base: text.optional(), constraints: text })),
  relations: z.array(z.object({ at: text, ends: z.tuple([text, text]) })),
});

export const bundleCalls = {
  "deploy-bundle": z.object({
    ...deployment,
    bundle,
    /** By each `charm` in the bundle. */ charms: z.record(text, sha256),
  }),
};

export interface BundleResults {
  "deploy-bundle": Changed;
}
