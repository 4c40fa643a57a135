import { same } from "../base/records.ts";
import type { CharmDefinition, Config } from "../charm/definition.ts";
import { effectiveConfig } from "../charm/options.ts";
import type { ApplicationRow, CharmRow } from "./entities.ts";
import { addRelation, destroyRelation, relationsOf } from "./relations.ts";
import { destroyUnit } from "./units.ts";
import type { Model, ModelView, Moment } from "./world.ts";

export function charmOf(model: ModelView, application: string): CharmRow {
  return model.charms.need(model.applications.need(application).charm);
}

/** Each different archive of one name takes a higher revision than the last. */
export function addCharm(model: Model, sha256: string, definition: CharmDefinition): CharmRow {
  const known = model.charms.get(sha256);
  if (known) return known;
  const counter = `charm ${definition.name}`;
  const revision = Math.max(definition.revision, model.counters.get(counter)?.next ?? 0);
  model.counters.put({ name: counter, next: revision + 1 });
  return model.charms.put({ sha256, revision, definition });
}

export function addApplication(
  model: Model,
  wanted: Pick<ApplicationRow, "name" | "charm" | "base" | "constraints" | "config"> &
    Partial<Pick<ApplicationRow, "storage" | "bindings">>,
  at: Moment,
): ApplicationRow {
  const application = model.applications.put({
    storage: {},
    bindings: {},
    ...wanted,
    life: "alive",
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
  for (const { name, role, interface: kind } of model.charms.need(wanted.charm).definition.endpoints) {
    if (role !== "peer") continue;
    const ends = { provider: wanted.name, providerEndpoint: name, requirer: wanted.name, requirerEndpoint: name };
    addRelation(model, { ...ends, interface: kind }, at);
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
  model.applications.delete(application);
  if (!model.applications.first("charm", application.charm)) model.charms.delete(model.charms.get(application.charm));
}
