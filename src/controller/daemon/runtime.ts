import type { Config } from "../../charm/definition.ts";
import { bootScript } from "../../host/boot-script.ts";
import type { Runtime, RuntimeStore } from "../../host/runtime-store.ts";
import { routes, serverName } from "../../protocol/wire.ts";
import type { ControllerPorts } from "../ports.ts";

export interface ModelSettings {
  ofController(): Config;
  of(model: string): Config | undefined;
}

/** Another architecture's Node is fetched when first needed, from its model's mirror or else the controller's. */
export function runtimePorts(
  store: RuntimeStore,
  settings: ModelSettings,
): Pick<ControllerPorts, "prepareRuntime" | "bootScript"> {
  const key = "agent-metadata-url";
  const prepare = (architecture: string, config: Config | undefined): Promise<Runtime> =>
    store.prepare(architecture, `${config?.[key] || settings.ofController()[key] || ""}`);
  return {
    prepareRuntime: async (architecture, config) => void (await prepare(architecture, config)),
    bootScript: async (seed, architecture) =>
      bootScript(seed, await prepare(architecture, settings.of(seed.model)), { serverName, route: routes.runtime }),
  };
}
