/** The machines' part of the API. Each call checks everything before it changes anything, as a transaction would. */
import { gunzipSync } from "node:zlib";
import { allocateConstraints, listFilters, matchInterfaces, matching, matchStorage } from "./constraints.ts";
import { badField, type Call, found, isTrue, json, pythonRepr, Reply, type Routes } from "./http.ts";
import { bmcError, moveTo, startDeployment, startRelease } from "./lifecycle.ts";
import { type Host, linksOf, type Node, type Site, type Status, type User } from "./site.ts";
import { machineView, releases } from "./views.ts";

const options = "agent_name comment dry_run verbose bridge_all bridge_type bridge_stp bridge_fd".split(" ");
const releasable: Status[] = [
  ...(["Deployed", "Broken", "Deploying", "Allocated"] as const),
  ...(["Failed deployment", "Releasing failed", "Failed disk erasing"] as const),
];

export const maySee = (user: User, host: Host): boolean => user.admin || [null, user.name].includes(host.owner);

export function hostOf<T extends Host>({ user, ids }: Call, hosts: readonly T[], kind: string): T {
  const host = found(
    hosts.find(({ systemId }) => systemId === ids[0]),
    kind,
  );
  if (!maySee(user, host)) throw new Reply(403, "");
  return host;
}

const nodeOf = (call: Call): Node => hostOf(call, call.site.nodes, "Machine");

function unlockedNodeOf(call: Call): Node {
  const node = nodeOf(call);
  if (node.locked) throw new Reply(403, "");
  return node;
}

function recordRequest({ site, user, form }: Call, node: Node, type: string): void {
  const comment = form.get("comment");
  site.record(node, "DEBUG", type, `(${user.name})${comment ? ` - ${comment}` : ""}`, user.name);
}

/** The bridges are made here and nowhere else: `bridge_all` on the deploy of an allocated node does nothing. */
function acquire(call: Call, node: Node): void {
  const { site, user, form } = call;
  const agentName = form.get("agent_name") ?? "";
  if (agentName.length > 255) throw badField("agent_name", "Ensure this value has at most 255 characters.");
  recordRequest(call, node, "User acquiring node");
  node.owner = user.name;
  node.agentName = agentName;
  moveTo(site, node, "Allocated");
  if (!isTrue(form, "bridge_all")) return;
  for (const nic of node.nics.filter(({ links }) => links.some(({ mode }) => mode !== "link_up"))) {
    node.nics.push({ ...nic, id: site.nextId("nic"), name: `br-${nic.name}`, parent: nic });
    nic.links = [];
  }
}

function noMatch(site: Site, form: URLSearchParams, constraints: URLSearchParams): Reply {
  const resolved = [...new Set(constraints.keys())].sort().map((key) => {
    const values = constraints.getAll(key).join(",");
    return `${key}=${["mem", "cpu_count"].includes(key) ? Number(values).toFixed(1) : values}`;
  });
  if (resolved.length === 0) return new Reply(409, "No machine available.");
  if (form.has("system_id") && !site.before(3, 3))
    return new Reply(409, `No machine with system ID ${form.get("system_id")} available.`);
  const asked = `${pythonRepr(form)} (resolved to "${resolved.join(" ")}")`;
  return new Reply(409, `No available machine matches constraints: ${asked}`);
}

/** It takes its host's pool, whichever was asked for. */
function compose({ site, form }: Call): Node | undefined {
  const host = site.vmHosts.find(({ name }) => !form.has("pod") || form.getAll("pod").includes(name));
  if (!host || site.since(3, 8) || (form.has("system_id") && !site.before(3, 3))) return undefined;
  const [cores, memory] = [Number(form.get("cpu_count") ?? 1), Number(form.get("mem") ?? 2048)];
  return site.addNode({ cores, memory, pool: host.pool, powerType: "lxd" });
}

