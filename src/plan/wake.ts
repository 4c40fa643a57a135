/** Which keys a change can give new work to. Only a change to a model's own row, or to its firewall, scans it. */

import { hostOf } from "../base/names.ts";
import { containerIdsOn, containersOn } from "../model/containers.ts";
import type { MachineRow, UnitRow } from "../model/entities.ts";
import { subordinatesOf } from "../model/family.ts";
import { baseline, hasFirewall, purposeOf, purposesOf } from "../model/firewall.ts";
import { membersFacing, membershipsOf } from "../model/relations.ts";
import type { Change, ModelView } from "../model/world.ts";
import { modelKey } from "./model.ts";
import { everyKey } from "./planners.ts";
import { wokenByProfiles } from "./profile.ts";
import { withRollouts, wokenByRefresh } from "./refresh.ts";
import { wokenBySecrets } from "./secret.ts";
import { type Key, type Kind, keysOf } from "./step.ts";
import { taskKeysOn, wokenByTasks } from "./task.ts";

const key = (kind: Kind, name: string | number): Key => ({ kind, name: String(name) });

export function wokenBy(model: ModelView, change: Change): Generator<Key> {
  return withRollouts(model, wokenDirectly(model, change));
}

function* wokenDirectly(model: ModelView, change: Change): Generator<Key> {
  const { units, relations } = model;
  const differs = <Row>(pair: { before: Row | undefined; after: Row | undefined }, ...fields: (keyof Row)[]): boolean =>
    fields.some((field) => pair.before?.[field] !== pair.after?.[field]);
  const unitsOf = (application: string): Key[] =>
    units.where("application", application).map(({ name }) => key("unit", name));
  // A mount point that is freed may be what another unit's subordinate needs.
  const neighboursOf = (unit: UnitRow | undefined): Key[] =>
    unit ? units.where("machine", unit.machine).map(({ name }) => key("unit", name)) : [];
  const facing = (id: number, name: string): Key[] => {
    const relation = relations.get(id);
    return relation ? membersFacing(model, relation, name).map(({ unit }) => key("unit", unit)) : [];
  };

  for (const woken of [wokenBySecrets, wokenByTasks, wokenByRefresh, wokenByProfiles]) yield* woken(model, change);
  switch (change.table) {
    case "models":
      yield* everyKey(model);
      return;
    case "applications":
      yield key("application", change.key);
      if (!change.after) yield modelKey;
      if (differs(change, "configVersion", "leader", "leaderVersion", "bindings")) yield* unitsOf(change.key);
      if (!differs(change, "exposed", "exposure")) return;
      if (hasFirewall(model)) yield* [key("group", purposeOf(model, change.key)), ...firewallKeys(model)];
      else yield* units.where("application", change.key).map((unit) => key("ports", unit.machine));
      return;
    case "units": {
      const unit = change.after ?? change.before;
      if (!unit) return;
      if (differs(change, "stage")) yield* subordinatesOf(model, unit).map(({ name }) => key("unit", name));
      if (differs(change, "life")) {
        if (unit.principal !== null) yield key("unit", unit.principal);
        yield* [key("application", unit.application), key("machine", unit.machine)];
        for (const { relation } of membershipsOf(model, unit)) yield* facing(relation.id, unit.name);
      }
      if (differs(change, "ports"))
        yield* [key("ports", unit.machine), key("group", purposeOf(model, unit.application))];
      if (differs(change, "life", "failure")) yield* storageOn(model, [unit]);
      if (!change.after) yield* neighboursOf(unit);
      yield key("unit", unit.name);
      return;
    }
    case "relations": {
      const relation = change.after ?? change.before;
      yield key("relation", change.key);
      for (const side of relation ? [relation.provider, relation.requirer] : []) {
        yield* [key("application", side), ...unitsOf(side)];
      }
      return;
    }
    case "members": {
      const member = change.after ?? change.before;
      if (!member) return;
      yield key("unit", member.unit);
      if (differs(change, "unit")) yield* [key("relation", member.relation), ...facing(member.relation, member.unit)];
      return;
    }
    case "bags":
      if (change.after) yield* facing(change.after.relation, change.after.owner);
      return;
    case "runs": {
      if (change.after || !change.before) return;
      const ran = units.get(change.before.unit);
      if (ran?.life === "dying") yield key("application", ran.application);
      if (ran) yield* model.storage.where("unit", ran.name).map(({ id }) => key("storage", id));
      // The lock is free, and whoever has waited longest is asked first.
      const queue = units.where("machine", change.key).sort((a, b) => a.lastRun - b.lastRun);
      yield* queue.map(({ name }) => key("unit", name));
      return;
    }
    case "machines":
      if (change.after) yield* keysOnMachine(model, change.after);
      else yield* [key("machine", change.key), key("ports", change.key), modelKey];
      if (!change.after) yield key("machine", hostOf(change.key) ?? change.key);
      if (differs(change, "id")) yield key("group", baseline);
      if (differs(change, "instance")) yield* storageOn(model, units.where("machine", change.key));
      if (differs(change, "life", "keepInstance"))
        for (const { name } of model.attempts.where("machine", change.key)) yield* volumesOn(model, name);
      return;
    case "attempts": {
      const attempt = change.after ?? change.before;
      if (attempt) yield* wokenByInstance(model, attempt.name, attempt.mark.machine);
      if (change.after?.machine == null) yield modelKey;
      else if (differs(change, "addresses"))
        yield* units.where("machine", change.after.machine).map(({ name }) => key("unit", name));
      yield* volumesOn(model, change.key);
      if (attempt) yield key("ports", attempt.mark.machine);
      if (!change.after) yield* keysOf("group", model.groups.keys());
      return;
    }
    case "storage":
      yield* storageKeys(model, change.key);
      for (const row of [change.before, change.after]) if (row?.unit) yield key("unit", row.unit);
      if (differs(change, "unit")) yield* neighboursOf(units.get(change.before?.unit ?? ""));
      if (!change.after) yield modelKey;
      return;
    case "volumes": {
      const volume = change.after ?? change.before;
      const unit = model.storage.get(volume?.mark.storage ?? "")?.unit;
      const machine = model.attempts.get(change.before?.instance ?? "")?.machine;
      yield* [key("volume", change.key), key("storage", volume?.mark.storage ?? ""), modelKey];
      if (unit) yield key("unit", unit);
      if (machine) yield key("machine", machine);
      return;
    }
    case "groups":
      yield key("group", change.key);
      if (!differs(change, "groupId", "complete")) return;
      yield* [...firewallKeys(model), modelKey];
      if (change.key === baseline) yield* keysOf("machine", model.machines.keys());
      return;
    default:
  }
}

