import { same } from "../base/records.ts";
import type { Config } from "../charm/definition.ts";
import { effectiveConfig } from "../charm/options.ts";
import { dropUnusedCharm } from "./charms.ts";
import type { ApplicationRow, CharmRow } from "./entities.ts";
import { addRelation, destroyRelation, relationsOf } from "./relations.ts";
import { forgetApplicationResources } from "./resources.ts";
import { forgetApplicationSecrets } from "./secrets.ts";
import { destroyUnit } from "./units.ts";
import type { Model, ModelView, Moment } from "./world.ts";

export function charmOf(model: ModelView, application: string): CharmRow {
  return model.charms.need(model.applications.need(application).charm);
}

export function addApplication(
  model: Model,
  wanted: Pick<ApplicationRow, "name" | "charm" | "base" | "constraints" | "config"> &
    Partial<Pick<ApplicationRow, "storage" | "bindings" | "origin">>,
  at: Moment,
): ApplicationRow {
  const application = model.applications.put({
    storage: {},
    bindings: {},
    origin: null,
    ...wanted,
    life: "alive",
    charmRevision: wanted.origin?.revision ?? model.charms.need(wanted.charm).revision,
    charmVersion: 0,
    forceUnits: false,
    annotations: {},
    configVersion: 0,
    exposed: false,
    exposure: {},
    trusted: false,
    leader: null,
    term: 0,
    leaderSettings: {},
    leaderVersion: 0,
    status: null,
    workloadVersion: "",
  });
  for (const { name, role, scope, interface: kind } of model.charms.need(wanted.charm).definition.endpoints) {
    if (role !== "peer") continue;
    const ends = { provider: wanted.name, providerEndpoint: name, requirer: wanted.name, requirerEndpoint: name };
    addRelation(model, { ...ends, scope, interface: kind }, at);
  }
  return application;
}

/** Returns the options whose value changed. */
export function setConfig(model: Model, application: ApplicationRow, config: Config): string[] {
  if (same(config, application.config)) return [];
  const { definition } = model.charms.need(application.charm);
  const [before, after] = [effectiveConfig(definition, application.config), effectiveConfig(definition, config)];
  const changed = Object.keys(after).filter((option) => after[option] !== before[option]);
  const configVersion = application.configVersion + Number(changed.length > 0);
  model.applications.update(application, { config, configVersion });
  return changed;
}

export function elect(model: Model, application: ApplicationRow, leader: string): void {
  const { term, leaderVersion } = application;
  model.applications.update(application, { leader, term: term + 1, leaderVersion: leaderVersion + 1 });
}

export function destroyApplication(model: Model, application: ApplicationRow, force: boolean): void {
  if (application.life === "alive") model.applications.update(application, { life: "dying" });
  for (const relation of relationsOf(model, application.name)) destroyRelation(model, relation);
  for (const unit of model.units.where("application", application.name)) destroyUnit(model, unit, force);
}

export function removeApplication(model: Model, application: ApplicationRow): void {
  forgetApplicationSecrets(model, application);
  forgetApplicationResources(model, application);
  const refresh = model.refreshes.get(application.name);
  model.refreshes.delete(refresh);
  model.applications.delete(application);
  if (refresh) dropUnusedCharm(model, refresh.previous.charm);
  dropUnusedCharm(model, application.charm);
}
