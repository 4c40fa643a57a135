/** Juju's order of hooks, found by comparing what a charm was last told with the model. There is no queue. */

import { hookName, type UnitHookKind } from "../base/hooks.ts";
import type { Delivery, Told, UnitRow } from "../model/entities.ts";
import { isWithheld } from "../model/refreshes.ts";
import { membershipsOf } from "../model/relations.ts";
import { boundAddresses } from "../model/spaces.ts";
import { isWithinReach, storeName } from "../model/storage.ts";
import type { ModelView } from "../model/world.ts";
import { untold, upgradeHooks } from "./refresh.ts";
import { createdHook, relationHooks } from "./relation-hooks.ts";
import { secretHooks } from "./secret.ts";
import type { Due } from "./step.ts";

/** Every hook that is due, most urgent first. Only the first is certain: running it changes what is due. */
export function* dueHooks(model: ModelView, unit: UnitRow): Generator<Due> {
  const { stage, told } = unit;
  const due = (kind: UnitHookKind, because: string, tells: Partial<Told> = {}): Due => ({
    hook: { kind },
    tells,
    because,
  });

  if (unit.life === "dying") {
    yield* storageHooks(model, unit);
    if (stage === "new" || stage === "removed") return;
    for (const { relation, member } of membershipsOf(model, unit)) yield* relationHooks(model, unit, relation, member);
    if (stage === "started") yield due("stop", "the unit is being removed");
    yield due("remove", "the unit is being removed");
    return;
  }
  if (stage === "new") {
    yield* storageHooks(model, unit);
    yield due("install", "the unit is new");
    return;
  }

  const application = model.applications.need(unit.application);
  const machine = model.machines.need(unit.machine);
  const boot = machine.facts?.boot ?? "";
  const memberships = membershipsOf(model, unit);
  if (stage === "started" && told.boot !== boot) yield due("start", "its machine has rebooted", { boot });
  // Before the rest, which may be about an endpoint or a store that only the new charm has.
  yield* upgradeHooks(model, unit);
  const { term, leaderVersion, configVersion } = application;
  const address = boundAddresses(model, machine, application);
  const isUpgraded = stage === "started" && told.config === untold;
  if (isUpgraded) yield due("config-changed", "its charm has been upgraded", { config: configVersion, address });
  for (const { relation, member } of memberships) yield* createdHook(unit, relation, member);
  if (application.leader === unit.name) {
    if (told.term !== term) yield due("leader-elected", "it has become the leader", { term });
  } else if (told.leaderVersion !== leaderVersion) {
    yield due("leader-settings-changed", "the leader or its settings have changed", { leaderVersion });
  }
  yield* secretHooks(model, unit);
  yield* storageHooks(model, unit);
  if (!isUpgraded && (told.config !== configVersion || told.address !== address)) {
    const because = told.config === configVersion ? "its address has changed" : "it has not seen this configuration";
    yield due("config-changed", because, { config: configVersion, address });
  }
  if (stage === "installed") yield due("start", "it is installed and configured", { boot });
  for (const { relation, member } of memberships) yield* relationHooks(model, unit, relation, member);
}

export function nextHook(model: ModelView, unit: UnitRow): Due | undefined {
  for (const due of dueHooks(model, unit)) return due;
  return undefined;
}

function* storageHooks(model: ModelView, unit: UnitRow): Generator<Due> {
  for (const storage of model.storage.where("unit", unit.name)) {
    const wanted = unit.life === "alive" && !storage.leaving;
    if (wanted === storage.told || (wanted && !isWithinReach(model, storage))) continue;
    if (wanted && isWithheld(model, unit, "storage", storeName(storage.id))) continue;
    const hook = { kind: wanted ? "storage-attached" : "storage-detaching", storage: storage.id } as const;
    yield { hook, tells: {}, because: `storage ${storage.id} ${wanted ? "is ready" : "is being taken away"}` };
  }
}

/** As in `db-relation-joined hook for store/0`. */
export function describeHook({ hook }: Delivery): string {
  if ("secret" in hook) return `${hookName(hook)} hook for ${hook.secret}`;
  const about = "storage" in hook ? hook.storage : "relation" in hook && hook.remoteUnit;
  return `${hookName(hook)} hook${about ? ` for ${about}` : ""}`;
}