function allocate(call: Call) {
  const { site, user, form } = call;
  const constraints = new URLSearchParams([...form].filter(([key]) => !options.includes(key)));
  const fits = matching(site, allocateConstraints, constraints);
  const cost = ({ cores, memory }: Node) => cores + memory / 1024;
  const ready = site.nodes.filter((node) => node.status === "Ready" && maySee(user, node));
  const node = ready.filter(fits).toSorted((a, b) => cost(a) - cost(b))[0] ?? compose(call);
  if (!node) throw noMatch(site, form, constraints);

  const [storage, interfaces] = [form.get("storage"), form.get("interfaces")];
  const disksOf = (one: Node) => (storage ? matchStorage(storage)(one) : undefined);
  const nicsOf = (one: Node) => (interfaces ? matchInterfaces(site, interfaces)(one) : undefined);
  const byNode = <T>(read: (one: Node) => T) => Object.fromEntries(ready.map((one) => [one.id, read(one)]));
  const labelsById = (labelled?: Record<string, number[]>) =>
    labelled && Object.fromEntries(Object.entries(labelled).flatMap(([label, ids]) => ids.map((id) => [id, label])));
  const labels = Object.keys(nicsOf(node) ?? {});
  const matches = {
    ...{ storage: disksOf(node), interfaces: nicsOf(node) },
    ...(isTrue(form, "verbose") && {
      verbose_storage: byNode((one) => labelsById(disksOf(one))),
      verbose_interfaces: Object.fromEntries(labels.map((label) => [label, byNode((one) => nicsOf(one)?.[label])])),
    }),
  };
  if (!isTrue(form, "dry_run")) acquire(call, node);
  return { ...machineView(site, node), constraints_by_type: matches };
}

