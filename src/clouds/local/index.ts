/** The `local` cloud: machines on the controller's own host. See docs/local.md. */
import { statSync } from "node:fs";
import { GrigriError } from "../../base/errors.ts";
import type { Strings } from "../../base/records.ts";
import { LocalCloud } from "./local-cloud.ts";
import { NamespaceMachines } from "./namespaces/machines.ts";
import { ProcessMachines } from "./processes/machines.ts";
import { readSettings } from "./settings.ts";

export { checkLocal } from "./checks.ts";
export { prepareLocal } from "./prepare.ts";
export { probeLocal } from "./probe.ts";
export { localSettings } from "./settings.ts";

export function openLocalCloud(stored: Strings): LocalCloud {
  const settings = readSettings(stored);
  if (settings.isolation === "namespaces") requireOwner(settings.folder);
  const Machines = settings.isolation === "namespaces" ? NamespaceMachines : ProcessMachines;
  return new LocalCloud(settings.folder, new Machines(settings));
}

/** Under `sudo -E`, an ordinary user's machines would boot as the real root, in cgroups that nothing removes. */
function requireOwner(folder: string): void {
  const owner = statSync(folder, { throwIfNoEntry: false })?.uid;
  if (owner === undefined || owner === process.getuid?.()) return;
  throw new GrigriError("forbidden", `the machines in ${folder} belong to user ${owner}`, {
    hint: "run grigri as that user, without sudo",
  });
}

/** Halts the machines, their network and their relays. The machines then list as `down`. */
export async function parkLocalCloud(settings: Strings): Promise<void> {
  await openLocalCloud(settings).park();
}
