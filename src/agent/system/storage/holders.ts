/** Finds what keeps a filesystem or a device in use. */

import { closeSync, constants, openSync, readdirSync } from "node:fs";
import { basename } from "node:path";
import { isWithin } from "../../../base/mount-points.ts";
import { errnoOf } from "../../../host/files.ts";
import { orElse } from "../or-else.ts";
import { pathsHeldBy, processIds, procFile } from "../proc.ts";
import { poll, refusal } from "./medium.ts";
import { describeMount, readMounts } from "./mount-table.ts";

/** A workload that the hook has just told to stop may take a moment. */
const graceMs = 2000;
const mostNamed = 10;

function processesHolding(isHeld: (path: string) => boolean, except?: number): string[] {
  return processIds()
    .filter((pid) => pid !== except && pathsHeldBy(pid).some(isHeld))
    .map((pid) => `${procFile(pid, "comm").trim()} (process ${pid})`);
}

export function holdersOfFolder(folder: string): string[] {
  return processesHolding((path) => isWithin(path, folder));
}

/** `device` is the kernel's name for it, as in /dev/vdb. Its partitions count too. */
export function holdersOfDevice(device: string, except?: number): string[] {
  const partition = /\d$/.test(device) ? /^(p\d+)?$/ : /^\d*$/;
  const isPart = (path: string): boolean => path.startsWith(device) && partition.test(path.slice(device.length));
  const named = [
    ...processesHolding(isPart, except),
    ...readMounts()
      .filter(({ source }) => isPart(source))
      .map(describeMount),
    ...orElse([], () => readdirSync(`/sys/class/block/${basename(device)}/holders`)).map((name) => `device ${name}`),
  ];
  return named.length === 0 && isClaimed(device) ? ["the kernel, as swap or for a mount in another namespace"] : named;
}

function isClaimed(device: string): boolean {
  try {
    closeSync(openSync(device, constants.O_RDONLY | constants.O_EXCL));
    return false;
  } catch (error) {
    return errnoOf(error) === "EBUSY";
  }
}

/** Rejects with the holders, if they do not go soon. */
export async function requireIdle(what: string, findHolders: () => string[]): Promise<void> {
  let holders: string[] = [];
  const look = (): true | undefined => {
    holders = findHolders();
    return holders.length === 0 || undefined;
  };
  if (await poll(look, { deadline: performance.now() + graceMs })) return;
  const more = holders.length > mostNamed ? `, and ${holders.length - mostNamed} more` : "";
  throw refusal(
    `${what} is in use by ${holders.slice(0, mostNamed).join(", ")}${more}`,
    'the charm should stop using it in its storage-detaching hook; stop them, then run "grigri resolved"',
  );
}
