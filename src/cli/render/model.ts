import { compareNames, count } from "../../base/names.ts";
import { jujuVersion } from "../../base/version.ts";
import type { StorageChoice } from "../../base/volumes.ts";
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
    users: Object.fromEntries(
      model.users.map(({ name, displayName, access, lastLogin }) => [
        name,
        {
          "display-name": displayName || undefined,
          access,
          "last-connection": lastLogin ? wallTime(lastLogin, utcZone).date : "never connected",
        },
      ]),
    ),
    sla: "unsupported",
    "agent-version": jujuVersion,
  };
}

const volumeFates = {
  destroy: " (its volume is deleted, with its data)",
  release: " (its volume stays on the cloud, as yours)",
};

function contents({ applications, machines, persistentStorage }: ModelInfo, storage?: StorageChoice): string[] {
  return [
    ...applications.map((each) => `application ${each.name} (${count(each.units, "unit")})`).sort(compareNames),
    ...persistentStorage.map((id) => `storage ${id}${storage ? volumeFates[storage] : ""}`).sort(compareNames),
    ...machines.map(({ id, instance }) => `machine ${id}${instance ? ` (${instance})` : ""}`).sort(compareNames),
  ];
}

/** What destroying the model takes with it. */
export function modelContents(model: ModelInfo, storage?: StorageChoice): string {
  const lines = contents(model, storage);
  return lines.length === 0 ? `model ${model.name} (empty)` : [`model ${model.name}`, ...lines].join("\n  ");
}

/** The same, with dependents first. */
export function removalOrder(model: ModelInfo, storage?: StorageChoice): string[] {
  return [...contents(model, storage).map((each) => `${each} of model ${model.name}`), `model ${model.name}`];
}
