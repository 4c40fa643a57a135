/** A unit runs its due hooks one at a time, under its machine's lock, and goes when it has none left to run. */

import { formatDuration, parseDuration } from "../base/duration.ts";
import { wantedCharm } from "../model/charms.ts";
import type { Delivery, HookFailure, UnitRow } from "../model/entities.ts";
import { setting } from "../model/model-config.ts";
import { isWithheld } from "../model/refreshes.ts";
import { storageOf } from "../model/runs.ts";
import { storeName } from "../model/storage.ts";
import { isJujuExec, runningTaskOf } from "../model/tasks.ts";
import { runOf } from "../model/units.ts";
import { type ModelView, within } from "../model/world.ts";
import { waitForSlot } from "./admission.ts";
import { overtaking, waitIfHeld } from "./holds.ts";
import { planMembership } from "./membership.ts";
import { describeHook, nextHook } from "./next-hook.ts";
import { waitForProfile } from "./profile.ts";
import { planForcedRefresh } from "./refresh.ts";
import { isStaleSecretHook } from "./secret.ts";
import { absenceOf } from "./sighting.ts";
import { act, deadline, rest, type Step, type View, type Wait, wait } from "./step.ts";
import { planSubordinates, waitForSubordinates } from "./subordinates.ts";
import { planUnitTasks, waitForMachine } from "./task.ts";
import { planCutShort } from "./unit-teardown.ts";

export function planUnit(view: View, unit: UnitRow): Step {
  const step = planSubordinates(view, unit) ?? planWork(view, unit);
  return unit.life === "dying" ? planCutShort(view, unit, step) : step;
}

function planWork(view: View, unit: UnitRow): Step {
  if (runOf(view.model, unit)) return planHooks(view, unit);
  const tasks = planUnitTasks(view, unit);
  if (tasks && runningTaskOf(view.model, unit)) return tasks;
  const hooks = planHooks(view, unit);
  // Bookkeeping comes first, since it can change the charm or the relations that a task sees.
  if (hooks.is === "action" && hooks.action.do !== "run-hook" && hooks.action.do !== "remove-unit") return hooks;
  // Callers of `juju-exec` may never pause, so it also yields to a retry and to `update-status`.
  const starting = tasks?.is === "action" && tasks.action.do === "start-task" && tasks.action.task;
  if (hooks.is === "action" && starting && isJujuExec(view.model, view.model.tasks.need(starting))) return hooks;
  // A task that waits for its execution group holds up no hook.
  return tasks && (tasks.is === "action" || hooks.is === "rest") ? tasks : hooks;
}

function planHooks(view: View, unit: UnitRow): Step {
  const { model } = view;
  const run = runOf(model, unit);
  if (run) {
    // As in Juju, a routine check does not make a model unsettled.
    if (run.delivery.hook.kind === "update-status" && unit.life === "alive" && !unit.failure) return rest;
    const running = `running ${describeHook(run.delivery)}`;
    if (view.awaySince(unit.machine) !== null)
      return wait(`${running}, but its agent is away`, { on: absenceOf(view, unit.machine) });
    const elapsed = view.now - deadline(view, 0, run.startedAt);
    const slowed = view.throttle?.slowsTools(model.row.uuid, unit.name) ? ", throttled for writing in a loop" : "";
    return wait(`${elapsed < 5000 ? running : `${running}, for ${formatDuration(elapsed)} now`}${slowed}`);
  }
  if (unit.failure) return planForcedRefresh(view, unit, unit.failure) ?? planRetry(view, unit, unit.failure);
  const membership = planMembership(model, unit);
  if (membership) return membership;
  const due = nextHook(model, unit);
  const awaited =
    due?.hook.kind === "install" &&
    model.storage
      .where("unit", unit.name)
      .find(({ id, told }) => !told && !isWithheld(model, unit, "storage", storeName(id)));
  if (awaited)
    return wait(`storage ${awaited.id} has to be attached first`, { on: { kind: "storage", name: awaited.id } });
  if (due) {
    const { because, ...delivery } = overtaking(view, unit, due);
    return waitForTurn(view, unit, delivery) ?? act({ do: "run-hook", delivery }, because);
  }
  const family = waitForSubordinates(view, unit);
  if (unit.life === "dying") return family ?? act({ do: "remove-unit", skipped: [] }, "it has no hooks left to run");

  const interval = setting(model.row, "update-status-hook-interval");
  const until = deadline(view, parseDuration(interval), unit.checkedAt);
  if (view.now < until) return family?.is === "wait" ? { ...family, until } : { is: "rest", until };
  const delivery: Delivery = { hook: { kind: "update-status" }, tells: {} };
  const turn = waitForTurn(view, unit, delivery);
  return turn ? { is: "rest", until: turn.until } : act({ do: "run-hook", delivery }, `it runs every ${interval}`);
}

