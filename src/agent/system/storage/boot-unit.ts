/**
 * The service that brings storage back at a boot. Lines in fstab would not do: with `nofail` nothing waits for them,
 * without it a missing disk stops the boot, and they cannot set up a loop device that is no filesystem.
 */
import { existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { flush, readIfPresent, writeDurably } from "../../../host/files.ts";

/** Makes the agent's own program do that. */
export const restoreFlag = "--restore-storage";

const name = "grigri-storage.service";

const linkIn = (units: string): string => join(units, "sysinit.target.wants", name);

/** Every ordinary service starts after sysinit.target, which only wants this one, and so outlives its failure. */
function unitText(program: readonly string[]): string {
  const words = [...program, restoreFlag].map((word) => JSON.stringify(word).replaceAll("%", "%%"));
  return `[Unit]
Description=grigri storage
DefaultDependencies=no
After=local-fs.target systemd-udev-trigger.service
Before=sysinit.target

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=${words.join(" ")}
TimeoutStartSec=90
`;
}

export function installBootUnit(units: string, program: readonly string[]): void {
  const [file, link, text] = [join(units, name), linkIn(units), unitText(program)];
  if (readIfPresent(file) === text && existsSync(link)) return;
  mkdirSync(dirname(link), { recursive: true });
  writeDurably(file, text, 0o644);
  rmSync(link, { force: true });
  symlinkSync(`../${name}`, link);
  flush(dirname(link));
}

export function removeBootUnit(units: string): void {
  for (const path of [linkIn(units), join(units, name)]) rmSync(path, { force: true });
}
