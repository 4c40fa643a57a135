/** The user's own public SSH keys, which every new model starts with. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { mergeKeys } from "../base/authorized-keys.ts";
import { describeError, GrigriError } from "../base/errors.ts";
import { type Strings, without } from "../base/records.ts";
import { Findings } from "../charm/findings.ts";
import { readTextFile } from "../host/text-file.ts";

/** Those that `ssh` offers unasked. */
const usualFiles = ["id_ed25519", "id_ed25519_sk", "id_ecdsa", "id_ecdsa_sk", "id_rsa"].map((name) => `${name}.pub`);

export function ownKeys(warn: (message: string) => void): string {
  const paths = usualFiles.map((file) => join(homedir(), ".ssh", file)).filter(existsSync);
  const keys = paths.map((path) => {
    try {
      return mergeKeys(readTextFile(path));
    } catch (error) {
      warn(`${path} is left out of authorized-keys: ${describeError(error)}`);
      return "";
    }
  });
  return mergeKeys(...keys);
}

/** Turns `authorized-keys-path` into `authorized-keys`. As in Juju, a relative path starts from `~/.ssh`. */
export function withKeysFromPath(config: Strings): Strings {
  const path = config["authorized-keys-path"];
  const others = without(config, ["authorized-keys-path"]);
  if (!path) return others;
  if (config["authorized-keys"])
    throw new GrigriError("invalid", "authorized-keys and authorized-keys-path cannot both be set");
  const file = resolve(homedir(), ".ssh", path.replace(/^~(?=\/)/, homedir));
  const findings = new Findings();
  // Checked here too, so that a private key never leaves this host.
  const keys = findings.attempt(file, () => mergeKeys(readTextFile(file)));
  if (keys === "") findings.problem(file, "it holds no SSH key", 'to have none, write "authorized-keys="');
  findings.settle("cannot read authorized-keys-path");
  return { ...others, "authorized-keys": keys ?? "" };
}

/** Unless `config` names keys, it gets the user's own and those among the defaults. */
export function withOwnKeys(given: Strings, defaults: Strings, warn: (message: string) => void): Strings {
  const config = withKeysFromPath(given);
  if ("authorized-keys" in config) return config;
  const keys = mergeKeys(defaults["authorized-keys"] ?? "", ownKeys(warn));
  return keys ? { ...config, "authorized-keys": keys } : config;
}
