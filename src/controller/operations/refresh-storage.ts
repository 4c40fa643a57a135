/** What a refresh does to an application's storage. */
import { own, type Strings } from "../../base/records.ts";
import type { CharmDefinition } from "../../charm/definition.ts";
import { checkCount, findStore, parseStorageDirective } from "../../charm/storage.ts";
import type { ApplicationRow } from "../../model/entities.ts";
import { settleTerms } from "../../model/pools.ts";
import { addStorage, keptBy } from "../../model/storage.ts";
import type { Model } from "../../model/world.ts";
import type { Edit } from "./operation.ts";

/** Whatever no directive gives stays as it was, raised to the new charm's minimums. */
export function storageTerms(
  model: Model,
  application: ApplicationRow,
  next: CharmDefinition,
  directives: Strings,
): ApplicationRow["storage"] {
  for (const name of Object.keys(directives)) findStore(next, name);
  const entries = next.storage.map((store) => {
    const [old, text] = [own(application.storage, store.name), own(directives, store.name)];
    const kept = old && {
      ...old,
      size: Math.max(old.size, store.minimumSize),
      count: Math.max(old.count, store.minimum),
    };
    if (kept && text === undefined) return [store.name, kept];
    const given = text === undefined ? undefined : parseStorageDirective(text);
    // A store that has no instances has only default terms, which nobody chose.
    const directive = kept?.count
      ? { pool: given?.pool ?? kept.pool, size: given?.size ?? kept.size, count: given?.count ?? kept.count }
      : given;
    const terms = settleTerms(model, store, directive);
    checkCount(store, terms.count);
    return [store.name, terms];
  });
  return Object.fromEntries(entries);
}

/** Existing units get a new store as a new unit would, and of an old one, only what the charm now requires. */
export function growStorage(
  change: Edit,
  application: ApplicationRow,
  old: CharmDefinition,
  next: CharmDefinition,
): void {
  const { model, at, changes } = change;
  const units = model.units.where("application", application.name).filter(({ life }) => life === "alive");
  for (const store of next.storage) {
    const terms = own(application.storage, store.name);
    if (!terms) continue;
    const least = old.storage.some(({ name }) => name === store.name) ? store.minimum : terms.count;
    for (const unit of units) {
      const count = least - keptBy(model, unit.name, store.name).length;
      for (const { id } of count > 0 ? addStorage(model, unit, store, { ...terms, count }, at) : [])
        changes.push(`Added storage ${id} to ${unit.name}: ${terms.size}M from pool "${terms.pool}"`);
    }
  }
}