function seriesFor({ site, form }: Call, node: Node): string {
  const given = form.get("distro_series") || `${site.config.default_distro_series}`;
  const name = given.replace(/^ubuntu\//, "");
  const usable = site.images.filter(({ complete }) => complete);
  const images = usable.filter(({ series }) => series === name || (site.since(3, 6) && releases[series] === name));
  const series = images[0]?.series;
  if (!series) {
    const choices = ["", ...new Set(usable.map((image) => `ubuntu/${image.series}`))].map((one) => `'${one}'`);
    const advice = `It should be one of: ${choices.join(", ")}.`;
    throw badField("distro_series", `'${given}' is not a valid distro_series.  ${advice}`);
  }
  if (!images.some(({ architecture }) => architecture === node.architecture)) {
    throw badField("hwe_kernel", `${series} has no kernels available.`);
  }
  const kernel = form.get("hwe_kernel");
  if (kernel && kernel !== `ga-${releases[series]}`) {
    throw badField("hwe_kernel", `${kernel} is not available for ubuntu/${series} on ${node.architecture}/generic.`);
  }
  return series;
}

function noRack(site: Site, node: Node): Reply {
  return site.since(3, 5)
    ? new Reply(500, `Error determining BMC task queue for machine ${node.systemId}`)
    : new Reply(503, `No rack controllers can access the BMC of node ${node.hostname}`);
}

export function decodeUserData(userData: string): string {
  const bytes = /^[\w+/=\s]*$/.test(userData) ? Buffer.from(userData, "base64") : Buffer.from(userData);
  return `${bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzipSync(bytes) : bytes}`;
}

function deploy(call: Call) {
  const { site, user, form } = call;
  const node = unlockedNodeOf(call);
  if (node.status !== "Ready" && node.status !== "Allocated") {
    throw new Reply(409, `Can't deploy a machine that is in the '${node.status}' state`);
  }
  // An administrator's form looks the type up unguarded, and the reply is the text of Python's KeyError.
  if (user.admin && node.powerType && !site.powerTypes.includes(node.powerType)) {
    throw new Reply(500, `'${node.powerType}'`);
  }
  const series = seriesFor(call, node);
  const invalid = (field: string, message: string) => json({ [field]: [message] }, 400, "application/json");
  const links = linksOf(node).filter(({ mode }) => mode !== "link_up");
  if (links.length === 0) throw invalid("network", "Node must be configured to use a network");
  if (!node.rootMounted) throw invalid("storage", "Mount the root '/' filesystem to be able to deploy this node.");
  if (node.powerType === "") throw new Reply(503, "No BMC is defined.  Cannot power control node.");
  if (node.powerType !== "manual" && !site.rackConnected()) throw noRack(site, node);
  const unclaimed = links.flatMap((link) => (link.subnet && !link.address ? [{ link, subnet: link.subnet }] : []));
  const full = unclaimed.find(({ subnet }) => site.free(subnet).length === 0);
  if (full) throw new Reply(503, `No more IPs available in subnet: ${full.subnet.cidr}.`);

  const userData = decodeUserData(form.get("user_data") ?? "");
  if (node.status === "Ready") acquire(call, node);
  recordRequest(call, node, "User starting deployment");
  startDeployment(site, node, series, userData);
  // The addresses are claimed after the reply has been made.
  const reply = json(machineView(site, node));
  for (const { link, subnet } of unclaimed) link.address = site.free(subnet)[0];
  return reply;
}

function release(call: Call, node: Node): void {
  const erase = isTrue(call.form, "erase") || call.site.config.enable_disk_erasing_on_release === true;
  recordRequest(call, node, "User releasing node");
  startRelease(call.site, node, erase);
}

function releaseOne(call: Call) {
  const node = unlockedNodeOf(call);
  if (releasable.includes(node.status)) release(call, node);
  else if (node.status !== "Ready" && node.status !== "Releasing") {
    throw new Reply(409, `Machine cannot be released in its current state ('${node.status}').`);
  }
  return machineView(call.site, node);
}

function releaseMany(call: Call): string[] {
  const ids = call.form.getAll("machines");
  const unknown = ids.filter((id) => !call.site.nodes.some(({ systemId }) => systemId === id));
  if (unknown.length > 0) throw new Reply(400, `Unknown machine(s): ${unknown.join(", ")}.`);
  const nodes = ids.map((id) => unlockedNodeOf({ ...call, ids: [id] })).filter(({ status }) => status !== "Ready");
  const stuck = nodes.filter(({ status }) => !releasable.includes(status));
  if (stuck.length > 0) {
    const named = stuck.map(({ systemId, status }) => `${systemId} ('${status}')`).join(", ");
    throw new Reply(409, `Machine(s) cannot be released in their current state: ${named}.`);
  }
  for (const node of nodes) release(call, node);
  return nodes.map(({ systemId }) => systemId);
}

export function annotate({ user, form }: Call, host: Host): void {
  if (host.owner !== user.name) throw new Reply(409, "Cannot set workload annotation: it hasn't been acquired.");
  if ([...form.keys()].some((key) => !/^[\w.-]+$/.test(key))) throw new Reply(500, "Invalid character in key name");
  for (const [key, value] of form) {
    if (value === "") host.annotations.delete(key);
    else host.annotations.set(key, value);
  }
}

function annotateMachine(call: Call) {
  annotate(call, nodeOf(call));
  return machineView(call.site, nodeOf(call));
}

function reachBmc(site: Site, node: Node): void {
  if (node.powerType === "") throw new Reply(503, "No BMC is defined.  Cannot power control node.");
  if (node.powerType === "manual") return;
  if (!site.rackConnected()) throw noRack(site, node);
  if (!site.powerTypes.includes(node.powerType))
    throw new Reply(500, `No driver found for power type '${node.powerType}'`);
}

function queryPower(call: Call) {
  const { site } = call;
  const node = nodeOf(call);
  reachBmc(site, node);
  if (node.powerType === "manual") return { state: "unknown" };
  const error = bmcError(node);
  if (!error) return { state: node.powerState };
  if (site.since(3, 5)) throw new Reply(500, "exit status 1");
  site.record(node, "WARNING", "Failed to query node's BMC", error);
  return { state: "error" };
}

const power = (state: "on" | "off") => (call: Call) => {
  const node = unlockedNodeOf(call);
  if (state === "on" && node.owner === null) throw new Reply(409, "Can't start node: it hasn't been allocated.");
  reachBmc(call.site, node);
  const error = bmcError(node);
  if (error) throw new Reply(503, error);
  if (node.powerType !== "manual") node.powerState = state;
  return machineView(call.site, node);
};

function list({ site, user }: Call, test: (node: Node) => boolean) {
  return site.nodes.filter((node) => maySee(user, node) && test(node)).map((node) => machineView(site, node));
}

export const machineRoutes: Routes = {
  "machines/": {
    GET: (call) => {
      if (call.site.before(3, 3) && call.form.has("owner")) throw badField("owner", "No such constraint.");
      return list(call, matching(call.site, listFilters, call.form));
    },
    "GET list_allocated": (call) =>
      list(call, ({ status, owner }) => status === "Allocated" && owner === call.user.name),
    "POST allocate": allocate,
    "POST release": releaseMany,
  },
  "machines/*/": {
    GET: (call) => machineView(call.site, nodeOf(call)),
    DELETE: (call) => {
      const node = nodeOf(call);
      if (!call.user.admin) throw new Reply(403, "");
      call.site.nodes.splice(call.site.nodes.indexOf(node), 1);
      return new Reply(204, "");
    },
    "GET query_power_state": queryPower,
    "POST deploy": deploy,
    "POST release": releaseOne,
    "POST set_workload_annotations": annotateMachine,
    "POST set_owner_data": annotateMachine,
    "POST power_on": power("on"),
    "POST power_off": power("off"),
  },
};
