import type { CloudDefinition } from "../base/cloud-definition.ts";
import { own, type Strings } from "../base/records.ts";
import { notFound } from "../base/suggest.ts";

/** The model settings that choose where on a cloud a model lives, and so are fixed when it is added. */
export const placeKeys: readonly string[] = ["project", "ssl-hostname-verification"];
/** These say how the cloud itself is built, so only its definition's `config` can give them. */
export const cloudKeys: readonly string[] = ["architecture", "endpoint-type", "pool", "settling-time"];

/** The settings of the place that a region and a model's settings pick out. */
export function placeSettings(definition: CloudDefinition, regionName: string | undefined, config: Strings): Strings {
  const regions = definition.regions.length > 0 ? definition.regions : [{ name: "default", endpoint: "" }];
  const region = regionName ? regions.find(({ name }) => name === regionName) : regions[0];
  if (regionName && !region)
    throw notFound(
      "region",
      regionName,
      regions.map(({ name }) => name),
    );
  const chosen = [...placeKeys, ...cloudKeys].flatMap((key) => {
    const value = own(config, key) ?? own(definition.config, key);
    return value ? [[key, value]] : [];
  });
  return {
    endpoint: region?.endpoint || definition.endpoint,
    region: region?.name ?? "default",
    "ca-certificates": definition.caCertificates.join("\n"),
    ...Object.fromEntries(chosen),
  };
}
