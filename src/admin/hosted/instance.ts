import type { Instance, Mark } from "../../base/instances.ts";
import type { Cloud } from "../../clouds/cloud.ts";

export type ControllerInstance = Instance & { readonly mark: Mark };

/** A user's copy has the mark too, but not the name that the mark was made for. */
export async function controllerInstances(cloud: Pick<Cloud, "list">, uuid: string): Promise<ControllerInstance[]> {
  return (await cloud.list(uuid)).filter((instance): instance is ControllerInstance => {
    const { name, mark } = instance;
    return mark?.role === "controller" && mark.controller === uuid && mark.name === name;
  });
}
