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
import type { Changed } from "../../protocol/results.ts";
import { setTrust } from "./firewall.ts";
import { settleBase, settleConstraints } from "./machine-terms.ts";
import { isContainerPlacement } from "./new-machines.ts";
import { type CallContext, type Edit, type Params, requireAlive } from "./operation.ts";
import { addUnits, grow } from "./placement.ts";
import { attachResources, requireUploaded } from "./resources.ts";
import { firstBindings } from "./spaces.ts";
import { settleStorage } from "./unit-storage.ts";

export const deployOperations = { deploy };

export async function deploy(context: CallContext, params: Params<"deploy">): Promise<Changed> {
  const definition = await context.ports.charms.definition(params.charm);
  const name = params.application ?? definition.name;
  const problems = checkDeployable(definition);
  if (problems.length > 0)
    throw new GrigriError("unsupported", `cannot deploy charm "${definition.name}"`, { problems });
  await requireUploaded(context, params.resources);
  return grow(context, params, (change) => {
    const [first = ""] = params.to;
    const base = params.base ?? change.model.machines.get(first)?.base;
    const inContainer = isContainerPlacement(first) || first.includes("/");
    const host = change.model.machines.get(first.replace(/^lx[cd]:/, ""));
    const application = createApplication(change, {
      ...params,
      name,
      sha256: params.charm,
      definition,
      base,
      inContainer,
      architecture: host && architectureOf(change.model, host),
    });
    attachResources(change, name, params.resources);
    addUnits(change, application, params.units, params.to, params.attachStorage);
    if (params.trust) setTrust(change, name, true);
    requireConsent(change.model, [definition.name], params.allowUnisolated);
  });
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
  const { name, definition } = wanted;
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
  const { revision, sha256 } = addCharm(model, wanted.sha256, definition, wanted.origin?.revision);
  changes.push(`Deployed "${name}" from local charm "${definition.name}", revision ${revision}, on ${base}`);
  return addApplication(
    model,
    {
      name,
      charm: sha256,
      origin: wanted.origin ?? null,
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
      hint: "if you trust it, add --allow-unisolated; otherwise use LXD, or bootstrap as root on Linux",
    },
  );
}
