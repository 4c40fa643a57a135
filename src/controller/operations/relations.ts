import { GrigriError } from "../../base/errors.ts";
import type { Endpoint } from "../../charm/definition.ts";
import { matchEndpoints, parseRelationEnd } from "../../charm/relations.ts";
import type { RelationRow } from "../../model/entities.ts";
import {
  addRelation,
  destroyRelation,
  isPeer,
  type RelationEnds,
  relationKey,
  relationsOf,
  removeRelation,
  sideOf,
} from "../../model/relations.ts";
import { isOrphan } from "../../model/subordinates.ts";
import type { Model } from "../../model/world.ts";
import { naming } from "./added.ts";
import { type Edit, edit, findApplication, type Handlers, requireAlive } from "./operation.ts";
import { grow } from "./placement.ts";
import { requireCommonBase } from "./subordinates.ts";

type Ends = readonly [string, string];

export function integrate(change: Edit, ends: Ends, existing: "may exist" | "must be new"): void {
  const { model, at, changes } = change;
  const candidate = (text: string): Parameters<typeof matchEndpoints>[0] => {
    const end = parseRelationEnd(text);
    const application = findApplication(model, end.application);
    requireAlive(`application "${application.name}"`, application.life === "dying");
    return { ...end, charm: model.charms.need(application.charm).definition };
  };
  const { provider, requirer } = matchEndpoints(candidate(ends[0]), candidate(ends[1]));
  const isScoped = [provider, requirer].some(({ endpoint }) => endpoint.scope === "container");
  const wanted: RelationEnds = {
    scope: isScoped ? "container" : "global",
    interface: provider.endpoint.interface,
    provider: provider.application,
    providerEndpoint: provider.endpoint.name,
    requirer: requirer.application,
    requirerEndpoint: requirer.endpoint.name,
  };
  const key = relationKey(wanted);
  const found = relationsOf(model, wanted.requirer).find((relation) => relationKey(relation) === key);
  requireAlive(`relation "${key}"`, found?.life === "dying");
  if (found && existing === "may exist") return;
  if (found) throw new GrigriError("already-exists", `cannot add relation "${key}": relation already exists`);
  for (const { application, endpoint } of [provider, requirer]) requireRoom(model, application, endpoint, key);
  if (isScoped) requireCommonBase(change, [wanted.requirer, wanted.provider], key);
  addRelation(model, wanted, at);
  changes.push(
    `Integrated ${wanted.requirer}:${wanted.requirerEndpoint} with ${wanted.provider}:${wanted.providerEndpoint}`,
  );
}

/** A dying relation does not count: each unit leaves it before it enters the new one. */
function requireRoom(model: Model, application: string, { name, limit }: Endpoint, key: string): void {
  const used = relationsOf(model, application).filter(
    (relation) => relation.life === "alive" && sideOf(relation, application).endpoint === name,
  );
  if (limit === null || limit === 0 || used.length < limit) return;
  throw new GrigriError("conflict", `cannot add relation "${key}": ${application}:${name} takes only ${limit}`, {
    hint: `first remove ${used.map((relation) => `"${relationKey(relation)}"`).join(" or ")}`,
  });
}

function findRelation(model: Model, wanted: number | Ends): RelationRow {
  const ends = typeof wanted === "number" ? [] : wanted.map(parseRelationEnd);
  for (const { application } of ends) findApplication(model, application);
  const [a, b] = ends;
  const fits = (relation: RelationRow): boolean =>
    sideOf(relation, a?.application ?? "").remoteApplication === b?.application &&
    ends.every(({ application, endpoint }) => !endpoint || sideOf(relation, application).endpoint === endpoint);
  const [relation, ...others] =
    typeof wanted === "number" ? [model.relations.get(wanted)] : relationsOf(model, a?.application ?? "").filter(fits);
  const name = typeof wanted === "number" ? wanted : `"${wanted.join(" ")}"`;
  if (!relation)
    throw new GrigriError("not-found", `relation ${name} not found`, {
      hint: 'run "grigri status --relations" to see them',
    });
  if (others.length === 0) return relation;
  const keys = [relation, ...others].map((each) => `"${each && relationKey(each)}"`);
  throw new GrigriError("invalid", `ambiguous relation: ${name} could refer to ${keys.join("; ")}`, {
    hint: "name the endpoints",
  });
}

export const relationOperations: Handlers<"integrate" | "remove-relation"> = {
  integrate: naming("relations", (context, params) =>
    grow(context, params, (change) => integrate(change, params.ends, "must be new")),
  ),

  "remove-relation": (context, params) =>
    edit(context, params, ({ model, changes, removing }) => {
      const relation = findRelation(model, params.relation);
      if (isPeer(relation)) throw new GrigriError("invalid", "a peer relation goes only with its application");
      (params.force ? removeRelation : destroyRelation)(model, relation);
      changes.push(`${removing} relation ${relationKey(relation)}`);
      const units = [relation.provider, relation.requirer].flatMap((side) => model.units.where("application", side));
      for (const unit of units)
        if (unit.life === "alive" && isOrphan(model, unit)) changes.push(`${removing} unit ${unit.name}`);
    }),
};
