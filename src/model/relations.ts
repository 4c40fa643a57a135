/** Relations, the units in them, and their data. */

import { subnetOf } from "../base/address.ts";
import { applicationOf } from "../base/names.ts";
import { patched, type Strings, same } from "../base/records.ts";
import type { BagRow, MemberRow, RelationRow, UnitRow } from "./entities.ts";
import { familyOf, headOf, isSubordinate } from "./family.ts";
import { forgetRelationSecrets } from "./secrets.ts";
import { boundInterfaces } from "./spaces.ts";
import { type Model, type ModelView, type Moment, nextNumber, within } from "./world.ts";

export type RelationEnds = Omit<RelationRow, "id" | "life" | "since" | "scope"> & Partial<Pick<RelationRow, "scope">>;

export function isPeer(relation: RelationEnds): boolean {
  return relation.provider === relation.requirer;
}

/** The relation as one of its applications sees it. */
export function sideOf(relation: RelationRow, application: string): { endpoint: string; remoteApplication: string } {
  return relation.provider === application
    ? { endpoint: relation.providerEndpoint, remoteApplication: relation.requirer }
    : { endpoint: relation.requirerEndpoint, remoteApplication: relation.provider };
}

export function relationKey(relation: RelationEnds): string {
  const provider = `${relation.provider}:${relation.providerEndpoint}`;
  return isPeer(relation) ? provider : `${relation.requirer}:${relation.requirerEndpoint} ${provider}`;
}

export function relationsOf(model: ModelView, application: string): RelationRow[] {
  return model.relations.where("application", application).sort((a, b) => a.id - b.id);
}

/** Whether the unit has a place in this relation of its application. A subordinate has none with other principals. */
export function belongsIn(model: ModelView, unit: UnitRow, relation: RelationRow): boolean {
  if (relation.scope === "global" || unit.principal === null) return true;
  const { remoteApplication } = sideOf(relation, unit.application);
  return remoteApplication === applicationOf(unit.principal) || isSubordinate(model, remoteApplication);
}

/** The units on the other side that this one sees, once they have entered. */
export function unitsFacing(model: ModelView, relation: RelationRow, unit: UnitRow): UnitRow[] {
  const { remoteApplication } = sideOf(relation, unit.application);
  if (relation.scope === "global") return model.units.where("application", remoteApplication);
  return familyOf(model, unit).filter(({ application }) => application === remoteApplication);
}

/** The members on the other side that see this unit or application. Among peers that includes itself. */
export function membersFacing(model: ModelView, relation: RelationRow, name: string): MemberRow[] {
  if (relation.scope === "global" || name === applicationOf(name))
    return model.members.where("side", within(relation.id, sideOf(relation, applicationOf(name)).remoteApplication));
  const unit = model.units.get(name);
  const facing = unit ? unitsFacing(model, relation, unit) : [];
  return facing.flatMap((each) => model.members.get(within(relation.id, each.name)) ?? []);
}

/** To a unit in container scope, the bags of other families do not exist. */
export function bagSeenBy(model: ModelView, unit: UnitRow, relation: number, owner: string): BagRow | undefined {
  const bag = model.bags.get(within(relation, owner));
  return bag?.family === null || bag?.family === headOf(unit) ? bag : undefined;
}

export function membersOf(model: ModelView, relation: RelationRow): MemberRow[] {
  const sides = new Set([relation.provider, relation.requirer]);
  return [...sides].flatMap((side) => model.members.where("side", within(relation.id, side)));
}

export function addRelation(model: Model, ends: RelationEnds, at: Moment): RelationRow {
  const id = nextNumber(model, "relation");
  return model.relations.put({ scope: "global", ...ends, id, life: "alive", since: at.wall });
}

export function destroyRelation(model: Model, relation: RelationRow): void {
  if (relation.life === "alive") model.relations.update(relation, { life: "dying" });
}

export function removeRelation(model: Model, relation: RelationRow): void {
  for (const member of membersOf(model, relation)) model.members.delete(member);
  for (const bag of model.bags.where("relation", relation.id)) model.bags.delete(bag);
  forgetRelationSecrets(model, relation);
  model.relations.delete(relation);
}

/** A write that changes nothing keeps the version, and so wakes nobody. */
export function writeBag(model: Model, relation: number, owner: string, patch: Strings): void {
  const bag = model.bags.get(within(relation, owner));
  const data = patched(bag?.data ?? {}, patch);
  if (same(data, bag?.data ?? {})) return;
  const unit = model.relations.need(relation).scope === "container" ? model.units.get(owner) : undefined;
  model.bags.put({ relation, owner, family: unit ? headOf(unit) : null, data, version: (bag?.version ?? 0) + 1 });
}

/** Gives the unit's bag its address in the space of the relation's endpoint. */
export function writeAddress(model: Model, unit: UnitRow, relation: RelationRow): void {
  const { endpoint } = sideOf(relation, unit.application);
  const [machine, application] = [model.machines.need(unit.machine), model.applications.need(unit.application)];
  const address = boundInterfaces(model, machine, application, endpoint)[0]?.address ?? "";
  const keys = { "private-address": address, "ingress-address": address, "egress-subnets": subnetOf(address) };
  writeBag(model, relation.id, unit.name, keys);
}

export const newcomer = { created: false, known: {}, knownApplication: 0 } as const;

export function enterRelation(model: Model, unit: UnitRow, relation: number): void {
  model.members.put({ relation, unit: unit.name, ...newcomer });
  writeAddress(model, unit, model.relations.need(relation));
}

export function membershipsOf(model: ModelView, unit: UnitRow): { relation: RelationRow; member: MemberRow }[] {
  const memberships = [];
  for (const relation of relationsOf(model, unit.application)) {
    const member = model.members.get(within(relation.id, unit.name));
    if (member) memberships.push({ relation, member });
  }
  return memberships;
}
