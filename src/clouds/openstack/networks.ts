/** Chooses the network of a server's port, and the one that its floating IP comes from. */
import { GrigriError } from "../../base/errors.ts";
import type { Strings } from "../../base/records.ts";
import { notFound } from "../../base/suggest.ts";
import { type Api, isIn } from "./api.ts";
import { type NetworkRecord, networkRecord, portRecord, routerRecord } from "./shapes.ts";

export interface Networks {
  readonly inner: NetworkRecord;
  readonly external: NetworkRecord | undefined;
}

export async function chooseNetworks(api: Api, settings: Strings, isPublic: boolean): Promise<Networks> {
  const { project } = await api.session();
  const call = { doing: "list the networks", service: "neutron", path: ["networks"] } as const;
  const all = await api.list("networks", networkRecord, call);
  const usable = all.filter((network) => network.shared || isIn(project, network));
  const internal = usable.filter((network) => !network["router:external"]);
  const inner = choose("network", settings, usable, internal.length > 0 ? internal : usable);
  if (inner.subnets.length === 0) {
    throw new GrigriError("unavailable", `network "${inner.name}" has no subnet`, {
      hint: `add one with "openstack subnet create", or set "network" to another`,
    });
  }
  if (!isPublic) return { inner, external: undefined };
  const externals = all.filter((network) => network["router:external"]);
  const gateways = await gatewaysOf(api, inner);
  const routed = externals.filter(({ id }) => gateways?.includes(id));
  const external = choose("external-network", settings, externals, routed.length > 0 ? routed : externals);
  if (!gateways || routed.includes(external)) return { inner, external };
  throw new GrigriError(
    "unavailable",
    `no router joins network "${inner.name}" to external network "${external.name}"`,
    {
      hint: `add one with "openstack router create --external-gateway ${external.id} NAME" and "openstack router add subnet NAME ${inner.subnets[0]}", or set the constraint allocate-public-ip=false`,
    },
  );
}

/** The one of `known` that the setting names by id or name, or else the only one of `defaults`. */
function choose(
  setting: "network" | "external-network",
  settings: Strings,
  known: readonly NetworkRecord[],
  defaults: readonly NetworkRecord[],
): NetworkRecord {
  const wanted = settings[setting];
  const kind = setting.replace("-", " ");
  const found = wanted ? known.filter(({ id, name }) => id === wanted || name === wanted) : defaults;
  const [first] = found;
  if (first && found.length === 1) return first;
  if (first) {
    const problem = wanted ? `are named "${wanted}"` : "could be used";
    throw new GrigriError("invalid", `${found.length} ${kind}s ${problem}`, {
      detail: found.map(({ id, name }) => `${name} (${id})`).join(", "),
      hint: `choose one with the model setting "${setting}", as in --config ${setting}=${wanted ? first.id : "NAME"}`,
    });
  }
  if (wanted?.includes(",")) throw new GrigriError("unsupported", `the setting "${setting}" takes only one network`);
  const names = known.map(({ name }) => name);
  if (wanted) throw notFound(kind, wanted, names);
  throw new GrigriError("not-found", `the project has no ${kind}`, {
    hint:
      setting === "network"
        ? 'make one with "openstack network create" and "openstack subnet create"'
        : "a floating IP needs one: set the constraint allocate-public-ip=false",
  });
}

/** The external networks that its routers lead to. Undefined if another project's router may be out of our sight. */
async function gatewaysOf(api: Api, network: NetworkRecord): Promise<string[] | undefined> {
  if (!isIn((await api.session()).project, network)) return undefined;
  const call = { doing: `find the routers of network "${network.name}"`, service: "neutron" } as const;
  const [ports, routers] = await Promise.all([
    api.list("ports", portRecord, { ...call, path: ["ports"], query: { network_id: network.id } }),
    api.listOwn("routers", routerRecord),
  ]);
  const joined = ports
    .filter((port) => port.network_id === network.id && /router_(\w+_)?interface/.test(port.device_owner))
    .map((port) => routers.find(({ id }) => id === port.device_id));
  if (joined.includes(undefined)) return undefined;
  return joined.flatMap((router) => router?.external_gateway_info?.network_id ?? []);
}
