/** A model's settings: those that grigri acts on, and the rest of Juju's, which it keeps but warns about. */

import { mergeKeys } from "../base/authorized-keys.ts";
import type { CloudDefinition } from "../base/cloud-definition.ts";
import { GrigriError, hasCode } from "../base/errors.ts";
import { own, type Strings } from "../base/records.ts";
import { closest } from "../base/suggest.ts";
import { baseOfSeries, parseBase } from "../charm/base.ts";
import { checkCloudConfig } from "../charm/cloud-config.ts";
import type { Config, ConfigValue } from "../charm/definition.ts";
import { quote } from "../charm/findings.ts";
import type { CloudRow, ModelRow } from "./entities.ts";
import {
  aptMirror,
  choice,
  duration,
  flag,
  hostAndPort,
  loggingConfig,
  matching,
  noProxy,
  pem,
  proxy,
  resourceTags,
  type Setting,
  sshAllow,
  text,
  webAddress,
  whole,
} from "./setting-kinds.ts";

const loopback = "127.0.0.1,localhost,::1";

export const defaultStoreUrl = "https://api.charmhub.io";

const settings = {
  "agent-arrival-timeout": duration("5m", "1s", "24h"),
  /** A copy of Node's download site. */
  "agent-metadata-url": webAddress,
  "apt-ftp-proxy": proxy,
  "apt-http-proxy": proxy,
  "apt-https-proxy": proxy,
  "apt-mirror": aptMirror,
  "apt-no-proxy": noProxy(""),
  "authorized-keys": text("", mergeKeys),
  "automatically-retry-hooks": flag(true),
  "charmhub-url": { ...webAddress, default: defaultStoreUrl },
  "cloudinit-userdata": text("", checkCloudConfig),
  "container-image-metadata-defaults-disabled": flag(false),
  "container-image-metadata-url": webAddress,
  "container-image-stream": choice("released", "daily"),
  "container-networking-method": matching("", /^(provider|local)$/, "choose from: provider, local"),
  "default-base": text("", parseBase),
  /** Another way to set `default-base`. */
  "default-series": text("", (series) => baseOfSeries(series) && series),
  "default-space": text(""),
  "disable-network-management": flag(false),
  "enable-os-refresh-update": flag(true),
  "enable-os-upgrade": flag(true),
  "external-network": text(""),
  "extra-info": text(""),
  /** How long drift may last. The firewall is read twice in that time, which leaves half of it for the repair. */
  "firewall-check-interval": duration("30s", "2s", "1h"),
  "firewall-mode": choice("instance", "global", "none"),
  "ftp-proxy": proxy,
  "http-proxy": proxy,
  "https-proxy": proxy,
  /** A machine's addresses are then those that its cloud lists, and not those that its agent finds. */
  "ignore-machine-addresses": flag(false),
  "image-metadata-defaults-disabled": flag(false),
  "image-metadata-url": webAddress,
  "image-stream": choice("released", "daily"),
  "juju-ftp-proxy": proxy,
  "juju-http-proxy": proxy,
  "juju-https-proxy": proxy,
  "juju-no-proxy": noProxy(loopback),
  "logforward-enabled": flag(false),
  "logging-config": loggingConfig,
  "lxd-snap-channel": matching("5.0/stable", /^\w[\w./-]{0,99}$/, "write it as in 5.21/stable"),
  network: text(""),
  "no-proxy": noProxy(loopback),
  /** For each machine that holds containers. 0 leaves the limit to its cores and free memory. */
  "num-container-provision-workers": whole(0, 1000),
  /** 0 leaves the limit to the host's cores and free memory. */
  "num-provision-workers": whole(0, 1000),
  /** Chooses where the model lives, so it is fixed when the model is added. */
  project: text(""),
  "provisioner-harvest-mode": choice("destroyed", "unknown", "all", "none"),
  "proxy-ssh": flag(false),
  "resource-tags": resourceTags,
  "snap-http-proxy": proxy,
  "snap-https-proxy": proxy,
  "snap-store-assertions": text(""),
  "snap-store-proxy": matching("", /^[\w-]{1,100}$/, "give the store's id; its address goes in snap-store-proxy-url"),
  "snap-store-proxy-url": webAddress,
  "ssh-allow": sshAllow,
  "ssl-hostname-verification": flag(true),
  "storage-default-block-source": text(""),
  "storage-default-filesystem-source": text(""),
  "syslog-ca-cert": pem("CERTIFICATE"),
  "syslog-client-cert": pem("CERTIFICATE"),
  /** The controller stores it encrypted. */
  "syslog-client-key": pem("PRIVATE KEY"),
  "syslog-host": hostAndPort,
  "update-status-hook-interval": duration("5m", "1s", "60m"),
  "use-default-secgroup": flag(false),
};
type Settings = typeof settings;

