/** The `local` cloud: machines on the controller's own host. See docs/local.md. */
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
  const Machines = settings.isolation === "namespaces" ? NamespaceMachines : ProcessMachines;
  return new LocalCloud(settings.folder, new Machines(settings));
}

/** Halts the machines, their network and their relays. The machines then list as `down`. */
export async function parkLocalCloud(settings: Strings): Promise<void> {
  await openLocalCloud(settings).park();
}
