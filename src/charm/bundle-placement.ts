/** Works out which machine each unit of a bundle goes on. */
import { GrigriError, type Problem } from "../base/errors.ts";
import { count } from "../base/names.ts";
import { suggest } from "../base/suggest.ts";
import type { Bundle, BundleApplication, BundlePlacement } from "./bundle.ts";
import { Findings, quote } from "./findings.ts";

/** A unit names its host, or follows another unit to that one's. In a container beside another unit, it does both. */
interface Slot {
  readonly host?: string;
  /** The machine that holds its container, if that is not found by following. */
  readonly parent?: string;
  readonly follows?: { readonly at: string; readonly unit: string };
}

/**
 * Units that share a machine have the same key: `machine:<id>` for one that the bundle lists, `new:<application>/<n>`
 * for the machine or container that is made for that unit, and `host:<application>/<n>` for one made for its container.
 */
export interface Placements {
  /** For each application, the key of each unit's machine. */
  readonly hosts: ReadonlyMap<string, readonly string[]>;
  /** For each container, the key of its host. */
  readonly parents: ReadonlyMap<string, string>;
}

export function isContained({ to }: BundleApplication): boolean {
  return to.length > 0 && to.every(({ container }) => container !== undefined);
}

interface Known {
  readonly machines: ReadonlySet<string>;
  readonly units: ReadonlyMap<string, number>;
}

function slotsOf({ name, units, to }: BundleApplication, known: Known, findings: Findings): Slot[] {
  const nextUnit = new Map<string, number>();
  const faulty = new Set<BundlePlacement>();
  return Array.from({ length: units }, (_, n): Slot => {
    const own = { host: `new:${name}/${n}` };
    const placement = to[Math.min(n, to.length - 1)];
    if (!placement || faulty.has(placement)) return own;
    const { at, container, target } = placement;
    if (target.kind === "new") return container ? { ...own, parent: `host:${name}/${n}` } : own;
    const refuse = (message: string, hint: string | undefined): Slot => {
      faulty.add(placement);
      findings.problem(at, `cannot place ${name}/${n}: ${message}`, hint);
      return own;
    };
    if (target.kind === "machine") {
      if (known.machines.has(target.id))
        return container ? { ...own, parent: `machine:${target.id}` } : { host: `machine:${target.id}` };
      return refuse(`the bundle has no machine ${quote(target.id)}`, 'list it under "machines", or write "new"');
    }
    const { application } = target;
    const available = known.units.get(application);
    if (available === undefined) {
      return refuse(`the bundle has no application ${quote(application)}`, suggest(application, known.units.keys()));
    }
    const unit = target.unit ?? nextUnit.get(application) ?? 0;
    nextUnit.set(application, unit + 1);
    if (unit < available) return { follows: { at, unit: `${application}/${unit}` }, ...(container ? own : {}) };
    return refuse(
      `there is no unit ${application}/${unit}, as "${application}" has ${count(available, "unit")}`,
      'units count from 0; raise its "num_units", or end the list with "new"',
    );
  });
}

/** A unit whose placement is faulty gets a new machine here, so that its fault is reported only once. */
export function tracePlacements(bundle: Bundle): Placements & { problems: Problem[] } {
  const findings = new Findings();
  const known: Known = {
    machines: new Set(bundle.machines.map(({ id }) => id)),
    units: new Map(bundle.applications.map(({ name, units }) => [name, units])),
  };
  const slots = new Map(
    bundle.applications.flatMap((application) =>
      slotsOf(application, known, findings).map((slot, n): [string, Slot] => [`${application.name}/${n}`, slot]),
    ),
  );
  const resolved = new Map<string, string>();
  const parents = new Map<string, string>();
  const hostOf = (start: string): string => {
    const trail = new Set<string>();
    let unit = start;
    for (let next = slots.get(unit)?.follows; next && !resolved.has(unit); next = slots.get(unit)?.follows) {
      if (trail.has(unit)) {
        const loop = [...trail].slice([...trail].indexOf(unit));
        const shown = [...loop.slice(0, 8), loop.length > 8 ? "..." : unit].join(" -> ");
        findings.problem(
          next.at,
          `placements form a cycle: ${shown}`,
          'put one of these units on a machine or on "new"',
        );
        break;
      }
      trail.add(unit);
      unit = next.unit;
    }
    // Walking back from the end of the trail, each unit has its own host or that of the unit it follows.
    let host = `new:${unit}`;
    for (const each of [unit, ...[...trail].reverse()]) {
      const { host: own, follows, parent } = slots.get(each) ?? {};
      // A container beside a unit in a container shares that one's host.
      const holder = parent ?? (follows && (parents.get(host) ?? host));
      if (own && holder && !resolved.has(each)) parents.set(own, holder);
      host = resolved.get(each) ?? own ?? host;
      resolved.set(each, host);
    }
    return host;
  };
  const hosts = new Map(
    bundle.applications.map(({ name, units }) => [
      name,
      Array.from({ length: units }, (_, n) => hostOf(`${name}/${n}`)),
    ]),
  );
  return { hosts, parents, problems: findings.problems };
}

export function resolvePlacements(bundle: Bundle): Placements {
  const { problems, ...placements } = tracePlacements(bundle);
  if (problems.length > 0) throw new GrigriError("invalid", "cannot place the bundle's units", { problems });
  return placements;
}
