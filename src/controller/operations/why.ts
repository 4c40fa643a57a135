import { count } from "../../base/names.ts";
import { notFound } from "../../base/suggest.ts";
import { modelsOf } from "../../model/access.ts";
import { containersOn } from "../../model/containers.ts";
import type { UnitRow } from "../../model/entities.ts";
import { isSubordinate, withSubordinates } from "../../model/family.ts";
import { purposeOf } from "../../model/firewall.ts";
import { isHeld } from "../../model/refreshes.ts";
import { sideOf } from "../../model/relations.ts";
import { tiesOf } from "../../model/subordinates.ts";
import type { Model, ModelView } from "../../model/world.ts";
import { explain, type Reason } from "../../plan/explain.ts";
import { modelKey } from "../../plan/model.ts";
import { everyKey, subjectOf } from "../../plan/planners.ts";
import type { Key, Kind, View } from "../../plan/step.ts";
import type { CallResults } from "../../protocol/results.ts";
import { workloadStatus } from "../views/workload.ts";
import { type CallContext, findModel, type Params } from "./operation.ts";

const chainsShown = 20;

export function why(context: CallContext, params: Params<"why">): CallResults["why"] {
  const { entity } = params;
  const current = findModel(context, params.model);
  const known =
    entity === undefined || entity.includes("/") || current.applications.get(entity) || current.machines.get(entity);
  const visible = known ? [] : modelsOf(context.world, context.caller.user);
  const named = visible.find(({ row }) => row.name === entity);
  const model = named ?? current;
  const [key = modelKey, ...parts] = keysOf(model, named ? undefined : entity, visible);
  const view = context.engine.view(model);

  // One chain for each root cause: the longest, which starts nearest to the entity.
  const chains = new Map<string, Reason[]>();
  for (const start of [key, ...parts]) {
    const chain = explainOrQuoteCharm(view, start);
    const root = `${chain.at(-1)?.subject} ${chain.at(-1)?.reason}`;
    if (chain.length > (chains.get(root)?.length ?? 0)) chains.set(root, chain);
  }
  const troubled = (chain: Reason[]): number => Number(chain.at(-1)?.trouble !== undefined);
  const sorted = [...chains.values()].sort((a, b) => troubled(b) - troubled(a));
  const more = sorted.length > chainsShown ? `, of which the first ${chainsShown} follow` : "";
  return {
    subject: subjectOf(model, key),
    summary:
      sorted.length === 0 ? "all is as it should be, and nothing is due" : `${count(sorted.length, "cause")}${more}`,
    chains: sorted
      .slice(0, chainsShown)
      .map((chain) =>
        chain.map(({ trouble, ...reason }) => ({ ...reason, ...(trouble && { troubled: true as const }) })),
      ),
  };
}

/** The entity's own key, then those of its parts. */
function keysOf(model: Model, entity: string | undefined, visible: readonly Model[]): Key[] {
  const key = (kind: Kind, name: string): Key => ({ kind, name });
  const keysOfStorage = (id: string): Key[] => [
    key("storage", id),
    ...model.volumes.where("origin", id).map(({ name }) => key("volume", name)),
  ];
  const ofUnit = ({ name, application, machine }: UnitRow): Key[] => [
    key("unit", name),
    ...model.storage.where("unit", name).flatMap(({ id }) => keysOfStorage(id)),
    key("group", purposeOf(model, application)),
    key("machine", machine),
    key("ports", machine),
  ];
  if (entity === undefined) return everyKey(model).reverse();
  const storage = model.units.get(entity) ? undefined : model.storage.get(entity);
  // Until its hook has run, it is the unit that has the work of attaching it.
  if (storage) return [...keysOfStorage(entity), ...(storage.unit && !storage.told ? [key("unit", storage.unit)] : [])];
  if (entity.includes("/") && !/^\d/.test(entity)) {
    const unit = model.units.get(entity);
    if (!unit) throw notFound("unit or storage", entity, [...model.units.keys(), ...model.storage.keys()]);
    return withSubordinates(model, [unit]).flatMap(ofUnit);
  }
  if (model.applications.get(entity)) {
    const units = withSubordinates(model, model.units.where("application", entity));
    return [key("application", entity), ...[...units, ...principalsWithout(model, entity)].flatMap(ofUnit)];
  }
  if (!model.machines.get(entity)) {
    const models = visible.map(({ row }) => row.name);
    throw notFound("application, machine or model", entity, [
      ...model.applications.keys(),
      ...model.machines.keys(),
      ...models,
    ]);
  }
  return [
    key("machine", entity),
    key("ports", entity),
    key("tasks", entity),
    ...model.attempts.where("origin", entity).map(({ name }) => key("instance", name)),
    ...containersOn(model, entity).map(({ id }) => key("machine", id)),
  ];
}

/** The units that are yet to get their unit of a subordinate application, and so explain its absence. */
function principalsWithout(model: Model, application: string): UnitRow[] {
  const served = new Set(model.units.where("application", application).map(({ principal }) => principal));
  return principalsOf(model, application)
    .flatMap((name) => model.units.where("application", name))
    .filter(({ name }) => !served.has(name));
}

function principalsOf(model: ModelView, application: string): string[] {
  return tiesOf(model, application)
    .map((relation) => sideOf(relation, application).remoteApplication)
    .filter((name) => name !== application && !isSubordinate(model, name));
}

/** No planner waits for a subordinate that has no principal, but its user may. */
function explainIdleSubordinate(model: ModelView, name: string): Reason[] {
  if (!isSubordinate(model, name) || principalsOf(model, name).length > 0) return [];
  const reason = "it is a subordinate, and has no container-scoped relation to a principal";
  return [{ subject: `application ${name}`, reason, next: `run "grigri integrate ${name} PRINCIPAL"` }];
}

/** A unit that grigri owes nothing may still be held up by its charm, which alone knows why. */
function explainOrQuoteCharm(view: View, key: Key): Reason[] {
  const chain = explain(view, key);
  if (chain.length === 0 && key.kind === "application") return explainIdleSubordinate(view.model, key.name);
  if (chain.length > 0 || key.kind !== "unit") return chain;
  const unit = view.model.units.need(key.name);
  if (isHeld(view.model, unit)) {
    const held = { subject: `unit ${unit.name}`, reason: "it keeps its charm until its batch's turn" };
    return [held, ...explain(view, { kind: "application", name: unit.application })];
  }
  const { status, message } = workloadStatus(view.model, unit);
  if (status === "active" || status === "unknown") return [];
  const next = `see "grigri config ${unit.application}" and "grigri status --relations"`;
  return [
    {
      subject: `unit ${unit.name}`,
      reason: `no hook is due, and its charm says ${status}${message && `: ${message}`}`,
      next,
    },
  ];
}
