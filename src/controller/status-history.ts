/** Derives the history of statuses from the rows that change, so that no operation or action has to remember it. */
import type { MachineRow, Status, UnitRow } from "../model/entities.ts";
import { forgetHistory, noteStatus } from "../model/status-log.ts";
import type { HistoryKind } from "../model/status-log-rows.ts";
import type { Change, Model, ModelView, Moment, World } from "../model/world.ts";
import { activityOf, machineAgentStatus } from "./views/activity.ts";
import { workloadStatus } from "./views/workload.ts";

type Brief = Pick<Status, "status" | "message">;

const plain = (status: string): Brief => ({ status, message: "" });

export function recordStatuses(world: World, changes: readonly Change[], at: Moment): void {
  for (const change of changes) {
    const model = change.model === null ? undefined : world.model(change.model);
    if (model) follow(model, change, at);
  }
}

function follow(model: Model, change: Change, at: Moment): void {
  const note = (kind: HistoryKind, entity: string, now: Brief | undefined): void =>
    now ? noteStatus(model, kind, entity, { ...now, since: at.wall }) : forgetHistory(model, kind, entity);
  const ofUnit = (name: string): void => {
    const unit = model.units.get(name);
    note("juju-unit", name, unit && agentStatus(model, unit));
    // As in Juju, a failed hook is the agent's status here, and the workload keeps what its charm said.
    note("workload", name, unit && workloadStatus(model, { ...unit, failure: null }));
  };
  const ofMachine = (id: string): void => {
    const machine = model.machines.get(id);
    note("juju-machine", id, machine && plain(machineAgentStatus(machine)));
    note("machine", id, machine && instanceStatus(model, machine));
  };

  switch (change.table) {
    case "units":
      ofUnit(change.key);
      return;
    case "machines":
      ofMachine(change.key);
      if (change.before?.instance === change.after?.instance) return;
      for (const { name } of model.units.where("machine", change.key)) ofUnit(name);
      return;
    case "reboots":
      for (const { name } of model.units.where("machine", change.key)) ofUnit(name);
      return;
    case "tasks": {
      const unit = (change.after ?? change.before)?.unit;
      if (unit && change.before?.status !== change.after?.status) ofUnit(unit);
      return;
    }
    case "attempts":
      if (change.after?.machine) ofMachine(change.after.machine);
      return;
    case "applications": {
      const application = model.applications.get(change.key);
      if (!change.before || change.before.status !== change.after?.status)
        note("application", change.key, application && (application.status ?? plain("unset")));
      return;
    }
    default:
  }
}

function agentStatus(model: ModelView, unit: UnitRow): Brief {
  if (unit.lastRun < 0 || model.machines.need(unit.machine).instance === null) return plain("allocating");
  return activityOf(model, unit) ?? (unit.failure ? workloadStatus(model, unit) : plain("idle"));
}

function instanceStatus(model: ModelView, { id, instance, life, failure }: MachineRow): Brief {
  const attempt = model.attempts.first("machine", id);
  if (instance !== null) return { status: "running", message: "Running" };
  if (life === "dying") return plain("stopping");
  if (failure && (!attempt || failure.retryMs === null))
    return { status: "provisioning error", message: failure.cause };
  return attempt ? { status: "allocating", message: `starting ${attempt.name}` } : plain("pending");
}
