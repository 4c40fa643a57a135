/**
 * Turns a spec into a create request. All of it goes on the instance, and none in a profile of ours: a profile would
 * be one more thing to leak, and a user's copy or a released instance would keep it from ever being deleted.
 */
import { randomUUID } from "node:crypto";
import { GrigriError } from "../../base/errors.ts";
import type { Strings } from "../../base/records.ts";
import { notFound } from "../../base/suggest.ts";
import type { Constraints } from "../../charm/constraints.ts";
import type { InstanceSpec, Wanted } from "../cloud.ts";
import { userData } from "../user-data.ts";
import type { Api } from "./api.ts";
import { type Bridging, bridgedNics, networkConfig } from "./bridged.ts";
import { type Image, type InstanceType, imageForBase, imageForId } from "./images.ts";
import { withProfiles } from "./profiles.ts";
import { keys } from "./records.ts";
import { allows, isTrue, readDefaults, readZones, type Server } from "./server.ts";

export interface LxdSpec extends InstanceSpec {
  /** Takes the place of the default profile's NICs. */
  readonly bridging?: Bridging | undefined;
}

export interface Launch {
  readonly query: Strings;
  readonly body: object;
  readonly image: Image;
}

/** Changes nothing. */
export async function planLaunch(api: Api, server: Server, spec: LxdSpec): Promise<Launch> {
  const { mark, constraints, bridging } = spec;
  const { cores, mem, "root-disk": size, "root-disk-source": pool } = constraints;
  const type = checkSpec(server, spec);
  const [target, { root, nics }, image] = await Promise.all([
    chooseZone(api, server, spec),
    readDefaults(api, !bridging),
    chooseImage(api, server, spec, type),
  ]);
  const cloudInit = server.has("cloud_init") ? "cloud-init" : "user";
  const uuid = randomUUID();
  // boot.autostart is left unset: LXD then brings back what was running, and leaves stopped what was stopped.
  const config = {
    [keys.mark]: JSON.stringify(mark),
    ...(mayChooseUuid(server) && { "volatile.uuid": uuid, [keys.uuid]: uuid }),
    [`${cloudInit}.user-data`]: userData(spec.script, spec.settings),
    ...(bridging && { [`${cloudInit}.network-config`]: networkConfig(bridging) }),
    // Snaps, container runtimes and the sandboxes of a recent systemd all need it.
    ...(type === "container" && allows(server, "containers.nesting") && { "security.nesting": "true" }),
    ...(cores && { "limits.cpu": `${cores}` }),
    ...(mem && { "limits.memory": `${mem}MiB` }),
  };
  // A device of the same name replaces the profile's whole.
  const devices = {
    ...((size || pool) && { [root[0]]: { ...root[1], ...(size && { size: `${size}MiB` }), ...(pool && { pool }) } }),
    ...(bridging && bridgedNics(bridging, Object.keys(nics))),
  };
  const settings = withProfiles({ config, devices }, spec.profiles ?? {}, type);
  const instance_type = constraints["instance-type"] ?? undefined;
  return {
    query: target ? { target } : {},
    body: { name: mark.name, type, source: image.source, instance_type, ...settings },
    image,
  };
}

/** A project with any limit or restriction forbids setting `volatile.uuid`. */
export function mayChooseUuid({ project }: Server): boolean {
  return !isTrue(project.restricted) && !Object.keys(project).some((key) => key.startsWith("limits."));
}

export function chooseImage(api: Api, server: Server, wanted: Wanted, type: InstanceType): Promise<Image> {
  const id = wanted.constraints["image-id"];
  return id ? imageForId(api, server, id, type) : imageForBase(api, server, wanted, type);
}

function refusal(message: string, hint: string): GrigriError {
  return new GrigriError("invalid", message, { hint });
}

export function checkConstraints(server: Server, constraints: Constraints): InstanceType {
  if (constraints.arch && constraints.arch !== server.architecture) {
    throw refusal(`the server is ${server.architecture}, not ${constraints.arch}`, "drop the arch constraint");
  }
  const type = constraints["virt-type"] ?? "container";
  if (type !== "container" && type !== "virtual-machine") {
    throw refusal(`LXD has no virt-type "${type}"`, 'choose "container" or "virtual-machine"');
  }
  return type;
}

function checkSpec(server: Server, { mark, constraints }: InstanceSpec): InstanceType {
  // LXD takes capitals, but two names that differ only in case keep each other from starting.
  if (!/^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$/.test(mark.name)) {
    throw refusal("that is no name for an instance", "use at most 63 lower-case letters, digits and hyphens");
  }
  const type = checkConstraints(server, constraints);
  if (mark.role === "controller" && type !== "container") {
    throw refusal("a controller on LXD runs in a container", "drop virt-type from the bootstrap constraints");
  }
  return type;
}

export async function chooseZone(
  api: Api,
  server: Server,
  { zone, constraints }: Pick<InstanceSpec, "zone" | "constraints">,
): Promise<string | undefined> {
  const wanted = zone ?? constraints.zones?.[0];
  if (wanted === undefined) return undefined;
  const zones = await readZones(api, server);
  if (zones.includes(wanted)) return wanted;
  if (zones.length > 0) throw notFound("zone", wanted, zones);
  throw new GrigriError("not-found", `zone "${wanted}" not found`, {
    hint: server.clustered ? "this project may not choose a cluster member" : "only a cluster has zones: its members",
  });
}
