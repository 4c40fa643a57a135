/** The addresses at which other machines might reach this host. */
import { readFileSync } from "node:fs";
import { networkInterfaces } from "node:os";

/** Node leaves out an interface that has no carrier, as LXD's bridge has none until its first instance starts. */
export function hostAddresses(routes = readRoutes()): string[] {
  const running = Object.values(networkInterfaces()).flatMap((entries = []) =>
    entries.filter(({ internal }) => !internal).map(({ address }) => address),
  );
  const routed = [...routes.matchAll(/\|-- ([\d.]+)\n\s+\/32 host LOCAL/g)].map(([, address = ""]) => address);
  return [...new Set([...running, ...routed])].filter((address) => !/^(fe80:|127\.)/.test(address));
}

/** Only Linux has this file. */
function readRoutes(): string {
  try {
    return readFileSync("/proc/net/fib_trie", "utf8");
  } catch {
    return "";
  }
}
