/** Where the clouds and the ledger differ: finding out, and a user's two ways to settle it. */

import { GrigriError } from "../../base/errors.ts";
import type { Finding, Topic } from "../../base/health.ts";
import type { Instance } from "../../base/instances.ts";
import { hostOf, machineTag } from "../../base/names.ts";
import { suggest } from "../../base/suggest.ts";
import { shellWord } from "../../base/text.ts";
import { containersOn, hostsOfContainers } from "../../model/containers.ts";
import type { CloudRow } from "../../model/entities.ts";
import { addMachine, condemn, recordStray } from "../../model/machines.ts";
import type { Model, World } from "../../model/world.ts";
import { isOurs } from "../../plan/sighting.ts";
import type { Stray } from "../../plan/step.ts";
import { isOurVolume } from "../../plan/volume.ts";
import { readAfresh } from "../health/patience.ts";
import { digest } from "../secrets.ts";
import { type CallContext, type Handlers, requireLiveModel } from "./operation.ts";

const checkCloud = "check the cloud and its credential";

type Found = Readonly<{
  cloud: CloudRow;
  instance: Instance;
  /** For a container, the machine that it is on. */
  host?: string;
}>;

/** What each host that has ever had a container holds now. One whose agent is away is reported as that. */
async function readHosts({ world, engine, ports }: CallContext, unread: Finding[]): Promise<Found[]> {
  const read = async (model: Model, id: string): Promise<Found[]> => {
    if (engine.view(model).awaySince(id) !== null) return [];
    const [{ cloud }, host] = [model, `machine ${id} of model "${model.row.name}"`];
    const poller = engine.observers.sourceOf(model, `${id}/lxd/0`).instances;
    const reason = await readAfresh(ports.clock, poller);
    // A host with no containers left was watched only for this read.
    engine.observers.reviewHost(model, id, false);
    if (reason) unread.push({ kind: "cloud", subject: `containers on ${host}`, reason, next: "check its LXD" });
    return [...(poller.list?.instances.values() ?? [])].map((instance) => ({ cloud, instance, host }));
  };
  const reads = world.models().flatMap((model) => hostsOfContainers(model).map((id) => read(model, id)));
  return (await Promise.all(reads)).flat();
}

/** Reads every cloud and host afresh, and returns what they list that no ledger claims. */
async function survey(context: CallContext): Promise<{ found: Found[]; unread: Finding[] }> {
  const { world, engine, ports } = context;
  const unread: Finding[] = [];
  const readCloud = async ({ id, name }: CloudRow): Promise<void> => {
    const reason = await readAfresh(ports.clock, engine.observers.instances(id));
    if (reason) unread.push({ kind: "cloud", subject: `instances of cloud "${name}"`, reason, next: checkCloud });
  };
  const [containers] = await Promise.all([readHosts(context, unread), ...world.tables.clouds.all().map(readCloud)]);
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
  for (const each of containers) if (!claimed.has(each.instance.name)) found.set(each.instance.name, each);
  return { found: [...found.values()], unread };
}

function isUnknown(world: World, instance: Instance): instance is Stray {
  return isOurs(instance) && !world.model(instance.mark.model)?.attempts.get(instance.name);
}

/** Why it cannot be the machine that it was made as. A restored machine may have been replaced since the backup. */
function rivalry({ engine }: CallContext, model: Model, { name, mark }: Stray): string | undefined {
  const machine = model.machines.get(mark.machine);
  if (machine?.life === "dying") return `machine ${mark.machine} is being removed`;
  const listed = engine.observers.instances(model.row.cloud).list?.instances;
  const mayRun = machine?.instance && (!listed || listed.has(machine.instance));
  if (mayRun || model.attempts.get(name) || mark.role) return `machine ${mark.machine} has another instance`;
  const hadContainers = machine?.instance && containersOn(model, machine.id).length > 0;
  return hadContainers ? `the containers of machine ${mark.machine} were on another instance` : undefined;
}