export const fixedKeys = ["name", "type", "uuid", "agent-version"];

export const inertKeys: readonly string[] = `agent-stream backup-dir cloudimg-base-url container-image-reference
  container-inherit-properties development disable-telemetry egress-subnets fan-config logging-output
  max-action-results-age max-action-results-size max-status-history-age max-status-history-size mode
  net-bond-reconfigure-delay policy-target-group saas-ingress-allow secret-backend
  test-mode transmit-vendor-metrics use-openstack-gbp`.split(/\s+/);

/** All settings travel to every agent, or may. */
const longestValue = 256 * 1024;

export const modelConfigDefaults: Config = Object.fromEntries(
  Object.entries(settings).map(([key, setting]) => [key, setting.default]),
);

export function setting<K extends keyof Settings>(model: Pick<ModelRow, "config">, key: K): Settings[K]["default"] {
  return (model.config[key] ?? settings[key].default) as Settings[K]["default"];
}

export type Proxies = Readonly<{ http: string; https: string; ftp: string; none: string }>;

/** One family of proxy settings. A proxy always has its scheme here. */
export function proxiesOf(config: Config, family: "" | "juju-" | "apt-"): Proxies {
  const url = (scheme: "http" | "https" | "ftp"): string =>
    setting({ config }, `${family}${scheme}-proxy`).replace(/^(?!$|\w+:\/\/)/, "http://");
  return { http: url("http"), https: url("https"), ftp: url("ftp"), none: setting({ config }, `${family}no-proxy`) };
}

const hasProxy = ({ http, https, ftp }: Proxies): boolean => Boolean(http || https || ftp);

/** Those for grigri's own requests. */
export function ownProxies(config: Config): Proxies {
  const preferred = proxiesOf(config, "juju-");
  return hasProxy(preferred) ? preferred : proxiesOf(config, "");
}

/** Likewise, under the names of the environment's variables. Undefined if the model names no proxy. */
export function proxyVariablesOf(config: Config): Strings | undefined {
  const { http, https, none } = ownProxies(config);
  return http || https ? { http_proxy: http, https_proxy: https, no_proxy: none } : undefined;
}

const networkKeys = ["network", "external-network", "resource-tags"];
const firewallKeys = ["firewall-mode", "firewall-check-interval", "ssh-allow", "use-default-secgroup"];
const imageKeys = ["image-stream", "image-metadata-url", "image-metadata-defaults-disabled"];
const containerKeys = [
  ...imageKeys.map((key) => `container-${key}`),
  "container-networking-method",
  "lxd-snap-channel",
];
const cloudKeys = [...networkKeys, ...imageKeys, ...containerKeys, "disable-network-management", "cloudinit-userdata"];

/** The settings that a cloud reads for itself: those that are set, as text. */
export function cloudSettings(config: Config): Strings {
  const { http, https, none } = ownProxies(config);
  return {
    ...Object.fromEntries(cloudKeys.map((key) => [key, String(config[key] ?? "")]).filter(([, value]) => value !== "")),
    ...((http || https) && { "http-proxy": http, "https-proxy": https, "no-proxy": none }),
  };
}

type Reach = Pick<CloudRow, "name" | "type"> & {
  readonly facts: Pick<CloudRow["facts"], "firewall" | "spaces" | "machines" | "bridgesContainers" | "isolated">;
};

function hasEffect({ type, facts }: Reach, key: string): boolean {
  if ([...networkKeys, ...firewallKeys].includes(key)) return facts.firewall !== undefined;
  if (key === "proxy-ssh") return type !== "local";
  if (key === "default-space") return facts.spaces !== undefined;
  if (imageKeys.includes(key)) return type === "lxd";
  if (key === "project") return type === "lxd" || type === "openstack";
  if (key === "ssl-hostname-verification") return type === "maas" || type === "openstack";
  if (key === "cloudinit-userdata") return type !== "local" && facts.machines !== "given";
  if (key === "disable-network-management") return facts.bridgesContainers === true;
  // A machine that is only a folder would be changing the user's own host.
  const changesMachine = /^(authorized-keys$|apt-|snap-|enable-os-)/.test(key) || containerKeys.includes(key);
  return facts.isolated || !changesMachine;
}

