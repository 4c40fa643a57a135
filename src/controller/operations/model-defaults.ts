import { GrigriError } from "../../base/errors.ts";
import { own, same, without } from "../../base/records.ts";
import { notFound } from "../../base/suggest.ts";
import { keysToReset, layered, modelConfigDefaults, parseModelConfig, unusedOn } from "../../model/model-config.ts";
import { cloudDefaults, storedDefaults } from "../../model/model-defaults.ts";
import type { World } from "../../model/world.ts";
import { sealSettings, shownSettings } from "../log-settings.ts";
import { findDefinition } from "../places.ts";
import type { Handlers, Params } from "./operation.ts";

/** `regions` is the one that was named, or else all of the cloud's. */
function findScope(world: World, named: Params<"model-defaults">): { cloud: string; regions: string[] } {
  const clouds = world.tables.definitions.keys();
  if (named.cloud === undefined && clouds.length > 1) {
    throw new GrigriError("invalid", "the controller has several clouds, each with its own defaults", {
      hint: `add --cloud with one of: ${clouds.join(", ")}`,
    });
  }
  const { name, definition } = findDefinition(world, named.cloud ?? clouds[0] ?? "");
  const regions = definition.regions.length > 0 ? definition.regions.map((region) => region.name) : ["default"];
  if (named.region !== undefined && !regions.includes(named.region)) throw notFound("region", named.region, regions);
  return { cloud: name, regions: named.region === undefined ? regions : [named.region] };
}

export const defaultsOperations: Handlers<"model-defaults" | "set-model-defaults"> = {
  "model-defaults"({ world }, params) {
    const { cloud, regions } = findScope(world, params);
    const general = shownSettings(cloudDefaults(world, cloud));
    const regional = regions.map((name) => ({ name, config: shownSettings(storedDefaults(world, cloud, name)) }));
    const keys = Object.keys(Object.assign({}, modelConfigDefaults, general, ...regional.map(({ config }) => config)));
    return Object.fromEntries(
      keys.map((key) => {
        const values = regional.flatMap(({ name, config: { [key]: value } }) =>
          value === undefined ? [] : { name, value },
        );
        return [
          key,
          {
            default: own(modelConfigDefaults, key),
            controller: own(general, key),
            ...(values.length > 0 && { regions: values }),
          },
        ];
      }),
    );
  },

  "set-model-defaults"({ world, state, ports }, params) {
    const { cloud } = findScope(world, params);
    const { region = "" } = params;
    const { defaults, controllers, clouds } = world.tables;
    const reset = keysToReset(params.reset);
    const { config, warnings } = parseModelConfig(params.set);
    const given = sealSettings(ports.vault, config);
    const place = clouds.first("name", cloud);
    if (place) warnings.push(...unusedOn(place, Object.keys(given)));
    const current = (): unknown => [cloudDefaults(world, cloud), storedDefaults(world, cloud, region)];
    const before = current();
    state.transact(() => {
      defaults.put({ cloud, region, config: layered(without(storedDefaults(world, cloud, region), reset), given) });
      // What bootstrap gave would otherwise show through.
      const modelDefaults = layered(without(world.controller.modelDefaults, region ? [] : reset));
      if (!same(modelDefaults, world.controller.modelDefaults)) controllers.update(world.controller, { modelDefaults });
    });
    for (const key of region ? [] : params.reset.filter((each) => each in cloudDefaults(world, cloud)))
      warnings.push(`the definition of cloud "${cloud}" still sets ${key}: change that with "grigri update-cloud"`);
    const keys = [...Object.keys(params.set), ...params.reset].join(", ");
    const change = `Changed ${keys} for new models on ${cloud}${region && `/${region}`}`;
    return { changes: same(before, current()) ? [] : [change], warnings };
  },
};
