/** The network that holds this address alone. */
export function subnetOf(address: string): string {
  return `${address}/${address.includes(":") ? 128 : 32}`;
}
