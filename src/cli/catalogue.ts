import type { Catalogue } from "./command.ts";

/** Every command. Only the one that runs is loaded. */
export const catalogue: Catalogue = {
  Controllers: {
    bootstrap: { load: () => import("./commands/bootstrap.ts") },
    controllers: { load: () => import("./commands/controllers.ts"), aliases: ["list-controllers"] },
    "show-controller": { load: () => import("./commands/show-controller.ts") },
    "stop-controller": { load: () => import("./commands/stop-controller.ts") },
    "start-controller": { load: () => import("./commands/start-controller.ts") },
    "destroy-controller": { load: () => import("./commands/destroy-controller.ts") },
  },
  Models: {
    "add-model": { load: () => import("./commands/add-model.ts") },
    models: { load: () => import("./commands/models.ts"), aliases: ["list-models"] },
    "show-model": { load: () => import("./commands/show-model.ts") },
    switch: { load: () => import("./commands/switch.ts") },
    "model-config": { load: () => import("./commands/model-config.ts") },
    "destroy-model": { load: () => import("./commands/destroy-model.ts") },
  },
  Applications: {
    deploy: { load: () => import("./commands/deploy.ts") },
    config: { load: () => import("./commands/config.ts") },
    integrate: { load: () => import("./commands/integrate.ts"), aliases: ["relate"] },
    expose: { load: () => import("./commands/expose.ts") },
    unexpose: { load: () => import("./commands/unexpose.ts") },
    "add-unit": { load: () => import("./commands/add-unit.ts") },
    resolved: { load: () => import("./commands/resolved.ts"), aliases: ["resolve"] },
    "remove-unit": { load: () => import("./commands/remove-unit.ts") },
    "remove-relation": { load: () => import("./commands/remove-relation.ts") },
    "remove-application": { load: () => import("./commands/remove-application.ts") },
  },
  Machines: {
    "add-machine": { load: () => import("./commands/add-machine.ts") },
    machines: { load: () => import("./commands/machines.ts"), aliases: ["list-machines"] },
    "remove-machine": { load: () => import("./commands/remove-machine.ts") },
  },
  Watching: {
    status: { load: () => import("./commands/status.ts") },
    wait: { load: () => import("./commands/wait.ts") },
    "debug-log": { load: () => import("./commands/debug-log.ts") },
  },
  About: {
    version: { load: () => import("./commands/version.ts") },
    help: { load: () => import("./commands/help.ts") },
  },
};
