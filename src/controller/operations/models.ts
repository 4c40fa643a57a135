import { mergeKeys } from "../../base/authorized-keys.ts";
import { GrigriError } from "../../base/errors.ts";
import { isModelName, longestName } from "../../base/names.ts";
import { newUuid } from "../../base/ports.ts";
import { same, without } from "../../base/records.ts";
import { grigriVersion, jujuVersion } from "../../base/version.ts";
import type { Config } from "../../charm/definition.ts";
import { placeKeys } from "../../clouds/place.ts";
import { keysToReset, layered, modelConfigDefaults, parseModelConfig, unusedOn } from "../../model/model-config.ts";
import { cloudDefaults, defaultsIn, storedDefaults } from "../../model/model-defaults.ts";
import { addModel } from "../../model/models.ts";
import { findPool } from "../../model/pools.ts";
import { isPersistent } from "../../model/storage.ts";
import type { Model, World } from "../../model/world.ts";
import type { Changed, ConfigSource, ModelInfo } from "../../protocol/results.ts";
import { withBaselineNarrowed } from "../note.ts";
import { findDefinition, onPlace } from "../places.ts";
import { edit, findModel, type Handlers, type Params, requireAlive } from "./operation.ts";
import { checkSpace } from "./spaces.ts";

function regionOf({ cloud }: Model): string {
  return cloud.settings.region ?? "localhost";
}

function modelInfo(model: Model): ModelInfo {
  const { uuid, name, owner, isController, since, teardown } = model.row;
  return {
    uuid,
    name,
    owner,
    isController,
    since,
    life: teardown ? "dying" : "alive",
    controllerUuid: model.world.controller.uuid,
    cloud: model.cloud.name,
    cloudType: model.cloud.type,
    region: regionOf(model),
    cloudFacts: model.cloud.facts,
    applications: model.applications
      .keys()
      .map((name) => ({ name, units: model.units.where("application", name).length })),
    machines: model.machines.all().map(({ id, instance, facts }) => ({ id, instance, cores: facts?.cores ?? 0 })),
    persistentStorage: model.storage.all().flatMap((storage) => (isPersistent(storage) ? storage.id : [])),
  };
}

function checkNewModel({ controller, tables }: World, name: string): void {
  requireAlive("the controller", controller.life === "dying");
  if (!isModelName(name)) {
    throw new GrigriError("invalid", `"${name}" is not a valid model name`, {
      hint: `use up to ${longestName} lower-case letters, digits and hyphens, and do not start with a hyphen`,
    });
  }
  const taken = tables.models.first("name", name);
  requireAlive(`model "${name}"`, Boolean(taken?.teardown));
  if (taken)
    throw new GrigriError("already-exists", `model "${name}" already exists`, {
      hint: `run "grigri switch ${name}" to use it`,
    });
}

function startingConfig(world: World, { cloud: place, ownKeys }: Params<"add-model">): Config {
  const home = world.tables.clouds.need(world.controller.cloud);
  const [cloud = home.name, region] = place?.split("/") ?? [];
  const { name, definition } = findDefinition(world, cloud);
  const usual = (name === home.name && home.settings.region) || (definition.regions[0]?.name ?? "default");
  const defaults = defaultsIn(world, name, region ?? usual);
  // A local machine runs no sshd.
  if (!ownKeys || definition.type === "local") return defaults;
  return { ...defaults, "authorized-keys": mergeKeys(`${defaults["authorized-keys"] ?? ""}`, ownKeys) };
}

export const modelOperations: Handlers<
  "controller" | "models" | "show-model" | "add-model" | "model-config" | "set-model-config"
> = {
  controller({ world, ports }) {
    const { uuid, name, life, cloud } = world.controller;
    return { uuid, name, life, cloud, grigriVersion, addresses: ports.addresses() };
  },

  models: ({ world }) => world.models().map(modelInfo),

  "show-model": (context, { model }) => modelInfo(findModel(context, model)),

  async "add-model"(context, params) {
    const { world, state, ports, caller } = context;
    const { name } = params;
    checkNewModel(world, name);
    const { config: given, warnings } = parseModelConfig(params.config);
    const config = layered(startingConfig(world, params), given);
    const model = await onPlace(context, { ...params, config }, (cloud) =>
      state.transact((at) => {
        // Again, since other calls have run while the cloud was being checked.
        checkNewModel(world, name);
        if (!world.tables.clouds.get(cloud.id)) world.tables.clouds.put(cloud);
        const row = { uuid: newUuid(ports.random), name, owner: caller.user, cloud: cloud.id, isController: false };
        const added = addModel(world, { ...row, config }, at);
        if (given["default-space"]) checkSpace(added, String(given["default-space"]));
        return added;
      }),
    );
    const info = modelInfo(model);
    warnings.push(...unusedOn(model.cloud, Object.keys(config)));
    return { changes: [`Added model "${name}" on ${info.cloud}/${info.region}`], warnings, model: info };
  },

  "model-config"(context, params) {
    const model = findModel(context, params.model);
    const { row, cloud, world } = model;
    const [general, regional] = [cloudDefaults(world, cloud.name), storedDefaults(world, cloud.name, regionOf(model))];
    const fixed = { name: row.name, uuid: row.uuid, type: cloud.type, "agent-version": jujuVersion };
    const own: Config = { ...row.config, ...fixed };
    const sourceOf = (key: string): ConfigSource => {
      if (!(key in own)) return "default";
      if (own[key] === regional[key]) return "region";
      return own[key] === general[key] ? "controller" : "model";
    };
    const entries = Object.entries({ ...modelConfigDefaults, ...own });
    return Object.fromEntries(entries.map(([key, value]) => [key, { value, source: sourceOf(key) }]));
  },

  "set-model-config"(context, params) {
    const model = findModel(context, params.model);
    const reset = keysToReset(params.reset);
    const parsed = parseModelConfig(params.set);
    const merged = (): Config => {
      const defaults = Object.entries(defaultsIn(context.world, model.cloud.name, regionOf(model)));
      const restored = Object.fromEntries(defaults.filter(([key]) => reset.includes(key)));
      return layered(without(model.row.config, reset), restored, parsed.config);
    };
    const commit = (): Changed =>
      edit(context, params, ({ changes, warnings }) => {
        warnings.push(...parsed.warnings, ...unusedOn(model.cloud, Object.keys(parsed.config)));
        const config = merged();
        if (same(config, model.row.config)) return;
        const [before, after] = [model.row.config, config].map((each) => ({ ...modelConfigDefaults, ...each }));
        const keys = Object.keys({ ...model.row.config, ...config });
        const changed = keys.filter((key) => config[key] !== model.row.config[key]);
        const fixed = changed.find(
          (key) => [...placeKeys, "firewall-mode"].includes(key) && before?.[key] !== after?.[key],
        );
        if (fixed) throw new GrigriError("invalid", `cannot change ${fixed}: it is fixed when a model is added`);
        for (const key of changed)
          if (key.startsWith("storage-default-") && config[key]) findPool(model, String(config[key]));
        if (parsed.config["default-space"]) checkSpace(model, String(parsed.config["default-space"]));
        model.world.tables.models.update(model.row, { config });
        changes.push(`Changed ${changed.join(", ")}`);
      });
    const narrows = model.row.isController && merged()["ssh-allow"] !== model.row.config["ssh-allow"];
    return narrows ? withBaselineNarrowed(context, merged(), commit) : commit();
  },
};
