/** The parts that several of Juju's replies share. */
import type { Endpoint } from "../../charm/definition.ts";
import type { ExposedEndpoints, StatusEntry } from "../../protocol/status.ts";

/** RFC 3339, from ms or from a status's own form. Go writes a time that has not come as the year 1. */
export function time(at: number | string | null | undefined): string {
  return at === null || at === undefined ? "0001-01-01T00:00:00Z" : new Date(at).toISOString();
}

export function storageTag(id: string): string {
  return `storage-${id.replace("/", "-")}`;
}

export function wireBase(base: string): { name: string; channel: string } {
  const [name = "", version = ""] = base.split("@");
  return { name, channel: `${version}/stable` };
}

export function detailedStatus({ current, message = "", since, version = "", life = "" }: StatusEntry): object {
  return { status: current, info: message, data: {}, since: time(since), kind: "", version, life };
}

export function charmRelation({ name, role, interface: protocol, optional, limit, scope }: Endpoint): object {
  return { name, role, interface: protocol, optional, limit: limit ?? 0, scope };
}

/** Our documents leave the networks out where they are everyone's. */
export function exposedEndpoints(of: { exposed: boolean; "exposed-endpoints"?: ExposedEndpoints }): object {
  const open = of.exposed ? { "": { "expose-to-cidrs": ["0.0.0.0/0", "::/0"] } } : {};
  return of["exposed-endpoints"] ?? open;
}

export function address(value: string, scope: string): object {
  return { value, scope, type: value.includes(":") ? "ipv6" : /^[\d.]+$/.test(value) ? "ipv4" : "hostname" };
}
