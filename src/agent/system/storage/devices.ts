/** Storage on a block device, which the charm gets either as it is or with a filesystem mounted. */
import { existsSync, realpathSync } from "node:fs";
import { ensureFilesystem } from "./filesystem.ts";
import { holdersOfDevice, requireIdle } from "./holders.ts";
import type { Attaching, Job, Medium } from "./medium.ts";
import { flushWith, type IsOurs, isMounted, mount, noteHolders, unmount } from "./mounting.ts";

export interface DeviceSource {
  /** Resolves to a path that names this device, and no other, after every boot. */
  open(job: Attaching): Promise<string>;
  /** Undefined if it is not on the machine. */
  find(job: Job): string | undefined;
  /** A process of ours that keeps it open. */
  keeper?(job: Job): number | undefined;
  close?(job: Job): Promise<void>;
  erase?(job: Job): Promise<void>;
}

/** A disk that was pulled out leaves a mount whose device is gone. */
function isMountOf(device: string | undefined): IsOurs {
  if (device === undefined) return ({ source }) => source.startsWith("/dev/") && !existsSync(source);
  const kernelName = realpathSync(device);
  return ({ source }) => source === kernelName;
}

/** Juju puts its filesystem in a disk's only partition, so that is where the data of a volume from Juju is. */
function filesystemPart(device: string): string {
  const [first, second] = [`${device}-part1`, `${device}-part2`];
  return existsSync(first) && !existsSync(second) ? first : device;
}

export function onDevice(source: DeviceSource): Medium {
  return {
    async attach(job) {
      const disk = await source.open(job);
      const { kind, location } = job.record.storage;
      if (kind === "block") return disk;
      const device = filesystemPart(disk);
      if (!isMounted(job, isMountOf(device))) {
        // A partition is somebody's work, however blank it is.
        const type = await ensureFilesystem(job, device, job.expectsData || device !== disk);
        await mount(job, realpathSync(device), { type });
      }
      return location;
    },
    async detach(job, lazily) {
      const disk = source.find(job);
      const { kind } = job.record.storage;
      if (kind === "filesystem") await unmount(job, isMountOf(disk && filesystemPart(disk)), lazily);
      if (disk) {
        const findHolders = (): string[] => holdersOfDevice(realpathSync(disk), source.keeper?.(job));
        if (!lazily) await requireIdle(disk, findHolders);
        else if (kind === "block") noteHolders(job, findHolders());
        if (!source.erase) await flushWith(job, ["sync", disk], lazily);
      }
      await source.close?.(job);
    },
    ...(source.erase && { erase: source.erase }),
  };
}
