import { GrigriError } from "../../base/errors.ts";
import { isModelName, longestName } from "../../base/names.ts";
import { newUuid } from "../../base/ports.ts";
import { same, without } from "../../base/records.ts";
import { grigriVersion, jujuVersion } from "../../base/version.ts";
import type { Config } from "../../charm/definition.ts";
import { placeKeys } from "../../clouds/place.ts";
import {
  checkModelKey,
  inheritedFrom,
  modelConfigDefaults,
  parseModelConfig,
  unusedOn,
} from "../../model/model-config.ts";
import { addModel } from "../../model/models.ts";
import { findPool } from "../../model/pools.ts";
import { isPersistent } from "../../model/storage.ts";
import type { Model, World } from "../../model/world.ts";
import type { CallResults, Changed, ModelInfo } from "../../protocol/results.ts";
import { withBaselineNarrowed } from "../note.ts";
import { onPlace } from "../places.ts";
import { edit, findModel, type Handlers, requireAlive } from "./operation.ts";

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
    region: model.cloud.settings.region ?? "localhost",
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
    const config = { ...world.controller.modelDefaults, ...given };
    const model = await onPlace(context, { ...params, config }, (cloud) =>
      state.transact((at) => {
        // Again, since other calls have run while the cloud was being checked.
        checkNewModel(world, name);
        if (!world.tables.clouds.get(cloud.id)) world.tables.clouds.put(cloud);
        const row = { uuid: newUuid(ports.random), name, owner: caller.user, cloud: cloud.id, isController: false };
        const inherited = inheritedFrom(world.tables.definitions.need(cloud.name).definition);
        return addModel(world, { ...row, config: { ...inherited, ...config } }, at);
      }),
    );
    const info = modelInfo(model);
    warnings.push(...unusedOn(model.cloud, Object.keys(given)));
    if (config.project && !model.cloud.settings.project)
      warnings.push(`project has no effect on cloud "${info.cloud}"`);
    return { changes: [`Added model "${name}" on ${info.cloud}/${info.region}`], warnings, model: info };
  },

  "model-config"(context, params) {
    const { row, cloud } = findModel(context, params.model);
    const from = (source: "default" | "model", config: Config): CallResults["model-config"] =>
      Object.fromEntries(Object.entries(config).map(([key, value]) => [key, { value, source }]));
    const fixed = { name: row.name, uuid: row.uuid, type: cloud.type, "agent-version": jujuVersion };
    return { ...from("default", modelConfigDefaults), ...from("model", { ...row.config, ...fixed }) };
  },

  "set-model-config"(context, params) {
    const model = findModel(context, params.model);
    for (const key of params.reset) checkModelKey(key);
    const parsed = parseModelConfig(params.set);
    const merged = (): Config => ({ ...without(model.row.config, params.reset), ...parsed.config });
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
        model.world.tables.models.update(model.row, { config });
        changes.push(`Changed ${changed.join(", ")}`);
      });
    const narrows = model.row.isController && merged()["ssh-allow"] !== model.row.config["ssh-allow"];
    return narrows ? withBaselineNarrowed(context, merged(), commit) : commit();
  },
};
