/** What the model's rows alone say of agents. */
import type { MachineRow, Status, UnitRow } from "../../model/entities.ts";
import { runningTaskOf } from "../../model/tasks.ts";
import { runOf } from "../../model/units.ts";
import type { ModelView } from "../../model/world.ts";
import { describeHook } from "../../plan/next-hook.ts";

/** What the unit is busy with. As in Juju, a routine `update-status` does not count. */
export function activityOf(model: ModelView, unit: UnitRow): Pick<Status, "status" | "message"> | undefined {
  if (model.reboots.get(unit.machine)) return { status: "rebooting", message: "" };
  const task = runningTaskOf(model, unit);
  if (task) return { status: "executing", message: `running action ${model.operations.need(task.operation).action}` };
  const run = runOf(model, unit);
  if (!run || (run.delivery.hook.kind === "update-status" && !unit.failure)) return undefined;
  return { status: "executing", message: `running ${describeHook(run.delivery)}` };
}

export function machineAgentStatus({ instance, life }: MachineRow): "pending" | "started" | "stopped" {
  if (instance !== null) return "started";
  return life === "dying" ? "stopped" : "pending";
}
