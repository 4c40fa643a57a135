/** The nftables rulesets. Each replaces its predecessor in one step. */
import { familyOf, type Guest, type Rule, withoutPrefix } from "./guest.ts";

const replacing = (table: string, body: string): string =>
  `table ${table}\ndelete table ${table}\ntable ${table} {\n${body}\n}\n`;

/**
 * For the guest's own namespace, where packets look as they do at its port. Being established does not let a packet
 * pass: each is judged by how its connection began, so a connection is cut as soon as its rule goes.
 */
export function portFilter(rules: readonly Rule[] | null): string {
  if (rules === null) return replacing("inet port", "");
  const allowing = (direction: Rule["direction"]): string => `chain allow_${direction} {
    ${rules.flatMap((rule) => (rule.direction === direction ? matches(rule) : [])).join("\n")}
  }`;
  const hook = (name: string, device: string, starts: string, replies: string): string => `chain ${name} {
    type filter hook ${name} priority 0; policy drop
    ${device} != "eth0" accept
    icmpv6 type { nd-neighbor-solicit, nd-neighbor-advert } accept
    ct state vmap { invalid : drop, related : accept }
    ct direction vmap { original : jump allow_${starts}, reply : jump allow_${replies} }
  }`;
  const hooks = [hook("input", "iifname", "ingress", "egress"), hook("output", "oifname", "egress", "ingress")];
  return replacing("inet port", [allowing("ingress"), allowing("egress"), ...hooks].join("\n"));
}

function matches({ direction, family, protocol, ports, peers }: Rule): string[] {
  const traffic = [
    `meta nfproto ipv${family}`,
    protocol && `meta l4proto ${protocol}`,
    ports && `ct original proto-dst ${[...new Set(ports)].join("-")}`,
  ].filter(Boolean);
  const peer = `ct original ${family === 4 ? "ip" : "ip6"} ${direction === "ingress" ? "saddr" : "daddr"}`;
  return (peers?.map((each) => [peer, each]) ?? [[]]).map((who) => [...traffic, ...who, "accept"].join(" "));
}

/** For the router, whose own address is `shared`. */
export function translation(guests: readonly Guest[], shared: string): string {
  const ports = guests.flatMap(({ port: { nat, addresses } }) => {
    const fixed = addresses.map(withoutPrefix).find((address) => familyOf(address) === 4);
    return nat && fixed ? [{ ...nat, fixed }] : [];
  });
  const each = (line: (port: (typeof ports)[number], neighbours: string) => string | null): string =>
    ports
      .map((port) =>
        line(port, `{ ${ports.flatMap(({ network, fixed }) => (network === port.network ? [fixed] : []))} }`),
      )
      .join("\n");
  return replacing(
    "ip router",
    `chain inward {
      type nat hook prerouting priority dstnat
      ${each(({ fixed, floating }) => floating && `ip daddr ${floating} dnat to ${fixed}`)}
    }
    chain apart {
      type filter hook forward priority 0
      ct status dnat accept
      ${each(({ fixed }, neighbours) => `ct direction original ip daddr ${fixed} ip saddr != ${neighbours} drop`)}
    }
    chain outward {
      type nat hook postrouting priority srcnat
      ${each(({ fixed, floating }, neighbours) => `ip saddr ${fixed} ct original ip daddr != ${neighbours} snat to ${floating ?? shared}`)}
    }`,
  );
}
