/** Relations, the units in them, and their data. */

import { subnetOf } from "../base/address.ts";
import { applicationOf } from "../base/names.ts";
import { patched, type Strings, same } from "../base/records.ts";
import type { MemberRow, RelationRow, UnitRow } from "./entities.ts";
import { forgetRelationSecrets } from "./secrets.ts";
import { boundInterfaces } from "./spaces.ts";
import { type Model, type ModelView, type Moment, nextNumber, within } from "./world.ts";

export type RelationEnds = Omit<RelationRow, "id" | "life" | "since">;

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

/** The members on the other side from this unit or application. Among peers that is everyone, itself included. */
export function membersFacing(model: ModelView, relation: RelationRow, name: string): MemberRow[] {
  return model.members.where("side", within(relation.id, sideOf(relation, applicationOf(name)).remoteApplication));
}

export function membersOf(model: ModelView, relation: RelationRow): MemberRow[] {
  const sides = new Set([relation.provider, relation.requirer]);
  return [...sides].flatMap((side) => model.members.where("side", within(relation.id, side)));
}

export function addRelation(model: Model, ends: RelationEnds, at: Moment): RelationRow {
  return model.relations.put({ ...ends, id: nextNumber(model, "relation"), life: "alive", since: at.wall });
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
  if (!same(data, bag?.data ?? {})) model.bags.put({ relation, owner, data, version: (bag?.version ?? 0) + 1 });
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
  return relationsOf(model, unit.application).flatMap((relation) => {
    const member = model.members.get(within(relation.id, unit.name));
    return member ? [{ relation, member }] : [];
  });
}
