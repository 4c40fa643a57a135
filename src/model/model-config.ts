/** A model's settings: those that grigri acts on, and the rest of Juju's, which it keeps but warns about. */

import { parseCidr } from "../base/cidr.ts";
import type { CloudDefinition } from "../base/cloud-definition.ts";
import { parseDuration } from "../base/duration.ts";
import { GrigriError, hasCode } from "../base/errors.ts";
import { defaultLoggingConfig, LoggingConfig } from "../base/log-config.ts";
import { own, type Strings } from "../base/records.ts";
import { closest } from "../base/suggest.ts";
import { parseBase } from "../charm/base.ts";
import type { Config, ConfigValue } from "../charm/definition.ts";
import { parseTyped } from "../charm/options.ts";
import type { CloudRow, ModelRow } from "./entities.ts";

type Setting<T> = Readonly<{ default: T; read(key: string, text: string): T; warnings?(text: string): string[] }>;

function refuse(key: string, text: string, hint: string): never {
  throw new GrigriError("invalid", `cannot set ${key} to "${text}"`, { hint });
}

function flag(fallback: boolean): Setting<boolean> {
  return { default: fallback, read: (key, text) => parseTyped("boolean", key, text) === true };
}

function text(fallback: string, check: (text: string) => string = (value) => value): Setting<string> {
  return { default: fallback, read: (_, value) => (value === "" ? "" : check(value)) };
}

function duration(fallback: string, least: string, most: string): Setting<string> {
  return {
    default: fallback,
    read(key, value) {
      const ms = parseDuration(value);
      const fits = ms >= parseDuration(least) && ms <= parseDuration(most);
      return fits ? value : refuse(key, value, `give a time from ${least} to ${most}`);
    },
  };
}

function choice(fallback: string, ...others: string[]): Setting<string> {
  const values = [fallback, ...others];
  return {
    default: fallback,
    read: (key, value) => (values.includes(value) ? value : refuse(key, value, `choose from: ${values.join(", ")}`)),
  };
}

function whole(fallback: number, most: number): Setting<number> {
  return {
    default: fallback,
    read: (key, value) =>
      /^\d+$/.test(value) && Number(value) <= most ? Number(value) : refuse(key, value, `give a number up to ${most}`),
  };
}

/** A project's quota has room for few rules, and the controller's note for a few dozen. */
const mostSshNetworks = 32;

const sshAllow: Setting<string> = {
  default: "0.0.0.0/0,::/0",
  read(key, value) {
    const networks = new Set(
      value
        .split(/[\s,]+/)
        .filter(Boolean)
        .map(parseCidr),
    );
    if (networks.size > 0 && networks.size <= mostSshNetworks) return [...networks].join(",");
    return refuse(key, value, `give 1 to ${mostSshNetworks} networks, as in 192.0.2.0/24,2001:db8::/32`);
  },
};

const resourceTags: Setting<string> = {
  default: "",
  read(key, value) {
    const tags = value.split(/\s+/).filter(Boolean);
    if (tags.length <= 64 && tags.every((tag) => /^(?!juju-|grigri)[\w.:-]{1,255}=\P{Cc}{0,255}$/iu.test(tag)))
      return tags.join(" ");
    return refuse(key, value, 'give up to 64 of key=value, with spaces between; no key may start "juju-" or "grigri"');
  },
};

const loggingConfig: Setting<string> = {
  default: defaultLoggingConfig,
  read: (_, value) => new LoggingConfig(value).toString(),
  warnings: (value) => new LoggingConfig(value).warnings,
};

