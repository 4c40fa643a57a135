/** A staged refresh lets one batch of units take the new charm, and the next only once that batch is well. */
import { formatDuration } from "../base/duration.ts";
import { hookName } from "../base/hooks.ts";
import { compareNames } from "../base/names.ts";
import type { ApplicationRow, UnitRow } from "../model/entities.ts";
import type { Rollout } from "../model/refresh-rows.ts";
import { isHeld } from "../model/refreshes.ts";
import { runOf } from "../model/units.ts";
import type { ModelView } from "../model/world.ts";
import { describeHook, nextHook } from "./next-hook.ts";
import { act, deadline, type Step, type View, wait } from "./step.ts";

export function planRollout(view: View, application: ApplicationRow): Step | undefined {
  const { model } = view;
  const { name, leader } = application;
  const refresh = model.refreshes.get(name);
  if (!refresh?.rollout) return undefined;
  const { rollout, isRollback } = refresh;
  const units = model.units.where("application", name).filter(({ life }) => life === "alive");
  const held = units.filter((unit) => isHeld(model, unit));
  const what = `its ${isRollback ? "rollback" : "refresh"}`;
  const standing = `${units.length - held.length} of ${units.length} units`;
  if (rollout.halt !== null) {
    const back = isRollback ? "" : `, or go back with "grigri refresh ${name} --rollback"`;
    const next = `mend that and run "grigri refresh ${name} --resume" (--force goes on regardless)${back}`;
    return wait(`${what} halted at ${standing}, because ${rollout.halt}`, { trouble: "hook", next });
  }

  const watched = units.filter((unit) => !isHeld(model, unit) && !rollout.excused.includes(unit.name));
  const failed = watched.find((unit) => !runOf(model, unit) && hasFailed(application, rollout, unit));
  if (failed) return act({ do: "halt-refresh" }, `${failed.name} ${ailmentOf(model, failed)}`);
  for (const unit of watched.filter((each) => rollout.moving.includes(each.name))) {
    const ailment = ailmentOf(model, unit);
    if (ailment === undefined) continue;
    const until = deadline(view, rollout.timeoutMs, rollout.startedAt);
    if (view.now >= until)
      return act({ do: "halt-refresh" }, `after ${formatDuration(rollout.timeoutMs)}, ${unit.name} ${ailment}`);
    const patience = `it halts in ${formatDuration(until - view.now)}`;
    return wait(`${what} is at ${standing}, and waits because ${unit.name} ${ailment} (${patience})`, { until });
  }

  if (held.length === 0) return act({ do: "finish-refresh" }, "every unit has had its turn");
  // A unit in error is down already, so it goes before one that works.
  const followers = held
    .filter((unit) => unit.name !== leader)
    .sort((a, b) => Number(a.failure === null) - Number(b.failure === null) || compareNames(a.name, b.name));
  const batch = (followers.length > 0 ? followers : held).slice(0, rollout.batch).map((unit) => unit.name);
  return act({ do: "refresh-batch", units: batch }, `it is the turn of ${batch.join(", ")}`);
}

function hasFailed({ forceUnits }: ApplicationRow, rollout: Rollout, { failure }: UnitRow): boolean {
  // One interruption is not the charm's fault, and is retried at once.
  if (!failure || failure.resolved || (failure.interrupted && failure.count === 1)) return false;
  // A forced refresh may be the cure for an earlier failure.
  return !forceUnits || failure.failedAt >= rollout.startedAt;
}

/** Undefined for a unit that is well. A charm that sets no status is taken at its hooks' word. */
export function ailmentOf(model: ModelView, unit: UnitRow): string | undefined {
  const { failure, workload } = unit;
  const run = runOf(model, unit);
  if (failure) return `failed its ${hookName(failure.delivery.hook)} hook`;
  if (run) return `is running its ${describeHook(run.delivery)}`;
  const due = nextHook(model, unit);
  if (due) return `has yet to run its ${describeHook(due)}`;
  if (!workload || workload.status === "active" || workload.status === "unknown") return undefined;
  return `is ${workload.status}${workload.message && `: ${workload.message}`}`;
}
