/** Gives a machine's new LXD a storage pool, a bridge and the model's proxies. One that is in use is left as it is. */
import { GrigriError, hasCode } from "../../base/errors.ts";
import type { Strings } from "../../base/records.ts";
import type { Api } from "./api.ts";
import { readProfile } from "./server.ts";
import { networkRecord, poolRecord, serverSettings } from "./shapes.ts";

/** On the server, before anything else, so that a set-up that was cut short is finished. */
const oursKey = "user.grigri.set-up";
const pool = "default";
const bridge = "lxdbr0";
/** A first start makes keys and a database, and the socket holds its callers meanwhile. */
const firstAnswerMs = 180_000;

export interface SetUp {
  readonly needsBridge: boolean;
  readonly settings: Strings;
}

/** Harmless if repeated. */
export async function setUp(api: Api, { needsBridge, settings }: SetUp): Promise<void> {
  const doing = `set up ${api.transport.name}`;
  const server = await api.read(serverSettings, { doing, path: "/1.0", timeoutMs: firstAnswerMs });
  const had = server.value.config ?? {};
  const pools = await api.list(poolRecord, doing, "/1.0/storage-pools");
  // Without a pool it can hold no instance.
  if (pools.length > 0 && !had[oursKey]) return;

  const config = { [oursKey]: "1", ...proxies(settings) };
  if (Object.entries(config).some(([key, value]) => (had[key] ?? "") !== value))
    await api.change({ doing, method: "PATCH", path: "/1.0", body: { config } });

  const add = (devices: Record<string, Strings>): Promise<void> =>
    api.change({ doing, method: "PATCH", path: "/1.0/profiles/default", body: { devices } });
  const { root, nics } = await readProfile(api);
  if (!root) {
    // dir works on any file system and in a container, and has no size to outgrow.
    if (!pools.some(({ name }) => name === pool))
      await api.change({ doing, method: "POST", path: "/1.0/storage-pools", body: { name: pool, driver: "dir" } });
    await add({ root: { type: "disk", path: "/", pool } });
  }
  if (needsBridge && Object.keys(nics).length === 0) {
    await makeBridge(api);
    await add({ eth0: { type: "nic", name: "eth0", network: bridge } });
  }
}

async function makeBridge(api: Api): Promise<void> {
  const doing = `make the bridge ${bridge} for ${api.transport.name}`;
  const networks = await api.list(networkRecord, doing, "/1.0/networks");
  if (networks.some(({ name, managed }) => name === bridge && managed)) return;
  const config = { "ipv4.address": "auto", "ipv4.nat": "true", "ipv6.address": "none" };
  try {
    const body = { name: bridge, type: "bridge", config };
    // LXD probes for a subnet that is not in use.
    await api.change({ doing, method: "POST", path: "/1.0/networks", body, timeoutMs: firstAnswerMs });
  } catch (error) {
    if (!hasCode(error, "cloud-failed")) throw error;
    throw new GrigriError(error.code, error.message, {
      detail: error.detail,
      hint: `if all of 10.0.0.0/8 is routed, choose a subnet with "lxc network create ${bridge} ipv4.address=192.168.77.1/24 ipv4.nat=true" on the host; or stop a DNS server there that listens on every address`,
    });
  }
}

/** LXD downloads images itself, and does not read the host's environment. */
function proxies({ "http-proxy": http = "", "https-proxy": https = "", "no-proxy": exempt = "" }: Strings): Strings {
  return { "core.proxy_http": http, "core.proxy_https": https, "core.proxy_ignore_hosts": (http || https) && exempt };
}
