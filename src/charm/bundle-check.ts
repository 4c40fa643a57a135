/** Checks a whole bundle against its charms. The client and the controller both run it, so it trusts no field. */
import type { Problem } from "../base/errors.ts";
import { applicationNameRule, count, isApplicationName } from "../base/names.ts";
import { notFound } from "../base/suggest.ts";
import { type BaseTarget, chooseBase, parseBase } from "./base.ts";
import { type Bundle, type BundleApplication, charmKey } from "./bundle.ts";
import { isContained, tracePlacements } from "./bundle-placement.ts";
import { isMachineId, unknownApplication } from "./bundle-syntax.ts";
import { parseConstraints } from "./constraints.ts";
import type { CharmDefinition } from "./definition.ts";
import { checkDeployable } from "./deployable.ts";
import { Findings, invalid, quote } from "./findings.ts";
import { parseOption } from "./options.ts";
import { checkDistinct, formatEnd, matchEndpoints, parseRelationEnd, type RelationSide } from "./relations.ts";
import { checkCount, findStore, parseStorageDirective } from "./storage.ts";

const mostBundleUnits = 10_000;

interface Check {
  readonly bundle: Bundle;
  readonly charms: ReadonlyMap<string, CharmDefinition>;
  readonly target: BaseTarget | undefined;
  readonly findings: Findings;
}

function checkBase({ target, findings }: Check, at: string, charm: CharmDefinition | undefined, base?: string): void {
  findings.attempt(at, () => (target ? chooseBase(charm, base, target) : base && parseBase(base)));
}

function checkNames({ bundle, findings }: Check): void {
  const seen = new Set<string>();
  const once = (at: string, what: string): void => {
    if (seen.has(what)) findings.problem(at, `${what} is listed twice`, "remove one of them");
    seen.add(what);
  };
  for (const { at, name } of bundle.applications) {
    once(at, `application ${quote(name)}`);
    if (!isApplicationName(name))
      findings.problem(at, `${quote(name)} is not a valid application name`, applicationNameRule);
  }
  for (const { at, id } of bundle.machines) {
    once(at, `machine ${quote(id)}`);
    if (!isMachineId(id))
      findings.problem(at, `${quote(id)} is not a valid machine id`, "number machines 0, 1, 2 and so on");
  }
}

function checkApplication(check: Check, application: BundleApplication): void {
  const { findings } = check;
  const { at, name, units, to } = application;
  const charm = check.charms.get(charmKey(application));
  const arch = findings.attempt(at, () => parseConstraints(application.constraints))?.arch;
  const extra = to[units];
  if (charm?.subordinate && (units > 0 || to.length > 0)) {
    const hint = 'remove its "num_units" and "to": a subordinate goes where its principal is';
    findings.problem(at, `subordinate ${quote(name)} has units or placement`, hint);
  } else if (extra) {
    const message = `${quote(name)} has ${count(to.length, "placement")} for ${count(units, "unit")}`;
    findings.problem(extra.at, message, `set "num_units: ${to.length}", or shorten "to"`);
  }
  const virtual = to.find(({ container = "lxd" }) => container !== "lxd");
  if (virtual)
    findings.unsupported(virtual.at, `${quote(name)} is placed in KVM, which is not supported`, 'write "lxd:"');
  if (!charm) return;
  for (const { message, hint } of checkDeployable(charm, check.target?.force)) findings.unsupported(at, message, hint);
  for (const option of application.options)
    findings.attempt(option.at, () => parseOption(charm, option.name, option.value));
  for (const [store, text] of Object.entries(application.storage ?? {})) {
    findings.attempt(at, () => {
      const found = findStore(charm, store);
      checkCount(found, parseStorageDirective(text).count ?? found.minimum);
    });
  }
  const resources = charm.resources.map((resource) => resource.name);
  for (const resource of Object.keys(application.resources ?? {}))
    if (!resources.includes(resource)) findings.caught(at, notFound("resource", resource, resources));
  const endpoints = [...charm.endpoints.map((endpoint) => endpoint.name), ...charm.extraBindings];
  for (const endpoint of Object.keys({ ...application.exposedEndpoints, ...application.bindings }))
    if (endpoint !== "" && !endpoints.includes(endpoint))
      findings.caught(at, notFound("endpoint", endpoint, endpoints));
  const { target } = check;
  const own = { ...(arch && { architecture: arch }), inContainer: isContained(application) };
  checkBase({ ...check, target: target && { ...target, ...own } }, at, charm, application.base);
}

