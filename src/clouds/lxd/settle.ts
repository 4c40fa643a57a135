/** Makes an instance a lasting home for a controller, by changing nothing but that instance. */
import { setTimeout as pause } from "node:timers/promises";
import { GrigriError, hasCode } from "../../base/errors.ts";
import type { Strings } from "../../base/records.ts";
import type { InstanceRef } from "../cloud.ts";
import { type Api, lookEveryMs, unless } from "./api.ts";
import { type Endpoint, formatEndpoint } from "./endpoint.ts";
import { Instances } from "./instances.ts";
import { stateOf } from "./records.ts";
import { allows, managedNetwork, readMembers, type Server } from "./server.ts";
import { type InstanceRecord, instanceRecord } from "./shapes.ts";

/** In a folder that every image has, and that nothing is mounted over while it boots. */
const socketInside = "/var/lib/grigri-lxd.socket";
const socketDevice = "grigri-lxd";
const portDevice = "grigri-api";
const addressWaitMs = 120_000;
const portsTried = 20;
const mostUnexplained = 3;

export async function settle(
  api: Api,
  server: Server,
  endpoint: Endpoint,
  ref: InstanceRef,
  port: number,
): Promise<{ addresses: string[]; endpoint: string }> {
  const instances = new Instances(api);
  const { record, device, address } = await awaitAddress(instances, ref);
  const nic = record.expanded_devices?.[device] ?? {};
  // On any other network the address is another DHCP server's to keep, by the instance's fixed MAC address.
  const network = await managedNetwork(api, nic);
  const mayProxy = allows(server, "devices.proxy");
  if (endpoint.kind === "socket" && !mayProxy) {
    throw new GrigriError(
      "cloud-refused",
      `cannot give the controller LXD's socket: project "${api.project}" blocks proxy devices`,
      {
        hint: `run "${api.client} project set ${api.project} restricted.devices.proxy=allow", or reach the server over TLS`,
      },
    );
  }
  const inside = endpointInside(api, endpoint, server, network?.gateway);
  const socketProxy = endpoint.kind === "socket" && {
    type: "proxy",
    bind: "instance",
    listen: `unix:${socketInside}`,
    connect: endpoint.path === socketInside ? await hostSocket(api) : `unix:${endpoint.path}`,
    mode: "0600",
  };
  const makePermanent = (fixesLease: boolean): Promise<void> =>
    instances.patch(ref, `make ${record.name} permanent`, () => ({
      config: { "boot.autostart": "true" },
      devices: {
        ...(fixesLease && { [device]: { ...nic, "ipv4.address": address } }),
        ...(socketProxy && { [socketDevice]: socketProxy }),
      },
    }));
  await makePermanent(network !== undefined).catch((error) => {
    // A client that may not read the network's settings learns this only by trying.
    if (!hasCode(error, "cloud-failed") || !/DHCP is disabled/.test(error.detail ?? "")) throw error;
    return makePermanent(false);
  });

  const addresses = [`${address}:${port}`];
  // Only its host routes to a managed network unaided, and a client that can today may be on another network tomorrow.
  if (endpoint.kind === "tls" && network && mayProxy) {
    const member = (await readMembers(api, server)).find(({ server_name }) => server_name === record.location);
    const host = member?.url ? new URL(member.url).hostname : endpoint.host;
    const everywhere = host.startsWith("[") ? "[::]" : "0.0.0.0";
    const forward = (from: number): Promise<void> =>
      instances.patch(ref, `forward port ${from} of the host to ${record.name}`, () => ({
        devices: {
          [portDevice]: { type: "proxy", listen: `tcp:${everywhere}:${from}`, connect: `tcp:${address}:${port}` },
        },
      }));
    const chosen = hostPortOf(record.expanded_devices?.[portDevice]);
    addresses.push(`${host}:${await firstThatWorks(chosen ? [chosen] : await unclaimedPorts(api, port), forward)}`);
  }
  return { addresses, endpoint: inside };
}

