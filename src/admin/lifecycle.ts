/** Stopping and starting a local controller. Any command may load this, so the machinery is loaded only when used. */
import { GrigriError } from "../base/errors.ts";
import type { ClientFiles } from "../client/files.ts";
import { findLocal, refreshAddresses, servingPort } from "./local/folder.ts";
import type { Reporter } from "./reporter.ts";

/**
 * Brings back a local controller after a crash or a reboot. True means that it is worth calling again, at the
 * addresses now in the client files; false, that it is not local or was running there all along.
 */
export async function reviveController(files: ClientFiles, name: string, reporter: Reporter): Promise<boolean> {
  const local = findLocal(files, name);
  if (!local) return false;
  const port = servingPort(local.folder);
  if (port !== undefined && !local.manifest.parked) return refreshAddresses(files, name, port);
  const { runLocal } = await import("./local/running.ts");
  await runLocal(files, name, reporter, { unpark: false });
  return true;
}

/** Parks a controller and its machines: nothing revives them until `startController`. */
export async function stopController(files: ClientFiles, name: string, reporter: Reporter): Promise<void> {
  requireLocal(files, name, "stop");
  const { parkLocal } = await import("./local/running.ts");
  await parkLocal(files, name, reporter);
}

export async function startController(files: ClientFiles, name: string, reporter: Reporter): Promise<void> {
  requireLocal(files, name, "start");
  const { runLocal } = await import("./local/running.ts");
  await runLocal(files, name, reporter, { unpark: true });
}

function requireLocal(files: ClientFiles, name: string, verb: string): void {
  if (findLocal(files, name)) return;
  if (!files.controller(name)) throw new GrigriError("not-found", `controller "${name}" not found`);
  throw new GrigriError("unsupported", `cannot ${verb} controller "${name}": its files are not in ${files.folder}`, {
    hint: `only the client that bootstrapped a local controller can ${verb} it`,
  });
}
