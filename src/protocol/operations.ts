/** The parameters of each call and stream. Clients import only the types, so they do not load the schemas. */
import * as z from "zod";
import { logLevels } from "../base/log.ts";
import type { Bundle } from "../charm/bundle.ts";
import { limits } from "./wire.ts";

const text = z.string().max(4096);
const names = z.array(text).max(limits.unitsPerCall);
/** A name, `owner/name` or UUID. */
const model = text;
const sha256 = z.string().regex(/^[0-9a-f]{64}$/);
const howMany = z.int().min(0).max(limits.unitsPerCall);
const flag = z.boolean().default(false);
/** Values are text, read by the controller as the type that each key has. */
const settings = z.record(text, z.string()).default({});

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
    }),
  ),
  machines: z.array(z.object({ at: text, id: text, base: text.optional(), constraints: text })),
  relations: z.array(z.object({ at: text, ends: z.tuple([text, text]) })),
});

const deployment = {
  model,
  /** Accept a base that the charm does not list. */
  force: flag,
  /** The user agrees to run the charms on a cloud without isolation. Otherwise that fails as `consent-required`. */
  allowUnisolated: flag,
};

const teardown = {
  /** Skip hooks and waiting, but not the clean-up. */
  force: flag,
  /** How long a failing or hanging hook may hold things up. */
  graceMs: z.int().min(0).optional(),
};

export const callParams = {
  controller: z.object({}),
  "destroy-controller": z.object({ ...teardown, destroyAllModels: flag }),
  models: z.object({}),
  "show-model": z.object({ model }),
  "add-model": z.object({ name: text, cloud: text.optional(), config: settings }),
  "destroy-model": z.object({ model, ...teardown }),
  "model-config": z.object({ model }),
  "set-model-config": z.object({ model, set: settings, reset: names.default([]) }),
  status: z.object({ model, /** Applications, units or machines; `*` matches any text. */ only: names.default([]) }),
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
  }),
  "deploy-bundle": z.object({
    ...deployment,
    bundle,
    /** By each `charm` in the bundle. */ charms: z.record(text, sha256),
  }),
  config: z.object({ model, application: text }),
  "set-config": z.object({ model, application: text, set: settings, reset: names.default([]) }),
  expose: z.object({ model, application: text }),
  unexpose: z.object({ model, application: text }),
  "remove-application": z.object({ model, applications: names, force: flag, dryRun: flag }),
  "add-unit": z.object({ model, application: text, units: howMany.default(1), to: names.default([]) }),
  "remove-unit": z.object({ model, units: names, force: flag, dryRun: flag }),
  resolved: z.object({ model, units: names.default([]), all: flag, retry: z.boolean().default(true) }),
  integrate: z.object({ model, ends: z.tuple([text, text]) }),
  "remove-relation": z.object({ model, relation: z.union([z.int(), z.tuple([text, text])]), force: flag }),
  "add-machine": z.object({ model, count: howMany.default(1), base: text.optional(), constraints: text.default("") }),
  "remove-machine": z.object({ model, machines: names, force: flag, dryRun: flag }),
};

export const streamParams = {
  /** The status now, and again after each change. Never ends. */
  "watch-status": callParams.status,
  /** Ends after a `settled` or `failed` event. The caller keeps the time-out. */
  wait: z.object({ model, /** Every unit's workload must also be in one of these. */ statuses: names.default([]) }),
  /** Follows `destroy-model` (give the UUID) or, with no model, `destroy-controller`. Ends after a `done` event. */
  "watch-removal": z.object({ model: model.optional() }),
  "debug-log": z.object({
    model,
    /** Start this many lines from the end, or with null, at the beginning. */
    backlog: z.int().min(0).nullable().default(10),
    follow: flag,
    level: z.enum(logLevels).optional(),
  }),
};

export type Call = keyof typeof callParams;
export type Stream = keyof typeof streamParams;
export type CallParams<C extends Call> = z.input<(typeof callParams)[C]>;
export type StreamParams<S extends Stream> = z.input<(typeof streamParams)[S]>;
