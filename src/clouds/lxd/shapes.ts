/** The parts of LXD's replies that are read here. Go writes an empty map or list as null. */
import type { Strings } from "../../base/records.ts";
import * as is from "../shape.ts";

export type Devices = Readonly<Record<string, Strings>>;

const settings = is.or(is.strings, null);
const devices = is.or(is.mapOf(is.strings), null);
const matching = (what: string, fits: (text: string) => boolean): is.Shape<string> =>
  is.such(what, (value) => typeof value === "string" && fits(value));

/** Of snapshots or backups, which a delete would take with it. */
export const urlList = is.nullable(is.listOf(is.text));
export const userUrl = matching("a URL", (text) => URL.canParse(text, "http://lxd"));
/** LXD 5.0 shows a password that is set as `true`. */
export const serverSettings = is.record({ config: is.or(is.mapOf(is.anything), null) });
export const profileRecord = is.record({ devices });

export const serverRecord = is.record({
  auth: is.words,
  /** "unix" on the socket. */
  auth_user_method: is.optional(is.text),
  api_extensions: is.anyOf(is.text),
  /** Only for a trusted client. */
  environment: is.optional(
    is.record({
      server: is.words,
      /** As in "lxc | qemu". */
      driver: is.optional(is.text),
      server_clustered: is.or(is.flag, false),
      certificate_fingerprint: is.text,
      architectures: is.anyOf(is.text),
      addresses: is.anyOf(is.text),
    }),
  ),
});
export type ServerRecord = is.Shaped<typeof serverRecord>;

export const projectRecord = is.record({
  config: settings,
  used_by: is.anyOf(is.text),
  /** Those that were asked about, and that the client has. */
  access_entitlements: is.anyOf(is.text),
});
export type ProjectRecord = is.Shaped<typeof projectRecord>;

export const instanceRecord = is.record({
  name: is.id,
  description: is.optional(is.text),
  /** "container" or "virtual-machine". */
  type: is.words,
  status: is.words,
  /** Null if its cluster member is offline. */
  config: settings,
  expanded_config: settings,
  devices,
  expanded_devices: devices,
  last_used_at: is.words,
  /** "none" outside a cluster. */
  location: is.or(is.text, ""),
});
export type InstanceRecord = is.Shaped<typeof instanceRecord>;

const addresses = is.anyOf(is.record({ family: is.words, address: is.text, scope: is.words }));

export const instanceStateRecord = is.record({
  network: is.or(is.mapOf(is.record({ hwaddr: is.words, addresses })), null),
});
export type InstanceStateRecord = is.Shaped<typeof instanceStateRecord>;

const operationFields = {
  description: is.or(is.text, ""),
  /** Below 200 until it ends; 200 if it succeeded. */
  status_code: is.number,
  err: is.words,
  /** URLs, by kind. */
  resources: is.or(is.mapOf(is.anyOf(is.text)), null),
  metadata: is.optional(
    is.record({
      entity_url: is.optional(is.text),
      // These two are a command's. Another kind of operation may use the names as it likes.
      return: is.loose(is.number, undefined),
      output: is.loose(is.mapOf(matching("a path", (text) => /^\/[!-~]+$/.test(text))), undefined),
    }),
  ),
};

export const operationRecord = is.record({
  ...operationFields,
  /** From LXD 6.8, one for each instance of `lxc stop --all` and the like. */
  children: is.anyOf(is.record(operationFields)),
});
export type Operation = is.Shaped<typeof operationRecord>;
export const operationsByStatus = is.nullable(is.mapOf(is.anyOf(operationRecord)));

export const networkRecord = is.record({
  name: is.words,
  type: is.words,
  managed: is.or(is.flag, false),
  /** Empty for a client that may not change the network. */
  config: settings,
});
export type NetworkRecord = is.Shaped<typeof networkRecord>;

export const networkStateRecord = is.record({ addresses });

export const memberRecord = is.record({
  server_name: is.id,
  url: is.loose(matching("a URL", URL.canParse), undefined),
  status: is.words,
});
export type MemberRecord = is.Shaped<typeof memberRecord>;

export const poolRecord = is.record({ name: is.id, status: is.words });

const usage = is.record({ total: is.number, used: is.or(is.number, 0) });
export const hostResources = is.record({ cpu: usage, memory: usage });
export const poolResources = is.record({ space: usage });
export const projectState = is.record({
  resources: is.mapOf(is.record({ Limit: is.optional(is.number), Usage: is.optional(is.number) })),
});

export const imageRecord = is.record({
  fingerprint: is.words,
  type: is.words,
  update_source: is.optional(is.record({ alias: is.words, server: is.words })),
});
export const aliasRecord = is.record({ target: is.id, type: is.words });
