/** `api-listen-address`: where a local controller listens, besides loopback, for the machines of other clouds. */
import { isIP } from "node:net";
import { GrigriError } from "../base/errors.ts";
import type { ClientFiles } from "../client/files.ts";
import { hostAddresses } from "../host/addresses.ts";
import { isDismantling } from "../host/controller-folder.ts";
import type { KeptController } from "./folder.ts";
import { ensureDaemon, withDaemonStopped } from "./local/daemon.ts";
import { findLocal, refreshAddresses } from "./local/folder.ts";
import { withLocal } from "./local/running.ts";
import type { Reporter } from "./reporter.ts";

export const listenAddressKey = "api-listen-address";

/** Empty if there is none. */
export function listenAddress(files: ClientFiles, name: string): string {
  return requireLocal(files, name).manifest.listenAddress ?? "";
}

/** An empty address turns it off. The daemon is restarted, which its machines and their hooks outlast. */
export async function setListenAddress(
  files: ClientFiles,
  name: string,
  text: string,
  reporter: Reporter,
): Promise<void> {
  requireLocal(files, name);
  const address = parseListenAddress(text, reporter);
  await withLocal(files, name, reporter, async ({ folder, manifest }) => {
    const earlier = manifest.listenAddress ?? "";
    if (earlier && earlier !== address) reporter.warn(`machines that were given ${earlier} will lose the controller`);
    folder.saveManifest({ ...manifest, listenAddress: address });
    if (manifest.parked || isDismantling(manifest)) return;
    // Even with no change: an earlier command may have been killed just here.
    await withDaemonStopped(folder, reporter, async () => {});
    refreshAddresses(files, name, await ensureDaemon(folder, reporter));
  });
}

export function parseListenAddress(text: string, reporter: Pick<Reporter, "warn">): string {
  if (text === "") return text;
  const version = text.includes("%") ? 0 : isIP(text);
  const address = version === 6 ? new URL(`http://[${text}]`).hostname.slice(1, -1) : text;
  const choices = hostAddresses();
  if (version === 0 || /^(127\.|0\.|::1?$)/.test(address)) {
    throw new GrigriError("invalid", `cannot set ${listenAddressKey} to ${JSON.stringify(text.slice(0, 80))}`, {
      hint: `give one IP address that machines can reach, without a port; this host has ${choices.join(", ") || "none"}`,
    });
  }
  if (!choices.includes(address)) {
    reporter.warn(`${address} is not in use on this host now; the controller will listen there as soon as it can`);
  }
  return address;
}

function requireLocal(files: ClientFiles, name: string): KeptController {
  const local = findLocal(files, name);
  if (local) return local;
  if (!files.controller(name)) throw new GrigriError("not-found", `controller "${name}" not found`);
  throw new GrigriError("unsupported", `${listenAddressKey} does not apply to controller "${name}"`, {
    hint: "it is a setting of a local controller, kept by the client that bootstrapped it",
  });
}
