import { accessLimits } from "../../base/access.ts";
import { mergeKeys } from "../../base/authorized-keys.ts";
import { GrigriError } from "../../base/errors.ts";
import { isModelName, longestName } from "../../base/names.ts";
import { newUuid } from "../../base/ports.ts";
import { same, without } from "../../base/records.ts";
import { notFound } from "../../base/suggest.ts";
import { grigriVersion, jujuVersion } from "../../base/version.ts";
import type { Config } from "../../charm/definition.ts";
import { placeKeys } from "../../clouds/place.ts";
import {
  forgetTheGone,
  isSuperuser,
  levelOn,
  mayUseCredential,
  modelsOf,
  onModel,
  setLevel,
} from "../../model/access.ts";
import { targetKey } from "../../model/access-rows.ts";
import { layered, modelConfigDefaults, parseModelConfig, unusedOn } from "../../model/model-config.ts";
import { cloudDefaults, defaultsIn, storedDefaults } from "../../model/model-defaults.ts";
import { addModel } from "../../model/models.ts";
import { findPool } from "../../model/pools.ts";
import { isPersistent } from "../../model/storage.ts";
import type { Model, World } from "../../model/world.ts";
import type { CallResults, Changed, ConfigSource, ModelInfo } from "../../protocol/results.ts";
import { cloudNamed, denied } from "../access/authorize.ts";
import { checkForwarding, sealSettings, shownSettings } from "../log-settings.ts";
import { withBaselineNarrowed } from "../note.ts";
import { findDefinition, onPlace } from "../places.ts";
import { parseWithFreeform } from "./freeform-config.ts";
import { type CallContext, edit, findModel, type Handlers, type Params, requireAlive } from "./operation.ts";
import { checkSpace } from "./spaces.ts";

function regionOf({ cloud }: Model): string {
  return cloud.settings.region ?? "localhost";
}

