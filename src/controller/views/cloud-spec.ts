import { GrigriError } from "../../base/errors.ts";
import { without } from "../../base/records.ts";
import type { Model } from "../../model/world.ts";
import type { AgentResults } from "../../protocol/agent.ts";
import type { Context } from "../context.ts";
import { placeOf } from "../places.ts";

/** What `credential-get` prints, under the keys that charms read from Juju. */
export function cloudSpec(context: Context & { model: Model }, application: string): AgentResults["credential-get"] {
  const { model, world } = context;
  if (!model.applications.need(application).trusted) {
    throw new GrigriError("unauthorized", "cannot access cloud credentials: permission denied", {
      hint: `run "grigri trust ${application}"`,
    });
  }
  const { name, type, settings, credential } = placeOf(context, model.cloud);
  const { definition } = world.tables.definitions.need(name);
  const { region = "", endpoint = "" } = settings;
  return {
    type,
    name,
    region,
    endpoint,
    "identity-endpoint": type === "openstack" ? endpoint : "",
    "storage-endpoint": "",
    credential: { "auth-type": credential?.["auth-type"] ?? "empty", attrs: without(credential ?? {}, ["auth-type"]) },
    cacertificates: definition.caCertificates,
    "skip-tls-verify": false,
    "is-controller-cloud": name === world.tables.clouds.need(world.controller.cloud).name,
  };
}
