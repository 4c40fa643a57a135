/** What a machine is told to do. */

import { own } from "../../base/records.ts";
import { effectiveConfig } from "../../charm/options.ts";
import { charmOfUnit } from "../../model/charms.ts";
import type { RunRow, UnitRow } from "../../model/entities.ts";
import { interfacesOf, publicAddressOf } from "../../model/machines.ts";
import { configOfUnit } from "../../model/refreshes.ts";
import { isPeer, membershipsOf, sideOf } from "../../model/relations.ts";
import { isHeld } from "../../model/restore-rows.ts";
import { boundInterfaces } from "../../model/spaces.ts";
import type { TaskRow } from "../../model/task-rows.ts";
import { lockingTaskOn, runningOn } from "../../model/tasks.ts";
import type { Model } from "../../model/world.ts";
import type { Assignment, HookRun, RelationContext, TaskRun } from "../../protocol/agent.ts";
import { hookVariables, machineSettings } from "./machine-settings.ts";
import { storageForHook } from "./storage.ts";

export function assignmentFor(model: Model, machine: string, apiAddresses: readonly string[]): Assignment {
  const units = model.units.where("machine", machine);
  const run = model.runs.get(machine);
  const storage = units.flatMap(({ name }) => model.storage.where("unit", name).map(({ id }) => id));
  return {
    units: units.map((unit) => unit.name),
    storage,
    ...(isHeld(model) && { keepsAll: true }),
    settings: machineSettings(model, machine),
    run: run ? hookRun(model, run, units, apiAddresses) : null,
    tasks: runningOn(model, machine).map((task) => taskRun(model, task, units, apiAddresses)),
    // A parallel command can ask for it while another unit is at work, which must not be cut short.
    reboot: run || lockingTaskOn(model, machine) ? undefined : model.reboots.get(machine)?.boot,
  };
}

type Run = Omit<RunRow, "startedAt">;

function taskRun(
  model: Model,
  task: TaskRow,
  neighbours: readonly UnitRow[],
  apiAddresses: readonly string[],
): TaskRun {
  const { action, params, parallel, local } = model.operations.need(task.operation);
  const { machine, unit } = task;
  const id = task.run ?? 0;
  const delivery = { hook: local?.relation ?? ({ kind: "task" } as const), tells: {} };
  return {
    ...{ id, task: task.id, action, params, ticket: local?.ticket },
    locks: !parallel,
    aborting: task.status === "aborting",
    context: unit === null ? null : hookRun(model, { id, machine, unit, delivery }, neighbours, apiAddresses),
  };
}

function hookRun(model: Model, run: Run, neighbours: readonly UnitRow[], apiAddresses: readonly string[]): HookRun {
  const unit = model.units.need(run.unit);
  const machine = model.machines.need(run.machine);
  const application = model.applications.need(unit.application);
  const { definition, sha256 } = charmOfUnit(model, unit, run.delivery);
  const bindings = [...definition.endpoints.map((endpoint) => endpoint.name), ...definition.extraBindings];
  const interfaces = interfacesOf(model, machine);
  const bound = bindings.map((name) => [name, boundInterfaces(model, machine, application, name)] as const);
  return {
    id: run.id,
    unit: unit.name,
    hook: run.delivery.hook,
    charm: sha256,
    principal: unit.principal ?? undefined,
    modelName: model.row.name,
    zone: model.attempts.get(machine.instance ?? "")?.zone ?? "",
    apiAddresses,
    environment: hookVariables(model),
    config: effectiveConfig(definition, configOfUnit(model, unit)),
    leaderSettings: application.leaderSettings,
    relations: unit.stage === "new" ? [] : relationContexts(model, unit, run),
    bindings,
    interfaces: [...interfaces],
    bound: Object.fromEntries(bound.filter(([, inside]) => inside.length < interfaces.length)),
    publicAddress: publicAddressOf(model, machine),
    ...storageForHook(model, unit, run.delivery.hook),
    ports: unit.ports,
    takenPorts: neighbours.flatMap(({ name, ports }) =>
      name === unit.name ? [] : ports.map((port) => ({ ...port, unit: name })),
    ),
  };
}

function relationContexts(model: Model, unit: UnitRow, run: Run): RelationContext[] {
  const { hook } = run.delivery;
  return membershipsOf(model, unit).map(({ relation, member }) => {
    const current = "relation" in hook && hook.relation === relation.id ? hook : undefined;
    const remote = current?.remoteUnit;
    // A unit is in the list during its `joined`, and out of it during its `departed`.
    const units = Object.keys(member.known).filter((name) => current?.kind !== "relation-departed" || name !== remote);
    if (current?.kind === "relation-joined" && remote && own(member.known, remote) === undefined) units.push(remote);
    return {
      id: relation.id,
      ...sideOf(relation, unit.application),
      peer: isPeer(relation),
      units: units.sort(),
      broken: current?.kind === "relation-broken",
    };
  });
}