const settings = {
  "agent-arrival-timeout": duration("5m", "1s", "24h"),
  "automatically-retry-hooks": flag(true),
  "default-base": text("", parseBase),
  "default-space": text(""),
  "external-network": text(""),
  "extra-info": text(""),
  /** How long drift may last. The firewall is read twice in that time, which leaves half of it for the repair. */
  "firewall-check-interval": duration("30s", "2s", "1h"),
  "firewall-mode": choice("instance", "global", "none"),
  /** A machine's addresses are then those that its cloud lists, and not those that its agent finds. */
  "ignore-machine-addresses": flag(false),
  "juju-ftp-proxy": text(""),
  "juju-http-proxy": text(""),
  "juju-https-proxy": text(""),
  "juju-no-proxy": text("127.0.0.1,localhost,::1"),
  "logging-config": loggingConfig,
  network: text(""),
  /** For each machine that holds containers. 0 leaves the limit to its cores and free memory. */
  "num-container-provision-workers": whole(0, 1000),
  /** 0 leaves the limit to the host's cores and free memory. */
  "num-provision-workers": whole(0, 1000),
  /** Chooses where the model lives, so it is fixed when the model is added. */
  project: text(""),
  "provisioner-harvest-mode": choice("destroyed", "unknown", "all", "none"),
  "resource-tags": resourceTags,
  "ssh-allow": sshAllow,
  "storage-default-block-source": text(""),
  "storage-default-filesystem-source": text(""),
  "update-status-hook-interval": duration("5m", "1s", "60m"),
  "use-default-secgroup": flag(false),
};
type Settings = typeof settings;

const fixedKeys = ["name", "type", "uuid", "agent-version"];

const inertKeys = `agent-metadata-url agent-stream apt-ftp-proxy apt-http-proxy apt-https-proxy apt-mirror
  apt-no-proxy authorized-keys backup-dir charmhub-url cloudinit-userdata container-image-metadata-defaults-disabled
  container-image-metadata-url container-image-stream container-inherit-properties container-networking-method
  default-series development disable-network-management disable-telemetry egress-subnets
  enable-os-refresh-update enable-os-upgrade fan-config ftp-proxy http-proxy https-proxy
  image-metadata-defaults-disabled image-metadata-url image-stream logforward-enabled logging-output
  lxd-snap-channel max-action-results-age max-action-results-size max-status-history-age max-status-history-size mode
  net-bond-reconfigure-delay no-proxy policy-target-group proxy-ssh saas-ingress-allow
  secret-backend snap-http-proxy snap-https-proxy snap-store-assertions snap-store-proxy snap-store-proxy-url
  ssl-hostname-verification test-mode transmit-vendor-metrics use-openstack-gbp`.split(/\s+/);

export const modelConfigDefaults: Config = Object.fromEntries(
  Object.entries(settings).map(([key, setting]) => [key, setting.default]),
);

export function setting<K extends keyof Settings>(model: ModelRow, key: K): Settings[K]["default"] {
  return (model.config[key] ?? settings[key].default) as Settings[K]["default"];
}

const cloudKeys = ["network", "external-network", "resource-tags"] as const;
const firewallKeys = ["firewall-mode", "firewall-check-interval", "ssh-allow", "use-default-secgroup"];

/** The settings that a cloud reads for itself. */
export function cloudSettings(config: Config): Strings {
  return Object.fromEntries(cloudKeys.flatMap((key) => (config[key] ? [[key, String(config[key])]] : [])));
}

/** Warnings for the settings, among those given, that this cloud has no use for. */
export function unusedOn({ name, facts }: Pick<CloudRow, "name" | "facts">, keys: readonly string[]): string[] {
  const unused = facts.firewall ? [] : keys.filter((key) => [...cloudKeys, ...firewallKeys].includes(key));
  return unused.map((key) => `${key} has no effect on cloud "${name}"`);
}

export function checkModelKey(key: string): void {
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
    const known = own<Setting<ConfigValue>>(settings, key);
    if (!known) warnings.push(`${key} is stored, but has no effect in this version of grigri`);
    config[key] = known ? readNamed(known, key, value) : value;
    warnings.push(...(known?.warnings?.(value) ?? []));
  }
  return { config, warnings };
}

/** What a cloud's definition sets for each model on it. Its other keys are the cloud's own. */
export function inheritedFrom({ config }: CloudDefinition): Config {
  return parseModelConfig(Object.fromEntries(Object.entries(config).filter(([key]) => Object.hasOwn(settings, key))))
    .config;
}
