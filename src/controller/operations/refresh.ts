import { GrigriError, type Problem } from "../../base/errors.ts";
import { own, type Strings, same } from "../../base/records.ts";
import { parseBase } from "../../charm/base.ts";
import type { CharmDefinition, Config, ConfigValue } from "../../charm/definition.ts";
import { checkDeployable } from "../../charm/deployable.ts";
import { parseOption } from "../../charm/options.ts";
import type { Origin } from "../../charm/origin.ts";
import { charmOf, setConfig } from "../../model/applications.ts";
import { addCharm, addLocalRevision, archivesOf, dropUnusedCharm } from "../../model/charms.ts";
import type { ApplicationRow } from "../../model/entities.ts";
import { architectureOf } from "../../model/machines.ts";
import type { Pace, Release } from "../../model/refresh-rows.ts";
import { configBefore, isHeld } from "../../model/refreshes.ts";
import { addRelation, isPeer, relationsOf, removeRelation } from "../../model/relations.ts";
import { resourceKey } from "../../model/resource-rows.ts";
import { forgetApplicationResources } from "../../model/resources.ts";
import type { Model, ModelView } from "../../model/world.ts";
import type { SuppliedResources } from "../../protocol/resources.ts";
import { parseOptions, requireConsent } from "./deploy.ts";
import { setTrust } from "./firewall.ts";
import { baseTarget, settleBase } from "./machine-terms.ts";
import { type Edit, edit, findApplication, findModel, type Handlers, requireAlive } from "./operation.ts";
import { refreshProblems, survives } from "./refresh-checks.ts";
import { recordRefresh, releaseToKeep, resumeOperations, stagingProblems } from "./refresh-stages.ts";
import { growStorage, storageTerms } from "./refresh-storage.ts";
import { attachResources, contentsOf, missingResources, requireUploaded } from "./resources.ts";
import { rebind } from "./spaces.ts";

export const refreshOperations: Handlers<
  "refresh" | "rollback-refresh" | "resume-refresh" | "application-charm" | "charm-entries"
> = {
  ...resumeOperations,

  async refresh(context, params) {
    const definition = await context.ports.charms.definition(params.charm);
    requireUploaded(context, params.resources);
    return edit(context, params, (change) => {
      const application = findApplication(change.model, params.application);
      const isOther = isAnotherCharm(change.model, application, definition, params.origin);
      if (isOther && !params.switch) {
        throw new GrigriError("conflict", `cannot refresh "${application.name}" to "${definition.name}"`, {
          hint: "that is another charm: to change over to it, use --switch",
        });
      }
      refreshApplication(change, application, { ...params, sha256: params.charm, definition });
      if (params.trust !== undefined) setTrust(change, application.name, params.trust);
      change.warnings.push(...missingResources(change.model, application.name));
      requireConsent(change.model, isOther ? [definition.name] : [], params.allowUnisolated);
    });
  },

  "rollback-refresh": (context, params) =>
    edit(context, params, (change) => rollBack(change, findApplication(change.model, params.application), params.pace)),

  "application-charm"(context, params) {
    const model = findModel(context, params.model);
    const application = findApplication(model, params.application);
    const { name, origin, base } = application;
    const { sha256, definition } = charmOf(model, name);
    const resources = contentsOf(model.resources.where("application", name));
    return { sha256, definition, origin, base, architecture: architectureFor(model, application), resources };
  },

  async "charm-entries"(context, params) {
    const model = findModel(context, params.model);
    const charm = charmOf(model, findApplication(model, params.application).name);
    const sha256 = charm.definition.beneath ?? charm.sha256;
    return { sha256, entries: await context.ports.charms.entries(sha256) };
  },
};

/** One from the store is known by its id, since a local charm of the same name may be anyone's. */
export function isAnotherCharm(
  model: ModelView,
  application: ApplicationRow,
  definition: CharmDefinition,
  origin: Origin | null | undefined,
): boolean {
  if (origin) return origin.id !== application.origin?.id;
  return definition.name !== charmOf(model, application.name).definition.name;
}

export type Refresh = Readonly<{
  sha256: string;
  definition: CharmDefinition;
  /** Absent for a local charm. */
  origin?: Origin | undefined;
  /** Run `upgrade-charm` even if the charm is the one that the application has. */
  again?: boolean;
  keepRevision?: boolean;
  /** For new units. */
  base?: string | undefined;
  config?: Strings;
  storage?: Strings;
  bindings?: Strings;
  /** The caller has passed them to `requireUploaded`. */
  resources?: SuppliedResources;
  force?: boolean;
  forceBase?: boolean;
  forceUnits?: boolean;
  pace?: Pace | undefined;
  /** For a rollback: where the revision, the base, the configuration and the resources come from. */
  restores?: Release;
}>;

