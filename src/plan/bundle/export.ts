/** A model as a bundle, which compares equal to it. */
import { compareNames, hostOf } from "../../base/names.ts";
import { mapValues, own, same } from "../../base/records.ts";
import { seriesOfBase } from "../../charm/base.ts";
import { withoutEmpty } from "../../charm/bundle-document.ts";
import { type ExportedBundle, localCharmUrl } from "../../charm/bundle-plan.ts";
import { effectiveConfig } from "../../charm/options.ts";
import type { ApplicationRow } from "../../model/entities.ts";
import { anyone } from "../../model/firewall.ts";
import { isPeer, relationKey } from "../../model/relations.ts";
import type { ModelView } from "../../model/world.ts";
import { countedUnits } from "./matching.ts";
import { formatStorage } from "./settings.ts";

export function liveApplications(model: ModelView): ApplicationRow[] {
  return model.applications
    .all()
    .filter(({ life }) => life === "alive")
    .sort((a, b) => compareNames(a.name, b.name));
}

/** The ends of each relation that a bundle can list. */
export function listedRelations(model: ModelView): string[][] {
  const listed = model.relations.all().filter((each) => each.life === "alive" && !isPeer(each));
  return listed.sort((a, b) => a.id - b.id).map((each) => relationKey(each).split(" "));
}

function isOpenToAll({ exposure }: ApplicationRow): boolean {
  return same(exposure, { "": anyone });
}

/** What an export has only on request. */
type Extras = Readonly<{ charmDefaults: boolean; series: boolean }>;

class Exporter {
  readonly warnings: string[] = [];
  readonly hosts = new Set<string>();
  /** For each container, the unit that a bundle makes it for. */
  readonly #firstIn = new Map<string, string>();
  readonly #model: ModelView;
  readonly #extras: Extras;

  constructor(model: ModelView, extras: Extras) {
    this.#extras = extras;
    this.#model = model;
  }

  application(application: ApplicationRow): object {
    const { name, origin, config } = application;
    const charm = this.#model.charms.need(application.charm);
    const { definition } = charm;
    const units = countedUnits(this.#model, name);
    // After `refresh --base`, older units are on another base than the application's, which a bundle cannot say.
    const isMixed = units.some(({ machine }) => this.#model.machines.need(machine).base !== application.base);
    if (isMixed)
      this.warnings.push(`the base of "${name}" is left out: not all of its units are on ${application.base}`);
    const to = units.map(({ machine }, index) => this.#place(`${name}/${index}`, machine));
    const options = Object.entries(this.#extras.charmDefaults ? effectiveConfig(definition, config) : config);
    const stores = definition.storage.flatMap((store) => {
      const terms = own(application.storage, store.name);
      return terms?.count && !store.shared ? [[store.name, formatStorage(terms)]] : [];
    });
    const resources = this.#model.resources.where("application", name).flatMap(({ name: resource, content }) => {
      if (origin && content.revision !== null) return [[resource, content.revision]];
      this.warnings.push(`resource "${resource}" of "${name}" is left out: it is a file that only the controller has`);
      return [];
    });
    return withoutEmpty({
      charm: origin?.name ?? localCharmUrl(charm),
      channel: origin?.channel,
      revision: origin?.revision,
      ...(!isMixed && this.#system(application.base)),
      resources: Object.fromEntries(resources),
      num_units: to.length || undefined,
      to,
      expose: isOpenToAll(application),
      options: this.#literal(`option of "${name}"`, Object.fromEntries(options.filter(([, value]) => value !== null))),
      annotations: this.#literal(`annotation of "${name}"`, application.annotations),
      constraints: application.constraints,
      storage: Object.fromEntries(stores),
      bindings: application.bindings,
      trust: application.trusted,
    });
  }

  machine(id: string): object {
    const { base, constraints, annotations } = this.#model.machines.need(id);
    return withoutEmpty({
      ...this.#system(base),
      constraints,
      annotations: this.#literal(`annotation of machine ${id}`, annotations),
    });
  }

  holds(machine: string): boolean {
    return this.hosts.has(machine) || this.#firstIn.has(machine);
  }

  #system(base: string): object {
    return { base, series: this.#extras.series && seriesOfBase(base) };
  }

  #place(unit: string, machine: string): string {
    const host = hostOf(machine);
    this.hosts.add(host ?? machine);
    if (host === undefined) return machine;
    const first = this.#firstIn.get(machine);
    if (first === undefined) this.#firstIn.set(machine, unit);
    return first ?? `lxd:${host}`;
  }

  /** The format cannot escape these values, and a reader of the bundle would put one of its own files in their place. */
  #literal(what: string, values: Readonly<Record<string, unknown>>): object {
    const entries = Object.entries(values).filter(([key, value]) => {
      const isInclude = /^include-(file|base64):\/\//.test(String(value));
      if (isInclude) this.warnings.push(`"${key}", an ${what}, is left out: its value would be read as a file's name`);
      return !isInclude;
    });
    return Object.fromEntries(entries.sort(([a], [b]) => compareNames(a, b)));
  }
}

export function exportBundle(model: ModelView, extras: Extras): ExportedBundle {
  const exporter = new Exporter(model, extras);
  const rows = liveApplications(model);
  const applications = Object.fromEntries(rows.map((row) => [row.name, exporter.application(row)]));
  const machines = Object.fromEntries([...exporter.hosts].map((id) => [id, exporter.machine(id)]));
  const limited = rows
    .filter((row) => row.exposed && !isOpenToAll(row))
    .map(({ name, exposure }) => [
      name,
      { "exposed-endpoints": mapValues(exposure, (cidrs) => ({ "expose-to-cidrs": cidrs })) },
    ]);
  const empty = model.machines
    .all()
    .filter(({ id, life, purpose }) => life === "alive" && purpose === "user" && !exporter.holds(id));
  if (empty.length > 0) {
    const ids = empty.map(({ id }) => id).join(", ");
    exporter.warnings.push(`a bundle cannot list a machine that holds no unit, so these are left out: ${ids}`);
  }
  return {
    bundle: withoutEmpty({ applications, machines, relations: listedRelations(model) }),
    overlay: limited.length > 0 ? { applications: Object.fromEntries(limited) } : null,
    warnings: exporter.warnings,
  };
}
