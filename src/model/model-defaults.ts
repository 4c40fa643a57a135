/** The settings that a new model starts with. */
import type { Config } from "../charm/definition.ts";
import { inheritedFrom, layered } from "./model-config.ts";
import { defaultsKey, type World } from "./world.ts";

/** What `model-defaults` has set for a region, or with no region, for the whole cloud. */
export function storedDefaults({ tables }: World, cloud: string, region = ""): Config {
  return tables.defaults.get(defaultsKey(cloud, region))?.config ?? {};
}

/** For every region of a cloud. */
export function cloudDefaults(world: World, cloud: string): Config {
  const { definition } = world.tables.definitions.need(cloud);
  return layered(inheritedFrom(definition), world.controller.modelDefaults, storedDefaults(world, cloud));
}

export function defaultsIn(world: World, cloud: string, region: string | undefined): Config {
  return layered(cloudDefaults(world, cloud), region ? storedDefaults(world, cloud, region) : {});
}
