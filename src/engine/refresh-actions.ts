import { giveCharm, wantedCharm } from "../model/charms.ts";
import type { UnitRow } from "../model/entities.ts";
import type { Model } from "../model/world.ts";
import { untold } from "../plan/refresh.ts";
import type { Action } from "../plan/step.ts";

/** As in Juju, a forced unit gets no `upgrade-charm`: its failed hook is retried on the new files. */
export function onRefresh({ model }: Readonly<{ model: Model }>, unit: UnitRow, action: Action): void {
  if (action.do !== "force-charm" || !unit.failure) return;
  const wanted = wantedCharm(model, unit);
  const { delivery, resolved } = unit.failure;
  const tells = delivery.hook.kind === "upgrade-charm" ? { ...delivery.tells, ...wanted } : delivery.tells;
  // Whoever saves a file under `--watch` wants the retry, even if the model's retries are turned off.
  const isWatched = model.charms.need(wanted.charm).definition.beneath !== undefined;
  const failure = { ...unit.failure, delivery: { ...delivery, tells }, retryMs: 0, resolved: resolved || isWatched };
  giveCharm(model, model.units.update(unit, { failure, told: { ...unit.told, config: untold } }), wanted);
}
