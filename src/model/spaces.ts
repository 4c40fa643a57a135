/** Which of a machine's addresses each endpoint uses. */
import { cidrHolds } from "../base/cidr.ts";
import type { MachineFacts } from "../base/instances.ts";
import { own } from "../base/records.ts";
import type { ApplicationRow, MachineRow } from "./entities.ts";
import { interfacesOf } from "./machines.ts";
import type { ModelView } from "./world.ts";

/** What is bound to it may use any address. */
export const defaultSpace = "alpha";

type Interfaces = MachineFacts["interfaces"];

export function spaceOf({ bindings }: ApplicationRow, endpoint: string): string {
  return own(bindings, endpoint) ?? own(bindings, "") ?? defaultSpace;
}

/** Those in which a machine needs an address to hold one of its units. */
export function spacesOf({ bindings }: Pick<ApplicationRow, "bindings">): string[] {
  return [...new Set(Object.values(bindings))].filter((space) => space !== defaultSpace);
}

export function interfacesIn(model: ModelView, machine: MachineRow, space: string): Interfaces {
  const subnets = model.cloud.facts.spaces?.find(({ name }) => name === space)?.subnets ?? [];
  return interfacesOf(model, machine).filter(({ address }) => subnets.some(({ cidr }) => cidrHolds(cidr, address)));
}

/** A machine with no address in the endpoint's space offers all that it has. */
export function boundInterfaces(
  model: ModelView,
  machine: MachineRow,
  application: ApplicationRow,
  endpoint: string,
): Interfaces {
  const space = spaceOf(application, endpoint);
  const inside = space === defaultSpace ? [] : interfacesIn(model, machine, space);
  return inside.length > 0 ? inside : interfacesOf(model, machine);
}

/** Changes whenever the address of any of the application's endpoints does. */
export function boundAddresses(model: ModelView, machine: MachineRow, application: ApplicationRow): string {
  const addressOf = (endpoint: string): string =>
    boundInterfaces(model, machine, application, endpoint)[0]?.address ?? "";
  return [...new Set(["", ...Object.keys(application.bindings)])].map(addressOf).join(" ");
}
