import { firstUser } from "../base/access.ts";
import type { CloudDefinition } from "../base/cloud-definition.ts";
import { newUuid } from "../base/ports.ts";
import type { Config } from "../charm/definition.ts";
import type { State } from "../engine/state.ts";
import { addAccount, onModel, setLevel } from "../model/access.ts";
import { addMachine, recordStray } from "../model/machines.ts";
import { inheritedFrom, layered, parseModelConfig } from "../model/model-config.ts";
import { addModel } from "../model/models.ts";
import { sealSettings } from "./log-settings.ts";
import { credentialRow } from "./places.ts";
import type { ControllerPorts, ControllerSeed } from "./ports.ts";

const thisHost: CloudDefinition = {
  type: "local",
  authTypes: ["empty"],
  endpoint: "",
  regions: [{ name: "localhost", endpoint: "" }],
  config: {},
  caCertificates: [],
};

/** The settings that the `controller` model starts with. */
export function firstConfig({ hosted, modelDefaults = {}, config }: ControllerSeed): Config {
  const given = [modelDefaults, config].map((each) => parseModelConfig(each).config);
  return layered(inheritedFrom(hosted?.definition ?? thisHost), ...given);
}

/** Makes a new controller's rows, in one commit. */
export async function writeFirstRows(state: State, ports: ControllerPorts, seed: ControllerSeed): Promise<void> {
  const { world } = state;
  const { tables } = world;
  const { uuid, name, caCert, cloud, hosted } = seed;
  const credential = hosted?.credential ?? null;
  const facts = await ports.openCloud({ ...cloud, credential: credential?.value ?? null }).describe();
  const modelDefaults = sealSettings(ports.vault, parseModelConfig(seed.modelDefaults ?? {}).config);
  const config = sealSettings(ports.vault, firstConfig(seed));
  state.transact((at) => {
    tables.definitions.put({ name: cloud.name, definition: hosted?.definition ?? thisHost });
    if (credential) tables.credentials.put(credentialRow(ports, cloud.name, credential.name, credential.value));
    const settings = { ...cloud.settings, identity: facts.identity };
    tables.clouds.put({ ...cloud, id: cloud.name, settings, credential: credential?.name ?? null, facts });
    tables.controllers.put({ uuid, name, caCert, life: "alive", epoch: 1, cloud: cloud.name, modelDefaults });
    const password = `sha256:${seed.adminPasswordSha256}`;
    addAccount(world, { name: firstUser, displayName: firstUser, password, level: "superuser" }, at);
    const row = { uuid: hosted?.mark.model ?? newUuid(ports.random), name: "controller", owner: firstUser };
    const model = addModel(world, { ...row, isController: true, cloud: cloud.name, config }, at);
    setLevel(world, firstUser, onModel(row.uuid), "admin");
    if (!hosted) return;
    const { id } = addMachine(model, { base: hosted.base, constraints: hosted.constraints, purpose: "controller" }, at);
    recordStray(model, { mark: hosted.mark, id: hosted.instanceId }, { machine: id, tokenHash: hosted.tokenSha256 });
  });
  await state.durable();
}
