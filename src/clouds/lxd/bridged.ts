/** A container's NICs on its host's bridges, and the static addresses that go with them. Pure. */
import type { Resolver } from "../../host/lxd-errand.ts";
import type { Link } from "../devices.ts";
import type { Devices } from "./shapes.ts";

/** `resolver` is the host's. */
export type Bridging = Readonly<{ links: readonly Link[]; resolver: Resolver }>;

/** `inherited` names the default profile's NICs, which would put a second default route behind NAT. */
export function bridgedNics({ links }: Bridging, inherited: readonly string[]): Devices {
  return Object.fromEntries([
    ...inherited.map((name) => [name, { type: "none" }]),
    ...links.map(({ bridge, mac }, index) => [
      `eth${index}`,
      { type: "nic", nictype: "bridged", parent: bridge, name: `eth${index}`, hwaddr: mac },
    ]),
  ]);
}

/**
 * Version 1, which cloud-init renders for netplan, networkd and ifupdown alike. It names no MAC address: netplan would
 * match on the permanent one, which a veth lacks.
 */
export function networkConfig({ links, resolver }: Bridging): string {
  // A subnet names no server where MAAS serves DNS itself.
  const named = [...new Set(links.flatMap(({ nameservers }) => nameservers))];
  const dns = { dns_nameservers: named.length > 0 ? named : resolver.nameservers, dns_search: resolver.domains };
  const config = links.map(({ address, gateway }, index) => ({
    type: "physical",
    name: `eth${index}`,
    subnets: [
      {
        type: address.includes(":") ? "static6" : "static",
        address,
        ...(index === 0 && gateway && { gateway }),
        ...(index === 0 && Object.fromEntries(Object.entries(dns).filter(([, values]) => values.length > 0))),
      },
    ],
  }));
  return JSON.stringify({ version: 1, config });
}
