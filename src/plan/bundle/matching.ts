/** Works out which of a model's units and machines are those of a bundle. Nothing is stored: what they hold tells. */
import { compareNames, hostOf } from "../../base/names.ts";
import { own, type Strings } from "../../base/records.ts";
import { notFound } from "../../base/suggest.ts";
import type { Bundle } from "../../charm/bundle.ts";
import { type Placements, resolvePlacements } from "../../charm/bundle-placement.ts";
import type { MachineMap } from "../../charm/bundle-plan.ts";
import { invalid } from "../../charm/findings.ts";
import type { UnitRow } from "../../model/entities.ts";
import type { ModelView } from "../../model/world.ts";

export interface Matching extends Placements {
  /** The model's machine for each key that has one. */
  readonly machines: ReadonlyMap<string, string>;
  /** For each application, the keys of the units that the model lacks. */
  readonly missing: ReadonlyMap<string, readonly string[]>;
  /** Units that count toward `num_units`, but are not where the bundle puts them. */
  readonly elsewhere: readonly UnitRow[];
  /** Units beyond `num_units`. */
  readonly surplus: readonly UnitRow[];
}

/** The units that `num_units` counts, oldest first. */
export function countedUnits(model: ModelView, application: string): UnitRow[] {
  return model.units
    .where("application", application)
    .filter(({ life, principal }) => life === "alive" && principal === null)
    .sort((a, b) => compareNames(a.name, b.name));
}

function append<T>(lists: Map<string, T[]>, key: string, item: T): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

/** For each machine, the application of each unit on it, with `lxd:` before one that is in a container on it. */
type Tenancy = Map<string, string[]>;
type Side = Readonly<{ hosts: Tenancy /** By host. */; containers: Map<string, Tenancy> }>;
type Kind = { readonly tenants: readonly string[]; members: string[] };

/** Machines with the same tenants are compared once, so that a thousand alike cost no more than one. */
function kindsOf(tenancy: Tenancy): Kind[] {
  const groups = new Map<string, string[]>();
  for (const id of [...tenancy.keys()].sort(compareNames)) append(groups, String(tenancy.get(id)?.sort()), id);
  return Array.from(groups, ([tenants, members]) => ({ tenants: tenants.split(","), members }));
}

function shared(a: readonly string[], b: readonly string[]): number {
  const left = [...b];
  return a.filter((tenant) => left.includes(tenant) && left.splice(left.indexOf(tenant), 1)).length;
}

/** Each gives a label to a key and to a machine. Among machines that are alike, equal labels are paired first. */
type Clue = readonly [(key: string) => string | undefined, (id: string) => string | undefined];

/** Pairs keys with machines, those with the most tenants in common first. */
function pairUp(wanted: Tenancy, actual: Tenancy, clues: readonly Clue[], found: Map<string, string>): void {
  const machines = kindsOf(actual);
  const pairs = kindsOf(wanted).flatMap((keys) =>
    machines.flatMap((ids) => {
      const common = shared(keys.tenants, ids.tenants);
      return common > 0 ? { keys, ids, common, others: keys.tenants.length + ids.tenants.length } : [];
    }),
  );
  const anyOrder: Clue = [() => "", () => ""];
  for (const { keys, ids } of pairs.sort((a, b) => b.common - a.common || a.others - b.others)) {
    for (const [labelOfKey, labelOfMachine] of [...clues, anyOrder]) {
      const labelled = new Map<string, string[]>();
      for (const id of ids.members.toReversed()) append(labelled, labelOfMachine(id) ?? "none", id);
      const taken = new Set<string>();
      for (const key of keys.members) {
        const label = labelOfKey(key);
        const id = label === undefined ? undefined : labelled.get(label)?.pop();
        if (id === undefined) continue;
        found.set(key, id);
        taken.add(id);
      }
      keys.members = keys.members.filter((key) => !found.has(key));
      ids.members = ids.members.filter((id) => !taken.has(id));
    }
  }
}

