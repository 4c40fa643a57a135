import type { CloudDefinition } from "../../base/cloud-definition.ts";
import { GrigriError } from "../../base/errors.ts";
import { parseDestination } from "../../host/ssh-destination.ts";
import type { CloudType } from "../cloud-type.ts";
import { AddedHosts } from "./added-hosts.ts";
import { Host } from "./host.ts";
import { ManualCloud } from "./manual-cloud.ts";

export const manualType: CloudType = {
  open({ settings }, trace) {
    const { hosts, endpoint = "", identity } = settings;
    if (hosts) return new AddedHosts(hosts.split(" ").map((destination) => new Host(destination, { trace })));
    return new ManualCloud(new Host(endpoint, { ownClaim: settings["own-claim"], trace }), identity);
  },

  checkDefinition(name, { endpoint, regions }) {
    for (const each of regions.length > 0 ? regions.map((region) => region.endpoint || endpoint) : [endpoint]) {
      if (!each) {
        throw new GrigriError("invalid", `cloud "${name}" has no endpoint`, {
          hint: 'name the host that is to run the controller, as in "endpoint: ubuntu@10.0.0.5"',
        });
      }
      parseDestination(each);
    }
  },

  needsCredential: () => false,
  checkCredential(credential) {
    if (credential["auth-type"] === "empty") return;
    throw new GrigriError("invalid", "a manual cloud takes no credential", {
      hint: "it logs in with your own ssh: name the key in your SSH configuration, or add it to ssh-agent",
    });
  },
};

export function definitionOfHost(destination: string): CloudDefinition {
  const regions = [{ name: destination, endpoint: "" }];
  return { type: "manual", authTypes: ["empty"], endpoint: destination, regions, config: {}, caCertificates: [] };
}
