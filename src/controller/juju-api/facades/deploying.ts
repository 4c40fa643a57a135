/** The methods of the Application facade that give an application a charm or its configuration. */
import * as z from "zod";
import { GrigriError } from "../../../base/errors.ts";
import { mapValues, type Strings, without } from "../../../base/records.ts";
import { Findings, quote } from "../../../charm/findings.ts";
import { parseTyped } from "../../../charm/options.ts";
import { findFileResource } from "../../../charm/resources.ts";
import { TreeReader } from "../../../charm/tree.ts";
import { readTree } from "../../../charm/yaml.ts";
import type { FetchedCharm } from "../../../protocol/charmhub.ts";
import { refuse } from "../errors.ts";
import { bulk, type Facade, method, told, type Visit } from "../facade.ts";
import * as p from "../params.ts";
import { suppliedBy } from "../pending-resources.ts";
import { wireBase } from "../shapes.ts";
import { type Asked, askedOrigin, isLocal, revision, wantedBy } from "../store-charms.ts";

type Settings = Readonly<{ options: Strings; trust: boolean | undefined; allowUnisolated: boolean }>;

/** Juju sends trust among a charm's options, and our consent to run without isolation travels the same way. */
export const grants = ["trust", "allow-unisolated"];

/** Each value as it is spelt, so that a bare `1.30` stays that. As elsewhere in this API, null stands for no value. */
function readSection(application: string, yaml: string): Strings {
  const findings = new Findings();
  const read = new TreeReader(findings);
  const section = read.map(readTree(yaml, "config-yaml", findings), "it").get(application);
  const entries = [...read.map(section?.value, "its settings")].flatMap(([name, { value }]) => {
    const text = read.text(value, quote(name));
    return text === undefined ? [] : [[name, text]];
  });
  findings.settle("cannot read config-yaml");
  if (!section) throw new GrigriError("invalid", `config-yaml has no settings for "${application}"`);
  return Object.fromEntries(entries);
}

function settingsOf(application: string, yaml: string, plain: Strings): Settings {
  const all: Strings = { ...(yaml.trim() ? readSection(application, yaml) : {}), ...plain };
  const isOn = (key: string): boolean | undefined =>
    all[key] === undefined ? undefined : parseTyped("boolean", key, all[key]) === true;
  return {
    options: without(all, grants),
    trust: isOn("trust"),
    allowUnisolated: isOn("allow-unisolated") ?? false,
  };
}

const deployment = p.struct({
  application: p.text,
  "charm-url": p.text,
  "charm-origin": askedOrigin,
  "num-units": p.whole,
  config: p.settings,
  "config-yaml": p.text,
  constraints: p.constraints,
  placement: p.list(p.placement),
  storage: p.map(p.directive),
  "attach-storage": p.texts,
  "endpoint-bindings": p.settings,
  resources: p.settings,
  devices: p.map(z.unknown()),
  force: p.flag,
});

const newCharm = p.struct({
  application: p.text,
  "charm-url": p.text,
  "charm-origin": askedOrigin,
  "config-settings": p.settings,
  "config-settings-yaml": p.text,
  "storage-constraints": p.map(p.directive),
  "endpoint-bindings": p.settings,
  "resource-ids": p.settings,
  force: p.flag,
  "force-base": p.flag,
  "force-units": p.flag,
});

const fromStore = p.struct({
  charmname: p.text,
  applicationname: p.text,
  channel: p.text,
  revision,
  base: p.base,
  "num-units": z.int().min(0).default(1),
  configyaml: p.text,
  cons: p.constraints,
  placement: p.list(p.placement),
  storage: p.map(p.directive),
  attachstorage: p.texts,
  "endpoint-bindings": p.settings,
  /** A revision, or a file that the client uploads afterwards. */
  resources: p.settings,
  devices: p.map(z.unknown()),
  trust: p.flag,
  force: p.flag,
  dryrun: p.flag,
});

type Supplied = Omit<FetchedCharm, "origin"> & Partial<Pick<FetchedCharm, "origin">>;

/** The charm at a URL, with the resources behind `ids`. One from the store brings its others too, but for `kept`. */
async function supply(visit: Visit, url: string, asked: Asked, ids: Strings, kept: string[] = []): Promise<Supplied> {
  const { files, inStore } = suppliedBy(visit, ids);
  if (isLocal(url)) {
    if (inStore.size > 0) refuse("a resource from the store for a local charm", "upload its file");
    return { ...(await visit.call("show-charm", { url })), resources: files };
  }
  const left = [...kept.filter((name) => !inStore.has(name)), ...Object.keys(files)].map((name) => [name, null]);
  const pinned = [...inStore].flatMap(([name, { revision }]) => (revision === undefined ? [] : [[name, revision]]));
  const resources = Object.fromEntries([...left, ...pinned]);
  const fetched = await visit.call("fetch-charm", { ...wantedBy(url, asked), resources });
  // python-libjuju's refresh announces a user's file as the store's, and never sends it.
  for (const { name, filename } of fetched.definition.resources) {
    const path = inStore.get(name)?.path;
    if (path && path !== filename) refuse(`a file for the store's resource "${name}"`, "attach it after the refresh");
  }
  return { ...fetched, resources: { ...fetched.resources, ...files } };
}

