/** When a dying unit's hooks are no longer waited for. Whatever is skipped is named. */
import { formatDuration } from "../base/duration.ts";
import type { UnitRow } from "../model/entities.ts";
import { runOf } from "../model/units.ts";
import type { ModelView } from "../model/world.ts";
import { describeHook, dueHooks } from "./next-hook.ts";
import { outage } from "./sighting.ts";
import { act, deadline, type Step, type View, type Wait } from "./step.ts";

/** A hook that ends within this time needs no talk of skipping it. */
const briefMs = 1500;

/** Takes the step that the unit would make with all the time in the world, and cuts it short where it must. */
export function planCutShort(view: View, unit: UnitRow, patient: Step): Step {
  const { model } = view;
  const { teardown } = model.row;
  const run = runOf(model, unit);
  const stuck = run?.delivery ?? unit.failure?.delivery;
  const abandon = (reason: string): Step => act({ do: "remove-unit", skipped: unfinishedHooks(model, unit) }, reason);
  if (unit.force) return abandon("its removal was forced");

  const machine = model.machines.need(unit.machine);
  const down = outage(view, machine);
  // A stopped machine that is staying may yet be started, and run the hooks.
  if (down === "gone" || (down && (teardown || (down !== "down" && machine.life === "dying"))))
    return abandon(`machine ${unit.machine} is ${down}`);
  if (!teardown) {
    if (patient.is !== "wait") return patient;
    return { ...patient, next: patient.next ?? `"grigri remove-unit ${unit.name} --force" skips its hooks` };
  }

  const grace = formatDuration(teardown.graceMs);
  const within = (since: number, expired: () => Step): Step => {
    const until = deadline(view, teardown.graceMs, teardown.startedAt, since);
    if (view.now >= until) return expired();
    if (patient.is !== "wait") return patient;
    const brief = !unit.failure && view.now < until - teardown.graceMs + briefMs;
    const soonest = Math.min(until, patient.until ?? until);
    return brief ? { ...patient, until: soonest } : countDown(patient, until - view.now, soonest);
  };
  const awaySince = view.awaySince(unit.machine);
  if (awaySince !== null) return within(awaySince, () => abandon(`its agent was away for ${grace}`));
  if (!stuck) return patient;

  const skip = (reason: string): Step => act({ do: "skip-hook", delivery: stuck }, reason);
  if (unit.failure) {
    const failed = (): Step => skip(`it failed: ${unit.failure?.detail}`);
    // One grace period is all that a unit gets for failures: a broken charm would otherwise take one for each hook.
    return unit.graceSpent ? failed() : within(unit.failure.firstAt, failed);
  }
  const hung = `it was still running after ${grace}`;
  return within(run?.startedAt ?? 0, () => (unit.graceSpent ? abandon(`a second hook hung: ${hung}`) : skip(hung)));
}

/** What the unit would miss if it went now. */
export function unfinishedHooks(model: ModelView, unit: UnitRow): string[] {
  const stuck = runOf(model, unit)?.delivery ?? unit.failure?.delivery;
  return [...new Set([...(stuck ? [stuck] : []), ...dueHooks(model, unit)].map(describeHook))];
}

function countDown(patient: Wait, leftMs: number, until: number): Wait {
  const reason = `${patient.reason}; skipping it in ${formatDuration(leftMs)}`;
  return { is: "wait", reason, until, watch: patient.watch, next: "repeat the command with --force to skip it now" };
}