function rollBack(change: Edit, application: ApplicationRow, pace: Pace | undefined): void {
  const { model } = change;
  const { name } = application;
  const last = model.refreshes.get(name);
  if (!last || last.isRollback) {
    const why = last ? "its last refresh has been rolled back already" : "it has never been refreshed";
    const hint = `to choose a charm, run "grigri refresh ${name}" with --revision or --path`;
    throw new GrigriError("conflict", `cannot roll back "${name}": ${why}`, { hint });
  }
  const { charm: sha256, origin, charmVersion } = last.previous;
  const unmoved = model.units
    .where("application", name)
    .filter((unit) => isHeld(model, unit) && unit.told.charm === sha256 && unit.told.charmVersion === charmVersion);
  const restores = { ...last.previous, config: configBefore(model, last) };
  const { definition } = model.charms.need(sha256);
  // It ran here before, so whatever had to be forced then was.
  const leave = { again: true, force: true, forceBase: true, forceUnits: true };
  refreshApplication(change, application, {
    sha256,
    definition,
    origin: origin ?? undefined,
    ...leave,
    pace,
    restores,
  });
  // These never left, so they have nothing to undo.
  const version = model.applications.need(name).charmVersion;
  for (const unit of unmoved) model.units.update(unit, { told: { ...unit.told, charmVersion: version } });
}

/** Gives an application a charm, of any name, with whatever else must change in the same step. Harmless if repeated. */
export function refreshApplication(change: Edit, application: ApplicationRow, wanted: Refresh): void {
  const { model, changes, warnings } = change;
  const { name } = application;
  const { sha256, definition, origin = null, forceUnits = false, pace, restores } = wanted;
  requireAlive(`application "${name}"`, application.life === "dying");
  const old = charmOf(model, name);
  const isNew = sha256 !== old.sha256;
  if (definition.beneath && !restores && !archivesOf(old).includes(definition.beneath))
    throw new GrigriError("conflict", `"${name}" no longer has the charm that these changes were made over`);
  const base = wanted.base
    ? settleBase(change, undefined, wanted.base, wanted.force ?? false, application)
    : (restores ?? application).base;
  const problems = [
    ...(isNew
      ? [...checkDeployable(definition, wanted.force), ...refreshProblems(model, application, definition)]
      : []),
    ...(pace ? stagingProblems(model, name, old.definition, definition) : []),
    ...(wanted.forceBase ? [] : baseProblems(model, application, definition, parseBase(base))),
  ];
  if (problems.length > 0)
    throw new GrigriError("conflict", `cannot refresh "${name}" to charm "${definition.name}"`, { problems });

  const upgrades = isNew || wanted.again === true;
  const previous = releaseToKeep(model, application, definition, restores !== undefined);
  if (origin) addCharm(model, sha256, definition, origin.revision);
  const revision =
    restores?.charmRevision ??
    origin?.revision ??
    (wanted.keepRevision ? model.charms.get(sha256)?.revision : undefined) ??
    (upgrades ? addLocalRevision(model, sha256, definition).revision : application.charmRevision);
  const config = parseOptions(definition, wanted.config ?? {});
  const endpoints = ["", ...definition.endpoints.map((endpoint) => endpoint.name), ...definition.extraBindings];
  const next: ApplicationRow = {
    ...application,
    charm: sha256,
    origin,
    base,
    charmRevision: revision,
    charmVersion: application.charmVersion + Number(upgrades),
    forceUnits: forceUnits || (application.forceUnits && !upgrades),
    config: isNew ? keptConfig(change, (restores ?? application).config, definition, config) : application.config,
    storage: storageTerms(model, application, definition, wanted.storage ?? {}),
    bindings: only(application.bindings, endpoints),
    exposure: only(application.exposure, endpoints),
  };
  // An exposure with no endpoint left would mean all of them, to every network.
  const isShut = Object.keys(application.exposure).length > 0 && Object.keys(next.exposure).length === 0;
  if (!same(next, application)) model.applications.put({ ...next, exposed: next.exposed && !isShut });
  if (isShut) warnings.push(`"${name}" is no longer exposed, because its exposed endpoints are gone`);

  const source = origin ? `charm "${origin.name}" in ${origin.channel}` : `local charm "${definition.name}"`;
  if (upgrades) changes.push(`${restores ? "Rolled back" : "Refreshed"} "${name}" to ${source}, revision ${revision}`);
  else if (!same(origin, application.origin)) changes.push(`"${name}" now follows ${source}`);
  if (base !== application.base) changes.push(`New units of "${name}" will be on ${base}`);
  if (!isNew && !same(next.storage, application.storage))
    changes.push(`Changed the storage for new units of "${name}"`);
  if (isNew) {
    replacePeers(change, name, old.definition, definition);
    growStorage(change, next, old.definition, definition);
    forgetApplicationResources(model, next, keptResources(model, application, definition, origin));
  }
  const changed = setConfig(model, model.applications.need(name), {
    ...(isNew ? next : (restores ?? next)).config,
    ...config,
  });
  if (changed.length > 0) changes.push(`Changed ${changed.join(", ")} of "${name}"`);
  rebind(change, model.applications.need(name), wanted.bindings ?? {}, wanted.force ?? false);
  if (restores) forgetApplicationResources(model, next, Object.keys(restores.resources));
  attachResources(change, name, restores?.resources ?? wanted.resources ?? {});
  if (model.applications.need(name).charmVersion !== application.charmVersion)
    recordRefresh(change, name, previous, { pace, isRollback: restores !== undefined });
  dropUnusedCharm(model, old.sha256);
  for (const unit of model.units.where("application", name)) {
    if (!unit.failure || unit.told.charm === sha256) continue;
    if (restores) changes.push(`${unit.name} is in error, and goes back too`);
    else if (next.forceUnits) changes.push(`${unit.name} is in error, and retries its hook on the new charm`);
    else warnings.push(`${unit.name} keeps its charm while it is in error: resolve it, or repeat with --force-units`);
  }
}

