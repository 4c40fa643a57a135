/** A model's settings: those that grigri acts on, and the rest of Juju's, which it keeps but warns about. */
import { parseDuration } from "../base/duration.ts";
import { GrigriError } from "../base/errors.ts";
import { own, type Strings } from "../base/records.ts";
import { closest } from "../base/suggest.ts";
import { parseBase } from "../charm/base.ts";
import type { Config, ConfigValue } from "../charm/definition.ts";
import { parseTyped } from "../charm/options.ts";
import type { ModelRow } from "./entities.ts";

type Setting<T> = Readonly<{ default: T; read(key: string, text: string): T }>;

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

const settings = {
  "agent-arrival-timeout": duration("5m", "1s", "24h"),
  "automatically-retry-hooks": flag(true),
  "default-base": text("", parseBase),
  "extra-info": text(""),
  "juju-ftp-proxy": text(""),
  "juju-http-proxy": text(""),
  "juju-https-proxy": text(""),
  "juju-no-proxy": text("127.0.0.1,localhost,::1"),
  /** 0 leaves the limit to the host's cores and free memory. */
  "num-provision-workers": whole(0, 1000),
  /** Chooses where the model lives, so it is fixed when the model is added. */
  project: text(""),
  "provisioner-harvest-mode": choice("destroyed", "unknown", "all", "none"),
  "update-status-hook-interval": duration("5m", "1s", "60m"),
};
type Settings = typeof settings;

const fixedKeys = ["name", "type", "uuid", "agent-version"];

const inertKeys = `agent-metadata-url agent-stream apt-ftp-proxy apt-http-proxy apt-https-proxy apt-mirror apt-no-proxy
  authorized-keys backup-dir charmhub-url cloudinit-userdata container-image-metadata-defaults-disabled
  container-image-metadata-url container-image-stream container-inherit-properties container-networking-method
  default-series default-space development disable-network-management disable-telemetry egress-subnets
  enable-os-refresh-update enable-os-upgrade external-network fan-config firewall-mode ftp-proxy http-proxy https-proxy
  ignore-machine-addresses image-metadata-defaults-disabled image-metadata-url image-stream logforward-enabled
  logging-config logging-output lxd-snap-channel max-action-results-age max-action-results-size max-status-history-age
  max-status-history-size mode net-bond-reconfigure-delay network no-proxy num-container-provision-workers
  policy-target-group proxy-ssh resource-tags saas-ingress-allow secret-backend snap-http-proxy
  snap-https-proxy snap-store-assertions snap-store-proxy snap-store-proxy-url ssh-allow ssl-hostname-verification
  storage-default-block-source storage-default-filesystem-source test-mode transmit-vendor-metrics use-default-secgroup
  use-openstack-gbp`.split(/\s+/);

export const modelConfigDefaults: Config = Object.fromEntries(
  Object.entries(settings).map(([key, setting]) => [key, setting.default]),
);

export function setting<K extends keyof Settings>(model: ModelRow, key: K): Settings[K]["default"] {
  return (model.config[key] ?? settings[key].default) as Settings[K]["default"];
}

export function checkModelKey(key: string): void {
  if (fixedKeys.includes(key)) throw new GrigriError("invalid", `cannot change ${key}: it is fixed for a model's life`);
  if (Object.hasOwn(settings, key) || inertKeys.includes(key)) return;
  const likely = closest(key, [...Object.keys(settings), ...inertKeys]);
  throw new GrigriError("invalid", `"${key}" is not a model setting`, {
    hint: likely ? `did you mean "${likely}"?` : 'run "grigri model-config" to see the settings',
  });
}

export function parseModelConfig(given: Strings): { config: Config; warnings: string[] } {
  const config: Record<string, ConfigValue> = {};
  const warnings: string[] = [];
  for (const [key, value] of Object.entries(given)) {
    checkModelKey(key);
    const known = own<Setting<ConfigValue>>(settings, key);
    if (!known) warnings.push(`${key} is stored, but has no effect in this version of grigri`);
    config[key] = known ? known.read(key, value) : value;
  }
  return { config, warnings };
}
