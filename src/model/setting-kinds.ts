/** The kinds of value that a model's settings take, and how each is read from text. */
import { parseCidr, readCidr } from "../base/cidr.ts";
import { parseDuration } from "../base/duration.ts";
import { GrigriError } from "../base/errors.ts";
import { defaultLoggingConfig, LoggingConfig } from "../base/log-config.ts";
import { quote } from "../charm/findings.ts";
import { parseTyped } from "../charm/options.ts";

export type Setting<T> = Readonly<{
  default: T;
  read(key: string, text: string): T;
  warnings?(text: string): string[];
}>;

function refuse(key: string, text: string, hint: string): never {
  throw new GrigriError("invalid", `cannot set ${key} to ${quote(text)}`, { hint });
}

export function flag(fallback: boolean): Setting<boolean> {
  return { default: fallback, read: (key, text) => parseTyped("boolean", key, text) === true };
}

export function text(fallback: string, check: (text: string) => string = (value) => value): Setting<string> {
  return { default: fallback, read: (_, value) => (value === "" ? "" : check(value)) };
}

export function duration(fallback: string, least: string, most: string): Setting<string> {
  return {
    default: fallback,
    read(key, value) {
      const ms = parseDuration(value);
      const fits = ms >= parseDuration(least) && ms <= parseDuration(most);
      return fits ? value : refuse(key, value, `give a time from ${least} to ${most}`);
    },
  };
}

export function choice(fallback: string, ...others: string[]): Setting<string> {
  const values = [fallback, ...others];
  return {
    default: fallback,
    read: (key, value) => (values.includes(value) ? value : refuse(key, value, `choose from: ${values.join(", ")}`)),
  };
}

export function whole(fallback: number, most: number): Setting<number> {
  return {
    default: fallback,
    read: (key, value) =>
      /^\d+$/.test(value) && Number(value) <= most ? Number(value) : refuse(key, value, `give a number up to ${most}`),
  };
}

/** A project's quota has room for few rules, and the controller's note for a few dozen. */
const mostSshNetworks = 32;

export const sshAllow: Setting<string> = {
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

export const resourceTags: Setting<string> = {
  default: "",
  read(key, value) {
    const tags = value.split(/\s+/).filter(Boolean);
    if (tags.length <= 64 && tags.every((tag) => /^(?!juju-|grigri)[\w.:-]{1,255}=\P{Cc}{0,255}$/iu.test(tag)))
      return tags.join(" ");
    return refuse(key, value, 'give up to 64 of key=value, with spaces between; no key may start "juju-" or "grigri"');
  },
};

export const loggingConfig: Setting<string> = {
  default: defaultLoggingConfig,
  read: (_, value) => new LoggingConfig(value).toString(),
  warnings: (value) => new LoggingConfig(value).warnings,
};

/** Text that fits a pattern, or none. */
export function matching(fallback: string, pattern: RegExp, hint: string): Setting<string> {
  return {
    default: fallback,
    read: (key, value) => (value === "" || pattern.test(value) ? value : refuse(key, value, hint)),
  };
}

/** What it takes needs no escaping in apt's files. Without a scheme it is `http`, if `isProxy`. */
function address(schemes: readonly string[], isProxy: boolean, example: string): Setting<string> {
  return {
    default: "",
    read(key, value) {
      const url = isProxy && !value.includes("://") ? `http://${value}` : value;
      const isPlain = /^[\w.~:/@%!$&'()*+,;=[\]-]{1,2000}$/.test(url) && URL.canParse(url);
      if (value === "" || (isPlain && schemes.some((scheme) => url.startsWith(`${scheme}://`)))) return value;
      // It may hold a password, so it is not quoted.
      throw new GrigriError("invalid", `cannot set ${key}: that is not a URL that it takes`, {
        hint: `write it as in ${example}, with %-escapes for special characters in a password`,
      });
    },
  };
}

export const proxy = address(["http", "https", "ftp", "socks5", "socks5h"], true, "http://proxy.example.com:3128");
export const webAddress = address(["http", "https"], false, "https://mirror.example.com/path");
export const aptMirror = address(["http", "https", "ftp", "file"], false, "http://mirror.example.com/ubuntu");

export function noProxy(fallback: string): Setting<string> {
  return {
    default: fallback,
    read(key, value) {
      const entries = value.split(/[\s,]+/).filter(Boolean);
      const wrong = entries.find((entry) => !readCidr(entry) && !/^[\w.*:[\]-]{1,255}$/.test(entry));
      if (wrong === undefined) return entries.join(",");
      return refuse(key, wrong, "give hosts, domains and networks, as in localhost,.example.com,10.0.0.0/8");
    },
  };
}

/** What a secret setting shows. Given back, as in a file of all settings, it leaves the secret as it is. */
export const hiddenSetting = "[hidden]";

export function pem(label: "CERTIFICATE" | "PRIVATE KEY"): Setting<string> {
  const block = new RegExp(`-----BEGIN (RSA |EC )?${label}-----`);
  return {
    default: "",
    read(key, value) {
      if (value === "" || block.test(value) || (label === "PRIVATE KEY" && value === hiddenSetting)) return value;
      // It may be a key, so it is not quoted.
      throw new GrigriError("invalid", `cannot set ${key}: that is not a ${label.toLowerCase()} in PEM`, {
        hint: `give the text itself, with no passphrase, as in ${key}="$(cat FILE)"`,
      });
    },
  };
}

export function splitHostAndPort(text: string): { host: string; port: number | undefined } | undefined {
  const [, name, inBrackets, digits] = /^(?:([\w.-]{1,253})|\[([\da-f:.]{2,45})\])(?::(\d{1,5}))?$/i.exec(text) ?? [];
  const [host, port] = [name ?? inBrackets, digits === undefined ? undefined : Number(digits)];
  return host === undefined || port === 0 || (port ?? 0) > 65_535 ? undefined : { host, port };
}

export const hostAndPort: Setting<string> = {
  default: "",
  read: (key, value) =>
    value === "" || splitHostAndPort(value)
      ? value
      : refuse(key, value, "write it as in logs.example.com, 192.0.2.7:6514 or [2001:db8::7]:6514"),
};
