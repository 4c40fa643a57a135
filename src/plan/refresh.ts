/** How a unit comes by its application's new charm: through `upgrade-charm`, or by force while it is in error. */
import { hookName } from "../base/hooks.ts";
import { applicationOf } from "../base/names.ts";
import { wantedCharm } from "../model/charms.ts";
import type { HookFailure, UnitRow } from "../model/entities.ts";
import type { Change, ModelView } from "../model/world.ts";
import { act, type Due, type Key, keysOf, type Step, type View } from "./step.ts";

export type RefreshAction =
  | Readonly<{ do: "force-charm" | "halt-refresh" | "finish-refresh" }>
  | Readonly<{ do: "refresh-batch"; units: readonly string[] }>;

/** No configuration has this version, so `config-changed` is due. */
export const untold = -1;

export function* upgradeHooks(model: ModelView, unit: UnitRow): Generator<Due> {
  const wanted = wantedCharm(model, unit);
  if (unit.told.charmVersion === wanted.charmVersion) return;
  const because =
    unit.told.charm === wanted.charm ? "its application was refreshed" : "its application has a new charm";
  yield { hook: { kind: "upgrade-charm" }, tells: { ...wanted, config: untold }, because };
}

export function planForcedRefresh({ model }: View, unit: UnitRow, failure: HookFailure): Step | undefined {
  if (!model.applications.need(unit.application).forceUnits) return undefined;
  const { charm, charmVersion } = wantedCharm(model, unit);
  // A rollback may change only a resource, which is as likely to be the cure.
  const isOwedRollback =
    model.refreshes.get(unit.application)?.isRollback &&
    ![unit.told.charmVersion, failure.delivery.tells.charmVersion].includes(charmVersion);
  if (unit.told.charm === charm && !isOwedRollback) return undefined;
  return act({ do: "force-charm" }, `its ${hookName(failure.delivery.hook)} hook failed, and the refresh was forced`);
}

export function wokenByRefresh(model: ModelView, change: Change): Key[] {
  if (change.table === "refreshes") {
    const [was, is] = [change.before?.rollout, change.after?.rollout];
    const units =
      was && is && was.version === is.version
        ? is.moving
        : model.units.where("application", change.key).map(({ name }) => name);
    return [{ kind: "application", name: change.key }, ...keysOf("unit", units)];
  }
  if (change.table !== "applications" || !change.before || !change.after) return [];
  const { before, after } = change;
  if (before.charmVersion === after.charmVersion && before.forceUnits === after.forceUnits) return [];
  const units = model.units.where("application", after.name).map(({ name }) => name);
  return keysOf("unit", units);
}

/** Whatever concerns a unit may end the wait of its application's staged refresh. */
export function* withRollouts(model: ModelView, keys: Iterable<Key>): Generator<Key> {
  for (const key of keys) {
    yield key;
    if (key.kind !== "unit" || model.refreshes.size === 0) continue;
    const name = applicationOf(key.name);
    if (model.refreshes.get(name)?.rollout) yield { kind: "application", name };
  }
}
