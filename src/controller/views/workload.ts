/** Workload statuses, as clients and charms see them. */
import { hookName } from "../../base/hooks.ts";
import type { ApplicationRow, ModelRow, Status, UnitRow } from "../../model/entities.ts";
import type { ModelView } from "../../model/world.ts";

const mostSevereFirst = ["error", "blocked", "waiting", "maintenance", "active", "terminated", "unknown"];

export function workloadStatus(model: ModelView, unit: UnitRow): Status {
  const { failure, workload, since } = unit;
  if (failure && model.runs.get(unit.machine)?.unit !== unit.name) {
    return { status: "error", message: `hook failed: "${hookName(failure.delivery.hook)}"`, since };
  }
  if (unit.stage === "removed") return { status: "terminated", message: "", since };
  const message = model.machines.need(unit.machine).instance === null ? "waiting for machine" : "agent initialising";
  return workload ?? { status: "waiting", message, since };
}

/** What the leader set, or else the most severe of its units'. A failed hook shows either way. */
export function applicationStatus(model: ModelView, application: ApplicationRow, units: readonly Status[]): Status {
  const rank = ({ status }: Status): number => mostSevereFirst.indexOf(status);
  const worst = units.reduce<Status | undefined>((a, b) => (a && rank(a) <= rank(b) ? a : b), undefined);
  if (worst?.status === "error") return worst;
  return application.status ?? worst ?? { status: "unknown", message: "", since: model.row.since };
}

export function modelStatus({ teardown, since }: ModelRow): Status {
  return { status: teardown ? "destroying" : "available", message: "", since };
}
