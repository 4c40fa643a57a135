/** Adds what a bundle has and the model lacks, in one transaction. It never removes anything. */

import { GrigriError, type Problem } from "../../base/errors.ts";
import { compareNames, count } from "../../base/names.ts";
import { same } from "../../base/records.ts";
import type { BundleApplication } from "../../charm/bundle.ts";
import { checkBundle } from "../../charm/bundle-check.ts";
import { isContained } from "../../charm/bundle-placement.ts";
import type { CharmDefinition } from "../../charm/definition.ts";
import { setConfig } from "../../model/applications.ts";
import type { Changed } from "../../protocol/results.ts";
import { Hosts } from "./bundle-hosts.ts";
import { createApplication, type NewApplication, parseOptions, requireConsent } from "./deploy.ts";
import { expose, setTrust } from "./firewall.ts";
import { baseTarget, settleConstraints } from "./machine-terms.ts";
import { type CallContext, type Edit, findModel, type Params, requireAlive } from "./operation.ts";
import { grow } from "./placement.ts";
import { integrate } from "./relations.ts";
import { rebind } from "./spaces.ts";
import { settleStorage } from "./unit-storage.ts";

export async function deployBundle(context: CallContext, params: Params<"deploy-bundle">): Promise<Changed> {
  const { bundle, force } = params;
  const charms = new Map<string, CharmDefinition>();
  for (const [path, sha256] of Object.entries(params.charms))
    charms.set(path, await context.ports.charms.definition(sha256));
  refuseAny(checkBundle(bundle, charms, baseTarget(findModel(context, params.model), force)));

  return grow(context, params, (change) => {
    const problems: Problem[] = [];
    const attempt = (at: string, work: () => void): void => {
      try {
        work();
      } catch (error) {
        if (!(error instanceof GrigriError)) throw error;
        problems.push({ at, message: error.message, hint: error.hint });
      }
    };
    const added: string[] = [];
    for (const wanted of bundle.applications) {
      attempt(wanted.at, () => {
        const [definition, sha256] = [charms.get(wanted.charm), params.charms[wanted.charm]];
        if (!definition || !sha256) throw new GrigriError("invalid", `the charm of "${wanted.name}" was not uploaded`);
        const config = Object.fromEntries(wanted.options.map(({ name, value }) => [name, value]));
        if (!change.model.applications.get(wanted.name)) added.push(definition.name);
        ensureApplication(change, { ...wanted, definition, sha256, config, force, inContainer: isContained(wanted) });
        ensureAccess(change, wanted, params.trust);
      });
    }
    // What follows needs every application, and would only repeat their problems.
    refuseAny(problems);
    const hosts = new Hosts(change, bundle, force);
    // Listed machines come first and in order, so that in an empty model they keep the bundle's numbers.
    for (const listed of bundle.machines.toSorted((a, b) => compareNames(a.id, b.id)))
      attempt(listed.at, () => hosts.addIfNeeded(listed));
    const hasMachines = problems.length === 0;
    for (const wanted of hasMachines ? bundle.applications : [])
      attempt(wanted.at, () => hosts.addMissingUnits(wanted));
    for (const { at, ends } of bundle.relations) attempt(at, () => integrate(change, ends, "may exist"));
    refuseAny(problems);
    requireConsent(change.model, added, params.allowUnisolated);
  });
}

function refuseAny(problems: readonly Problem[]): void {
  if (problems.length === 0) return;
  throw new GrigriError("invalid", `the bundle has ${count(problems.length, "problem")}, so nothing was changed`, {
    problems,
  });
}

function ensureApplication(change: Edit, wanted: NewApplication): void {
  const { model, changes, warnings } = change;
  const { name } = wanted;
  const existing = model.applications.get(name);
  if (existing) {
    const { definition } = model.charms.need(existing.charm);
    requireAlive(`application "${name}"`, existing.life === "dying");
    if (definition.name !== wanted.definition.name) {
      throw new GrigriError("conflict", `application "${name}" already exists, with charm "${definition.name}"`, {
        hint: "rename it in the bundle, or deploy to another model",
      });
    }
    if (existing.charm !== wanted.sha256) {
      warnings.push(
        `"${name}" keeps the charm that it was deployed with, which differs from the bundle's; remove it first to use the new one`,
      );
    }
    const options = setConfig(model, existing, { ...existing.config, ...parseOptions(definition, wanted.config) });
    if (options.length > 0) changes.push(`Changed ${options.join(", ")} of "${name}"`);
    const constraints = settleConstraints(change, wanted.constraints, wanted.inContainer);
    if (constraints !== "" && constraints !== existing.constraints) {
      model.applications.update(existing, { constraints });
      changes.push(`Set the constraints of "${name}" to ${constraints}`);
    }
    rebind(change, model.applications.need(name), wanted.bindings ?? {}, wanted.force);
    const storage = { ...settleStorage(model, definition, wanted.storage ?? {}) };
    for (const store of Object.keys(storage)) if (!wanted.storage?.[store]) delete storage[store];
    if (!same({ ...existing.storage, ...storage }, existing.storage)) {
      model.applications.update(existing, { storage: { ...existing.storage, ...storage } });
      changes.push(`Set the storage of "${name}", for the units that are added from now on`);
    }
  } else createApplication(change, wanted);
}

function ensureAccess(change: Edit, wanted: BundleApplication, mayTrust: boolean): void {
  const { name } = wanted;
  const { exposed, trusted } = change.model.applications.need(name);
  // A plain `expose: true` must not undo the limits that a user has set since.
  if (wanted.expose && !exposed) expose(change, name, [], []);
  for (const [endpoint, cidrs] of Object.entries(wanted.exposedEndpoints ?? {}))
    expose(change, name, [endpoint], cidrs);
  if (!wanted.trust || trusted) return;
  if (!mayTrust)
    throw new GrigriError("invalid", `"${name}" asks for the cloud's credential`, {
      hint: "if you trust its charm, add --trust",
    });
  setTrust(change, name, true);
}
