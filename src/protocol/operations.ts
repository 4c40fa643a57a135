/** The parameters of each call and stream. Clients import only the types, so they do not load the schemas. */

import * as z from "zod";
import type { CloudDefinition } from "../base/cloud-definition.ts";
import { logLevels } from "../base/log.ts";
import { filterLimits } from "../base/log-filter.ts";
import { accessCalls } from "./access.ts";
import { authorityCalls } from "./authority.ts";
import { backupCalls, backupStreams } from "./backups.ts";
import { bundleCalls } from "./bundles.ts";
import { charmhubCalls } from "./charmhub.ts";
import { mapOf } from "./collections.ts";
import { contentCalls, contentStreams } from "./contents.ts";
import { visitCalls } from "./dashboard.ts";
import { databaseCalls } from "./database.ts";
import { deployCalls } from "./deploy.ts";
import { bindings, flag, howMany, model, names, networks, settings, text } from "./fields.ts";
import { healthCalls } from "./health.ts";
import { historyCalls } from "./history.ts";
import { memberCalls } from "./members.ts";
import { refreshCalls } from "./refresh.ts";
import { resourceCalls } from "./resources.ts";
import { secretCalls } from "./secrets.ts";
import { showCalls } from "./show.ts";
import { taskCalls, taskStreams } from "./tasks.ts";
import { upgradeCalls } from "./upgrade.ts";

const logPatterns = z.array(z.string().min(1).max(filterLimits.length)).max(filterLimits.patterns).default([]);

const cloudDefinition: z.ZodType<CloudDefinition, CloudDefinition> = z.object({
  type: text,
  description: text.optional(),
  authTypes: names,
  endpoint: text,
  regions: z.array(z.object({ name: text, endpoint: text })).max(1000),
  config: mapOf(text, text),
  caCertificates: z.array(z.string().max(65_536)).max(100),
});

const teardown = {
  /** Skip hooks and waiting, but not the clean-up. */
  force: flag,
  /** How long a failing or hanging hook may hold things up. */
  graceMs: z.int().min(0).optional(),
  /** The cloud is gone for good: drop the records at once, and list in the report what was never confirmed gone. */
  abandon: flag,
  /** What becomes of volumes. Where there are any, leaving this out fails as `has-storage`. */
  storage: z.enum(["destroy", "release"]).optional(),
};

const defaultsScope = { cloud: text.optional(), region: text.optional() };

