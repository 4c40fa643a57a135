import { hostOf } from "../base/names.ts";
import { dropUnusedCharm } from "./charms.ts";
import { containersOn, forgetContainers } from "./containers.ts";
import type { MachineRow, RunRow, UnitRow } from "./entities.ts";
import { headOf, subordinatesOf } from "./family.ts";
import { condemn, fateOfInstance } from "./machines.ts";
import { membershipsOf, newcomer } from "./relations.ts";
import { forgetUnitResources } from "./resources.ts";
import { forgetReading, forgetUnitSecrets } from "./secrets.ts";
import { detachStorage, isPersistent } from "./storage.ts";
import { abandonTasksOn, forgetUnitTasks } from "./tasks.ts";
import { type Model, type ModelView, type Moment, nextNumber } from "./world.ts";

const uninstalled = {
  stage: "new",
  // No version is ever below 0, so each of these hooks is due at least once.
  told: { config: -1, address: "", term: -1, leaderVersion: -1, boot: "", charm: "", charmVersion: -1 },
  failure: null,
  workload: null,
  ports: [],
} as const;

export function addUnit(model: Model, application: string, machine: string, at: Moment, principal?: string): UnitRow {
  return model.units.put({
    ...uninstalled,
    name: `${application}/${nextNumber(model, `unit ${application}`)}`,
    application,
    machine,
    principal: principal ?? null,
    life: "alive",
    force: false,
    graceSpent: false,
    lastRun: -1,
    checkedAt: at.steady,
    since: at.wall,
  });
}

/** Its subordinates go with it. */
export function destroyUnit(model: Model, unit: UnitRow, force: boolean): void {
  if (unit.life === "alive" || (force && !unit.force)) model.units.update(unit, { life: "dying", force });
  for (const subordinate of subordinatesOf(model, unit)) destroyUnit(model, subordinate, force);
}

export function runOf(model: ModelView, unit: UnitRow): RunRow | undefined {
  const run = model.runs.get(unit.machine);
  return run?.unit === unit.name ? run : undefined;
}

/** Whether removing these units leaves their machine with nothing to be for. */
export function goesWith(model: ModelView, machine: MachineRow, leaving: ReadonlySet<string>): boolean {
  const units = model.units.where("machine", machine.id);
  const isEmptied =
    units.every((unit) => leaving.has(headOf(unit))) &&
    containersOn(model, machine.id).every((each) => each.life === "dying" || goesWith(model, each, leaving));
  return machine.purpose === "units" && machine.life === "alive" && isEmptied;
}

/** A container that is left to the user would go with its host, so from then on only a user removes that. */
function spareHost(model: Model, container: string): void {
  const host = model.machines.get(hostOf(container) ?? "");
  if (host?.purpose === "units") model.machines.update(host, { purpose: "user" });
}

/** A host that was made for units goes with its last container. */
export function removeMachine(model: Model, machine: MachineRow): void {
  abandonTasksOn(model, machine.id);
  model.machines.delete(machine);
  const host = model.machines.get(hostOf(machine.id) ?? "");
  if (host && containersOn(model, host.id).length === 0 && goesWith(model, host, new Set()))
    model.machines.update(host, { life: "dying" });
  // The harvest mode that has released it may be another by the time that the host is empty.
  else if (fateOfInstance(model, machine) === "release") spareHost(model, machine.id);
}

/** Drops an added host's line of the ledger, and with it those of its containers. */
export function forgetHost(model: Model, machine: MachineRow): void {
  forgetContainers(model, machine.id);
  model.machines.update(machine, { instance: null, credentialHash: null, facts: null });
  for (const attempt of model.attempts.where("origin", machine.id)) model.attempts.delete(attempt);
}

export function removeUnit(model: Model, unit: UnitRow): void {
  for (const subordinate of subordinatesOf(model, unit)) removeUnit(model, subordinate);
  const machine = model.machines.need(unit.machine);
  const application = model.applications.need(unit.application);
  if (goesWith(model, machine, new Set([unit.name]))) model.machines.update(machine, { life: "dying" });
  if (application.leader === unit.name) model.applications.update(application, { leader: null });
  for (const { member } of membershipsOf(model, unit)) model.members.delete(member);
  for (const storage of model.storage.where("unit", unit.name)) detachStorage(model, storage);
  const run = runOf(model, unit);
  forgetUnitSecrets(model, unit);
  forgetUnitTasks(model, unit);
  forgetUnitResources(model, unit);
  model.unitStates.delete(model.unitStates.get(unit.name));
  model.annotations.delete(model.annotations.get(unit.name));
  model.units.delete(unit);
  dropUnusedCharm(model, unit.told.charm);
  model.runs.delete(run);
}

export function destroyMachine(
  model: Model,
  machine: MachineRow,
  how: { force: boolean; keepInstance: boolean },
): void {
  const keepInstance = how.keepInstance || machine.keepInstance;
  if (machine.life === "alive" || keepInstance !== machine.keepInstance) {
    model.machines.update(machine, { life: "dying", keepInstance });
  }
  if (keepInstance) spareHost(model, machine.id);
  for (const unit of model.units.where("machine", machine.id)) destroyUnit(model, unit, how.force);
  for (const container of containersOn(model, machine.id)) destroyMachine(model, container, how);
}

/** Gives up the machine's instance. Its units keep their names, relations and volumes, and install afresh on the next one. */
export function replaceMachine(model: Model, machine: MachineRow, reason: string): void {
  forgetContainers(model, machine.id);
  for (const container of containersOn(model, machine.id)) replaceMachine(model, container, reason);
  for (const attempt of model.attempts.where("machine", machine.id))
    condemn(model, attempt, { kind: "remove", reason });
  model.machines.update(machine, { failure: null });
  for (const unit of model.units.where("machine", machine.id)) {
    // The old address is remembered, so that the new one replaces it in the unit's relation data.
    model.units.update(unit, { ...uninstalled, told: { ...uninstalled.told, address: unit.told.address } });
    dropUnusedCharm(model, unit.told.charm);
    forgetReading(model, unit);
    model.unitStates.delete(model.unitStates.get(unit.name));
    for (const { member } of membershipsOf(model, unit)) model.members.update(member, newcomer);
    for (const storage of model.storage.where("unit", unit.name))
      model.storage.update(storage, { told: false, used: storage.used && isPersistent(storage) });
  }
  abandonTasksOn(model, machine.id);
  model.runs.delete(model.runs.get(machine.id));
}
