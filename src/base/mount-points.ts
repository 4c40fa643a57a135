/** Where a filesystem may be mounted on a machine. Paths here are absolute, and have no `..` or links in them. */

/** The machine stops working if one of these is covered. */
const vital = ["/etc", "/usr/bin", "/usr/sbin", "/usr/lib", "/run/systemd", "/proc", "/sys", "/dev"];

export const locationHint = "correct the store's location in the charm's metadata";

/** True of the folder itself too. */
export function isWithin(path: string, folder: string): boolean {
  return `${path}/`.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

/** Why nothing may be mounted there, if that is so. */
export function faultOfMountPoint(point: string, agentFolder = "/var/lib/juju"): string | undefined {
  const covered = [agentFolder, ...vital].find((folder) => isWithin(folder, point));
  if (covered) return `a mount at ${point} would hide ${covered}, which the machine needs`;
  // The agent deletes units' folders, and a volume's contents must never go with one.
  const isAgents = isWithin(point, agentFolder) && !point.startsWith(`${agentFolder}/storage/`);
  return isAgents ? `${point} is among the agent's own files` : undefined;
}