/** Only a model's administrators are told of its other users. */
function modelInfo(model: Model, user: string): ModelInfo {
  const { grants, accounts } = model.world.tables;
  const access = levelOn(model.world, user, onModel(model.row.uuid)) ?? "read";
  const users = grants
    .where("target", targetKey(onModel(model.row.uuid)))
    .filter(({ account }) => access === "admin" || account === user)
    .map(({ account, level }) => {
      const { displayName, lastLogin } = accounts.need(account);
      return { name: account, displayName, access: level, lastLogin };
    });
  const { uuid, name, owner, isController, since, teardown } = model.row;
  return {
    uuid,
    name,
    owner,
    access,
    users,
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

function checkNewModel(world: World, owner: string, name: string): void {
  const { controller, tables } = world;
  requireAlive("the controller", controller.life === "dying");
  if (!isModelName(name)) {
    throw new GrigriError("invalid", `"${name}" is not a valid model name`, {
      hint: `use up to ${longestName} lower-case letters, digits and hyphens, and do not start with a hyphen or give a UUID`,
    });
  }
  if (!tables.accounts.get(owner)) throw notFound("user", owner, tables.accounts.keys());
  const owned = tables.models.all().filter((row) => row.owner === owner);
  if (owned.length >= accessLimits.models && !isSuperuser(world, owner))
    throw new GrigriError("too-large", `a user owns at most ${accessLimits.models} models`);
  // Nobody's model may pass for the controller's.
  const taken = tables.models.where("name", name).find((row) => row.owner === owner || row.isController);
  requireAlive(`model "${name}"`, Boolean(taken?.teardown));
  if (taken)
    throw new GrigriError("already-exists", `model "${name}" already exists`, {
      hint: `run "grigri switch ${name}" to use it`,
    });
}

/** Left to choose, the controller would take its own credential, which is for superusers alone. */
function credentialFor({ world, caller }: CallContext, params: Params<"add-model">): string | undefined {
  if (isSuperuser(world, caller.user)) return params.credential;
  const cloud = cloudNamed(world, params.cloud);
  const stored = world.tables.credentials.where("cloud", cloud).map(({ name }) => name);
  const own = stored.filter((name) => mayUseCredential(world, caller.user, cloud, name));
  const chosen = params.credential ?? (own.length === 1 ? own[0] : undefined);
  if (chosen === undefined ? stored.length === 0 : own.includes(chosen)) return chosen;
  throw denied(
    `a model on cloud "${cloud}" needs a credential of your own`,
    own.length > 0
      ? `add --credential with one of: ${own.join(", ")}`
      : `run "grigri add-credential ${cloud}", and then add --credential NAME`,
  );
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

export function shownConfig(model: Model): CallResults["model-config"] {
  const { row, cloud, world } = model;
  const [general, regional] = [cloudDefaults(world, cloud.name), storedDefaults(world, cloud.name, regionOf(model))];
  const fixed = { name: row.name, uuid: row.uuid, type: cloud.type, "agent-version": jujuVersion };
  const own: Config = { ...row.config, ...fixed };
  const sourceOf = (key: string): ConfigSource => {
    if (!(key in own)) return "default";
    if (own[key] === regional[key]) return "region";
    return own[key] === general[key] ? "controller" : "model";
  };
  const entries = Object.entries(shownSettings({ ...modelConfigDefaults, ...own }));
  return Object.fromEntries(entries.map(([key, value]) => [key, { value, source: sourceOf(key) }]));
}

export const modelOperations: Handlers<
  "controller" | "models" | "show-model" | "add-model" | "model-config" | "set-model-config"
> = {
  controller({ world, ports }) {
    const { uuid, name, life, cloud, caCert } = world.controller;
    return { uuid, name, life, cloud, caCert, grigriVersion, addresses: ports.addresses() };
  },

  models: ({ world, caller: { user } }) => modelsOf(world, user).map((model) => modelInfo(model, user)),

  "show-model": (context, { model }) => modelInfo(findModel(context, model), context.caller.user),

  async "add-model"(context, params) {
    const { world, state, ports, caller } = context;
    const { name, owner = caller.user } = params;
    checkNewModel(world, owner, name);
    const credential = credentialFor(context, params);
    const { config: given, warnings } = parseModelConfig(params.config);
    const config = layered(startingConfig(world, params), sealSettings(ports.vault, given));
    checkForwarding(ports.vault, config);
    const model = await onPlace(context, { ...params, credential, config }, (cloud) =>
      state.transact((at) => {
        // Again, since other calls have run while the cloud was being checked.
        checkNewModel(world, owner, name);
        credentialFor(context, { ...params, credential });
        if (!world.tables.clouds.get(cloud.id)) world.tables.clouds.put(cloud);
        const row = { uuid: newUuid(ports.random), name, owner, cloud: cloud.id, isController: false };
        const added = addModel(world, { ...row, config }, at);
        forgetTheGone(world);
        setLevel(world, owner, onModel(row.uuid), "admin");
        if (given["default-space"]) checkSpace(added, String(given["default-space"]));
        return added;
      }),
    );
    const info = modelInfo(model, caller.user);
    warnings.push(...unusedOn(model.cloud, Object.keys(config)));
    return { changes: [`Added model "${name}" on ${info.cloud}/${info.region}`], warnings, model: info };
  },

  "model-config": (context, params) => shownConfig(findModel(context, params.model)),

  "set-model-config"(context, params) {
    const model = findModel(context, params.model);
    const { reset, ...parsed } = parseWithFreeform(model.row.config, params);
    const given = sealSettings(context.ports.vault, parsed.config);
    const merged = (): Config => {
      const defaults = Object.entries(defaultsIn(context.world, model.cloud.name, regionOf(model)));
      const restored = Object.fromEntries(defaults.filter(([key]) => reset.includes(key)));
      return layered(without(model.row.config, reset), restored, given);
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
        if (changed.some((key) => /^(syslog|logforward)-/.test(key))) checkForwarding(context.ports.vault, config);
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
