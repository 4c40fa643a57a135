/** Where units go, and what machines are made for them. */

import { GrigriError } from "../../base/errors.ts";
import { count } from "../../base/names.ts";
import { type BaseTarget, chooseBase } from "../../charm/base.ts";
import { formatConstraints, mergeConstraints, parseConstraints } from "../../charm/constraints.ts";
import type { CharmDefinition } from "../../charm/definition.ts";
import { checkAgentRunsOn } from "../../model/agent-platform.ts";
import type { ApplicationRow, MachineRow } from "../../model/entities.ts";
import { addMachine } from "../../model/machines.ts";
import { setting } from "../../model/model-config.ts";
import { addUnit } from "../../model/units.ts";
import type { Model } from "../../model/world.ts";
import type { Changed } from "../../protocol/results.ts";
import { type CallContext, type Edit, edit, findMachine, requireAlive, requireLiveModel } from "./operation.ts";
import { giveStorage } from "./unit-storage.ts";

/** An edit that may add machines. */
export function grow(context: CallContext, params: { model: string }, work: (edit: Edit) => void): Changed {
  return edit(context, params, (change) => {
    const { model } = change;
    requireLiveModel(model);
    const nextId = (): number => model.counters.get("machine")?.next ?? 0;
    const first = nextId();
    work(change);
    const added = Array.from({ length: nextId() - first }, (_, index) => model.machines.need(first + index));
    if (added.some((machine) => memoryOf(machine) > 0)) warnOfMemory(context, change);
  });
}

function memoryOf(machine: MachineRow): number {
  return parseConstraints(machine.constraints).mem ?? 0;
}

function warnOfMemory({ engine, world }: CallContext, { model, warnings }: Edit): void {
  const capacity = engine.observers.instances(model.row.cloud).lastKnown?.capacity;
  const neighbours = world.models().filter(({ row }) => row.cloud === model.row.cloud);
  const asked = neighbours
    .flatMap(({ machines }) => machines.all())
    .reduce((sum, machine) => sum + memoryOf(machine), 0);
  if (!capacity || asked <= capacity.memory) return;
  warnings.push(
    `machines on cloud "${model.cloud.name}" now ask for ${asked} MiB of memory, but its host has ${capacity.memory} MiB`,
  );
}

export function baseTarget({ row, cloud }: Model, force: boolean): BaseTarget {
  const { bases, architecture } = cloud.facts;
  return { cloud: cloud.name, bases, architecture, modelDefault: setting(row, "default-base") || undefined, force };
}

export function settleBase(
  { model, warnings }: Edit,
  charm: CharmDefinition | undefined,
  requested: string | undefined,
  force: boolean,
): string {
  const base = chooseBase(charm, requested, baseTarget(model, force));
  // A cloud with only the host's base runs the agent on the Node.js that is already running there.
  if (model.cloud.facts.bases === null) checkAgentRunsOn(base);
  if (requested && !requested.startsWith(base)) {
    warnings.push(`cloud "${model.cloud.name}" has no ${requested}, so ${base} is used instead`);
  }
  return base;
}

/** Normalises constraints, refuses those that the cloud cannot meet, and warns of those that it ignores. */
export function settleConstraints({ model, warnings }: Edit, text: string): string {
  const constraints = mergeConstraints(parseConstraints(text));
  const { name, facts } = model.cloud;
  const refuse = (what: string, has: readonly string[]): never => {
    throw new GrigriError("unsupported", `cloud "${name}" has no ${what}`, {
      hint: has.length > 0 ? `it has: ${has.join(", ")}` : "it has none, so leave that out",
    });
  };
  if (constraints.arch && constraints.arch !== facts.architecture)
    refuse(`${constraints.arch} machines`, [facts.architecture]);
  const zone = constraints.zones?.find((each) => !facts.zones.includes(each));
  if (zone !== undefined) refuse(`zone "${zone}"`, facts.zones);
  for (const key of Object.keys(constraints)) {
    if (key !== "arch" && !facts.constraints.includes(key))
      warnings.push(`the constraint "${key}" has no effect on cloud "${name}"`);
  }
  return formatConstraints(constraints);
}

export function machineFor({ model, at }: Edit, application: ApplicationRow, more = ""): MachineRow {
  const constraints = formatConstraints(
    mergeConstraints(parseConstraints(application.constraints), parseConstraints(more)),
  );
  return addMachine(model, { base: application.base, constraints, purpose: "units" }, at);
}

export function placeUnit(
  change: Edit,
  application: ApplicationRow,
  machine: MachineRow,
  attach: readonly string[] = [],
): void {
  const { model, at, changes } = change;
  requireAlive(`machine ${machine.id}`, machine.life === "dying");
  if (machine.base !== application.base) {
    throw new GrigriError(
      "conflict",
      `cannot put ${application.name} (${application.base}) on machine ${machine.id} (${machine.base})`,
      {
        hint: "a unit needs a machine of its application's base",
      },
    );
  }
  const unit = addUnit(model, application.name, machine.id, at);
  changes.push(`Added unit ${unit.name} on machine ${machine.id}`);
  giveStorage(change, application, unit, attach);
}

/** As in Juju, units beyond the end of `to` get new machines. */
export function addUnits(
  edit: Edit,
  application: ApplicationRow,
  units: number,
  to: readonly string[],
  attach: readonly string[],
): void {
  if (attach.length > 0 && units !== 1)
    throw new GrigriError("invalid", "--attach-storage needs exactly one new unit", { hint: "leave out -n" });
  if (to.length > units) {
    throw new GrigriError("invalid", `--to names ${to.length} places for ${count(units, "unit")}`, {
      hint: `add -n ${to.length}`,
    });
  }
  for (let index = 0; index < units; index++)
    placeUnit(edit, application, machineAt(edit, application, to[index] ?? "new"), attach);
}

function machineAt(edit: Edit, application: ApplicationRow, place: string): MachineRow {
  if (place === "new") return machineFor(edit, application);
  if (/^\d+$/.test(place)) return findMachine(edit.model, place);
  if (place.startsWith("zone="))
    return machineFor(edit, application, settleConstraints(edit, place.replace("zone", "zones")));
  throw new GrigriError("unsupported", `cannot place a unit on "${place}"`, {
    hint: `${/^(lxd|kvm)(:|$)|\/(lxd|kvm)\//.test(place) ? "containers on machines are not supported; " : ""}give a machine's number, or zone=NAME`,
  });
}
