/** The script that turns a freshly booted image into a machine. It holds the machine's token. */

import type { Strings } from "../base/records.ts";
import { shellQuote } from "../base/text.ts";
import installer from "./boot-script.sh";
import launcher from "./boot-script-launcher.sh";
import type { Runtime } from "./runtime-store.ts";

/** The part of an agent's seed that the script reads. It writes out the whole. */
interface Seed {
  readonly model: string;
  readonly machine: string;
  readonly token: string;
  readonly caCert: string;
  readonly addresses: readonly string[];
}

/** `api` is the name in the controller's certificate, and its route for runtime files. */
export function bootScript(
  seed: Seed,
  runtime: Runtime,
  api: { serverName: string; route: string },
  root = "",
): string {
  return withValues(installer, {
    root,
    seed: JSON.stringify(seed),
    ca_cert: seed.caCert.trimEnd(),
    launcher: withValues(launcher, {
      root,
      addresses: seed.addresses.join(" "),
      server_name: api.serverName,
      route: api.route,
      login: `machine-${seed.machine}@${seed.model}:${seed.token}`,
      node_sha256: runtime.node,
      agent_sha256: runtime.agent,
    }),
  });
}

/** Sets shell variables ahead of a script. The braces keep a copy that was cut short from running at all. */
export function withValues(script: string, values: Strings): string {
  const assignments = Object.entries(values).map(([name, value]) => `${name}=${shellQuote(value)}\n`);
  return `#!/bin/sh\n{\n${assignments.join("")}${script}}\n`;
}