async function deployFromStore(visit: Visit, wanted: z.output<typeof fromStore>): Promise<object> {
  p.refuseGiven({ devices: wanted.devices }, "only Kubernetes has them");
  const { placement: to, cons: constraints, force, dryrun: dryRun } = wanted;
  const asked = wantedBy(wanted.charmname, wanted);
  const application = wanted.applicationname || asked.name;
  const { options, trust, allowUnisolated } = settingsOf(application, wanted.configyaml, {});
  const choices = mapValues(wanted.resources, (given) => (/^\d+$/.test(given) ? Number(given) : null));
  const { sha256, origin, definition, resources } = await visit.call("fetch-charm", {
    ...{ ...asked, to, constraints, force, resources: choices },
    // Where python-libjuju found the revision, if its user named no channel.
    channel: wanted.channel || (asked.revision === undefined ? undefined : "latest/stable"),
  });
  const uploads = Object.entries(wanted.resources)
    .filter(([name]) => choices[name] === null)
    .map(([name, file]) => ({ Name: name, Filename: file, Type: findFileResource(definition, name).type }));
  const changed = await visit.call("deploy", {
    ...{ application, origin, resources, to, constraints, force, dryRun, allowUnisolated },
    charm: sha256,
    base: asked.base,
    units: wanted["num-units"],
    config: options,
    trust: wanted.trust || trust === true,
    storage: wanted.storage,
    attachStorage: wanted.attachstorage.map((tag) => p.untag("storage", tag)),
    bindings: wanted["endpoint-bindings"],
  });
  const { architecture, channel, revision, base } = origin;
  const info = { name: application, architecture, channel, revision, ...(base && { base: wireBase(base) }) };
  return { ...told(changed), Errors: [], Info: info, PendingResourceUploads: dryRun ? [] : uploads };
}

/** As with `grigri refresh`, a new revision brings its resources, except where a user has uploaded a file. */
async function nextCharm(visit: Visit, wanted: z.output<typeof newCharm>): Promise<Supplied> {
  const { application, "charm-url": url, "charm-origin": given, "resource-ids": ids } = wanted;
  if (isLocal(url)) return supply(visit, url, given, ids);
  const { origin, base, architecture, resources } = await visit.call("application-charm", { application });
  const named = wantedBy(url, given);
  const followed = origin?.name === named.name ? origin : undefined;
  const asked = { ...named, architecture, channel: named.channel ?? followed?.channel };
  const isSame = followed !== undefined && followed.revision === named.revision && followed.channel === asked.channel;
  const kept = Object.keys(resources).filter((name) => isSame || resources[name]?.revision === null);
  return supply(visit, url, { ...asked, base: named.base ?? followed?.base ?? base }, ids, kept);
}

export const deployingMethods: Facade["methods"] = {
  Deploy: bulk(p.struct({ applications: p.list(deployment) }), "applications", async (visit, wanted) => {
    p.refuseGiven({ devices: wanted.devices }, "only Kubernetes has them");
    const { "charm-url": url, "charm-origin": asked } = wanted;
    const { sha256, definition, origin, resources } = await supply(visit, url, asked, wanted.resources);
    const application = wanted.application || definition.name;
    const { options, trust = false, allowUnisolated } = settingsOf(application, wanted["config-yaml"], wanted.config);
    const changed = await visit.call("deploy", {
      ...{ application, origin, resources, trust, allowUnisolated },
      charm: sha256,
      base: asked.base,
      units: wanted["num-units"],
      to: wanted.placement,
      config: options,
      constraints: wanted.constraints,
      storage: wanted.storage,
      attachStorage: wanted["attach-storage"].map((tag) => p.untag("storage", tag)),
      bindings: wanted["endpoint-bindings"],
      force: wanted.force,
    });
    return told(changed);
  }),

  DeployFromRepository: method(p.struct({ args: p.list(fromStore) }), async (visit, { args }, { each, describe }) => ({
    Results: await each(args, (wanted) =>
      deployFromStore(visit, wanted).catch((error) => ({ Errors: [describe(error)] })),
    ),
  })),

  SetCharm: method(newCharm, async (visit, wanted) => {
    const { application } = wanted;
    const { options, ...granted } = settingsOf(application, wanted["config-settings-yaml"], wanted["config-settings"]);
    const { sha256, origin, resources } = await nextCharm(visit, wanted);
    const changed = await visit.call("refresh", {
      ...{ application, origin, resources, ...granted },
      charm: sha256,
      // Juju leaves it to the client to ask before it changes over to another charm.
      switch: true,
      keepRevision: true,
      config: options,
      storage: wanted["storage-constraints"],
      bindings: wanted["endpoint-bindings"],
      force: wanted.force,
      forceBase: wanted["force-base"],
      forceUnits: wanted["force-units"],
    });
    return told(changed);
  }),

  SetConfigs: bulk(
    p.struct({ args: p.list(p.struct({ application: p.text, config: p.settings, "config-yaml": p.text })) }),
    "args",
    async (visit, { application, config, "config-yaml": yaml }) => {
      const { options, trust } = settingsOf(application, yaml, config);
      // Trust comes last, so that a bad option gives none. It is tried first, since it needs more access.
      if (trust) await visit.call("trust", { application, dryRun: true });
      const changed = await visit.call("set-config", { application, set: options });
      if (trust !== undefined) await visit.call("trust", { application, trusted: trust });
      return told(changed);
    },
  ),

  UnsetApplicationsConfig: bulk(
    p.struct({ args: p.list(p.struct({ application: p.text, options: p.texts })) }),
    "args",
    async (visit, { application, options }) => {
      const changed = await visit.call("set-config", { application, reset: options.filter((key) => key !== "trust") });
      if (options.includes("trust")) await visit.call("trust", { application, trusted: false });
      return told(changed);
    },
  ),
};
