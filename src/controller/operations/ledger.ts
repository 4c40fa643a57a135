/** Where the clouds and the ledger differ: finding out, and a user's two ways to settle it. */

import { GrigriError } from "../../base/errors.ts";
import type { Instance } from "../../base/instances.ts";
import { hostOf, machineTag } from "../../base/names.ts";
import { suggest } from "../../base/suggest.ts";
import type { CloudRow } from "../../model/entities.ts";
import { addMachine, condemn, recordStray } from "../../model/machines.ts";
import type { Model, World } from "../../model/world.ts";
import { rootCauses } from "../../plan/explain.ts";
import { isOurs } from "../../plan/sighting.ts";
import type { Stray } from "../../plan/step.ts";
import { isOurVolume } from "../../plan/volume.ts";
import type { Finding } from "../../protocol/results.ts";
import { digest } from "../secrets.ts";
import { type CallContext, type Handlers, requireLiveModel } from "./operation.ts";

type Found = Readonly<{ cloud: CloudRow; instance: Instance }>;

/** Reads every cloud afresh, and returns what they list that no ledger claims. */
async function survey({ world, engine }: CallContext): Promise<Found[]> {
  await Promise.all(world.tables.clouds.keys().map((id) => engine.observers.instances(id).fresh()));
  const claimed = new Set(
    world
      .models()
      .flatMap(({ attempts }) => attempts.all().flatMap(({ name, fate }) => (fate?.kind === "disown" ? [] : name))),
  );
  const found = new Map<string, Found>();
  for (const cloud of world.tables.clouds.all()) {
    for (const instance of engine.observers.instances(cloud.id).list?.instances.values() ?? []) {
      // Two places can be one project under two credentials.
      const atHome = world.model(instance.mark?.model ?? "")?.row.cloud === cloud.id;
      if (!claimed.has(instance.name) && (atHome || !found.has(instance.name)))
        found.set(instance.name, { cloud, instance });
    }
  }
  return [...found.values()];
}

function isUnknown(world: World, instance: Instance): instance is Stray {
  return isOurs(instance) && !world.model(instance.mark.model)?.attempts.get(instance.name);
}

function describe(world: World, { cloud, instance }: Found): Finding {
  const { name, mark } = instance;
  const subject = `instance ${name} on cloud "${cloud.name}"`;
  if (mark === null)
    return {
      kind: "unreadable",
      subject,
      reason: "its name looks like ours, but its mark cannot be read",
      next: "check the host that it runs on",
    };
  if (!isUnknown(world, instance))
    return { kind: "copy", subject, reason: `it is a copy of ${mark.name}, or was renamed, and is never touched` };
  const model = world.model(mark.model)?.row.name;
  const harvest = `"grigri harvest ${name}" deletes it`;
  return model
    ? {
        kind: "unknown",
        subject,
        reason: `it was made as machine ${mark.machine} of model "${model}", which does not know it`,
        next: `"grigri adopt ${name}" takes it back, and ${harvest}`,
      }
    : { kind: "unknown", subject, reason: `it was made for model ${mark.model}, which is gone`, next: harvest };
}

/** Volumes with our mark that no ledger claims. They may hold data, so only a teardown's storage flag removes one. */
async function surveyVolumes({ world, engine }: CallContext): Promise<Finding[]> {
  const findings = new Map<string, Finding>();
  for (const { id, name } of world.tables.clouds.all().filter(({ facts }) => facts.volumes)) {
    const poller = engine.observers.volumes(id);
    await poller.fresh();
    if (poller.error) findings.set(id, { kind: "cloud", subject: `volumes of cloud "${name}"`, reason: poller.error });
    for (const volume of [...(poller.list?.volumes.values() ?? [])].flat()) {
      const { mark } = volume;
      const subject = `volume ${volume.name} on cloud "${name}"`;
      if (!isOurVolume(volume))
        findings.set(volume.id, {
          kind: "copy",
          subject,
          reason: `it is a copy of ${mark.name}, or was renamed, and is never touched`,
        });
      else if (!world.model(mark.model)?.volumes.get(volume.name)) {
        const reason = `it was made for storage ${mark.storage}, but no model knows it`;
        findings.set(volume.id, {
          kind: "volume",
          subject,
          reason,
          next: "delete it on the cloud, or leave it for the teardown",
        });
      }
    }
  }
  return [...findings.values()];
}

async function findStrays(
  context: CallContext,
  names: readonly string[],
): Promise<{ cloud: CloudRow; instance: Stray }[]> {
  const found = await survey(context);
  return [...new Set(names)].map((name) => {
    const match = found.find(({ instance }) => instance.name === name);
    if (!match) {
      const names = found.map(({ instance }) => instance.name);
      throw new GrigriError("not-found", `"${name}" is not among the instances that "grigri doctor" lists`, {
        hint: suggest(name, names) ?? 'it lists none; to remove the machine of a model, use "grigri remove-machine"',
      });
    }
    if (isUnknown(context.world, match.instance)) return { cloud: match.cloud, instance: match.instance };
    throw new GrigriError("not-ours", `${name} is left alone: ${describe(context.world, match).reason}`);
  });
}

