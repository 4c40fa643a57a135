/** Between Neutron's rules, which have many spellings for the same traffic, and ours, which have one. Pure. */
import { readCidr } from "../../base/cidr.ts";
import { GrigriError } from "../../base/errors.ts";
import type { Rule } from "../../base/firewall.ts";
import { own } from "../../base/records.ts";
import type { RuleFields } from "./shapes.ts";

/** The names that Neutron takes, with IANA's numbers. */
const protocolNumbers: Readonly<Record<string, number>> = {
  ...{ any: 0, ip: 0, hopopt: 0, icmp: 1, igmp: 2, ipip: 4, tcp: 6, egp: 8, udp: 17, dccp: 33, rsvp: 46, gre: 47 },
  ...{ esp: 50, ah: 51, ospf: 89, vrrp: 112, pgm: 113, sctp: 132, udplite: 136, icmpv6: 58, "ipv6-icmp": 58 },
  ...{ "ipv6-encap": 41, "ipv6-route": 43, "ipv6-frag": 44, "ipv6-nonxt": 59, "ipv6-opts": 60 },
};
/** Stands for any code of one ICMP type. */
const anyCode = -1;

function protocolOf(written: RuleFields["protocol"], family: 4 | 6): string {
  const text = `${written ?? "any"}`.toLowerCase();
  const number = own(protocolNumbers, text) ?? Number(text);
  if (number === 1 || (number === 58 && family === 6)) return "icmp";
  return { 0: "any", 6: "tcp", 17: "udp" }[number] ?? (Number.isNaN(number) ? text : `${number}`);
}

function portsOf({ port_range_min: min, port_range_max: max }: RuleFields, protocol: string): Rule["ports"] {
  if (protocol === "icmp") return typeof min === "number" ? { from: min, to: max ?? anyCode } : null;
  const [from, to] = [min || 1, max ?? 65_535];
  return from === 1 && to === 65_535 ? null : { from, to };
}

function remoteOf(fields: RuleFields): string {
  const group = fields.remote_group_id || fields.remote_address_group_id;
  if (group) return group === fields.security_group_id ? "members" : `group ${group}`;
  const prefix = fields.remote_ip_prefix;
  const cidr = prefix && (readCidr(prefix) ?? prefix);
  return !cidr || cidr.endsWith("/0") ? "anywhere" : cidr;
}

export function toRule(fields: RuleFields): Rule {
  const family = fields.ethertype === "IPv6" ? 6 : 4;
  const protocol = protocolOf(fields.protocol, family);
  return { direction: fields.direction, family, protocol, ports: portsOf(fields, protocol), remote: remoteOf(fields) };
}

export function toFields({ direction, family, protocol, ports, remote }: Rule, group: string): RuleFields {
  const remoteGroup = remote === "members" ? group : /^group (\S+)$/.exec(remote)?.[1];
  const cidr = readCidr(remote);
  // Neutron takes an empty prefix to mean anyone.
  if (!remoteGroup && !cidr && remote !== "anywhere") {
    throw new GrigriError(
      "cloud-refused",
      `a rule cannot be for ${JSON.stringify(remote)}: that is no network or group`,
    );
  }
  return {
    security_group_id: group,
    direction,
    ethertype: `IPv${family}`,
    protocol: protocol === "any" ? null : protocol === "icmp" && family === 6 ? "ipv6-icmp" : protocol,
    port_range_min: ports?.from ?? null,
    port_range_max: ports && ports.to !== anyCode ? ports.to : null,
    remote_ip_prefix: cidr ?? null,
    remote_group_id: remoteGroup ?? null,
  };
}