/** What the store released for one charm is not another's, and its revision would mean nothing there. */
function keptResources(
  model: Model,
  application: ApplicationRow,
  next: CharmDefinition,
  origin: Origin | null,
): string[] {
  const isSwitched = origin && application.origin && origin.id !== application.origin.id;
  const isUpload = (name: string): boolean =>
    model.resources.get(resourceKey(application.name, name))?.content.revision === null;
  return next.resources.flatMap(({ name, type }) => (type === "file" && (!isSwitched || isUpload(name)) ? name : []));
}

function only<T>(record: Readonly<Record<string, T>>, keys: readonly string[]): Record<string, T> {
  return Object.fromEntries(Object.entries(record).filter(([key]) => keys.includes(key)));
}

function architectureFor(model: Model, { name, origin, constraints }: ApplicationRow): string {
  const unit = model.units.first("application", name);
  const ofUnit = unit && architectureOf(model, model.machines.need(unit.machine));
  return origin?.architecture ?? ofUnit ?? baseTarget(model, false, constraints).architecture;
}

/** A base that the old charm did not list either was forced once already. */
function baseProblems(model: Model, application: ApplicationRow, next: CharmDefinition, base: string): Problem[] {
  const architecture = architectureFor(model, application);
  const fits = ({ bases }: CharmDefinition): boolean =>
    bases.length === 0 ||
    bases.some(
      (each) => each.base === base && (each.architectures.length === 0 || each.architectures.includes(architecture)),
    );
  if (fits(next) || (base === application.base && !fits(charmOf(model, application.name).definition))) return [];
  const listed = next.bases.map((each) => [each.base, ...each.architectures].join(" ")).join(", ");
  return [
    {
      message: `it does not support ${base} on ${architecture}, only ${listed}`,
      hint: "add --force-base to use it anyway",
    },
  ];
}

/** The user's values that the new charm can read. `given` replace theirs, so their loss is no news. */
function keptConfig({ warnings }: Edit, config: Config, next: CharmDefinition, given: Config): Config {
  const kept = Object.entries(config).flatMap(([option, value]): [string, ConfigValue][] => {
    try {
      return [[option, parseOption(next, option, String(value))]];
    } catch {
      const type = own(next.options, option)?.type;
      const why = type ? `it is not of the new type, ${type}` : "the new charm has no such option";
      if (!Object.hasOwn(given, option)) warnings.push(`the value of option "${option}" is dropped: ${why}`);
      return [];
    }
  });
  return Object.fromEntries(kept);
}

/** A peer relation that goes gets no hooks: the charm that would run them does not know its endpoint. */
function replacePeers({ model, at, changes }: Edit, name: string, old: CharmDefinition, next: CharmDefinition): void {
  const kept = new Set<string>();
  for (const relation of relationsOf(model, name).filter(isPeer)) {
    if (survives(relation, name, old, next)) kept.add(relation.providerEndpoint);
    else {
      removeRelation(model, relation);
      changes.push(`Removed peer relation ${name}:${relation.providerEndpoint}`);
    }
  }
  for (const { name: endpoint, role, interface: kind } of next.endpoints) {
    if (role !== "peer" || kept.has(endpoint)) continue;
    const ends = { provider: name, providerEndpoint: endpoint, requirer: name, requirerEndpoint: endpoint };
    addRelation(model, { ...ends, interface: kind }, at);
    changes.push(`Added peer relation ${name}:${endpoint}`);
  }
}