function checkMachines(check: Check): void {
  const placements = check.bundle.applications.flatMap(({ to }) => to);
  const used = new Set(placements.flatMap(({ target }) => (target.kind === "machine" ? target.id : [])));
  for (const { at, id, base, constraints } of check.bundle.machines) {
    if (!used.has(id))
      check.findings.problem(at, `no unit is placed on machine ${quote(id)}`, 'name it in a "to", or remove it');
    check.findings.attempt(at, () => parseConstraints(constraints));
    checkBase(check, at, undefined, base);
  }
}

function checkPlacements({ bundle, target, findings }: Check): void {
  let units = 0;
  for (const application of bundle.applications) {
    units += application.units;
    if (units <= mostBundleUnits) continue;
    findings.problem(application.at, `the bundle has over ${mostBundleUnits} units`, "add the rest with add-unit");
    return;
  }
  const { hosts, problems } = tracePlacements(bundle);
  findings.problems.push(...problems);
  if (target?.force) return;
  // A machine has one base, so all who ask for one on the same machine must agree.
  const asked = new Map(
    bundle.machines.flatMap(({ id, base }) => (base ? [[`machine:${id}`, { base, by: `machine ${id}` }]] : [])),
  );
  for (const { at, name, base } of bundle.applications) {
    if (!base) continue;
    const own = hosts.get(name) ?? [];
    const other = own.map((host) => asked.get(host)).find((each) => each && each.base !== base);
    if (other) {
      const message = `${quote(name)} asks for ${base}, but is placed with ${other.by}, which has ${other.base}`;
      findings.problem(at, message, "give both the same base");
    }
    for (const host of own) if (!asked.has(host)) asked.set(host, { base, by: quote(name) });
  }
}

function checkRelations({ bundle, charms, findings }: Check): void {
  const charmOf = new Map(bundle.applications.map((each) => [each.name, charms.get(charmKey(each))]));
  const firstAt = new Map<string, string>();
  const uses = new Map<string, number>();
  const sideOf = (text: string): Omit<RelationSide, "charm"> => {
    const end = parseRelationEnd(text);
    if (!charmOf.has(end.application)) throw unknownApplication(end.application, charmOf.keys());
    return end;
  };
  for (const { at, ends } of bundle.relations) {
    const [a, b] = ends.map((end) => findings.attempt(at, () => sideOf(end)));
    if (!a || !b) continue;
    findings.attempt(at, () => {
      checkDistinct(a.application, b.application);
      const [left, right] = [charmOf.get(a.application), charmOf.get(b.application)];
      const match = left && right && matchEndpoints({ ...a, charm: left }, { ...b, charm: right });
      const matched = match ? [match.provider, match.requirer] : [];
      const key = (match ? matched.map(formatEnd) : ends).toSorted().join(" ");
      if (firstAt.has(key))
        throw invalid(`relation "${key}" is repeated`, `remove it; the first is at ${firstAt.get(key)}`);
      firstAt.set(key, at);
      for (const end of matched) {
        const [name, limit] = [formatEnd(end), end.endpoint.limit ?? Infinity];
        const used = (uses.get(name) ?? 0) + 1;
        uses.set(name, used);
        if (used > limit)
          findings.problem(at, `${name} takes at most ${count(limit, "relation")}`, "remove one of them");
      }
    });
  }
}

/** As `checkBundle`, into the findings of whoever read the bundle. */
export function examineBundle(check: Check): void {
  checkNames(check);
  for (const application of check.bundle.applications) checkApplication(check, application);
  checkMachines(check);
  checkPlacements(check);
  checkRelations(check);
}

/**
 * `charms` is keyed by `charmKey`. The checks that need an absent charm are skipped, and without a target so is the
 * choice of bases.
 */
export function checkBundle(
  bundle: Bundle,
  charms: ReadonlyMap<string, CharmDefinition>,
  target?: BaseTarget,
): Problem[] {
  const findings = new Findings();
  examineBundle({ bundle, charms, target, findings });
  return findings.problems;
}
