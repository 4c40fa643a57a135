/** The hooks that a unit is owed in one relation. */
import type { RelationHook, RelationHookKind } from "../base/hooks.ts";
import type { MemberRow, RelationRow, UnitRow } from "../model/entities.ts";
import { isPeer, membersFacing, sideOf } from "../model/relations.ts";
import { type ModelView, within } from "../model/world.ts";
import type { Due } from "./step.ts";

/** The providing side of the implicit `juju-info` endpoint gets no hooks. */
export function hearsOf(relation: RelationRow, unit: UnitRow): boolean {
  return !(relation.provider === unit.application && relation.providerEndpoint === "juju-info");
}

function relationHook(kind: RelationHookKind, relation: RelationRow, unit: UnitRow): RelationHook {
  return { kind, relation: relation.id, ...sideOf(relation, unit.application) };
}

export function* relationHooks(
  model: ModelView,
  unit: UnitRow,
  relation: RelationRow,
  member: MemberRow,
): Generator<Due> {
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

export function* createdHook(unit: UnitRow, relation: RelationRow, member: MemberRow): Generator<Due> {
  if (member.created || relation.life === "dying" || !hearsOf(relation, unit)) return;
  yield { hook: relationHook("relation-created", relation, unit), tells: {}, because: "the relation is new" };
}
