import ipaddr from "ipaddr.js";
import { GrigriError } from "./errors.ts";

/** The network's shortest text, without host bits, or undefined. A bare address is a network of one. */
export function readCidr(text: string): string | undefined {
  const [address = "", length, ...more] = text.split("/");
  const isV4 = ipaddr.IPv4.isValidFourPartDecimal(address);
  if (!isV4 && (!ipaddr.IPv6.isValid(address) || address.includes("%"))) return undefined;
  const most = isV4 ? 32 : 128;
  if (more.length > 0 || !/^\d{1,3}$/.test(length ?? "0") || Number(length) > most) return undefined;
  const bits = Number(length ?? most);
  return `${(isV4 ? ipaddr.IPv4 : ipaddr.IPv6).networkAddressFromCIDR(`${address}/${bits}`).toString()}/${bits}`;
}

export function parseCidr(text: string): string {
  const cidr = readCidr(text.trim());
  if (cidr !== undefined) return cidr;
  throw new GrigriError("invalid", `${JSON.stringify(text.slice(0, 80))} is not a network`, {
    hint: "write it as in 192.0.2.0/24 or 2001:db8::/32",
  });
}

export function cidrHolds(cidr: string, address: string): boolean {
  const network = readCidr(cidr);
  return network !== undefined && readCidr(`${address}/${network.split("/")[1]}`) === network;
}
