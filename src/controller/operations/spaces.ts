import { GrigriError } from "../../base/errors.ts";
import type { Space } from "../../base/instances.ts";
import { hostOf } from "../../base/names.ts";
import { type Strings, same } from "../../base/records.ts";
import { notFound } from "../../base/suggest.ts";
import { formatConstraints, parseConstraints } from "../../charm/constraints.ts";
import type { CharmDefinition } from "../../charm/definition.ts";
import { charmOf } from "../../model/applications.ts";
import type { ApplicationRow, MachineRow } from "../../model/entities.ts";
import { destinationOf } from "../../model/machines.ts";
import { setting } from "../../model/model-config.ts";
import { defaultSpace, interfacesIn, spacesOf } from "../../model/spaces.ts";
import type { Model } from "../../model/world.ts";
import { type Edit, edit, findApplication, findModel, type Handlers, requireAlive } from "./operation.ts";

export const spaceOperations: Handlers<"spaces" | "reload-spaces" | "bind"> = {
  spaces: (context, params) => findModel(context, params.model).cloud.facts.spaces ?? [],

  async "reload-spaces"(context, params) {
    const facts = await context.engine.observers.cloud(findModel(context, params.model).row.cloud).describe();
    return edit(context, params, ({ model, changes, warnings }) => {
      const { cloud, world } = model;
      if (!facts.spaces) warnings.push(`cloud "${cloud.name}" has a single network, and so no spaces`);
      changes.push(...differences(cloud.facts.spaces ?? [], facts.spaces ?? []));
      if (!same(facts.zones, cloud.facts.zones)) changes.push(`The zones are now: ${facts.zones.join(", ")}`);
      // The other facts are pinned, or belong to the way by which the model was added.
      const { spaces, zones, architectures } = facts;
      const fresh = { ...cloud.facts, zones, ...(spaces && { spaces }), ...(architectures && { architectures }) };
      if (!same(fresh, cloud.facts)) world.tables.clouds.update(cloud, { facts: fresh });
      for (const application of model.applications.all()) {
        for (const gone of spacesOf(application).filter((space) => !spaces?.some(({ name }) => name === space)))
          warnings.push(`"${application.name}" is bound to space "${gone}", which is gone; "grigri bind" changes that`);
      }
    });
  },

  bind: (context, params) =>
    edit(context, params, (change) => {
      const application = findApplication(change.model, params.application);
      requireAlive(`application "${application.name}"`, application.life === "dying");
      rebind(change, application, params.bindings, params.force);
    }),
};

function differences(before: readonly Space[], after: readonly Space[]): string[] {
  const named = (spaces: readonly Space[], name: string): Space | undefined =>
    spaces.find((each) => each.name === name);
  const subnets = (space: Space): string => space.subnets.map(({ cidr }) => cidr).join(", ") || "no subnets";
  return [
    ...after
      .filter((space) => !same(space, named(before, space.name)))
      .map((space) => `Space "${space.name}" has ${subnets(space)}`),
    ...before.filter(({ name }) => !named(after, name)).map(({ name }) => `Space "${name}" is gone`),
  ];
}

export function checkSpace({ cloud }: Model, space: string): void {
  const known = cloud.facts.spaces?.map(({ name }) => name);
  if (!known || space === defaultSpace || known.includes(space)) return;
  const { message, hint } = notFound("space", space, known);
  throw new GrigriError("not-found", message, {
    hint: `${hint ? `${hint} ` : ""}("grigri reload-spaces" reads them again)`,
  });
}

/** Refuses unknown endpoints and spaces. A cloud with a single network keeps none of them. */
function settleBindings({ model, warnings }: Edit, charm: CharmDefinition, bindings: Strings): Strings {
  const endpoints = [...charm.endpoints.map(({ name }) => name), ...charm.extraBindings];
  for (const [endpoint, space] of Object.entries(bindings)) {
    if (endpoint !== "" && !endpoints.includes(endpoint)) throw notFound("endpoint", endpoint, endpoints);
    checkSpace(model, space);
  }
  if (model.cloud.facts.spaces) return bindings;
  if (spacesOf({ bindings }).length > 0)
    warnings.push(`bindings have no effect on cloud "${model.cloud.name}", which has a single network`);
  return {};
}

export function rebind(change: Edit, application: ApplicationRow, given: Strings, force: boolean): void {
  const { model, changes } = change;
  const { name } = application;
  const bindings = { ...application.bindings, ...settleBindings(change, charmOf(model, name).definition, given) };
  if (same(bindings, application.bindings)) return;
  const bound = model.applications.update(application, { bindings });
  for (const unit of force ? [] : model.units.where("application", name))
    provideSpaces(model, model.machines.need(unit.machine), bound);
  changes.push(`Changed the bindings of "${name}"`);
}

/** A new application's endpoints are in the model's `default-space`, unless they are bound otherwise. */
export function firstBindings(change: Edit, charm: CharmDefinition, given: Strings): Strings {
  const { row, cloud } = change.model;
  const usual = cloud.facts.spaces ? setting(row, "default-space") : "";
  return settleBindings(change, charm, { ...(usual && { "": usual }), ...given });
}

/** A machine that has no instance yet is asked for with the application's spaces. Any other must have them. */
export function provideSpaces(model: Model, { id }: MachineRow, application: ApplicationRow): void {
  const needed = spacesOf(application);
  if (needed.length === 0) return;
  for (const machine of [hostOf(id) ?? [], id].flat().map((each) => model.machines.need(each))) {
    requireSpaces(model, machine, application);
    if (machine.facts || destinationOf(machine)) continue;
    const constraints = parseConstraints(machine.constraints);
    const asked = constraints.spaces ?? [];
    const isAsked = model.attempts.first("machine", machine.id) !== undefined;
    const lacking = needed.find((space) => asked.includes(`^${space}`) || (isAsked && !asked.includes(space)));
    if (lacking !== undefined) {
      const message = `machine ${machine.id} is asked for without space "${lacking}", which "${application.name}" is bound to`;
      throw new GrigriError("conflict", message, {
        hint: "change the constraints or the binding, or wait until the machine is up",
      });
    }
    const spaces = [...new Set([...asked, ...needed])];
    model.machines.update(machine, { constraints: formatConstraints({ ...constraints, spaces }) });
  }
}

function requireSpaces(model: Model, machine: MachineRow, application: ApplicationRow): void {
  const lacking = spacesOf(application).find(
    (space) => machine.facts && interfacesIn(model, machine, space).length === 0,
  );
  if (lacking === undefined) return;
  throw new GrigriError(
    "conflict",
    `machine ${machine.id} has no address in space "${lacking}", which "${application.name}" is bound to`,
    {
      hint: "choose another machine or another space",
    },
  );
}
