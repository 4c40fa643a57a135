/** Derives a model's history from the rows that change, for what neither a user nor a planner did. */
import { hookName } from "../base/hooks.ts";
import { count } from "../base/names.ts";
import type { Chronicler } from "../engine/state.ts";
import type { UnitRow } from "../model/entities.ts";
import type { RepairRow } from "../model/firewall-rows.ts";
import { eventOf, type Happening, type HistoryEvent } from "../model/history.ts";
import { isLasting, lastLasting } from "../model/status-log.ts";
import type { Change, ModelView } from "../model/world.ts";

export const chronicle: Chronicler = (world, changes, at) => {
  const events: HistoryEvent[] = [];
  for (const change of changes) {
    const model = change.model === null ? undefined : world.model(change.model);
    const happening = model && happeningOf(model, change);
    if (happening) events.push(eventOf(model.row.uuid, at.wall, happening));
  }
  return events;
};

function happeningOf(model: ModelView, { table, before, after }: Change): Happening | undefined {
  if (!after) return undefined;
  if (table === "units" && before) return ofHook(before, after) ?? ofWorkload(model, before, after);
  if (table === "repairs") return ofRepair(before, after);
  if (table === "machines" && after.instance !== null && after.instance !== before?.instance) {
    const why = `its agent has enrolled from ${after.instance}`;
    return { source: "grigri", by: "", entities: [after.id], what: `machine ${after.id}: started`, why };
  }
  if (table === "tasks" && after.status === "failed" && before?.status !== "failed") {
    const { id, unit, machine } = after;
    const what = `${unit ? `unit ${unit}` : `machine ${machine}`}: task ${id} failed`;
    return { source: "charm", by: unit ?? "", entities: [unit ?? machine], what, why: `see "grigri show-task ${id}"` };
  }
  return undefined;
}

function byCharm({ name }: UnitRow, what: string, why: string): Happening {
  return { source: "charm", by: name, entities: [name], what: `unit ${name}: ${what}`, why };
}

/** The first failure and the last, however many retries lie between. */
function ofHook({ failure: was }: UnitRow, unit: UnitRow): Happening | undefined {
  const { failure } = unit;
  if (failure && !was) {
    // Further lines may be the hook's own output.
    const [cause = ""] = failure.detail.split("\n", 1);
    return byCharm(unit, `the ${hookName(failure.delivery.hook)} hook failed`, cause);
  }
  if (!was || failure) return undefined;
  return byCharm(unit, `out of error, after ${count(was.count, "failure")} of ${hookName(was.delivery.hook)}`, "");
}

function ofWorkload(model: ModelView, before: UnitRow, unit: UnitRow): Happening | undefined {
  const { workload } = unit;
  if (workload === before.workload || !workload?.byCharm || !isLasting(workload)) return undefined;
  const { status, message } = workload;
  if (status === before.workload?.status && status !== "blocked") return undefined;
  const last = lastLasting(model, "workload", unit.name);
  const isOld = last?.status === status && (status !== "blocked" || message.startsWith(last.message));
  return isOld ? undefined : byCharm(unit, status, message);
}

function ofRepair(
  before: RepairRow | undefined,
  { subject, loss, suspects, outcome }: RepairRow,
): Happening | undefined {
  const entities = subject.startsWith("machine ") ? [subject.slice("machine ".length)] : [];
  if (outcome && !before?.outcome)
    return { source: "grigri", by: "", entities, what: `firewall: repaired ${subject}`, why: outcome.text };
  if (before) return undefined;
  const hint = suspects.length > 0 ? '; "grigri firewall --history" names the trusted charms' : "";
  return { source: "outside", by: "", entities, what: `firewall: ${loss}`, why: `grigri did not remove it${hint}` };
}
