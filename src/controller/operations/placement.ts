/** Where units go, and what a change that adds them warns of. */

import { GrigriError } from "../../base/errors.ts";
import { count } from "../../base/names.ts";
import { parseConstraints } from "../../charm/constraints.ts";
import { charmOf } from "../../model/applications.ts";
import { natWarnings } from "../../model/containers.ts";
import type { ApplicationRow, MachineRow } from "../../model/entities.ts";
import { architectureOf, isOnCloud } from "../../model/machines.ts";
import { addUnit } from "../../model/units.ts";
import type { Changed } from "../../protocol/results.ts";
import { isMachineName, machineFrom } from "./new-machines.ts";
import { type CallContext, type Edit, edit, findMachine, requireAlive, requireLiveModel } from "./operation.ts";
import { provideSpaces } from "./spaces.ts";
import { requirePrincipal } from "./subordinates.ts";
import { giveStorage } from "./unit-storage.ts";

/** An edit that may add machines or relations. */
export function grow(context: CallContext, params: { model: string }, work: (edit: Edit) => void): Changed {
  return edit(context, params, (change) => {
    const { model } = change;
    requireLiveModel(model);
    const nextId = (): number => model.counters.get("machine")?.next ?? 0;
    const first = nextId();
    warnOfNat(change, () => work(change));
    const added = Array.from({ length: nextId() - first }, (_, index) => model.machines.need(first + index));
    if (added.some((machine) => memoryOf(machine) > 0)) warnOfMemory(context, change);
  });
}

/** Of what the work newly puts out of reach. */
export function warnOfNat({ model, warnings }: Edit, work: () => void): void {
  const known = natWarnings(model);
  work();
  warnings.push(...natWarnings(model).filter((warning) => !known.includes(warning)));
}

/** A container's memory is part of its host's. */
function memoryOf(machine: MachineRow): number {
  return isOnCloud(machine) ? (parseConstraints(machine.constraints).mem ?? 0) : 0;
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

/** Not a refusal, since the charm may have been deployed with --force. */
function warnOfArchitecture({ model, warnings }: Edit, { name }: ApplicationRow, machine: MachineRow): void {
  const { bases } = charmOf(model, name).definition;
  const architecture = architectureOf(model, machine);
  const fits = bases.some(({ architectures }) => architectures.length === 0 || architectures.includes(architecture));
  if (bases.length > 0 && !fits)
    warnings.push(`"${name}" is placed on a machine that is ${architecture}, for which its charm is not built`);
}

export function placeUnit(
  change: Edit,
  application: ApplicationRow,
  machine: MachineRow,
  attach: readonly string[] = [],
): void {
  const { model, at, changes } = change;
  requirePrincipal(model, application.name, "add units to");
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
  provideSpaces(model, machine, application);
  warnOfArchitecture(change, application, machine);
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
  if (units + to.length > 0) requirePrincipal(edit.model, application.name, "add units to");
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
  if (isMachineName(place)) return findMachine(edit.model, place);
  return machineFrom(edit, { ...application, purpose: "units" }, place);
}