export const callParams = {
  ...healthCalls,
  ...historyCalls,
  ...upgradeCalls,
  ...memberCalls,
  ...authorityCalls,
  ...backupCalls,
  ...databaseCalls,
  ...accessCalls,
  ...visitCalls,
  ...showCalls,
  ...refreshCalls,
  ...resourceCalls,
  ...secretCalls,
  ...taskCalls,
  ...bundleCalls,
  ...deployCalls,
  ...contentCalls,
  ...charmhubCalls,
  controller: z.object({}),
  "destroy-controller": z.object({ ...teardown, destroyAllModels: flag }),
  models: z.object({}),
  "show-model": z.object({ model }),
  "add-model": z.object({
    name: text,
    /** By default, the caller. */
    owner: text.optional(),
    /** `cloud` or `cloud/region`, known to the controller. */ cloud: text.optional(),
    credential: text.optional(),
    config: settings,
    /** The user's own. They join those of the defaults, unless `config` has `authorized-keys`. */
    ownKeys: z.string().default(""),
  }),
  /** The cloud may be left out if the controller has only one. */
  "model-defaults": z.object(defaultsScope),
  "set-model-defaults": z.object({ ...defaultsScope, set: settings, reset: names.default([]) }),
  /** The target is a machine, a unit or `APP/leader`. Without `proxy`, the model's `proxy-ssh` decides. */
  "ssh-route": z.object({ model, target: text, proxy: z.boolean().optional() }),
  "ssh-keys": z.object({ model }),
  "add-ssh-keys": z.object({ model, keys: z.array(z.string()) }),
  /** By fingerprint or comment. */
  "remove-ssh-keys": z.object({ model, keys: names }),
  /** With no application, the model's. */
  constraints: z.object({ model, application: text.optional() }),
  "set-constraints": z.object({ model, application: text.optional(), constraints: text }),
  clouds: z.object({}),
  /** Adds a cloud, or with `replace` updates it and the models on it, provided that they stay in the same place. */
  "put-cloud": z.object({ name: text, definition: cloudDefinition, replace: flag }),
  "remove-cloud": z.object({ name: text }),
  /** Likewise. A new value for a credential in use is tried first, unless forced. */
  "put-credential": z.object({
    cloud: text,
    name: text,
    value: mapOf(text, z.string().max(65_536)),
    replace: flag,
    force: flag,
  }),
  "remove-credential": z.object({ cloud: text, name: text }),
  /** A machine, unit or application; or with no entity, the model. */
  why: z.object({ model, entity: text.optional() }),
  /** Reads every cloud afresh, and compares it with the ledger. */
  /** These two take the names of instances that `doctor` found. */
  adopt: z.object({ instances: names }),
  harvest: z.object({ instances: names }),
  "retry-provisioning": z.object({ model, machines: names.default([]), all: flag }),
  "replace-machine": z.object({ model, machine: text, /** Even though its agent is connected. */ force: flag }),
  "destroy-model": z.object({ model, ...teardown }),
  "model-config": z.object({ model }),
  /** With `freeform`, a key that is not a setting is kept for other tools to read, as Juju does. */
  "set-model-config": z.object({ model, set: settings, reset: names.default([]), freeform: flag }),
  status: z.object({ model, /** Applications, units or machines; `*` matches any text. */ only: names.default([]) }),
  config: z.object({ model, application: text }),
  "set-config": z.object({ model, application: text, set: settings, reset: names.default([]) }),
  /** With no endpoints, all of them. With no networks, to anyone. */
  expose: z.object({
    model,
    application: text,
    endpoints: names.default([]),
    cidrs: networks.default([]),
    dryRun: flag,
  }),
  unexpose: z.object({ model, application: text, endpoints: names.default([]) }),
  trust: z.object({ model, application: text, trusted: z.boolean().default(true), dryRun: flag }),
  /** Reads the cloud afresh. */
  firewall: z.object({ model }),
  "firewall-history": z.object({ model }),
  /** With no ids, all of it. */
  storage: z.object({ model, ids: names.default([]) }),
  /** An empty directive adds one instance, on the application's terms. */
  "add-storage": z.object({ model, unit: text, storage: settings }),
  "attach-storage": z.object({ model, unit: text, ids: names }),
  "detach-storage": z.object({
    model,
    ids: names,
    /** Only if it is on this unit. */
    unit: text.optional(),
    /** Skip the hook, and the charm's minimum. */ force: flag,
  }),
  "remove-storage": z.object({
    model,
    ids: names,
    /** Even though it is attached. On storage that is already leaving its unit, it skips the hook. */
    force: flag,
    /** Otherwise its volume is released. */
    destroy: z.boolean().default(true),
  }),
  /** `source` is the cloud's id of a volume, and `store` a charm's name for the storage that it is to be. */
  "import-filesystem": z.object({ model, pool: text, source: text, store: text }),
  "storage-pools": z.object({ model }),
  "create-storage-pool": z.object({ model, name: text, provider: text, attributes: mapOf(text, text).default({}) }),
  /** Replaces all of its attributes. */
  "update-storage-pool": z.object({
    model,
    name: text,
    /** Refused unless it is the pool's. */
    provider: text.optional(),
    attributes: mapOf(text, text).default({}),
  }),
  "remove-storage-pool": z.object({ model, name: text }),
  "remove-application": z.object({ model, applications: names, force: flag, dryRun: flag, destroyStorage: flag }),
  "add-unit": z.object({
    model,
    application: text,
    units: howMany.default(1),
    to: names.default([]),
    attachStorage: names.default([]),
  }),
  "remove-unit": z.object({ model, units: names, force: flag, dryRun: flag, destroyStorage: flag }),
  resolved: z.object({ model, units: names.default([]), all: flag, retry: z.boolean().default(true) }),
  integrate: z.object({ model, ends: z.tuple([text, text]) }),
  "remove-relation": z.object({
    model,
    relation: z.union([z.int(), z.tuple([text, text])]),
    force: flag,
    dryRun: flag,
  }),
  "add-machine": z.object({
    model,
    count: howMany.default(1),
    base: text.optional(),
    constraints: text.default(""),
    /** `lxd`, `lxd:MACHINE`, `zone=NAME`, or on a cloud that names its machines, a host name. */
    placement: text.optional(),
    /** How many spare disks a Juju client asked for. None is made, and the model's history says so. */
    disks: howMany.default(0),
  }),
  /** Enters a host that the caller reaches over SSH, at `destination`. The caller then runs the script there, as root. */
  "add-host": z.object({ model, destination: text, base: text, architecture: text }),
  spaces: z.object({ model }),
  "reload-spaces": z.object({ model }),
  /** With `force`, even though a machine has no address in a space. */
  bind: z.object({ model, application: text, bindings, force: flag }),
  "remove-machine": z.object({ model, machines: names, force: flag, keepInstance: flag, dryRun: flag }),
};

export const streamParams = {
  ...backupStreams,

  ...taskStreams,
  ...contentStreams,
  /** The status now, and again after each change. Never ends. */
  "watch-status": callParams.status,
  /** Ends after a `settled` or `failed` event. The caller keeps the time-out. */
  wait: z.object({ model, /** Every unit's workload must also be in one of these. */ statuses: names.default([]) }),
  /** Follows `destroy-model` (give the UUID) or, with no model, `destroy-controller`. Ends after a `done` event. */
  "watch-removal": z.object({ model: model.optional() }),
  "debug-log": z.object({
    /** With null, all models. */
    model: model.nullable(),
    /** Start this many lines from the end, or with null, at the beginning. */
    backlog: z.int().min(0).nullable().default(10),
    follow: flag,
    level: z.enum(logLevels).optional(),
    since: z.number().optional(),
    until: z.number().optional(),
    include: logPatterns,
    exclude: logPatterns,
    includeModules: logPatterns,
    excludeModules: logPatterns,
    includeLabels: logPatterns,
    excludeLabels: logPatterns,
  }),
};

export type Call = keyof typeof callParams;
export type Stream = keyof typeof streamParams;
export type CallParams<C extends Call> = z.input<(typeof callParams)[C]>;
export type StreamParams<S extends Stream> = z.input<(typeof streamParams)[S]>;
