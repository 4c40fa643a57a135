/** Machines that are containers on other machines. */

import { hostOf } from "../base/names.ts";
import type { MachineRow } from "./entities.ts";
import { isOnCloud } from "./machines.ts";
import { setting } from "./model-config.ts";
import { relationsOf, sideOf } from "./relations.ts";
import { type Model, type ModelView, nextNumber } from "./world.ts";

const counterPrefix = "container on ";

export function nextContainerId(model: Model, host: string): string {
  return `${host}/lxd/${nextNumber(model, counterPrefix + host)}`;
}

/** The machines that have ever had a container. */
export function hostsOfContainers({ counters, machines }: ModelView): string[] {
  return machines.keys().filter((id) => counters.get(counterPrefix + id));
}

/** Of every container that it has ever had. */
export function containerIdsOn({ counters }: ModelView, host: string): string[] {
  const length = counters.get(counterPrefix + host)?.next;
  return length ? Array.from({ length }, (_, number) => `${host}/lxd/${number}`) : [];
}

export function containersOn(model: ModelView, host: string): MachineRow[] {
  return containerIdsOn(model, host).flatMap((id) => model.machines.get(id) ?? []);
}

/** The ledger's lines for its containers, whose fate is that of the host's instance. */
export function forgetContainers(model: Model, host: string): void {
  for (const { id } of containersOn(model, host)) {
    const container = model.machines.need(id);
    model.machines.update(container, { instance: null, credentialHash: null, facts: null });
    for (const attempt of model.attempts.where("origin", id)) model.attempts.delete(attempt);
  }
}

/** Whether a machine's containers can be reached only from it. */
export function hasNat({ row, cloud, machines }: ModelView, host: string): boolean {
  const mayBridge =
    !setting(row, "disable-network-management") && setting(row, "container-networking-method") !== "local";
  return !(mayBridge && cloud.facts.bridgesContainers && isOnCloud(machines.need(host)));
}

/** One for each application that has a unit in a container which a related unit, or the outside, cannot reach. */
export function natWarnings(model: ModelView): string[] {
  const { machines, units } = model;
  const contained = machines.where("kind", "container").flatMap(({ id }) => units.where("machine", id));
  return [...new Set(contained.map(({ application }) => application))].flatMap((name) => {
    const hosts = new Set(
      units
        .where("application", name)
        .flatMap(({ machine }) => hostOf(machine) ?? [])
        .filter((host) => hasNat(model, host)),
    );
    const isCutOff = (other: string): boolean =>
      units.where("application", other).some(({ machine }) => hosts.size > 1 || !hosts.has(hostOf(machine) ?? machine));
    const related = hosts.size > 0 ? relationsOf(model, name).map((each) => sideOf(each, name).remoteApplication) : [];
    const shutOut = [...new Set(related)].filter(isCutOff).map((other) => `units of "${other}" on other machines`);
    if (hosts.size > 0 && model.applications.need(name).exposed) shutOut.push("those that it is exposed to");
    return shutOut.map((who) => `"${name}" is in a container behind NAT, so ${who} cannot reach it`);
  });
}
