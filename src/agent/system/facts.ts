import { execFileSync } from "node:child_process";
import { availableParallelism, hostname, networkInterfaces, totalmem } from "node:os";
import { readIfPresent } from "../../host/files.ts";
import { hostBase } from "../../host/os-release.ts";
import type { MachineFacts } from "../../protocol/agent.ts";
import type { Layout } from "./layout.ts";
import { sshFacts } from "./ssh-facts.ts";

type Interfaces = MachineFacts["interfaces"];

const loopback: Interfaces = [{ name: "lo", mac: "00:00:00:00:00:00", address: "127.0.0.1", cidr: "127.0.0.0/8" }];
/** As many as a hello may carry. */
const mostInterfaces = 256;

export function machineFacts(layout: Layout): MachineFacts {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  return {
    boot: process.env.GRIGRI_BOOT_ID || bootId(),
    hostname: hostname(),
    cores: availableParallelism(),
    memory: Math.floor(memory / 2 ** 20),
    ...(layout.isWholeMachine && { base: hostBase() }),
    ...changingFacts(layout),
  };
}

/** Those that may change within one boot. */
export function changingFacts(layout: Layout): Pick<MachineFacts, "interfaces" | "ssh"> {
  return { interfaces: machineInterfaces(layout), ...(layout.isWholeMachine && { ssh: sshFacts(layout.root) }) };
}

function bootId(): string {
  const linux = readIfPresent("/proc/sys/kernel/random/boot_id");
  return (linux ?? execFileSync("/usr/sbin/sysctl", ["-n", "kern.bootsessionuuid"], { encoding: "utf8" })).trim();
}

/** IPv4 before IPv6, and the default route's interface before the bridges that a charm may add. */
function machineInterfaces(layout: Layout): Interfaces {
  if (!layout.isWholeMachine) return loopback;
  const preferred = /^(\S+)\t00000000\t/m.exec(readIfPresent("/proc/net/route") ?? "")?.[1];
  const rank = ({ name, address }: Interfaces[number]): number =>
    2 * Number(address.includes(":")) + Number(name !== preferred);
  // Nothing outside the machine can reach the bridge that LXD keeps its containers behind.
  const reachable = Object.entries(networkInterfaces()).filter(([name]) => !/^(lxd|incus)br\d+$/.test(name));
  const found = reachable.flatMap(([name, entries = []]) =>
    entries
      .filter(({ internal, address }) => !internal && !/^(fe80:|169\.254\.)/.test(address))
      .map(({ mac, address, cidr }) => ({ name, mac, address, cidr: cidr ? subnetOf(cidr) : "" })),
  );
  return found.length === 0 ? loopback : found.sort((a, b) => rank(a) - rank(b)).slice(0, mostInterfaces);
}

/** `10.0.3.0/24` for `10.0.3.7/24`, and likewise for IPv6. */
export function subnetOf(cidr: string): string {
  const [address = "", prefix] = cidr.split("/");
  const masked = (groups: number[], width: number): number[] =>
    groups.map((group, index) => {
      const hostBits = Math.max(0, Math.min(width, (index + 1) * width - Number(prefix)));
      return (group >> hostBits) << hostBits;
    });
  if (!address.includes(":")) return `${masked(address.split(".").map(Number), 8).join(".")}/${prefix}`;
  const [head = [], tail = []] = address.split("::").map((half) => half.split(":").filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill("0"), ...tail];
  const numbers = groups.map((group) => Number.parseInt(group, 16));
  const spelt = masked(numbers, 16).map((group) => group.toString(16));
  // The URL parser writes the canonical short form.
  return `${new URL(`http://[${spelt.join(":")}]`).hostname.slice(1, -1)}/${prefix}`;
}