function describe(context: CallContext, { cloud, instance, host }: Found): Finding {
  const { world } = context;
  const { name, mark } = instance;
  const subject = host ? `container ${name} on ${host}` : `instance ${name} on cloud "${cloud.name}"`;
  if (mark === null)
    return {
      kind: "unreadable",
      subject,
      reason: "its name looks like ours, but its mark cannot be read",
      next: "check the host that it runs on",
    };
  if (!isUnknown(world, instance))
    return { kind: "copy", subject, reason: `it is a copy of ${mark.name}, or was renamed, and is never touched` };
  const model = world.model(mark.model);
  const harvest = `"grigri harvest ${shellWord(name)}" deletes it`;
  if (mark.role)
    return {
      kind: "unknown",
      subject,
      reason: "it was made for this controller, which now runs on another",
      next: harvest,
    };
  if (!model)
    return { kind: "unknown", subject, reason: `it was made for model ${mark.model}, which is gone`, next: harvest };
  const adopt = model.machines.get(mark.machine)?.instance
    ? "gives that machine and its units this instance"
    : "takes it back";
  return {
    kind: "unknown",
    subject,
    reason: `it was made as machine ${mark.machine} of model "${model.row.name}", which does not know it`,
    next:
      host || rivalry(context, model, instance)
        ? `copy off what you need; ${harvest}`
        : `"grigri adopt ${shellWord(name)}" ${adopt}, and ${harvest}`,
  };
}

/** Volumes with our mark that no ledger claims. They may hold data, so only a teardown's storage flag removes one. */
async function surveyVolumes({ world, engine, ports }: CallContext): Promise<Finding[]> {
  const findings = new Map<string, Finding>();
  for (const { id, name } of world.tables.clouds.all().filter(({ facts }) => facts.volumes)) {
    const poller = engine.observers.volumes(id);
    const error = await readAfresh(ports.clock, poller);
    if (error)
      findings.set(id, { kind: "cloud", subject: `volumes of cloud "${name}"`, reason: error, next: checkCloud });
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
  const { found } = await survey(context);
  return [...new Set(names)].map((name) => {
    const match = found.find(({ instance }) => instance.name === name);
    if (!match) {
      const names = found.map(({ instance }) => instance.name);
      throw new GrigriError("not-found", `"${name}" is not among the instances that "grigri doctor" lists`, {
        hint: suggest(name, names) ?? 'it lists none; to remove the machine of a model, use "grigri remove-machine"',
      });
    }
    if (isUnknown(context.world, match.instance)) return { cloud: match.cloud, instance: match.instance };
    throw new GrigriError("not-ours", `${name} is left alone: ${describe(context, match).reason}`);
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

function homeOf(context: CallContext, instance: Stray): Model {
  const { name, mark } = instance;
  const model = context.world.model(mark.model);
  if (!model) throw new GrigriError("conflict", `cannot adopt ${name}: its model is gone`);
  requireLiveModel(model);
  if (hostOf(mark.machine) !== undefined) {
    throw new GrigriError("unsupported", `cannot adopt ${name}: it was a container on another machine`, {
      hint: "copy off what you need, then harvest it",
    });
  }
  const obstacle = rivalry(context, model, instance);
  if (obstacle) {
    throw new GrigriError("conflict", `cannot adopt ${name}: ${obstacle}`, {
      hint: "copy off what you need, then harvest it",
    });
  }
  return model;
}

export async function leakTopic(context: CallContext): Promise<Topic> {
  const [{ found, unread }, volumes] = await Promise.all([survey(context), surveyVolumes(context)]);
  const findings = [...found.map((each) => describe(context, each)), ...volumes, ...unread];
  return { name: "leaks", well: "no stray instance, container or volume", findings };
}

export const ledgerOperations: Handlers<"adopt" | "harvest"> = {
  async adopt(context, params) {
    const strays = await findStrays(context, params.instances);
    const found = await Promise.all(
      strays.map(async ({ cloud, instance }) => ({ instance, agent: await readAgent(context, cloud, instance) })),
    );
    const changes = context.state.transact((at) =>
      found.map(({ instance, agent }) => {
        const model = homeOf(context, instance);
        const id = instance.mark.machine;
        const machine =
          model.machines.get(id) ?? addMachine(model, { id, base: agent.base, constraints: "", purpose: "user" }, at);
        model.counters.put({
          name: "machine",
          next: Math.max(Number(id) + 1, model.counters.get("machine")?.next ?? 0),
        });
        for (const rival of model.attempts.where("machine", id))
          condemn(model, rival, {
            // One that has held data is only forgotten, in case the cloud lists it again.
            kind: rival.name === machine.instance ? "disown" : "remove",
            reason: `a user adopted ${instance.name} instead`,
          });
        recordStray(model, instance, { machine: id, tokenHash: digest(agent.token) });
        for (const volume of machine.instance ? model.volumes.where("instance", machine.instance) : [])
          model.volumes.update(volume, { instance: instance.name, attached: null });
        // An agent that has a credential may have run units, so from now on its instance counts as holding data.
        const enrolled =
          agent.credential === undefined ? {} : { instance: instance.name, credentialHash: digest(agent.credential) };
        model.machines.update(model.machines.need(id), { failure: null, ...enrolled });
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
