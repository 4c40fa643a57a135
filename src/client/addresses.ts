const mostAddresses = 64;
const isAddress = (text: string): boolean => /^([\w.-]{1,253}|\[[\da-f:.]{2,45}\]):\d{1,5}$/i.test(text);
const isLoopback = (address: string): boolean => /^(127\.|\[::1\]|localhost:)/.test(address);
const isName = (address: string): boolean => !/^(\[|[\d.]+:)/.test(address);

/**
 * What a client should know once the controller has told it where its members are. Undefined if that is no news, or
 * if the client knows none of those addresses: it then comes through a tunnel or a load balancer, and keeps to that.
 */
export function learntAddresses(known: readonly string[], header: unknown): string[] | undefined {
  if (typeof header !== "string") return undefined;
  const told = header.split(" ", mostAddresses).filter(isAddress);
  const usable = known.some(isLoopback) ? told : told.filter((address) => !isLoopback(address));
  if (!usable.some((address) => known.includes(address))) return undefined;
  const next = [...new Set([...known.filter(isName), ...usable])];
  return next.join() === known.join() ? undefined : next;
}
