/** The archives that a model's applications and units use. */
import type { CharmDefinition } from "../charm/definition.ts";
import type { CharmRow, Delivery, Told, UnitRow } from "./entities.ts";
import { isHeld } from "./refreshes.ts";
import type { Model, ModelView } from "./world.ts";

/** Each different archive of one name that is not from the store takes a higher revision than the last. */
export function addCharm(model: Model, sha256: string, definition: CharmDefinition, storeRevision?: number): CharmRow {
  const known = model.charms.get(sha256);
  if (known) return known;
  if (storeRevision !== undefined) return model.charms.put({ sha256, revision: storeRevision, definition });
  return addLocalRevision(model, sha256, definition);
}

/** Gives the archive the next revision of its name, even if the model has it already. */
export function addLocalRevision(model: Model, sha256: string, definition: CharmDefinition): CharmRow {
  const counter = `charm ${definition.name}`;
  const revision = Math.max(definition.revision, model.counters.get(counter)?.next ?? 0);
  model.counters.put({ name: counter, next: revision + 1 });
  return model.charms.put({ sha256, revision, definition });
}

export function isCharmUsed(model: ModelView, sha256: string): boolean {
  return [model.applications, model.units, model.refreshes].some((table) => table.first("charm", sha256));
}

export function dropUnusedCharm(model: Model, sha256: string): void {
  if (!isCharmUsed(model, sha256)) model.charms.delete(model.charms.get(sha256));
}

/** The charm that a unit should have. Nothing else decides that. */
export function wantedCharm(model: ModelView, unit: UnitRow): Pick<Told, "charm" | "charmVersion"> {
  const { charm, charmVersion } = isHeld(model, unit) ? unit.told : model.applications.need(unit.application);
  return { charm, charmVersion };
}

/** The charm that a unit has, or with a hook, the one that it has during that hook. */
export function charmOfUnit(model: ModelView, unit: UnitRow, delivery?: Delivery): CharmRow {
  return model.charms.need(charmDuring(model, unit, delivery).charm || wantedCharm(model, unit).charm);
}

/** For a hook that is about to start. From here on the unit has that hook's charm, even if the hook fails. */
export function handOverCharm(model: Model, unit: UnitRow, delivery: Delivery): void {
  giveCharm(model, unit, charmDuring(model, unit, delivery));
}

export function giveCharm(model: Model, unit: UnitRow, given: Pick<Told, "charm" | "charmVersion">): void {
  const { told } = unit;
  if (told.charm === given.charm && told.charmVersion === given.charmVersion) return;
  model.units.update(unit, { told: { ...told, ...given } });
  dropUnusedCharm(model, told.charm);
}

/** Until its `install`, a unit simply takes the latest charm: there is nothing to upgrade. */
function charmDuring(model: ModelView, unit: UnitRow, delivery?: Delivery): Pick<Told, "charm" | "charmVersion"> {
  const { told, stage, failure, life } = unit;
  const isFresh = told.charm === "" || (stage === "new" && life === "alive" && !failure);
  if (delivery && isFresh) return wantedCharm(model, unit);
  return { charm: delivery?.tells.charm ?? told.charm, charmVersion: told.charmVersion };
}

/** The hashes of the archives and resources that the controller must keep for a model. */
export function filesOfModel(model: ModelView): string[] {
  const resources = [
    ...model.resources.all().map(({ content }) => content),
    ...model.refreshes.all().flatMap(({ previous }) => Object.values(previous.resources)),
  ];
  return [...model.charms.all().flatMap(archivesOf), ...resources.map(({ sha256 }) => sha256)];
}

/** Whether a unit on the machine has this archive, or has asked for this resource. */
export function isFileOfMachine(model: ModelView, machine: string, sha256: string): boolean {
  return model.units
    .where("machine", machine)
    .some(
      (unit) =>
        archivesOf(charmOfUnit(model, unit)).includes(sha256) ||
        model.unitResources.where("unit", unit.name).some(({ content }) => content.sha256 === sha256),
    );
}

/** A patch needs the archive that it lies over. */
export function archivesOf({ sha256, definition }: CharmRow): string[] {
  return definition.beneath ? [sha256, definition.beneath] : [sha256];
}
