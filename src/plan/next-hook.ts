/** Juju's order of hooks, found by comparing what a charm was last told with the model. There is no queue. */
import { hookName, type RelationHook, type RelationHookKind, type UnitHookKind } from "../base/hooks.ts";
import type { Delivery, MemberRow, RelationRow, Told, UnitRow } from "../model/entities.ts";
import { isPeer, membersFacing, membershipsOf, sideOf } from "../model/relations.ts";
import { boundAddresses } from "../model/spaces.ts";
import { isWithinReach } from "../model/storage.ts";
import { type ModelView, within } from "../model/world.ts";

export type Due = Delivery & Readonly<{ because: string }>;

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
  for (const { relation, member } of memberships) {
    if (member.created || relation.life === "dying" || !hearsOf(relation, unit)) continue;
    yield { hook: relationHook("relation-created", relation, unit), tells: {}, because: "the relation is new" };
  }
  const { term, leaderVersion, configVersion } = application;
  if (application.leader === unit.name) {
    if (told.term !== term) yield due("leader-elected", "it has become the leader", { term });
  } else if (told.leaderVersion !== leaderVersion) {
    yield due("leader-settings-changed", "the leader or its settings have changed", { leaderVersion });
  }
  yield* storageHooks(model, unit);
  const address = boundAddresses(model, machine, application);
  if (told.config !== configVersion || told.address !== address) {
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
    const hook = { kind: wanted ? "storage-attached" : "storage-detaching", storage: storage.id } as const;
    yield { hook, tells: {}, because: `storage ${storage.id} ${wanted ? "is ready" : "is being taken away"}` };
  }
}

/** The providing side of the implicit `juju-info` endpoint gets no hooks. */
export function hearsOf(relation: RelationRow, unit: UnitRow): boolean {
  return !(relation.provider === unit.application && relation.providerEndpoint === "juju-info");
}

function relationHook(kind: RelationHookKind, relation: RelationRow, unit: UnitRow): RelationHook {
  return { kind, relation: relation.id, ...sideOf(relation, unit.application) };
}

function* relationHooks(model: ModelView, unit: UnitRow, relation: RelationRow, member: MemberRow): Generator<Due> {
  if (!hearsOf(relation, unit)) return;
  const versionOf = (owner: string): number => model.bags.get(within(relation.id, owner))?.version ?? 0;
  const about = (kind: RelationHookKind, remoteUnit: string, because: string, version = 0): Due => {
    const hook = { ...relationHook(kind, relation, unit), remoteUnit };
    const departingUnit = unit.life === "dying" ? unit.name : remoteUnit;
    return { hook: kind === "relation-departed" ? { ...hook, departingUnit } : hook, tells: {}, version, because };
  };
  const changed = (remote: string, because: string): Due =>
    about("relation-changed", remote, because, versionOf(remote));

  const known = Object.keys(member.known).sort();
  for (const remote of known) if (member.known[remote] === 0) yield changed(remote, `${remote} has just joined`);

  const leaving = unit.life === "dying" || relation.life === "dying";
  const present = new Set<string>();
  for (const { unit: remote } of leaving ? [] : membersFacing(model, relation, unit.name)) {
    if (remote !== unit.name && model.units.need(remote).life === "alive") present.add(remote);
  }
  for (const remote of known) {
    if (!present.has(remote))
      yield about("relation-departed", remote, leaving ? "it is leaving" : `${remote} has left`);
  }
  if (leaving) {
    const hook = relationHook("relation-broken", relation, unit);
    if (!isPeer(relation)) yield { hook, tells: {}, because: "it is leaving the relation" };
    return;
  }

  const hook = relationHook("relation-changed", relation, unit);
  const version = versionOf(hook.remoteApplication);
  if (version !== member.knownApplication) {
    yield { hook, tells: {}, version, because: `the data of ${hook.remoteApplication} has changed` };
  }
  for (const remote of [...present].filter((name) => member.known[name] === undefined).sort()) {
    yield about("relation-joined", remote, `${remote} has entered the relation`);
  }
  for (const remote of known) {
    if (member.known[remote] !== versionOf(remote)) yield changed(remote, `the data of ${remote} has changed`);
  }
}

/** As in `db-relation-joined hook for store/0`. */
export function describeHook({ hook }: Delivery): string {
  const about = "storage" in hook ? hook.storage : "relation" in hook && hook.remoteUnit;
  return `${hookName(hook)} hook${about ? ` for ${about}` : ""}`;
}
