import * as z from "zod";
import { jujuKeyComment } from "../../../base/juju-key.ts";
import { mapValues, without } from "../../../base/records.ts";
import { jujuVersion } from "../../../base/version.ts";
import type { ModelInfo } from "../../../protocol/results.ts";
import { bulk, type Facade, method, told, type Visit } from "../facade.ts";
import * as p from "../params.ts";
import { time } from "../shapes.ts";
import { modifyAccess } from "./access.ts";
import { credentialOf } from "./cloud.ts";

function summary(model: ModelInfo): object {
  const { name, uuid, life } = model;
  return {
    ...{ name, uuid, life, type: "iaas", "agent-version": jujuVersion, sla: { level: "unsupported", owner: "" } },
    "controller-uuid": model.controllerUuid,
    "is-controller": model.isController,
    "provider-type": model.cloudType,
    "cloud-tag": `cloud-${model.cloud}`,
    "cloud-region": model.region,
    "owner-tag": `user-${model.owner}`,
    status: { status: life === "alive" ? "available" : "destroying", info: "", since: time(model.since) },
  };
}

function modelInfo(model: ModelInfo): object {
  return {
    ...summary(model),
    users: model.users.map(({ name, displayName, access }) => ({
      ...{ user: name, "display-name": displayName, access },
      "model-tag": `model-${model.uuid}`,
    })),
    machines: model.machines.map(({ id, instance, cores }) => ({
      id,
      "instance-id": instance ?? "",
      hardware: { cores },
    })),
  };
}

function counts({ machines, applications }: ModelInfo): object[] {
  return [
    { entity: "machines", count: machines.length },
    { entity: "cores", count: machines.reduce((sum, { cores }) => sum + cores, 0) },
    { entity: "units", count: applications.reduce((sum, { units }) => sum + units, 0) },
  ];
}

/** With that user's access. Only a superuser may ask about another. */
async function modelsOf(visit: Visit, tag: string): Promise<readonly ModelInfo[]> {
  const { name, access } = await visit.call("show-user", { user: p.untag("user", tag) });
  const models = await visit.call("models", {});
  if (name === visit.caller.user || access === "superuser") return models;
  return models.flatMap((model) =>
    model.users.flatMap((user) => (user.name === name ? { ...model, access: user.access } : [])),
  );
}

export function userModels(models: readonly ModelInfo[]): object {
  return {
    "user-models": models.map(({ name, uuid, owner }) => ({
      model: { name, uuid, type: "iaas", "owner-tag": `user-${owner}` },
    })),
  };
}

const storageFate = z
  .boolean()
  .transform((destroy) => (destroy ? ("destroy" as const) : ("release" as const)))
  .optional();

const newModel = p.struct({
  name: p.text,
  "owner-tag": p.text,
  "cloud-tag": p.text,
  region: p.text,
  credential: p.text,
  config: p.settings,
});
const doomed = p.struct({
  "model-tag": p.text,
  "destroy-storage": storageFate,
  force: p.flag,
  "max-wait": z.number().min(0).optional(),
});
const scope = { "cloud-tag": p.text, "cloud-region": p.text };

function scopeOf(given: Record<keyof typeof scope, string>): Record<"cloud" | "region", string | undefined> {
  const { "cloud-tag": tag, "cloud-region": region } = given;
  return { cloud: tag ? p.untag("cloud", tag) : undefined, region: region || undefined };
}

export const modelManager: Facade = {
  versions: [9, 10],
  on: "controller",
  methods: {
    CreateModel: method(newModel, async (visit, { name, config, region, credential, ...tags }) => {
      const owner = tags["owner-tag"] ? p.untag("user", tags["owner-tag"]) : visit.caller.user;
      const cloud = tags["cloud-tag"]
        ? p.untag("cloud", tags["cloud-tag"])
        : (await visit.call("controller", {})).cloud;
      // A client's own key joins those of the defaults, as it does on the command line.
      const ownKeys = config["authorized-keys"]?.endsWith(` ${jujuKeyComment}`) ? config["authorized-keys"] : "";
      const added = await visit.call("add-model", {
        ...{ name, ownKeys },
        owner: owner === visit.caller.user ? undefined : owner,
        cloud: region ? `${cloud}/${region}` : cloud,
        credential: credential ? credentialOf(credential).name : undefined,
        config: ownKeys ? without(config, ["authorized-keys"]) : config,
      });
      return { ...told(added), ...modelInfo(added.model) };
    }),

    DestroyModels: bulk(p.struct({ models: p.list(doomed) }), "models", async (visit, each) => {
      const { "destroy-storage": storage, force, "max-wait": wait } = each;
      const graceMs = wait === undefined ? undefined : Math.ceil(wait / 1e6);
      await visit.call("destroy-model", { model: p.untag("model", each["model-tag"]), storage, force, graceMs });
      return {};
    }),

    ModelInfo: bulk(p.entities, "entities", async (visit, { tag }) => ({
      result: modelInfo(await visit.call("show-model", { model: p.untag("model", tag) })),
    })),

    ListModels: method(p.struct({ tag: p.text }), async (visit, { tag }) => userModels(await modelsOf(visit, tag))),

    ListModelSummaries: method(p.struct({ "user-tag": p.text }), async (visit, params) => ({
      results: (await modelsOf(visit, params["user-tag"])).map((model) => ({
        result: { ...summary(model), "user-access": model.access, counts: counts(model) },
      })),
    })),

    ModifyModelAccess: modifyAccess("model"),

    ModelDefaultsForClouds: bulk(p.entities, "entities", async (visit, { tag }) => ({
      config: mapValues(await visit.call("model-defaults", { cloud: p.untag("cloud", tag) }), (each) => ({
        ...each,
        regions: each.regions?.map(({ name, value }) => ({ "region-name": name, value })),
      })),
    })),

    SetModelDefaults: bulk(
      p.struct({ config: p.list(p.struct({ ...scope, config: p.settings })) }),
      "config",
      (visit, each) => visit.call("set-model-defaults", { ...scopeOf(each), set: each.config }).then(told),
    ),

    UnsetModelDefaults: bulk(p.struct({ keys: p.list(p.struct({ ...scope, keys: p.texts })) }), "keys", (visit, each) =>
      visit.call("set-model-defaults", { ...scopeOf(each), reset: each.keys }).then(told),
    ),
  },
};