function planRetry(view: View, unit: UnitRow, failure: HookFailure): Step {
  const { model } = view;
  const { delivery } = failure;
  const { hook } = delivery;
  if ("relation" in hook && !model.members.get(within(hook.relation, unit.name))) {
    return act({ do: "drop-failure" }, `the relation of the failed ${describeHook(delivery)} is gone`);
  }
  if ("storage" in hook && storageOf(model, unit, hook)?.told !== (hook.kind === "storage-detaching"))
    return act({ do: "drop-failure" }, `the storage of the failed ${describeHook(delivery)} is gone`);
  if ("secret" in hook && isStaleSecretHook(model, unit, hook))
    return act({ do: "drop-failure" }, `the failed ${describeHook(delivery)} no longer applies`);
  if (hook.kind === "leader-elected" && model.applications.need(unit.application).leader !== unit.name) {
    return act({ do: "drop-failure" }, "it is no longer the leader");
  }
  const automatic = setting(model.row, "automatically-retry-hooks");
  const until = deadline(view, failure.retryMs, failure.failedAt);
  if (failure.resolved || (automatic && view.now >= until)) {
    const retry = { do: "run-hook", delivery: brought(model, unit, delivery) } as const;
    return (
      waitForTurn(view, unit, delivery) ?? act(retry, failure.resolved ? "a user resolved it" : "it failed before")
    );
  }
  const when = automatic ? `retry ${failure.count} in ${formatDuration(until - view.now)}` : "retries are turned off";
  return wait(`${describeHook(delivery)} failed: ${failure.detail} (${when})`, {
    until: automatic ? until : undefined,
    trouble: automatic && failure.interrupted ? undefined : "hook",
    next: adviceOnFailure(model, unit, delivery),
  });
}

/** Whoever has mended the charm and refreshed it would otherwise retry the old one for ever. */
function adviceOnFailure(model: ModelView, unit: UnitRow, delivery: Delivery): string {
  const charm = delivery.tells.charm ?? unit.told.charm;
  return charm && charm !== wantedCharm(model, unit).charm
    ? `it retries on its old charm: repeat the refresh with --force-units, or run "grigri resolved ${unit.name} --no-retry"`
    : `read "grigri debug-log --replay", then run "grigri resolved ${unit.name}" (--no-retry skips the hook)`;
}

/** A retried `config-changed` reads today's values, so it settles the changes made since it failed. */
function brought(model: ModelView, unit: UnitRow, delivery: Delivery): Delivery {
  if (delivery.hook.kind !== "config-changed") return delivery;
  return { ...delivery, tells: { ...delivery.tells, config: model.applications.need(unit.application).configVersion } };
}

function waitForTurn(view: View, unit: UnitRow, delivery: Delivery): Wait | undefined {
  const { model } = view;
  const due = `${describeHook(delivery)} is due`;
  const obstacle = waitIfHeld(view, unit, delivery, due) ?? waitForMachine(view, unit.machine, due);
  if (obstacle) return obstacle;
  if (unit.life === "alive" && model.applications.need(unit.application).leader === null) {
    return wait(`${due}, but there is no leader yet`, { on: { kind: "application", name: unit.application } });
  }
  const profile = waitForProfile(view, unit, delivery);
  if (profile) return profile;
  return delivery.hook.kind === "install" ? waitForSlot(view, unit.machine, "install") : undefined;
}