function mappedMachines(model: ModelView, bundle: Bundle, { existing, pairs }: MachineMap): Map<string, string> {
  const listed = bundle.machines.map(({ id }) => id);
  const named = new Set(Object.values(pairs));
  for (const [from, to] of Object.entries(pairs)) {
    if (!listed.includes(from))
      throw invalid(`--map-machines names machine ${from}, which the bundle does not list`, "write BUNDLE-ID=MODEL-ID");
    if (!model.machines.get(to)) throw notFound("machine", to, model.machines.keys());
  }
  const isFree = (id: string): boolean => existing && !named.has(id) && model.machines.get(id)?.life === "alive";
  return new Map(
    listed.flatMap((id): [string, string][] => {
      const machine = own(pairs, id) ?? (isFree(id) ? id : undefined);
      return machine === undefined ? [] : [[`machine:${id}`, machine]];
    }),
  );
}

function cluesOf(model: ModelView, bundle: Bundle): Clue[] {
  const listed = new Map(bundle.machines.map((machine) => [`machine:${machine.id}`, machine]));
  const label = (annotations: Strings = {}): string | undefined =>
    Object.keys(annotations).length > 0 ? JSON.stringify(Object.entries(annotations).sort()) : undefined;
  return [
    [(key) => label(listed.get(key)?.annotations), (id) => label(model.machines.need(id).annotations)],
    [(key) => listed.get(key)?.id, (id) => id],
  ];
}

/** Hosts are paired first, and then the containers of each pair. */
function matchMachines(
  model: ModelView,
  bundle: Bundle,
  { hosts, parents }: Placements,
  found: Map<string, string>,
): void {
  const wanted: Side = { hosts: new Map(), containers: new Map() };
  const actual: Side = { hosts: new Map(), containers: new Map() };
  const enter = (side: Side, application: string, machine: string, host: string | undefined): void => {
    append(side.hosts, host ?? machine, host === undefined ? application : `lxd:${application}`);
    if (host === undefined) return;
    const containers = side.containers.get(host) ?? new Map();
    side.containers.set(host, containers);
    append(containers, machine, application);
  };
  for (const [application, keys] of hosts) {
    const units = countedUnits(model, application);
    // An application that only one side has says nothing of which machine is which.
    if (units.length === 0 || keys.length === 0) continue;
    for (const key of keys) enter(wanted, application, key, parents.get(key));
    for (const { machine } of units) enter(actual, application, machine, hostOf(machine));
  }
  for (const [key, id] of found) {
    wanted.hosts.delete(key);
    actual.hosts.delete(id);
  }
  pairUp(wanted.hosts, actual.hosts, cluesOf(model, bundle), found);
  for (const [key, id] of [...found])
    pairUp(wanted.containers.get(key) ?? new Map(), actual.containers.get(id) ?? new Map(), [], found);
}

export function matchBundle(model: ModelView, bundle: Bundle, map: MachineMap): Matching {
  const placements = resolvePlacements(bundle);
  const machines = mappedMachines(model, bundle, map);
  matchMachines(model, bundle, placements, machines);

  const missing = new Map<string, string[]>();
  const elsewhere: UnitRow[] = [];
  const surplus: UnitRow[] = [];
  for (const [application, keys] of placements.hosts) {
    const units = countedUnits(model, application);
    const byMachine = new Map<string, UnitRow[]>();
    for (const unit of units) append(byMachine, unit.machine, unit);
    const open = keys.filter((key) => !byMachine.get(machines.get(key) ?? "")?.shift());
    const unplaced = new Set([...byMachine.values()].flat());
    const rest = units.filter((unit) => unplaced.has(unit));
    for (const [index, unit] of rest.entries()) {
      const key = open[index];
      (key === undefined ? surplus : elsewhere).push(unit);
      // What the bundle places with this unit goes to where the unit really is.
      if (!key?.startsWith("new:") || machines.has(key)) continue;
      machines.set(key, unit.machine);
      const parent = placements.parents.get(key);
      if (parent?.startsWith("host:") && !machines.has(parent))
        machines.set(parent, hostOf(unit.machine) ?? unit.machine);
    }
    missing.set(application, open.slice(rest.length));
  }
  return { ...placements, machines, missing, elsewhere, surplus };
}
