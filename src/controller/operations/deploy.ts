import { GrigriError } from "../../base/errors.ts";
import { applicationNameRule, isApplicationName } from "../../base/names.ts";
import type { Strings } from "../../base/records.ts";
import type { CharmDefinition, Config } from "../../charm/definition.ts";
import { checkDeployable } from "../../charm/deployable.ts";
import { parseOption } from "../../charm/options.ts";
import type { Origin } from "../../charm/origin.ts";
import { addApplication } from "../../model/applications.ts";
import { addCharm } from "../../model/charms.ts";
import type { ApplicationRow } from "../../model/entities.ts";
import { architectureOf } from "../../model/machines.ts";
import type { Model } from "../../model/world.ts";
import type { DeployResults } from "../../protocol/deploy.ts";
import { setTrust } from "./firewall.ts";
import { baseTarget, settleBase, settleConstraints } from "./machine-terms.ts";
import { isContainerPlacement } from "./new-machines.ts";
import { type Edit, findModel, type Handlers, type Params, requireAlive } from "./operation.ts";
import { addUnits, grow } from "./placement.ts";
import { attachResources, missingResources, requireUploaded } from "./resources.ts";
import { firstBindings } from "./spaces.ts";
import { settleStorage } from "./unit-storage.ts";

export const deployOperations: Handlers<"deploy" | "deploy-target"> = {
  async deploy(context, params) {
    const definition = await context.ports.charms.definition(params.charm);
    const name = params.application ?? definition.name;
    const units = unitsFor(definition, params);
    if (!params.dryRun) requireUploaded(context, params.resources);
    const { changes, warnings } = grow(context, params, (change) => {
      const place = firstPlace(change.model, params.to);
      const base = params.base ?? place.base;
      const application = createApplication(change, {
        ...params,
        ...place,
        name,
        sha256: params.charm,
        definition,
        base,
      });
      attachResources(change, name, params.resources);
      addUnits(change, application, units, params.to, params.attachStorage);
      if (definition.subordinate)
        change.changes.push(`"${name}" is a subordinate: it gets units from "grigri integrate ${name} PRINCIPAL"`);
      if (params.trust) setTrust(change, name, true);
      change.warnings.push(...missingResources(change.model, name));
      requireConsent(change.model, [definition.name], params.allowUnisolated || params.dryRun);
    });
    return { changes: params.dryRun ? changes.map(foretold) : changes, warnings };
  },

  "deploy-target": (context, params) => targetOf(findModel(context, params.model), params),
};

export function targetOf(model: Model, { to, constraints }: Params<"deploy-target">): DeployResults["deploy-target"] {
  const { force: _, ...target } = baseTarget(model, false, constraints);
  const place = firstPlace(model, to);
  return { ...target, ...place, architecture: place.architecture ?? target.architecture };
}

function foretold(change: string): string {
  return change
    .replace(/^(Deploy|Add|Attach)(ed|ing) /, (_, verb: string) => `Will ${verb.toLowerCase()} `)
    .replace(" is now ", " will be ");
}

/** What the first placement settles. */
function firstPlace(
  model: Model,
  [first = ""]: readonly string[],
): Pick<NewApplication, "base" | "inContainer" | "architecture"> {
  const host = model.machines.get(first.replace(/^lx[cd]:/, ""));
  return {
    base: model.machines.get(first)?.base,
    inContainer: isContainerPlacement(first) || first.includes("/"),
    architecture: host && architectureOf(model, host),
  };
}

function notForSubordinate(flags: string): GrigriError {
  return new GrigriError("invalid", `cannot use ${flags} with subordinate application`, {
    hint: "a subordinate has no machines: it gets a unit beside each unit of the applications that it is integrated with",
  });
}

function unitsFor({ subordinate }: CharmDefinition, { units, to, attachStorage }: Params<"deploy">): number {
  if (!subordinate) return units;
  if (units > 1 || to.length > 0) throw notForSubordinate("--num-units or --to");
  if (attachStorage.length > 0) throw notForSubordinate("--attach-storage");
  return 0;
}

export type NewApplication = Readonly<{
  name: string;
  sha256: string;
  origin?: Origin | undefined;
  definition: CharmDefinition;
  config: Strings;
  constraints: string;
  storage?: Strings | undefined;
  bindings?: Strings | undefined;
  base?: string | undefined;
  inContainer: boolean;
  /** Of the machine that it is placed on, if that exists. */
  architecture?: string | undefined;
  force: boolean;
}>;

export function createApplication(change: Edit, wanted: NewApplication): ApplicationRow {
  const { model, at, changes } = change;
  const { name, definition, origin } = wanted;
  const problems = checkDeployable(definition, wanted.force);
  if (problems.length > 0)
    throw new GrigriError("unsupported", `cannot deploy charm "${definition.name}"`, { problems });
  // Its machines could fetch whatever archive it names.
  if (definition.beneath) throw new GrigriError("invalid", "cannot deploy this archive: it is a patch over another");
  // An architecture alone only chooses the build.
  if (definition.subordinate && !/^(arch=\S*)?$/.test(wanted.constraints.trim()))
    throw notForSubordinate("--constraints");
  if (!isApplicationName(name))
    throw new GrigriError("invalid", `"${name}" is not a valid application name`, { hint: applicationNameRule });
  const taken = model.applications.get(name);
  requireAlive(`application "${name}"`, taken?.life === "dying");
  if (taken) {
    throw new GrigriError("already-exists", `application "${name}" already exists`, {
      hint: `give the new one another name, or run "grigri add-unit ${name}"`,
    });
  }
  const base = settleBase(change, definition, wanted.base, wanted.force, wanted);
  const constraints = settleConstraints(change, wanted.constraints, wanted.inContainer);
  const storage = settleStorage(model, definition, wanted.storage ?? {});
  const bindings = firstBindings(change, definition, wanted.bindings ?? {});
  const { revision, sha256 } = addCharm(model, wanted.sha256, definition, origin?.revision);
  const source = origin
    ? `Charmhub charm "${origin.name}", revision ${origin.revision} in channel ${origin.channel}`
    : `local charm "${definition.name}", revision ${revision}`;
  changes.push(`Deployed "${name}" from ${source}, on ${base}`);
  return addApplication(
    model,
    {
      name,
      charm: sha256,
      origin: origin ?? null,
      base,
      constraints,
      storage,
      bindings,
      config: parseOptions(definition, wanted.config),
    },
    at,
  );
}

export function parseOptions(charm: CharmDefinition, settings: Strings): Config {
  return Object.fromEntries(Object.entries(settings).map(([name, text]) => [name, parseOption(charm, name, text)]));
}

/** Asked last, so that nobody is made to agree to a deploy that would then be refused. */
export function requireConsent(model: Model, charms: readonly string[], given: boolean): void {
  if (given || model.cloud.facts.isolated || charms.length === 0) return;
  const names = [...new Set(charms)].join(", ");
  throw new GrigriError(
    "consent-required",
    `machines here are plain processes, so ${names} would run as you, with all your files in reach`,
    {
      hint: 'if you trust it, add --allow-unisolated; "grigri doctor local" says what isolated machines need',
    },
  );
}
