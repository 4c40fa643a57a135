/** Moves a local controller between running and parked. */
import { GrigriError } from "../../base/errors.ts";
import type { ClientFiles } from "../../client/files.ts";
import { isDismantling } from "../../host/controller-folder.ts";
import { exclusively } from "../exclusive.ts";
import { folderFor, type KeptController } from "../folder.ts";
import type { Reporter } from "../reporter.ts";
import { ensureDaemon, withDaemonStopped } from "./daemon.ts";
import { findLocal, refreshAddresses, servingPort } from "./folder.ts";

/** The controller itself then restarts the machines that are down. */
export function runLocal(
  files: ClientFiles,
  name: string,
  reporter: Reporter,
  options: { unpark: boolean },
): Promise<void> {
  return withLocal(files, name, reporter, async ({ folder, manifest }) => {
    if (isDismantling(manifest)) {
      throw new GrigriError("unavailable", `controller "${name}" is being destroyed`, {
        hint: `to finish, run: grigri destroy-controller ${name}`,
      });
    }
    if (!files.controller(name)) {
      throw new GrigriError("unavailable", `the bootstrap of controller "${name}" did not finish`, {
        hint: `to finish it, run: grigri bootstrap local ${name}`,
      });
    }
    if (manifest.parked && !options.unpark) {
      throw new GrigriError("unavailable", `controller "${name}" is stopped`, {
        hint: `to start it, run: grigri start-controller ${name}`,
      });
    }
    if (manifest.parked) folder.saveManifest({ ...manifest, parked: false });
    if (servingPort(folder) === undefined) {
      reporter.step(manifest.parked ? `Starting controller "${name}"` : `Controller "${name}" was down; starting it`);
    }
    refreshAddresses(files, name, await ensureDaemon(folder, reporter));
  });
}

export function parkLocal(files: ClientFiles, name: string, reporter: Reporter): Promise<void> {
  return withLocal(files, name, reporter, async ({ folder, manifest }) => {
    // In this order: the mark keeps other commands from reviving the daemon, which would restart the machines.
    folder.saveManifest({ ...manifest, parked: true });
    reporter.step(`Stopping controller "${name}" and its machines`);
    const { parkLocalCloud } = await import("../../clouds/local/index.ts");
    await withDaemonStopped(folder, reporter, () => parkLocalCloud(manifest.cloud.settings));
  });
}

export function withLocal(
  files: ClientFiles,
  name: string,
  reporter: Reporter,
  work: (local: KeptController) => Promise<void>,
): Promise<void> {
  return exclusively(folderFor(files, name, "local"), reporter, () => {
    const local = findLocal(files, name);
    if (!local) throw new GrigriError("not-found", `controller "${name}" has been destroyed`);
    return work(local);
  });
}
