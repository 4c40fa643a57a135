import { giveCharm, wantedCharm } from "../model/charms.ts";
import type { Delivery, UnitRow } from "../model/entities.ts";
import type { Model } from "../model/world.ts";
import { untold } from "../plan/refresh.ts";
import type { Action } from "../plan/step.ts";
import type { ActionContext } from "./effect.ts";

/** As in Juju, a forced unit gets no `upgrade-charm`: its failed hook is retried on the new files. */
export function onRefresh({ model }: Readonly<{ model: Model }>, unit: UnitRow, action: Action): void {
  if (action.do !== "force-charm" || !unit.failure) return;
  const wanted = wantedCharm(model, unit);
  const { delivery, resolved } = unit.failure;
  const isRollback = model.refreshes.get(unit.application)?.isRollback === true;
  // The earlier charm may have to undo the later one's work first. The hook that failed is still due afterwards.
  const upgrades =
    delivery.hook.kind === "upgrade-charm" || (isRollback && unit.life === "alive" && unit.stage !== "new");
  const retry: Delivery = upgrades
    ? { hook: { kind: "upgrade-charm" }, tells: { ...wanted, config: untold } }
    : delivery;
  // Whoever saves a file under `--watch` wants the retry, even if the model's retries are turned off.
  const isWatched = model.charms.need(wanted.charm).definition.beneath !== undefined;
  const failure = { ...unit.failure, delivery: retry, retryMs: 0, resolved: resolved || isWatched || isRollback };
  giveCharm(model, model.units.update(unit, { failure, told: { ...unit.told, config: untold } }), wanted);
}

export function onRollout({ model, key, reason, at, log }: ActionContext, action: Action): void {
  const refresh = model.refreshes.get(key.name);
  if (!refresh?.rollout) return;
  const { rollout } = refresh;
  if (action.do === "finish-refresh") model.refreshes.update(refresh, { rollout: null });
  if (action.do === "refresh-batch")
    model.refreshes.update(refresh, { rollout: { ...rollout, moving: action.units, startedAt: at.steady } });
  if (action.do === "halt-refresh") {
    model.refreshes.update(refresh, { rollout: { ...rollout, halt: reason } });
    log("WARNING", `its staged refresh has halted, because ${reason}`);
  }
}
