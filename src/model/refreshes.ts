/** What a unit sees while a staged refresh holds it back. */
import { own } from "../base/records.ts";
import type { Config } from "../charm/definition.ts";
import type { UnitRow } from "./entities.ts";
import type { RefreshRow } from "./refresh-rows.ts";
import { type ResourceContent, resourceKey } from "./resource-rows.ts";
import type { ModelView } from "./world.ts";

/** Whether it has yet to get its turn. A unit with no charm has none to keep. */
export function isHeld(model: ModelView, { name, application, told }: UnitRow): boolean {
  const rollout = model.refreshes.get(application)?.rollout;
  if (!rollout || told.charm === "" || told.charmVersion >= rollout.version) return false;
  return !rollout.moving.includes(name) && !rollout.excused.includes(name);
}

/** Today's configuration without the refresh's changes. An option that a user has set since keeps that value. */
export function configBefore(model: ModelView, { application, previous, config: left }: RefreshRow): Config {
  const { config } = model.applications.need(application);
  const entries = Object.keys({ ...previous.config, ...config }).flatMap((option) => {
    const value = own(own(config, option) === own(left, option) ? previous.config : config, option);
    return value === undefined ? [] : [[option, value] as const];
  });
  return Object.fromEntries(entries);
}

/** The refresh whose previous release the unit still runs. */
function awaitedBy(model: ModelView, unit: UnitRow): RefreshRow | undefined {
  const refresh = model.refreshes.get(unit.application);
  return refresh?.previous.charm === unit.told.charm && isHeld(model, unit) ? refresh : undefined;
}

export function configOfUnit(model: ModelView, unit: UnitRow): Config {
  const refresh = awaitedBy(model, unit);
  return refresh ? configBefore(model, refresh) : model.applications.need(unit.application).config;
}

export function resourceOfUnit(model: ModelView, unit: UnitRow, name: string): ResourceContent | undefined {
  const refresh = awaitedBy(model, unit);
  if (refresh) return own(refresh.previous.resources, name);
  return model.resources.get(resourceKey(unit.application, name))?.content;
}

/** Whether only the charm that the unit is held back from has this endpoint or store. */
export function isWithheld(model: ModelView, unit: UnitRow, kind: "endpoints" | "storage", name: string): boolean {
  return isHeld(model, unit) && !model.charms.need(unit.told.charm).definition[kind].some((each) => each.name === name);
}
