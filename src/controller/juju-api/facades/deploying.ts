/** The methods of the Application facade that give an application a charm or its configuration. */
import * as z from "zod";
import { GrigriError } from "../../../base/errors.ts";
import { own, type Strings, without } from "../../../base/records.ts";
import { isValues } from "../../../base/tasks.ts";
import { parseTyped } from "../../../charm/options.ts";
import { readYaml } from "../../../charm/yaml.ts";
import { parseParams } from "../../context.ts";
import { bulk, type Facade, method, told } from "../facade.ts";
import * as p from "../params.ts";
import { suppliedBy } from "../pending-resources.ts";
import { findCharm, noStore } from "./charms.ts";

type Settings = Readonly<{ options: Strings; trust: boolean | undefined; allowUnisolated: boolean }>;

/** Juju sends trust among a charm's options, and our consent to run without isolation travels the same way. */
export const grants = ["trust", "allow-unisolated"];

function settingsOf(application: string, yaml: string, plain: Strings): Settings {
  const document = yaml.trim() ? readYaml(yaml, "config-yaml") : { [application]: {} };
  const section = isValues(document) ? own(document, application) : undefined;
  if (section === undefined) throw new GrigriError("invalid", `config-yaml has no settings for "${application}"`);
  const all = { ...parseParams(p.settings, "config-yaml", section), ...plain };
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
  "charm-origin": p.struct({ base: p.base }),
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
  "config-settings": p.settings,
  "config-settings-yaml": p.text,
  "storage-constraints": p.map(p.directive),
  "endpoint-bindings": p.settings,
  "resource-ids": p.settings,
  force: p.flag,
  "force-base": p.flag,
  "force-units": p.flag,
});

export const deployingMethods: Facade["methods"] = {
  Deploy: bulk(p.struct({ applications: p.list(deployment) }), "applications", async (visit, wanted) => {
    p.refuseGiven({ devices: wanted.devices }, "only Kubernetes has them");
    const { sha256, definition } = await findCharm(visit, wanted["charm-url"]);
    const application = wanted.application || definition.name;
    const { options, trust = false, allowUnisolated } = settingsOf(application, wanted["config-yaml"], wanted.config);
    const changed = await visit.call("deploy", {
      ...{ application, trust, allowUnisolated },
      charm: sha256,
      base: wanted["charm-origin"].base,
      units: wanted["num-units"],
      to: wanted.placement,
      config: options,
      constraints: wanted.constraints,
      storage: wanted.storage,
      attachStorage: wanted["attach-storage"].map((tag) => p.untag("storage", tag)),
      bindings: wanted["endpoint-bindings"],
      resources: suppliedBy(visit, wanted.resources),
      force: wanted.force,
    });
    return told(changed);
  }),

  DeployFromRepository: noStore,

  SetCharm: method(newCharm, async (visit, { application, ...wanted }) => {
    const { options, ...granted } = settingsOf(application, wanted["config-settings-yaml"], wanted["config-settings"]);
    const changed = await visit.call("refresh", {
      ...{ application, ...granted },
      charm: (await findCharm(visit, wanted["charm-url"])).sha256,
      // Juju leaves it to the client to ask before it changes over to another charm.
      switch: true,
      keepRevision: true,
      config: options,
      storage: wanted["storage-constraints"],
      bindings: wanted["endpoint-bindings"],
      resources: suppliedBy(visit, wanted["resource-ids"]),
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
      // Trust comes last, so that a bad option gives none.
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
