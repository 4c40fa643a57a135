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

function append<K, T>(lists: Map<K, T[]>, key: K, item: T): void {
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

/** A key and a machine fit if they have the same label. */
type Clue = Readonly<{ ofKey(key: string): string | undefined; ofMachine(id: string): string | undefined }>;

const anyOrder: Clue = { ofKey: () => "", ofMachine: () => "" };

function pairBy({ ofKey, ofMachine }: Clue, keys: Kind, ids: Kind, found: Map<string, string>): void {
  const labelled = new Map<string | undefined, string[]>();
  for (const id of ids.members.toReversed()) append(labelled, ofMachine(id), id);
  labelled.delete(undefined);
  const taken = new Set<string>();
  for (const key of keys.members) {
    const id = labelled.get(ofKey(key))?.pop();
    if (id === undefined) continue;
    found.set(key, id);
    taken.add(id);
  }
  keys.members = keys.members.filter((key) => !found.has(key));
  ids.members = ids.members.filter((id) => !taken.has(id));
}

/** Each round tries its clues on every pair of kinds, those with the most tenants in common first. */
function pairUp(wanted: Tenancy, actual: Tenancy, rounds: readonly Clue[][], found: Map<string, string>): void {
  const machines = kindsOf(actual);
  const pairs = kindsOf(wanted).flatMap((keys) =>
    machines.flatMap((ids) => {
      const common = shared(keys.tenants, ids.tenants);
      return common > 0 ? { keys, ids, common, all: keys.tenants.length + ids.tenants.length } : [];
    }),
  );
  pairs.sort((a, b) => b.common - a.common || a.all - b.all);
  for (const clues of rounds) {
    for (const { keys, ids } of pairs) for (const clue of clues) pairBy(clue, keys, ids, found);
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

/** Annotations were put there by a bundle, so they say more than a number, which may agree by chance. */
function cluesOf(model: ModelView, bundle: Bundle): Clue[][] {
  const listed = new Map(bundle.machines.map((machine) => [`machine:${machine.id}`, machine]));
  const label = (annotations: Strings = {}): string | undefined =>
    Object.keys(annotations).length > 0 ? JSON.stringify(Object.entries(annotations).sort()) : undefined;
  const annotated: Clue = {
    ofKey: (key) => label(listed.get(key)?.annotations),
    ofMachine: (id) => label(model.machines.need(id).annotations),
  };
  return [[annotated], [{ ofKey: (key) => listed.get(key)?.id, ofMachine: (id) => id }, anyOrder]];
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
    pairUp(wanted.containers.get(key) ?? new Map(), actual.containers.get(id) ?? new Map(), [[anyOrder]], found);
}

/** What the bundle places with a unit that is elsewhere goes to where that unit really is. */
function follow({ machine }: UnitRow, key: string, { parents }: Placements, machines: Map<string, string>): void {
  if (key.startsWith("new:") && !machines.has(key)) machines.set(key, machine);
  const [hostKey, host] = [parents.get(key) ?? key, hostOf(machine) ?? machine];
  if (machines.has(hostKey)) return;
  // Two listed machines are never taken for one, since their annotations would contend.
  const isListed = (each: string): boolean => each.startsWith("machine:");
  if (!isListed(hostKey) || ![...machines].some(([each, id]) => id === host && isListed(each)))
    machines.set(hostKey, host);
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
    // They stand for units that could be anywhere before they stand for those on a listed machine.
    const isListed = (key: string): number => Number((placements.parents.get(key) ?? key).startsWith("machine:"));
    const filled = new Map([...open.entries()].sort(([, a], [, b]) => isListed(a) - isListed(b)).slice(0, rest.length));
    const places = [...filled.values()];
    for (const [index, unit] of rest.entries()) {
      const key = places[index];
      (key === undefined ? surplus : elsewhere).push(unit);
      if (key !== undefined) follow(unit, key, placements, machines);
    }
    missing.set(
      application,
      open.filter((_, index) => !filled.has(index)),
    );
  }
  return { ...placements, machines, missing, elsewhere, surplus };
}
