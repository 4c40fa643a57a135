/** A hook's life: started, then completed, failed or skipped. */

import { type Hook, hookName, type RelationHook } from "../base/hooks.ts";
import type { OpenedPorts } from "../base/port-range.ts";
import { backOff } from "../base/ports.ts";
import { patched, type Strings, same, without } from "../base/records.ts";
import { handOverCharm } from "./charms.ts";
import type { Delivery, HookFailure, RunRow, UnitRow } from "./entities.ts";
import { endTrustedRun, recordTrustedRun } from "./firewall-record.ts";
import { membershipsOf, writeAddress, writeBag } from "./relations.ts";
import { recordSecretHook } from "./secrets.ts";
import type { StorageRow } from "./storage-rows.ts";
import { runOf } from "./units.ts";
import { type Model, type ModelView, type Moment, nextNumber, within } from "./world.ts";

export type Writes = Readonly<{
  relations: readonly Readonly<{ relation: number; bag: "unit" | "application"; patch: Strings }>[];
  state: Strings;
  ports?: readonly OpenedPorts[] | undefined;
}>;

const hookRetry = { firstMs: 5000, capMs: 300_000 };

/** The workload status that Juju's agent shows while these hooks run. */
const maintenance: Partial<Record<Hook["kind"], string>> = {
  install: "installing charm software",
  stop: "stopping charm software",
  remove: "cleaning up prior to charm deletion",
};

const stageAfter: Partial<Record<Hook["kind"], UnitRow["stage"]>> = {
  install: "installed",
  start: "started",
  stop: "stopped",
  remove: "removed",
};

export function startRun(model: Model, { name }: UnitRow, delivery: Delivery, at: Moment): void {
  handOverCharm(model, model.units.need(name), delivery);
  const unit = model.units.need(name);
  const id = nextNumber(model, "run");
  const { kind } = delivery.hook;
  const message = maintenance[kind];
  model.runs.put({ machine: unit.machine, id, unit: unit.name, delivery, startedAt: at.steady });
  recordTrustedRun(model, { id, unit: name, hook: hookName(delivery.hook) }, at);
  model.units.update(unit, {
    lastRun: id,
    failure: unit.failure && { ...unit.failure, resolved: false },
    since: kind === "update-status" ? unit.since : at.wall,
    workload: message ? { status: "maintenance", message, since: at.wall, byCharm: false } : unit.workload,
  });
}

/** The hook's writes and its completion are one change, so that they count exactly once. */
export function completeRun(model: Model, run: RunRow, writes: Writes, at: Moment): void {
  const unit = model.units.need(run.unit);
  followAddress(model, unit, run.delivery.tells.address);
  commitWrites(model, unit, writes);
  const storage = storageOf(model, unit, run.delivery.hook);
  if (storage && !storage.used) model.storage.update(storage, { used: true });
  markDone(model, model.units.need(unit.name), run.delivery, at);
}

export function commitWrites(model: Model, unit: UnitRow, writes: Writes): void {
  for (const { relation, bag, patch } of writes.relations) {
    // A relation that was removed by force while the hook ran takes no more writes.
    if (!model.members.get(within(relation, unit.name))) continue;
    writeBag(model, relation, bag === "unit" ? unit.name : unit.application, patch);
  }
  const state = model.unitStates.get(unit.name)?.data ?? {};
  const data = patched(state, writes.state);
  if (!same(data, state)) model.unitStates.put({ unit: unit.name, data });
  if (writes.ports && !same(writes.ports, unit.ports)) model.units.update(unit, { ports: writes.ports });
}

/** Frees the lock and records nothing, so the hook is still due. */
export function postponeRun(model: Model, run: RunRow, at: Moment): void {
  const unit = model.units.need(run.unit);
  if (unit.failure) model.units.update(unit, { failure: { ...unit.failure, resolved: true } });
  endTrustedRun(model, run.id, at);
  model.runs.delete(run);
}

export function failRun(
  model: Model,
  run: RunRow,
  cause: Pick<HookFailure, "detail" | "interrupted">,
  jitter: number,
  at: Moment,
): void {
  const unit = model.units.need(run.unit);
  const count = (unit.failure?.count ?? 0) + 1;
  const failure: HookFailure = {
    ...cause,
    delivery: run.delivery,
    count,
    firstAt: unit.failure?.firstAt ?? at.steady,
    failedAt: at.steady,
    // One interruption is bad luck. More may be the hook's own doing, such as running the machine out of memory.
    retryMs: cause.interrupted && count === 1 ? 0 : backOff(count, hookRetry, jitter),
    resolved: unit.failure?.resolved ?? false,
  };
  model.units.update(unit, { failure, since: at.wall });
  endTrustedRun(model, run.id, at);
  model.runs.delete(run);
}

/** Records the hook as having run, whether it did or a user or a teardown chose to skip it. */
export function markDone(model: Model, unit: UnitRow, delivery: Delivery, at: Moment): void {
  const { hook, tells, version = 0 } = delivery;
  if ("relation" in hook) recordInRelation(model, unit, hook, version);
  if ("secret" in hook) recordSecretHook(model, unit, delivery, at);
  const storage = storageOf(model, unit, hook);
  if (storage) model.storage.update(storage, { told: hook.kind === "storage-attached", since: at.wall });
  endTrustedRun(model, unit.lastRun, at);
  const silent = hook.kind === "start" && !unit.workload?.byCharm;
  model.units.update(unit, {
    stage: stageAfter[hook.kind] ?? unit.stage,
    told: { ...unit.told, ...tells },
    failure: null,
    checkedAt: hook.kind === "start" || hook.kind === "update-status" ? at.steady : unit.checkedAt,
    since: hook.kind === "update-status" && !unit.failure ? unit.since : at.wall,
    workload: silent ? { status: "unknown", message: "", since: at.wall, byCharm: false } : unit.workload,
  });
  // Last, because freeing the lock queues the machine's units in the order that they should take it.
  model.runs.delete(runOf(model, unit));
}

/** The storage that a hook is about, unless it has been taken from the unit by force. */
export function storageOf(model: ModelView, unit: UnitRow, hook: Hook): StorageRow | undefined {
  const storage = "storage" in hook ? model.storage.get(hook.storage) : undefined;
  return storage?.unit === unit.name ? storage : undefined;
}

function recordInRelation(model: Model, unit: UnitRow, hook: RelationHook, version: number): void {
  const member = model.members.get(within(hook.relation, unit.name));
  if (!member) return;
  const { kind, remoteUnit } = hook;
  if (kind === "relation-broken") model.members.delete(member);
  else if (kind === "relation-created") model.members.update(member, { created: true });
  else if (remoteUnit === undefined) model.members.update(member, { knownApplication: version });
  else if (kind === "relation-departed") model.members.update(member, { known: without(member.known, [remoteUnit]) });
  else model.members.update(member, { known: { ...member.known, [remoteUnit]: version } });
}

/** Rewrites the address keys of the unit's bags when its machine has moved, or been replaced. */
function followAddress(model: Model, unit: UnitRow, address: string | undefined): void {
  if (address === undefined || address === unit.told.address || unit.told.address === "") return;
  for (const { relation } of membershipsOf(model, unit)) writeAddress(model, unit, relation);
}
