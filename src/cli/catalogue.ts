import type { Catalogue } from "./command.ts";
import { bundleCommands } from "./groups/bundles.ts";
import { refreshCommands } from "./groups/refresh.ts";
import { secretCommands } from "./groups/secrets.ts";
import { showCommands } from "./groups/show.ts";
import { storeCommands } from "./groups/store.ts";
import { taskCommands } from "./groups/tasks.ts";
import { validateCommands } from "./groups/validate.ts";

/** Every command. Only the one that runs is loaded. */
export const catalogue: Catalogue = {
  Controllers: {
    bootstrap: { load: () => import("./commands/bootstrap.ts") },
    controllers: { load: () => import("./commands/controllers.ts"), aliases: ["list-controllers"] },
    "show-controller": { load: () => import("./commands/show-controller.ts") },
    "controller-config": { load: () => import("./commands/controller-config.ts") },
    "stop-controller": { load: () => import("./commands/stop-controller.ts") },
    "start-controller": { load: () => import("./commands/start-controller.ts") },
    "destroy-controller": { load: () => import("./commands/destroy-controller.ts") },
    "kill-controller": { load: () => import("./commands/kill-controller.ts") },
    unregister: { load: () => import("./commands/unregister.ts") },
  },
  Models: {
    "add-model": { load: () => import("./commands/add-model.ts") },
    models: { load: () => import("./commands/models.ts"), aliases: ["list-models"] },
    "show-model": { load: () => import("./commands/show-model.ts") },
    switch: { load: () => import("./commands/switch.ts") },
    "model-config": { load: () => import("./commands/model-config.ts") },
    "model-defaults": { load: () => import("./commands/model-defaults.ts"), aliases: ["model-default"] },
    "model-constraints": { load: () => import("./commands/model-constraints.ts") },
    "set-model-constraints": { load: () => import("./commands/set-model-constraints.ts") },
    "destroy-model": { load: () => import("./commands/destroy-model.ts") },
  },
  Applications: {
    deploy: { load: () => import("./commands/deploy.ts") },
    config: { load: () => import("./commands/config.ts") },
    constraints: { load: () => import("./commands/constraints.ts") },
    "set-constraints": { load: () => import("./commands/set-constraints.ts") },
    integrate: { load: () => import("./commands/integrate.ts"), aliases: ["relate"] },
    expose: { load: () => import("./commands/expose.ts") },
    unexpose: { load: () => import("./commands/unexpose.ts") },
    trust: { load: () => import("./commands/trust.ts") },
    "add-unit": { load: () => import("./commands/add-unit.ts") },
    resolved: { load: () => import("./commands/resolved.ts"), aliases: ["resolve"] },
    "remove-unit": { load: () => import("./commands/remove-unit.ts") },
    "remove-relation": { load: () => import("./commands/remove-relation.ts") },
    "remove-application": { load: () => import("./commands/remove-application.ts") },
  },
  Actions: taskCommands,
  Secrets: secretCommands,
  Charmhub: storeCommands,
  "Charms and resources": refreshCommands,
  Bundles: bundleCommands,
  Files: validateCommands,
  Details: showCommands,
  Machines: {
    "add-machine": { load: () => import("./commands/add-machine.ts") },
    machines: { load: () => import("./commands/machines.ts"), aliases: ["list-machines"] },
    "remove-machine": { load: () => import("./commands/remove-machine.ts") },
  },
  "SSH keys": {
    "ssh-keys": { load: () => import("./commands/ssh-keys.ts"), aliases: ["list-ssh-keys"] },
    "add-ssh-key": { load: () => import("./commands/add-ssh-key.ts") },
    "import-ssh-key": { load: () => import("./commands/import-ssh-key.ts") },
    "remove-ssh-key": { load: () => import("./commands/remove-ssh-key.ts") },
  },
  Networks: {
    spaces: { load: () => import("./commands/spaces.ts"), aliases: ["list-spaces"] },
    subnets: { load: () => import("./commands/subnets.ts"), aliases: ["list-subnets"] },
    "reload-spaces": { load: () => import("./commands/reload-spaces.ts") },
    bind: { load: () => import("./commands/bind.ts") },
  },
  Storage: {
    storage: { load: () => import("./commands/storage.ts"), aliases: ["list-storage"] },
    "show-storage": { load: () => import("./commands/show-storage.ts") },
    "add-storage": { load: () => import("./commands/add-storage.ts") },
    "attach-storage": { load: () => import("./commands/attach-storage.ts") },
    "detach-storage": { load: () => import("./commands/detach-storage.ts") },
    "remove-storage": { load: () => import("./commands/remove-storage.ts") },
    "import-filesystem": { load: () => import("./commands/import-filesystem.ts") },
    "storage-pools": { load: () => import("./commands/storage-pools.ts"), aliases: ["list-storage-pools"] },
    "create-storage-pool": { load: () => import("./commands/create-storage-pool.ts") },
    "update-storage-pool": { load: () => import("./commands/update-storage-pool.ts") },
    "remove-storage-pool": { load: () => import("./commands/remove-storage-pool.ts") },
  },
  Clouds: {
    clouds: { load: () => import("./commands/clouds.ts"), aliases: ["list-clouds"] },
    "show-cloud": { load: () => import("./commands/show-cloud.ts") },
    "add-cloud": { load: () => import("./commands/add-cloud.ts") },
    "update-cloud": { load: () => import("./commands/update-cloud.ts") },
    "remove-cloud": { load: () => import("./commands/remove-cloud.ts") },
    credentials: { load: () => import("./commands/credentials.ts"), aliases: ["list-credentials"] },
    "show-credential": { load: () => import("./commands/show-credential.ts"), aliases: ["show-credentials"] },
    "add-credential": { load: () => import("./commands/add-credential.ts") },
    "autoload-credentials": { load: () => import("./commands/autoload-credentials.ts") },
    "update-credential": { load: () => import("./commands/update-credential.ts"), aliases: ["update-credentials"] },
    "remove-credential": { load: () => import("./commands/remove-credential.ts") },
    "default-credential": {
      load: () => import("./commands/default-credential.ts"),
      aliases: ["set-default-credentials"],
    },
  },
  Watching: {
    status: { load: () => import("./commands/status.ts") },
    firewall: { load: () => import("./commands/firewall.ts") },
    wait: { load: () => import("./commands/wait.ts") },
    "debug-log": { load: () => import("./commands/debug-log.ts") },
  },
  Repair: {
    why: { load: () => import("./commands/why.ts") },
    doctor: { load: () => import("./commands/doctor.ts") },
    adopt: { load: () => import("./commands/adopt.ts") },
    harvest: { load: () => import("./commands/harvest.ts") },
    "retry-provisioning": { load: () => import("./commands/retry-provisioning.ts") },
    "replace-machine": { load: () => import("./commands/replace-machine.ts") },
  },
  About: {
    version: { load: () => import("./commands/version.ts") },
    help: { load: () => import("./commands/help.ts") },
  },
};
