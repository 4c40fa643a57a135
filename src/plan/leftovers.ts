/** The end of a teardown: whatever the cloud still lists under the model's mark, though no row knows of it. */
import type { Teardown } from "../model/entities.ts";
import { instancePrefix } from "../model/machines.ts";
import { unclaimed } from "./group.ts";
import { evidenceIn, isOurs } from "./sighting.ts";
import { act, type Key, type Listing, type Step, type Stray, type View, type Wait, wait } from "./step.ts";
import { isOurVolume } from "./volume.ts";

const reason = "it carries the mark of a model that is being destroyed";

export const storageFlagHint = "repeat the command with --destroy-storage or --release-storage";

/** Undefined once every list, begun after the teardown and after every call has settled, has shown nothing. */
export function planLeftovers(view: View, key: Key, teardown: Teardown): Step | undefined {
  const { model } = view;
  const { facts, name: cloud } = model.cloud;
  const final = <Found>(reading: Listing<Found>): (Listing<Found> & { known: true }) | Wait => {
    const listing = evidenceIn(view, key, reading);
    if ("is" in listing) return listing;
    const predates = listing.startedAt < teardown.startedAt && teardown.startedAt <= view.now;
    if (!predates && listing.unsettledMs <= 0) return listing;
    return wait(`checking that cloud "${cloud}" holds nothing more of it`, { watch: listing.of });
  };

  const instances = final(view.listing(key));
  if ("is" in instances) return instances;
  const stray = findStray(view, instances);
  if (stray) return act({ do: "harvest", stray }, reason);
  for (const { name, mark } of instances.instances.values()) {
    if (mark !== null || !name.startsWith(instancePrefix(model.row.uuid))) continue;
    const next = "bring back the host that it runs on";
    return wait(`${name} may be ours, but its mark cannot be read`, { watch: "cloud", trouble: "stuck", next });
  }

  const volumes = facts.volumes && final(view.volumes(key));
  if (volumes && "is" in volumes) return volumes;
  for (const volume of [...(volumes?.volumes.values() ?? [])].flat()) {
    if (!isOurVolume(volume) || volume.mark.model !== model.row.uuid) continue;
    if (teardown.storage) return act({ do: "harvest-volume", volume, fate: teardown.storage }, reason);
    const found = `volume ${volume.name} carries its mark, and may hold data`;
    return wait(found, { watch: "volumes", trouble: "stuck", next: storageFlagHint });
  }

  // While the controller's machine is there, so are its groups.
  const firewall = facts.firewall && model.machines.size === 0 ? final(view.firewall(key)) : undefined;
  if (!firewall || "is" in firewall) return firewall;
  if (!firewall.surveyed) return wait("reading the cloud's security groups", { watch: "firewall" });
  const [group] = unclaimed(view, undefined, firewall);
  return group && act({ do: "retire-group", group }, reason);
}

export function findStray({ model }: View, listing: Listing): Stray | undefined {
  if (!listing.known) return undefined;
  for (const instance of listing.instances.values()) {
    if (isOurs(instance) && instance.mark.model === model.row.uuid && !model.attempts.get(instance.name))
      return instance;
  }
  return undefined;
}