/** Warnings for the settings, among those given, that this cloud has no use for. */
export function unusedOn(cloud: Reach, keys: readonly string[]): string[] {
  const but = (key: string): string =>
    key === "cloudinit-userdata" && cloud.facts.machines === "given" ? ", except in containers" : "";
  return keys
    .filter((key) => !hasEffect(cloud, key))
    .map((key) => `${key} has no effect on cloud "${cloud.name}"${but(key)}`);
}

export function isModelKey(key: string): boolean {
  return Object.hasOwn(settings, key) || inertKeys.includes(key) || fixedKeys.includes(key);
}

function checkModelKey(key: string): void {
  if (fixedKeys.includes(key)) throw new GrigriError("invalid", `cannot change ${key}: it is fixed for a model's life`);
  if (Object.hasOwn(settings, key) || inertKeys.includes(key)) return;
  const likely = closest(key, [...Object.keys(settings), ...inertKeys]);
  throw new GrigriError("invalid", `"${key}" is not a model setting`, {
    hint: likely ? `did you mean "${likely}"?` : 'run "grigri model-config" to see the settings',
  });
}

/** A parser's own error says what is wrong with a value, but not which of several settings had it. */
function readNamed({ read }: Setting<ConfigValue>, key: string, value: string): ConfigValue {
  try {
    return read(key, value);
  } catch (error) {
    if (!hasCode(error, "invalid") || error.message.includes(key)) throw error;
    throw GrigriError.fromJSON({ ...error.toJSON(), message: `cannot set ${key}: ${error.message}` });
  }
}

export function parseModelConfig(given: Strings): { config: Config; warnings: string[] } {
  const config: Record<string, ConfigValue> = {};
  const warnings: string[] = [];
  for (const [key, value] of Object.entries(given)) {
    checkModelKey(key);
    // A model's settings are shown to whoever may read it, and this one holds a password.
    if (key === "database-url") {
      throw new GrigriError("invalid", "database-url is the controller's, and no setting of a model", {
        hint: 'give it to "grigri bootstrap --config", or run "grigri move-database"',
      });
    }
    if (value.length > longestValue)
      throw new GrigriError("too-large", `${key} is larger than ${longestValue / 1024} KiB`);
    const known = own<Setting<ConfigValue>>(settings, key);
    if (!known) warnings.push(`${key} is stored, but has no effect in this version of grigri`);
    config[key] = known ? readNamed(known, key, value) : value;
    warnings.push(...(known?.warnings?.(value) ?? []));
  }
  if (given["default-series"]) {
    const base = baseOfSeries(given["default-series"]);
    if (config["default-base"] && config["default-base"] !== base)
      throw new GrigriError("invalid", "default-series and default-base differ", { hint: "set only one of them" });
    config["default-base"] = base;
  } else if ("default-series" in given) config["default-base"] ??= "";
  return { config, warnings };
}

/** What a cloud's definition sets for each model on it. Its other keys are the cloud's own. */
export function inheritedFrom({ config }: CloudDefinition): Config {
  return parseModelConfig(Object.fromEntries(Object.entries(config).filter(([key]) => Object.hasOwn(settings, key))))
    .config;
}

/** Checks the values in a cloud's definition, and warns of each key that is neither a setting nor among `ownKeys`. */
export function checkInherited(definition: CloudDefinition, ownKeys: readonly string[]): string[] {
  inheritedFrom(definition);
  const known = [...Object.keys(settings), ...ownKeys];
  return Object.keys(definition.config)
    .filter((key) => !known.includes(key))
    .map((key) => {
      const likely = !inertKeys.includes(key) && closest(key, known);
      return `${quote(key)} in the cloud's config has no effect${likely ? `; did you mean "${likely}"?` : ""}`;
    });
}

/** Later layers win. A `default-series` goes once `default-base` no longer agrees with it. */
export function layered(...layers: Config[]): Config {
  const { "default-series": series, ...config }: Config = Object.assign({}, ...layers);
  return series && baseOfSeries(String(series)) === config["default-base"]
    ? { ...config, "default-series": series }
    : config;
}

/** Checks keys that are to be reset, and adds those that go with them. */
export function keysToReset(keys: readonly string[]): string[] {
  for (const key of keys) checkModelKey(key);
  return keys.includes("default-series") ? [...keys, "default-base"] : [...keys];
}