export function firewallKeys(model: ModelView): Key[] {
  return [...keysOf("group", purposesOf(model)), ...keysOf("ports", model.machines.keys())];
}

function storageKeys(model: ModelView, id: string): Key[] {
  return [key("storage", id), ...model.volumes.where("origin", id).map(({ name }) => key("volume", name))];
}

function storageOn(model: ModelView, units: readonly UnitRow[]): Key[] {
  return units.flatMap(({ name }) => model.storage.where("unit", name)).flatMap(({ id }) => storageKeys(model, id));
}

function volumesOn(model: ModelView, instance: string): Key[] {
  return model.volumes.where("instance", instance).map(({ name }) => key("volume", name));
}

/** For a change to a machine, or to whether its agent is connected. */
export function keysOnMachine(model: ModelView, machine: MachineRow): Key[] {
  const units = model.units.where("machine", machine.id);
  return [
    ...model.attempts.where("machine", machine.id).map(({ name }) => key("instance", name)),
    key("machine", machine.id),
    key("ports", machine.id),
    ...units.map((unit) => key("application", unit.application)),
    ...units.map((unit) => key("unit", unit.name)),
    ...taskKeysOn(model, machine.id),
    ...keysInContainers(model, machine.id),
  ];
}

/** For a change to a host, or to what its LXD says. */
export function keysInContainers(model: ModelView, host: string): Key[] {
  // A stray that a user has harvested is in the ledger, though its machine is gone.
  const attempts = containerIdsOn(model, host).flatMap((id) => model.attempts.where("origin", id));
  return [
    ...attempts.map(({ name }) => key("instance", name)),
    ...containersOn(model, host).flatMap((container) => keysOnMachine(model, container)),
  ];
}

/** For a change to a line of the ledger, or to what the cloud says of its instance. */
export function wokenByInstance(model: ModelView, name: string, machine: string): Key[] {
  const dying = model.units.where("machine", machine).filter((unit) => unit.life === "dying");
  return [
    key("instance", name),
    key("machine", machine),
    ...dying.map((unit) => key("unit", unit.name)),
    ...keysInContainers(model, machine),
  ];
}
