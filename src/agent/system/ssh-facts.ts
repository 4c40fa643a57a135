/** What a client needs to log in to this machine without trusting the network. */

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { readKey, sshFactLimits } from "../../base/authorized-keys.ts";
import type { MachineFacts } from "../../protocol/agent.ts";
import { orElse } from "./or-else.ts";
import { keyAccounts } from "./settings/keys.ts";

const usualKeys = ["ed25519", "ecdsa", "rsa"].map((type) => `/etc/ssh/ssh_host_${type}_key`);

/** Only `.pub` files are read: those of sshd's usual keys, and of each `HostKey` in its settings. */
export function sshFacts(root: string): MachineFacts["ssh"] {
  const read = (path: string): string => orElse("", () => readFileSync(join(root, path), "utf8"));
  const additions = orElse([], () => readdirSync(join(root, "etc/ssh/sshd_config.d")))
    .filter((name) => name.endsWith(".conf"))
    .map((name) => `sshd_config.d/${name}`);
  const settings = ["sshd_config", ...additions].map((name) => read(`etc/ssh/${name}`)).join("\n");
  const named = [...settings.matchAll(/^[ \t]*HostKey[ \t=]+"?([^"\n]*[^"\s])/gim)].map(([, path]) => path);
  const hostKeys = [...new Set([...named, ...usualKeys])]
    .flatMap((path) => readKey(read(`${path}.pub`))?.key ?? [])
    .filter((key) => key.length <= sshFactLimits.keyLength)
    .slice(0, sshFactLimits.hostKeys);
  return { user: orElse([], () => keyAccounts(root))[0]?.name ?? "root", hostKeys };
}
