/** What `show-unit` and `show-application` print. */
import { compareNames } from "../../base/names.ts";
import { formatPortRange } from "../../base/port-range.ts";
import type { Strings } from "../../base/records.ts";
import { parseConstraints } from "../../charm/constraints.ts";
import { charmOfUnit } from "../../model/charms.ts";
import type { ApplicationRow, RelationRow, UnitRow } from "../../model/entities.ts";
import { publicAddressOf } from "../../model/machines.ts";
import { belongsIn, relationsOf, sideOf, unitsFacing } from "../../model/relations.ts";
import { type ModelView, within } from "../../model/world.ts";
import type { ApplicationDetails, RelationInfo, UnitInfo, UnitInRelation } from "../../protocol/show.ts";
import { charmUrl } from "./charm-url.ts";
import { endpointBindings, exposedEndpoints } from "./status.ts";

type Filter = Readonly<{ endpoint?: string | undefined; relatedUnit?: string | undefined; applicationOnly: boolean }>;

export function unitInfo(model: ModelView, unit: UnitRow, filter: Filter): UnitInfo {
  const application = model.applications.need(unit.application);
  const machine = model.machines.need(unit.machine);
  const relations = relationsOf(model, unit.application)
    .filter((relation) => belongsIn(model, unit, relation))
    .flatMap((relation) => relationInfo(model, unit, relation, filter) ?? []);
  return {
    ...(application.workloadVersion && { "workload-version": application.workloadVersion }),
    machine: unit.machine,
    "opened-ports": unit.ports.map(formatPortRange),
    ...(machine.facts && { "public-address": publicAddressOf(model, machine) }),
    charm: charmUrl(model, application, charmOfUnit(model, unit).sha256),
    leader: application.leader === unit.name,
    life: unit.life,
    ...(relations.length > 0 && { "relation-info": relations }),
  };
}

function relationInfo(
  model: ModelView,
  unit: UnitRow,
  relation: RelationRow,
  filter: Filter,
): RelationInfo | undefined {
  const { endpoint, remoteApplication } = sideOf(relation, unit.application);
  const related = unitsFacing(model, relation, unit)
    .map(({ name }) => name)
    .filter((name) => name === (filter.relatedUnit ?? name));
  if (endpoint !== (filter.endpoint ?? endpoint) || (filter.relatedUnit && related.length === 0)) return undefined;
  const dataOf = (owner: string): Strings => {
    const entries = Object.entries(model.bags.get(within(relation.id, owner))?.data ?? {});
    return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
  };
  const entryOf = (name: string): UnitInRelation => {
    const inScope = model.members.get(within(relation.id, name)) !== undefined;
    return { "in-scope": inScope, data: inScope ? dataOf(name) : {} };
  };
  const others = filter.applicationOnly ? [] : related.filter((name) => name !== unit.name).sort(compareNames);
  return {
    "relation-id": relation.id,
    endpoint,
    "related-endpoint": sideOf(relation, remoteApplication).endpoint,
    "application-data": dataOf(remoteApplication),
    ...(!filter.applicationOnly && { "local-unit": entryOf(unit.name) }),
    ...(others.length > 0 && { "related-units": Object.fromEntries(others.map((name) => [name, entryOf(name)])) }),
  };
}

export function applicationDetails(model: ModelView, application: ApplicationRow): ApplicationDetails {
  const { definition } = model.charms.need(application.charm);
  const { origin, base, exposed, life } = application;
  return {
    charm: origin?.name ?? definition.name,
    base,
    ...(origin?.channel && { channel: origin.channel }),
    constraints: parseConstraints(application.constraints),
    principal: !definition.subordinate,
    exposed,
    ...(exposed && { "exposed-endpoints": exposedEndpoints(application) }),
    remote: false,
    life,
    "endpoint-bindings": endpointBindings(model, application),
  };
}
