/** Which LXD profiles a machine should have. */
import type { Profile, Profiles } from "../base/instances.ts";
import { hostOf } from "../base/names.ts";
import type { MachineRow } from "./entities.ts";
import { isOnCloud } from "./machines.ts";
import type { ModelView } from "./world.ts";

/** As in Juju, a machine that is not an LXD instance ignores them. */
export function takesProfiles(model: ModelView, machine: MachineRow): boolean {
  return hostOf(machine.id) !== undefined || (isOnCloud(machine) && model.cloud.facts.takesProfiles === true);
}

/** That of the application's latest charm, so that it is in place before `upgrade-charm`. */
export function profileOf(model: ModelView, application: string): Profile | undefined {
  const { lxdProfile } = model.charms.need(model.applications.need(application).charm).definition;
  if (!lxdProfile) return undefined;
  const { config, devices } = lxdProfile;
  return Object.keys({ ...config, ...devices }).length > 0 ? { config, devices } : undefined;
}

export function profilesFor(model: ModelView, machine: MachineRow): Profiles {
  const units = takesProfiles(model, machine) ? model.units.where("machine", machine.id) : [];
  return Object.fromEntries(
    units.flatMap(({ application }) => {
      const profile = profileOf(model, application);
      return profile ? [[application, profile]] : [];
    }),
  );
}
