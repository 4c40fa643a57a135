import { type Facade, method } from "../facade.ts";
import { nothing } from "../params.ts";
import { action } from "./action.ts";
import { annotations } from "./annotations.ts";
import { application } from "./application.ts";
import { bundle } from "./bundle.ts";
import { charms, resources } from "./charms.ts";
import { allWatcher, client } from "./client.ts";
import { cloud } from "./cloud.ts";
import { controller } from "./controller.ts";
import { machineManager, spaces } from "./machines.ts";
import { keyManager, modelConfig } from "./model-config.ts";
import { modelManager } from "./model-manager.ts";
import { secrets } from "./secrets.ts";
import { storage } from "./storage.ts";
import { userManager } from "./user-manager.ts";

const pinger: Facade = {
  versions: [1],
  on: "both",
  methods: { Ping: method(nothing, (visit) => visit.call("controller", {}).then(() => ({}))) },
};

export const facades: Readonly<Record<string, Facade>> = {
  Action: action,
  AllWatcher: allWatcher,
  Annotations: annotations,
  Application: application,
  Bundle: bundle,
  Charms: charms,
  Client: client,
  Cloud: cloud,
  Controller: controller,
  KeyManager: keyManager,
  MachineManager: machineManager,
  ModelConfig: modelConfig,
  ModelManager: modelManager,
  Pinger: pinger,
  Resources: resources,
  Secrets: secrets,
  Spaces: spaces,
  Storage: storage,
  UserManager: userManager,
};
