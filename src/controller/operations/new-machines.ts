/** Makes the machine that a placement asks for. */

import { GrigriError } from "../../base/errors.ts";
import { hostOf } from "../../base/names.ts";
import { type Constraints, formatConstraints, mergeConstraints, parseConstraints } from "../../charm/constraints.ts";
import { containersOn, nextContainerId } from "../../model/containers.ts";
import type { MachineRow } from "../../model/entities.ts";
import { addedHostsOf, addMachine, architectureOf, destinationOf } from "../../model/machines.ts";
import type { Model } from "../../model/world.ts";
import { containerLimits, settleConstraints } from "./machine-terms.ts";
import { type Edit, findMachine, requireAlive } from "./operation.ts";

export type Wanted = Pick<MachineRow, "base" | "constraints" | "purpose">;

const hostName = /^(system-id=|pool=)?[a-z\d][\w.-]{0,252}$/i;

export function isMachineName(text: string): boolean {
  return /^\d+(\/lxd\/\d+)?$/.test(text);
}

export function isContainerPlacement(text: string): boolean {
  return /^lx[cd](:|$)/.test(text);
}

/** Reads `new`, `lxd`, `lxd:MACHINE`, `zone=NAME`, or on a cloud that names its machines, a host name. */
export function machineFrom(edit: Edit, wanted: Wanted, place: string): MachineRow {
  const { model } = edit;
  if (place === "new") return newMachine(edit, wanted);
  if (isContainerPlacement(place)) {
    const host = place.slice("lxd:".length) || "new";
    if (!isMachineName(host)) return newContainer(edit, wanted, newHost(edit, wanted, host), "made for it");
    return newContainer(edit, wanted, findMachine(model, host), "named");
  }
  if (place.startsWith("zone=")) {
    const zones = parseConstraints(settleConstraints(edit, place.replace("zone", "zones")));
    return newMachine(edit, {
      ...wanted,
      constraints: formatConstraints({ ...parseConstraints(wanted.constraints), ...zones }),
    });
  }
  const isNamed = model.cloud.facts.machines === "named";
  const isKvm = /^kvm(:|$)/.test(place);
  if (isNamed && hostName.test(place) && !isKvm && !isMachineName(place)) {
    const holder = model.machines.find(({ placement }) => placement === place);
    if (!holder || place.startsWith("pool=")) return newMachine(edit, wanted, { placement: place });
    throw new GrigriError("conflict", `${place} is already machine ${holder.id}`, { hint: "name it by that number" });
  }
  throw new GrigriError("unsupported", `cannot place anything on "${place}"`, {
    hint: `${isKvm ? "KVM is not supported; " : ""}give a machine, lxd, lxd:MACHINE${isNamed ? ", a host name, pool=NAME" : ""} or zone=NAME`,
  });
}

function withModels({ row }: Model, constraints: string): Constraints {
  return mergeConstraints(parseConstraints(row.constraints), parseConstraints(constraints));
}

/** On a cloud that makes none, it is an added host that holds nothing yet, and is not among those `taken`. */
export function newMachine(
  { model, at }: Edit,
  { base, constraints, purpose }: Wanted,
  {
    placement,
    taken = [],
    isHost = false,
  }: { placement?: string; taken?: Iterable<MachineRow>; isHost?: boolean } = {},
): MachineRow {
  const merged = withModels(model, constraints);
  const { bases, machines } = model.cloud.facts;
  if (machines !== "given") {
    // An application may have the base of a container, or of an added host.
    if (bases?.includes(base) === false) {
      throw new GrigriError("unsupported", `cloud "${model.cloud.name}" cannot make a machine with ${base}`, {
        hint: `it has only ${bases.join(", ")}; name a place for each unit with --to`,
      });
    }
    return addMachine(model, { base, purpose, placement, constraints: formatConstraints(merged) }, at);
  }
  const takenIds = new Set(Array.from(taken, ({ id }) => id));
  const fits = (machine: MachineRow): boolean => (isHost || machine.base === base) && meets(model, machine, merged);
  const host =
    purpose === "units" &&
    addedHostsOf(model).find((each) => isFree(model, each) && !takenIds.has(each.id) && fits(each));
  if (host) return host;
  const terms = [!isHost && base, formatConstraints(merged)].filter(Boolean).join(" and ");
  const lack = purpose === "units" ? `, and no ${terms ? `free host has ${terms}` : "host is free"}` : "";
  throw new GrigriError("conflict", `cloud "${model.cloud.name}" cannot make machines${lack}`, {
    hint: 'add a host with "grigri add-machine ssh:USER@HOST"',
  });
}

function isFree(model: Model, { id, life, instance }: MachineRow): boolean {
  const isEmpty = !model.units.first("machine", id) && containersOn(model, id).length === 0;
  return life === "alive" && instance !== null && isEmpty;
}

function meets(model: Model, machine: MachineRow, { arch, cores, mem }: Constraints): boolean {
  const { facts } = machine;
  const hasArchitecture = !arch || arch === architectureOf(model, machine);
  return hasArchitecture && (facts?.cores ?? 0) >= (cores ?? 0) && (facts?.memory ?? 0) >= (mem ?? 0);
}

/** It has its container's base, if the cloud has that. An added host may have any. */
export function newHost(edit: Edit, wanted: Wanted, place = "new", taken: Iterable<MachineRow> = []): MachineRow {
  const { bases, machines } = edit.model.cloud.facts;
  const base = bases?.includes(wanted.base) === false ? (bases[0] ?? wanted.base) : wanted.base;
  const host = { ...wanted, base, purpose: machines === "given" ? "units" : wanted.purpose } as const;
  if (isContainerPlacement(place)) throw new GrigriError("unsupported", "a container cannot hold containers");
  return place === "new" ? newMachine(edit, host, { taken, isHost: true }) : machineFrom(edit, host, place);
}

export function newContainer(
  { model, at, warnings }: Edit,
  wanted: Wanted,
  host: MachineRow,
  hostIs: "named" | "made for it",
): MachineRow {
  requireAlive(`machine ${host.id}`, host.life === "dying");
  const refuse = (why: string, hint: string): never => {
    throw new GrigriError("unsupported", `cannot put a container on machine ${host.id}: ${why}`, { hint });
  };
  if (hostOf(host.id) !== undefined) refuse("it is a container itself", `use lxd:${hostOf(host.id)}`);
  if (model.cloud.type === "local" && !destinationOf(host))
    refuse("the local cloud's machines cannot run LXD", 'leave out "lxd:", or use another cloud');
  const asked = mergeConstraints(parseConstraints(wanted.constraints));
  const architecture = architectureOf(model, host);
  if (asked.arch && asked.arch !== architecture)
    refuse(
      `it is ${architecture}, and not ${asked.arch}`,
      `choose a machine with arch=${asked.arch}, or leave that out`,
    );
  // The other constraints choose a host.
  for (const key of hostIs === "named" ? Object.keys(asked) : []) {
    if (![...containerLimits, "arch", "spaces"].includes(key))
      warnings.push(`the constraint "${key}" has no effect on a container whose host is named`);
  }
  const { cores, mem, spaces, "root-disk": disk } = withModels(model, wanted.constraints);
  const constraints = formatConstraints(mergeConstraints({ cores, mem, spaces, "root-disk": disk } as Constraints));
  return addMachine(
    model,
    { id: nextContainerId(model, host.id), base: wanted.base, purpose: wanted.purpose, constraints },
    at,
  );
}
