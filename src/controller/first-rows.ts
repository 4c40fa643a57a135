import { newUuid } from "../base/ports.ts";
import type { State } from "../engine/state.ts";
import { parseModelConfig } from "../model/model-config.ts";
import { addModel } from "../model/models.ts";
import type { ControllerPorts, ControllerSeed } from "./ports.ts";

/** Makes a new controller's rows, in one commit. */
export async function writeFirstRows(state: State, ports: ControllerPorts, seed: ControllerSeed): Promise<void> {
  const { world } = state;
  const cloud = { ...seed.cloud, credential: null };
  const facts = await ports.openCloud(cloud).describe();
  const { config } = parseModelConfig(seed.config);
  state.transact((at) => {
    const { uuid, name, caCert } = seed;
    world.tables.clouds.put({ ...cloud, facts });
    world.tables.controllers.put({ uuid, name, caCert, life: "alive", epoch: 1, cloud: cloud.name, modelDefaults: {} });
    world.tables.users.put({ name: "admin", password: `sha256:${seed.adminPasswordSha256}` });
    const model = { uuid: newUuid(ports.random), name: "controller", owner: "admin", isController: true };
    addModel(world, { ...model, cloud: cloud.name, config }, at);
  });
  await state.durable();
}
