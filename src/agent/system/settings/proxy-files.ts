/** The proxies of login shells and of apt, at Juju's paths. */

import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { shellQuote } from "../../../base/text.ts";
import { readIfPresent } from "../../../host/files.ts";
import { type MachineSettings, proxyEnvironment } from "../../../protocol/machine-settings.ts";
import { putFile } from "./record.ts";

const heading = "# Written by grigri, from the model's settings.\n";

export function writeProxyFiles(root: string, { proxies, apt }: MachineSettings): void {
  const exports = Object.entries(proxyEnvironment(proxies)).map(
    ([name, value]) => `export ${name}=${shellQuote(value)}\n`,
  );
  keepFile(join(root, "etc/juju-proxy.conf"), exports.join(""));
  const profile = exports.length > 0 ? "[ ! -r /etc/juju-proxy.conf ] || . /etc/juju-proxy.conf\n" : "";
  keepFile(join(root, "etc/profile.d/juju-proxy.sh"), profile);
  if (existsSync(join(root, "etc/apt")))
    keepFile(join(root, "etc/apt/apt.conf.d/95-juju-proxy-settings"), aptConfig(apt));
}

/** With no text, a file of ours is removed, and anyone else's stays. */
function keepFile(path: string, text: string): void {
  if (text !== "") putFile(path, heading + text);
  else if (readIfPresent(path)?.startsWith(heading)) rmSync(path);
}

function aptConfig(apt: MachineSettings["apt"]): string {
  // apt takes only whole host names.
  const direct = apt.none.split(",").filter((host) => /^\w[\w.-]*$/.test(host));
  const lines = (["http", "https", "ftp"] as const).flatMap((scheme) =>
    apt[scheme]
      ? [
          `Acquire::${scheme}::Proxy "${apt[scheme]}";\n`,
          ...direct.map((host) => `Acquire::${scheme}::Proxy::${host} "DIRECT";\n`),
        ]
      : [],
  );
  return lines.join("");
}
