/** A container's NICs on its host's bridges, and the static addresses that go with them. Pure. */
import type { Link } from "../devices.ts";
import type { Devices } from "./shapes.ts";

/** `inherited` names the default profile's NICs, which would put a second default route behind NAT. */
export function bridgedNics(links: readonly Link[], inherited: readonly string[]): Devices {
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
export function networkConfig(links: readonly Link[]): string {
  const config = links.map(({ address, gateway, nameservers }, index) => ({
    type: "physical",
    name: `eth${index}`,
    subnets: [
      {
        type: address.includes(":") ? "static6" : "static",
        address,
        ...(index === 0 && gateway && { gateway }),
        ...(nameservers.length > 0 && { dns_nameservers: nameservers }),
      },
    ],
  }));
  return JSON.stringify({ version: 1, config });
}
