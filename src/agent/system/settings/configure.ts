/** Makes a machine honour its model's settings, and takes that back. Each part is done even if another fails. */
import { describeError, GrigriError } from "../../../base/errors.ts";
import type { MachineSettings } from "../../../protocol/machine-settings.ts";
import type { Note } from "../../ports.ts";
import { useMirror } from "./apt-mirror.ts";
import { writeKeys } from "./keys.ts";
import { updatePackages } from "./packages.ts";
import { writeProxyFiles } from "./proxy-files.ts";
import { SettingsRecord } from "./record.ts";
import { configureSnapd } from "./snapd.ts";

const noProxies = { http: "", https: "", ftp: "", none: "" };

export const noSettings: MachineSettings = {
  authorizedKeys: [],
  proxies: noProxies,
  apt: { ...noProxies, mirror: "" },
  snap: { http: "", https: "", store: "", storeUrl: "", assertions: "" },
  refresh: false,
  upgrade: false,
};

type Parts = Record<string, () => void | Promise<void>>;

/** `program` is the command line that starts this agent. */
export async function configureMachine(
  root: string,
  program: readonly string[],
  settings: MachineSettings,
  { note, booted }: { note: Note; booted: boolean },
): Promise<void> {
  const record = new SettingsRecord(root);
  if (hasLasting(settings)) record.leaveUndoScript(program);
  // cloud-init has yet to make the user and apt's sources, but may itself want the proxy, to install packages.
  if (!booted) return writeProxyFiles(root, settings);
  await runAll({
    ...lastingParts(root, settings, record),
    "update the system's packages": () => updatePackages(root, settings, record, note),
  });
}

/** Takes all of the model's settings off the machine. Upgraded packages and snapd's assertions stay. */
export function forgetSettings(root: string): Promise<void> {
  return runAll(lastingParts(root, noSettings, new SettingsRecord(root)));
}

function hasLasting({ authorizedKeys, proxies, apt, snap }: MachineSettings): boolean {
  const values = [{ ...proxies, none: "" }, { ...apt, none: "" }, snap].flatMap(Object.values);
  return [...authorizedKeys, ...values].some(Boolean);
}

function lastingParts(root: string, settings: MachineSettings, record: SettingsRecord): Parts {
  return {
    "apply authorized-keys": () => writeKeys(root, settings.authorizedKeys),
    "apply the proxy settings": () => writeProxyFiles(root, settings),
    "apply apt-mirror": () => useMirror(root, settings.apt.mirror, record),
    "apply the snap settings": () => configureSnapd(root, settings.snap, record),
  };
}

async function runAll(parts: Parts): Promise<void> {
  const faults: string[] = [];
  for (const [doing, work] of Object.entries(parts)) {
    try {
      await work();
    } catch (error) {
      faults.push(`cannot ${doing}: ${describeError(error)}`);
    }
  }
  if (faults.length > 0) throw new GrigriError("unavailable", faults.join("; "));
}
