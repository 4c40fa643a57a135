/** What the local cloud refuses, before it changes anything. */
import { GrigriError } from "../../base/errors.ts";
import { formatPortRange, type PortRange } from "../../base/port-range.ts";
import type { InstanceSpec } from "../cloud.ts";
import { hostArchitecture } from "./host.ts";
import type { Port } from "./isolation.ts";

/** For each machine. A published port costs a small process. */
const mostPublishedPorts = 128;

/** The name becomes a folder's name and a host name. */
export function checkName(name: string): void {
  if (/^[a-z0-9][a-z0-9-]{0,62}$/i.test(name)) return;
  throw new GrigriError("cloud-refused", `${JSON.stringify(name)} cannot name a local machine`, {
    hint: "use at most 63 letters, digits and hyphens",
  });
}

export function checkSpec({ mark, constraints, zone }: InstanceSpec): void {
  const refusal = (cause: string, hint: string): GrigriError =>
    new GrigriError("cloud-refused", `cannot create ${mark.name}: ${cause}`, { hint });
  if (constraints.arch && constraints.arch !== hostArchitecture()) {
    throw refusal(`this host is ${hostArchitecture()}, not ${constraints.arch}`, "drop the arch constraint");
  }
  if (zone !== undefined) throw refusal(`the local cloud has no zone "${zone}"`, "drop the placement");
}

/** ICMP has no ports, and so nothing to publish. */
export function eachPort(machine: string, ranges: readonly PortRange[]): Port[] {
  const ports = new Map<string, Port>();
  for (const range of ranges) {
    const { protocol, from, to } = range;
    if (protocol === "icmp") continue;
    const refusal = (hint: string): GrigriError =>
      new GrigriError("cloud-refused", `cannot publish ${formatPortRange(range)} of ${machine}`, { hint });
    if (!(from >= 1 && from <= to && to <= 65_535)) throw refusal("ports run from 1 to 65535");
    for (let port = from; port <= to; port++) {
      ports.set(`${port}/${protocol}`, { protocol, port });
      if (ports.size > mostPublishedPorts) {
        throw refusal(`the local cloud publishes at most ${mostPublishedPorts} ports of a machine; open fewer`);
      }
    }
  }
  return [...ports.values()];
}
