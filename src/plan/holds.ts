/** Hooks that are put off for the controller's sake. */
import { makeRoomHint } from "../base/shortage.ts";
import type { Delivery, UnitRow } from "../model/entities.ts";
import { membershipsOf } from "../model/relations.ts";
import { type ModelView, within } from "../model/world.ts";
import { dueHooks } from "./next-hook.ts";
import { type Due, type View, type Wait, wait } from "./step.ts";

const diskCheckMs = 10_000;

/** The first hook that is due and not held, so that a loop cannot starve the `config-changed` that would end it. */
export function overtaking(view: View, unit: UnitRow, first: Due): Due {
  const { model, throttle } = view;
  if (unit.life === "dying" || unit.stage === "new" || !throttle?.hold(model, unit, first.hook)) return first;
  for (const due of dueHooks(model, unit)) {
    const { hook } = due;
    if (!throttle.hold(model, unit, hook)) return due;
    // Nothing may come between a `joined` and its `changed`.
    if ("relation" in hook && model.members.get(within(hook.relation, unit.name))?.known[hook.remoteUnit ?? ""] === 0)
      break;
  }
  return first;
}

export function waitIfHeld(view: View, unit: UnitRow, { hook }: Delivery, due: string): Wait | undefined {
  const { model, shortage } = view;
  if ((shortage === "scarce" && !isLeavingAnything(model, unit)) || shortage === "none") {
    const until = view.now + diskCheckMs;
    return wait(`${due}, but the controller's disk is full`, { until, trouble: "stuck", next: makeRoomHint });
  }
  const hold = view.throttle?.hold(model, unit, hook);
  if (!hold || unit.life === "dying") return undefined;
  return wait(`${due}, but it is throttled: it ${hold.doing}`, {
    until: hold.until,
    next: `read "grigri debug-log -i ${unit.name}", then fix, configure or remove its charm`,
  });
}

function isLeavingAnything(model: ModelView, unit: UnitRow): boolean {
  return (
    unit.life === "dying" ||
    membershipsOf(model, unit).some(({ relation }) => relation.life === "dying") ||
    model.storage.where("unit", unit.name).some(({ leaving }) => leaving)
  );
}
