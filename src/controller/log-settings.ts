/** The settings that forward a model's log to syslog. The client's key is stored encrypted, and never shown. */
import { createPrivateKey, X509Certificate } from "node:crypto";
import { describeError, GrigriError } from "../base/errors.ts";
import { without } from "../base/records.ts";
import type { Config } from "../charm/definition.ts";
import { setting } from "../model/model-config.ts";
import { hiddenSetting, splitHostAndPort } from "../model/setting-kinds.ts";
import type { Vault } from "./ports.ts";

const keySetting = "syslog-client-key";
export const receiverSettings = ["syslog-host", "syslog-ca-cert", "syslog-client-cert", keySetting] as const;

/** RFC 5425, section 4.1. */
const usualPort = 6514;

export type Receiver = Readonly<{ host: string; port: number; ca: string; cert: string; key: string }>;

const isPlain = (key: string): boolean => key.includes("-----BEGIN ");

/** For settings that a user has given, before they are stored. */
export function sealSettings(vault: Vault, config: Config): Config {
  const key = setting({ config }, keySetting);
  if (key === hiddenSetting) return without(config, [keySetting]);
  return isPlain(key) ? { ...config, [keySetting]: vault.seal(key) } : config;
}

export function shownSettings(config: Config): Config {
  return config[keySetting] ? { ...config, [keySetting]: hiddenSetting } : config;
}

/** One that a cloud's definition gave is not sealed. */
export function clientKeyOf(vault: Vault, config: Config): string {
  const key = setting({ config }, keySetting);
  return key === "" || isPlain(key) ? key : vault.open(key);
}

/** Undefined if forwarding is off. Throws if it is on, and the other settings cannot work. */
export function receiverOf(vault: Vault, config: Config): Receiver | undefined {
  if (!setting({ config }, "logforward-enabled")) return undefined;
  const missing = receiverSettings.filter((name) => !config[name]);
  const address = splitHostAndPort(setting({ config }, "syslog-host"));
  if (!address || missing.length > 0) {
    throw new GrigriError("invalid", `logforward-enabled needs ${missing.join(", ")}`, {
      hint: "set them in the same command, or set logforward-enabled=false",
    });
  }
  const [ca, cert] = [setting({ config }, "syslog-ca-cert"), setting({ config }, "syslog-client-cert")];
  const key = clientKeyOf(vault, config);
  read("syslog-ca-cert", () => new X509Certificate(ca));
  const own = read("syslog-client-cert", () => new X509Certificate(cert));
  if (!own.checkPrivateKey(read(keySetting, () => createPrivateKey(key)))) {
    throw new GrigriError("invalid", `${keySetting} is not the key of syslog-client-cert`, {
      hint: "set both in one command",
    });
  }
  return { host: address.host, port: address.port ?? usualPort, ca, cert, key };
}

export function checkForwarding(vault: Vault, config: Config): void {
  receiverOf(vault, config);
}

function read<T>(name: string, parse: () => T): T {
  try {
    return parse();
  } catch (cause) {
    const hint = "give it whole, in PEM, with its line breaks and no passphrase";
    throw new GrigriError("invalid", `cannot read ${name}`, { cause, detail: describeError(cause), hint });
  }
}