/** A controller that adds a member knows the socket only by its own proxy, whose device has the host's path. */
async function hostSocket(api: Api): Promise<string> {
  const records = await api.list(instanceRecord, "list the instances", "/1.0/instances");
  const path = records.map(({ expanded_devices }) => expanded_devices?.[socketDevice]?.connect).find(Boolean);
  if (path) return path;
  throw new GrigriError("not-found", `no instance has the device ${socketDevice}, which leads to LXD's socket`);
}

async function awaitAddress(
  instances: Instances,
  ref: InstanceRef,
): Promise<{ record: InstanceRecord; device: string; address: string }> {
  for (const deadline = performance.now() + addressWaitMs; performance.now() < deadline; await pause(lookEveryMs)) {
    const record = await instances.need(ref);
    if (stateOf(record) !== "running")
      throw new GrigriError("unavailable", `cannot fix the address of ${record.name}: it is not running`);
    const [first] = await instances.addresses(record);
    if (first) return { record, ...first };
  }
  throw new GrigriError("timeout", `${ref.mark.name} got no IPv4 address`, {
    hint: "check that the bridge has an IPv4 subnet, and that the host's firewall (ufw, Docker) lets DHCP through",
  });
}

/** The client's name for the server may mean nothing in the instance: a tunnel, say, or an entry in its hosts file. */
function endpointInside(api: Api, endpoint: Endpoint, server: Server, gateway: string | undefined): string {
  if (endpoint.kind === "socket") return formatEndpoint({ kind: "socket", path: socketInside });
  const isLoopback = (address: string): boolean => /^(127\.|\[::1\]|localhost:)/.test(address);
  const onBridge = server.addresses.filter((address) => address.startsWith(`${gateway}:`));
  const found = [...onBridge, `${endpoint.host}:${endpoint.port}`, ...server.addresses].find(
    (address) => !isLoopback(address),
  );
  if (found) return `https://${found}`;
  throw new GrigriError(
    "cloud-refused",
    "a controller in an instance cannot reach an LXD that listens only on loopback",
    {
      hint: `bootstrap through its socket, or run "${api.client} config set core.https_address=:8443" on the server`,
    },
  );
}

function hostPortOf(device: Strings | undefined): number | undefined {
  const port = device?.type === "proxy" && /^tcp:.*:(\d+)$/.exec(device.listen ?? "")?.[1];
  return port ? Number(port) : undefined;
}

/** A stopped instance's port is free now, but the instance could not start again if it were taken. */
async function unclaimedPorts(api: Api, first: number): Promise<number[]> {
  const list = (query?: Strings): Promise<InstanceRecord[]> =>
    api.list(instanceRecord, "list the instances", "/1.0/instances", query);
  const records = (await list({ "all-projects": "true" }).catch(unless(403))) ?? (await list());
  const claimed = new Set(
    records.flatMap(({ expanded_devices }) => Object.values(expanded_devices ?? {}).map(hostPortOf)),
  );
  const ports: number[] = [];
  for (let port = first; ports.length < portsTried && port <= 65_535; port++) if (!claimed.has(port)) ports.push(port);
  return ports;
}

/** Only the host can tell whether a port is free, and it tells by failing to listen. */
async function firstThatWorks(ports: readonly number[], listen: (port: number) => Promise<void>): Promise<number> {
  let unexplained = 0;
  for (const port of ports) {
    try {
      await listen(port);
      return port;
    } catch (error) {
      if (!hasCode(error, "cloud-failed")) throw error;
      // LXD does not always give that as the reason when a port is taken.
      if (!/address already in use/i.test(error.detail ?? "") && ++unexplained > mostUnexplained) throw error;
    }
  }
  throw new GrigriError("unavailable", "cannot find a free port for the controller on the server's host", {
    detail: `tried ${ports.join(", ")}`,
  });
}
