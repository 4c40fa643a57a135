import { join } from "node:path";
import { agentFolder, type Layout } from "../layout.ts";

/** Every path that storage uses, apart from those of the kernel and the locations that charms choose. */
export interface StoragePlaces {
  /** False if the machine is only a folder, and can mount nothing. */
  readonly canMount: boolean;
  readonly records: string;
  /** Nothing may be mounted over it, or anywhere in it but under `locations`. */
  readonly agent: string;
  /** Where filesystems go if their charm names no location. */
  readonly locations: string;
  /** Private. Holds the folders of `rootfs` and the files of `loop`. */
  readonly data: string;
  readonly disksById: string;
  /** A loop device's number may change at a boot, so each gets a link here that does not. */
  readonly loopLinks: string;
  /** Exists on a local machine: its host's /dev, mounted so that no device can be opened. */
  readonly hostDevices: string;
  readonly systemdUnits: string;
}

export function storagePlaces(layout: Layout): StoragePlaces {
  const agent = agentFolder(layout.root);
  return {
    canMount: layout.isWholeMachine,
    records: join(layout.own, "storage.json"),
    agent,
    locations: join(agent, "storage"),
    data: join(agent, "storage-data"),
    disksById: "/dev/disk/by-id",
    loopLinks: "/dev/grigri",
    hostDevices: "/run/grigri/host/dev",
    systemdUnits: "/etc/systemd/system",
  };
}
