/** Bases and constraints, checked against what a model's cloud has. */
import { GrigriError } from "../../base/errors.ts";
import { type BaseTarget, chooseBase } from "../../charm/base.ts";
import { formatConstraints, mergeConstraints, parseConstraints } from "../../charm/constraints.ts";
import type { CharmDefinition } from "../../charm/definition.ts";
import type { Origin } from "../../charm/origin.ts";
import { checkAgentRunsOn } from "../../model/agent-platform.ts";
import { addedHostsOf } from "../../model/machines.ts";
import { setting } from "../../model/model-config.ts";
import type { Model } from "../../model/world.ts";
import type { Edit } from "./operation.ts";
import { checkSpace } from "./spaces.ts";

export function baseTarget(model: Model, force: boolean, constraints = ""): BaseTarget {
  const { row, cloud } = model;
  const { facts } = cloud;
  const { arch } = mergeConstraints(parseConstraints(row.constraints), parseConstraints(constraints));
  const architecture = arch ?? facts.architecture;
  const added = addedHostsOf(model).map(({ base }) => base);
  const bases = facts.bases && [
    ...new Set(facts.machines === "given" ? [...added, ...facts.bases] : [...facts.bases, ...added]),
  ];
  return { cloud: cloud.name, bases, architecture, modelDefault: setting(row, "default-base") || undefined, force };
}

type Destination = Readonly<{
  constraints?: string;
  inContainer?: boolean;
  architecture?: string | undefined;
  origin?: Origin | null | undefined;
}>;

export function settleBase(
  { model, warnings }: Edit,
  charm: CharmDefinition | undefined,
  requested: string | undefined,
  force: boolean,
  { constraints = "", inContainer = false, architecture, origin }: Destination = {},
): string {
  const target = { ...baseTarget(model, force, constraints), inContainer, ...(architecture && { architecture }) };
  // An archive may list more bases than the one for which the store released it.
  const base = chooseBase(charm, requested, { ...target, modelDefault: origin?.base ?? target.modelDefault });
  // A cloud with only the host's base runs the agent on the Node.js that is already running there.
  if (model.cloud.facts.bases === null || inContainer) checkAgentRunsOn(base);
  if (requested && !requested.startsWith(base)) {
    warnings.push(`cloud "${model.cloud.name}" has no ${requested}, so ${base} is used instead`);
  }
  return base;
}

/** A container's ceilings, on any cloud. */
export const containerLimits = ["cores", "mem", "root-disk"];

/** Normalises constraints, refuses those that the cloud cannot meet, and warns of those that it ignores. */
export function settleConstraints({ model, warnings }: Edit, text: string, inContainer = false): string {
  const given = parseConstraints(text);
  const constraints = mergeConstraints(given);
  const { name, facts } = model.cloud;
  const refuse = (what: string, has: readonly string[]): never => {
    throw new GrigriError("unsupported", `cloud "${name}" has no ${what}`, {
      hint: has.length > 0 ? `it has: ${has.join(", ")}` : "it has none, so leave that out",
    });
  };
  const { architectures = [facts.architecture] } = facts;
  if (constraints.arch && !architectures.includes(constraints.arch) && facts.machines !== "given")
    refuse(`${constraints.arch} machines`, architectures);
  for (const space of constraints.spaces ?? []) checkSpace(model, space.replace(/^\^/, ""));
  const zone = constraints.zones?.find((each) => !facts.zones.includes(each));
  if (zone !== undefined) refuse(`zone "${zone}"`, facts.zones);
  for (const key of Object.keys(constraints)) {
    const picksHosts = facts.machines === "given" && ["cores", "mem"].includes(key);
    const isLimit = inContainer && containerLimits.includes(key);
    if (key !== "arch" && !picksHosts && !isLimit && !facts.constraints.includes(key))
      warnings.push(`the constraint "${key}" has no effect on cloud "${name}"`);
  }
  // An empty value is kept, to cancel the model's.
  return formatConstraints(given);
}
