/** Machines, and the ledger of the instances that were asked for on their behalf. */

import type { Instance, MachineFacts, Mark } from "../base/instances.ts";
import { compareNames, hostOf, sshPrefix } from "../base/names.ts";
import { same } from "../base/records.ts";
import { readBase } from "../charm/base.ts";
import { parseConstraints } from "../charm/constraints.ts";
import type { AttemptRow, MachineRow } from "./entities.ts";
import { setting } from "./model-config.ts";
import { type Model, type ModelView, type Moment, nextNumber } from "./world.ts";

export function addMachine(
  model: Model,
  wanted: Pick<MachineRow, "base" | "constraints" | "purpose"> & { id?: string; placement?: string | undefined },
  at: Moment,
): MachineRow {
  return model.machines.put({
    ...wanted,
    id: wanted.id ?? String(nextNumber(model, "machine")),
    placement: wanted.placement ?? null,
    life: "alive",
    since: at.wall,
    tries: 0,
    failure: null,
    instance: null,
    credentialHash: null,
    facts: null,
    keepInstance: false,
    published: null,
    annotations: {},
  });
}

/** How a user logs in to a host that was added by hand. Undefined for a machine that a cloud made. */
export function destinationOf({ placement }: MachineRow): string | undefined {
  return placement?.startsWith(sshPrefix) ? placement.slice(sshPrefix.length) : undefined;
}

/** Oldest first, and without a look at the other machines. */
export function addedHostsOf({ machines }: ModelView): MachineRow[] {
  return machines.where("kind", "added").toSorted((a, b) => compareNames(a.id, b.id));
}

/** False for a container and for an added host, which the model's cloud knows nothing of. */
export function isOnCloud(machine: MachineRow): boolean {
  return hostOf(machine.id) === undefined && destinationOf(machine) === undefined;
}

/** What a user can run on an added host that grigri could not clear. */
export function leftOnHost(destination: string): string {
  return `grigri may still be on ${destination}; to take it off, run there: sudo /usr/sbin/remove-grigri-services`;
}

export function architectureOf(model: ModelView, machine: MachineRow): string {
  const metal = model.machines.get(hostOf(machine.id) ?? "") ?? machine;
  return parseConstraints(metal.constraints).arch ?? model.cloud.facts.architecture;
}

/** The first holds the machine's preferred address. */
export function interfacesOf(model: ModelView, machine: MachineRow): MachineFacts["interfaces"] {
  const found = machine.facts?.interfaces ?? [];
  if (!setting(model.row, "ignore-machine-addresses")) return found;
  const listed = model.attempts.get(machine.instance ?? "")?.addresses ?? [];
  const kept = found.filter(({ address }) => listed.includes(address));
  return kept.length > 0 ? kept : found;
}

export function addressOf(model: ModelView, machine: MachineRow): string {
  return interfacesOf(model, machine)[0]?.address ?? "";
}

/** Where the machine is reached from outside its own network. */
export function publicAddressOf(model: ModelView, machine: MachineRow): string {
  return model.attempts.get(machine.instance ?? "")?.publicAddress ?? addressOf(model, machine);
}

/** How the name of each of a model's instances starts. A hint only: the mark is the proof. */
export function instancePrefix(modelUuid: string): string {
  return `grigri-${modelUuid.slice(-6)}-`;
}

const freshAttempt = {
  publicAddress: null,
  addresses: [],
  displayName: null,
  groups: [],
  profiles: { asked: {}, pending: [] },
  tokenHash: null,
  zone: null,
  startedAt: null,
  restart: "none",
  fate: null,
} as const;

export function recordAttempt(
  model: Model,
  machine: MachineRow,
  chosen: { id: string; tokenHash: string; zone: string | null },
  at: Moment,
): AttemptRow {
  const name = `${instancePrefix(model.row.uuid)}${machine.id.replaceAll("/", "-")}-${chosen.id}`;
  const owner = { controller: model.world.controller.uuid, model: model.row.uuid, machine: machine.id };
  model.machines.update(machine, { tries: machine.tries + 1 });
  return model.attempts.put({
    ...freshAttempt,
    name,
    machine: machine.id,
    mark: {
      version: 1,
      ...owner,
      attempt: chosen.id,
      name,
      ...((machine.purpose === "bootstrap" || machine.purpose === "member") && { role: "controller" }),
    },
    tokenHash: chosen.tokenHash,
    zone: chosen.zone,
    instanceId: null,
    listed: false,
    startedAt: at.steady,
  });
}

/** Enters an instance that carries our mark, but that this ledger did not make. */
export function recordStray(
  model: Model,
  stray: Pick<Instance, "id" | "zone"> & { mark: Mark },
  rest: Partial<AttemptRow>,
): AttemptRow {
  const found = { name: stray.mark.name, mark: stray.mark, instanceId: stray.id, zone: stray.zone ?? null };
  return model.attempts.put({ ...freshAttempt, ...found, machine: null, listed: true, ...rest });
}

/** From here on its agent is refused, and its machine is free to try again. */
export function condemn(model: Model, attempt: AttemptRow, fate: NonNullable<AttemptRow["fate"]>): void {
  model.attempts.update(attempt, { machine: null, tokenHash: null, startedAt: null, fate });
  const machine = attempt.machine === null ? undefined : model.machines.get(attempt.machine);
  if (machine?.instance === attempt.name) {
    model.machines.update(machine, { instance: null, credentialHash: null, facts: null, published: null });
  }
}

/** What becomes of a removed machine's instance. */
export function fateOfInstance(model: Pick<Model, "row">, machine: MachineRow): "remove" | "release" {
  const harvests = ["destroyed", "all"].includes(setting(model.row, "provisioner-harvest-mode"));
  return machine.keepInstance || (!harvests && !model.row.teardown) ? "release" : "remove";
}

/** An agent has proved that it runs on this attempt's instance. The first time, that settles the machine for good. */
export function recordArrival(
  model: Model,
  attempt: AttemptRow,
  machine: MachineRow,
  agent: { credentialHash: string; facts: MachineFacts },
  at: Moment,
): void {
  if (attempt.startedAt !== null || attempt.tokenHash !== null) {
    model.attempts.update(attempt, { startedAt: null, tokenHash: null });
  }
  if (machine.credentialHash !== agent.credentialHash || !same(machine.facts, agent.facts)) {
    // Juju's clients add a host without saying what it runs.
    const isNewHost = machine.instance === null && destinationOf(machine) !== undefined;
    const base = (isNewHost && readBase(agent.facts.base ?? "")) || machine.base;
    model.machines.update(machine, { ...agent, base, instance: attempt.name, failure: null, since: at.wall });
  }
}
