/** What a project offers. Teardown reads this too, so it depends on no network, image or flavor. */
import type { CloudFacts } from "../../base/instances.ts";
import type { Api } from "./api.ts";
import { unlessAbsent } from "./servers.ts";
import { groupRecord, zoneList } from "./shapes.ts";

const constraints = ["arch", "cores", "mem", "root-disk", "instance-type", "zones", "image-id", "allocate-public-ip"];

export async function readZones(api: Api, service: "nova" | "cinder"): Promise<string[]> {
  const zones = await api.read("availabilityZoneInfo", zoneList, {
    doing: "list the availability zones",
    service,
    path: ["os-availability-zone"],
  });
  return zones.flatMap(({ zoneName, zoneState }) => (zoneState.available ? [zoneName] : [])).sort();
}

async function readFirewall(api: Api): Promise<CloudFacts["firewall"]> {
  try {
    const groups = await api.listOwn("security-groups", groupRecord, { name: "default" });
    return { defaultGroup: groups.find(({ name }) => name === "default")?.id ?? null };
  } catch (error) {
    await unlessAbsent(api, "security-group", error);
    return undefined;
  }
}

export async function readFacts(api: Api, architecture: string): Promise<CloudFacts> {
  const { identity, urls } = await api.session();
  const [zones, firewall] = await Promise.all([readZones(api, "nova"), readFirewall(api)]);
  return {
    identity,
    bases: null,
    architecture,
    constraints,
    zones,
    isolated: true,
    ...(firewall && { firewall }),
    ...(urls.cinder && {
      volumes: { provider: "cinder", kinds: ["block", "filesystem"], attributes: ["volume-type", "availability-zone"] },
    }),
  };
}
