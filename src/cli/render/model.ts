import { compareNames, count } from "../../base/names.ts";
import { jujuVersion } from "../../base/version.ts";
import type { ModelInfo } from "../../protocol/results.ts";
import { utcZone, wallTime } from "./time.ts";

export function modelState({ life }: ModelInfo): string {
  return life === "alive" ? "available" : "destroying";
}

export function unitCount({ applications }: ModelInfo): number {
  return applications.reduce((sum, { units }) => sum + units, 0);
}

export function isEmpty({ applications, machines }: ModelInfo): boolean {
  return applications.length + machines.length === 0;
}

/** Juju's document for one model, as in `show-model` and `models`. */
export function modelDocument(model: ModelInfo, controller: string): object {
  const machines = model.machines.map(({ id, cores }) => [id, { cores }]);
  return {
    name: `${model.owner}/${model.name}`,
    "short-name": model.name,
    "model-uuid": model.uuid,
    "model-type": "iaas",
    "controller-uuid": model.controllerUuid,
    "controller-name": controller,
    "is-controller": model.isController,
    owner: model.owner,
    cloud: model.cloud,
    region: model.region || undefined,
    type: model.cloudType,
    life: model.life,
    status: { current: modelState(model), since: wallTime(model.since, utcZone).date },
    machines: machines.length > 0 ? Object.fromEntries(machines) : undefined,
    sla: "unsupported",
    "agent-version": jujuVersion,
  };
}

function contents({ applications, machines }: ModelInfo): string[] {
  return [
    ...applications.map((each) => `application ${each.name} (${count(each.units, "unit")})`).sort(compareNames),
    ...machines.map(({ id, instance }) => `machine ${id}${instance ? ` (${instance})` : ""}`).sort(compareNames),
  ];
}

/** What destroying the model takes with it. */
export function modelContents(model: ModelInfo): string {
  return isEmpty(model) ? `model ${model.name} (empty)` : [`model ${model.name}`, ...contents(model)].join("\n  ");
}

/** The same, with dependents first. */
export function removalOrder(model: ModelInfo): string[] {
  return [...contents(model).map((each) => `${each} of model ${model.name}`), `model ${model.name}`];
}