/** Reads who the instance's agent is through the cloud, so that no caller is taken at its word. */
async function readAgent(
  { engine }: CallContext,
  cloud: CloudRow,
  instance: Stray,
): Promise<{ base: string; token: string; credential?: string }> {
  const read = async (file: string): Promise<Record<string, unknown>> => {
    const text = await engine.observers.cloud(cloud.id).readFile?.(instance, `/var/lib/juju/${file}`);
    try {
      return { ...JSON.parse(text ?? "{}") };
    } catch {
      return {};
    }
  };
  const [{ base, token }, { credential, attempt }] = [
    await read("seed.json"),
    await read(`agents/${machineTag(instance.mark.machine)}/identity.json`),
  ];
  if (typeof base !== "string" || typeof token !== "string") {
    throw new GrigriError("conflict", `cannot adopt ${instance.name}: it has no agent`, {
      hint: "start it once, or harvest it",
    });
  }
  return typeof credential === "string" && attempt === instance.mark.attempt
    ? { base, token, credential }
    : { base, token };
}

function homeOf(world: World, { name, mark }: Stray): Model {
  const model = world.model(mark.model);
  if (!model) throw new GrigriError("conflict", `cannot adopt ${name}: its model is gone`);
  requireLiveModel(model);
  // The cloud lists it only because its host's LXD is that cloud too.
  if (hostOf(mark.machine) !== undefined) {
    throw new GrigriError("unsupported", `cannot adopt ${name}: it was a container on another machine`, {
      hint: "copy off what you need, then harvest it",
    });
  }
  const machine = model.machines.get(mark.machine);
  if (model.attempts.get(name) || machine?.instance || machine?.life === "dying" || mark.role) {
    throw new GrigriError("conflict", `cannot adopt ${name}: machine ${mark.machine} has another instance`, {
      hint: "copy off what you need, then harvest it",
    });
  }
  return model;
}

export const ledgerOperations: Handlers<"doctor" | "adopt" | "harvest"> = {
  async doctor(context) {
    const { world, engine } = context;
    const findings = (await survey(context)).map((found) => describe(world, found));
    const clouds = world.tables.clouds.all();
    findings.push(...(await surveyVolumes(context)));
    for (const { id, name } of clouds) {
      const { error } = engine.observers.instances(id);
      if (error)
        findings.push({
          kind: "cloud",
          subject: `cloud "${name}"`,
          reason: error,
          next: "check the cloud and its credential",
        });
    }
    for (const model of world.models()) {
      for (const { subject, reason, next, trouble } of rootCauses(
        engine.view(model),
        engine.loop.waiting(model.row.uuid).values(),
      )) {
        if (trouble) findings.push({ kind: "stuck", subject: `${subject} of model "${model.row.name}"`, reason, next });
      }
    }
    return { clouds: [...new Set(clouds.map(({ name }) => name))], findings };
  },

  async adopt(context, params) {
    const strays = await findStrays(context, params.instances);
    const found = await Promise.all(
      strays.map(async ({ cloud, instance }) => ({ instance, agent: await readAgent(context, cloud, instance) })),
    );
    const changes = context.state.transact((at) =>
      found.map(({ instance, agent }) => {
        const model = homeOf(context.world, instance);
        const id = instance.mark.machine;
        const machine =
          model.machines.get(id) ?? addMachine(model, { id, base: agent.base, constraints: "", purpose: "user" }, at);
        model.counters.put({
          name: "machine",
          next: Math.max(Number(id) + 1, model.counters.get("machine")?.next ?? 0),
        });
        for (const rival of model.attempts.where("machine", id))
          condemn(model, rival, { kind: "remove", reason: `a user adopted ${instance.name} instead` });
        recordStray(model, instance, { machine: id, tokenHash: digest(agent.token) });
        // An agent that has a credential may have run units, so from now on its instance counts as holding data.
        const enrolled =
          agent.credential === undefined ? {} : { instance: instance.name, credentialHash: digest(agent.credential) };
        model.machines.update(machine, { failure: null, ...enrolled });
        return `Adopted ${instance.name} as machine ${id} of model "${model.row.name}"`;
      }),
    );
    return { changes, warnings: [] };
  },

  async harvest(context, params) {
    const { world, state } = context;
    const strays = await findStrays(context, params.instances);
    const changes = state.transact(() =>
      strays.map(({ cloud, instance }) => {
        // If its own model is gone, any on that cloud can carry it in its ledger until it is deleted.
        const model =
          world.model(instance.mark.model) ?? world.model(world.tables.models.first("cloud", cloud.id)?.uuid ?? "");
        if (!model) throw new GrigriError("conflict", `cloud "${cloud.name}" is no longer in use`);
        recordStray(model, instance, { fate: { kind: "remove", reason: "a user harvested it" } });
        return `Deleting ${instance.name}`;
      }),
    );
    return { changes, warnings: [] };
  },
};
