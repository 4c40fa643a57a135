/**
 * Lays out a new machine's overlay. What the machine must not inherit from the host is covered in the upper layer
 * before anything is mounted, so no step ever deletes or edits a path that also exists on the host.
 */
import { execFile } from "node:child_process";
import { chmodSync, chownSync, existsSync, linkSync, mkdirSync, realpathSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import { GrigriError } from "../../../base/errors.ts";
import type { Strings } from "../../../base/records.ts";
import { readIfPresent, writeDurably } from "../../../host/files.ts";
import { systemPath } from "../host.ts";
import type { MachineRecord } from "../inventory.ts";
import { nameServer } from "./network.ts";

const privateFolders = ["/root", "/home", "/tmp", "/var/tmp"];
/** The host's identity and enabled services, and the ban on starting services that container images carry. */
const hostState = [
  "/var/lib/juju",
  "/var/lib/dbus/machine-id",
  "/var/log/journal",
  "/etc/systemd/system",
  "/usr/sbin/policy-rc.d",
  ...[..."0123456S"].map((level) => `/etc/rc${level}.d`),
];
const neededFolders = ["/etc", "/usr/bin", "/usr/lib", "/var/lib", "/run", "/dev", "/proc", "/sys"];

const isWithin = (path: string, folder: string): boolean => join(path, "/").startsWith(join(folder, "/"));

/** Makes `upper`, `work` and `root` in `folder`, which is new and private. */
export async function layOutDisk(folder: string, hide: readonly string[], files: Strings): Promise<void> {
  const upper = join(folder, "upper");
  for (const name of ["upper", "work", "root"]) mkdirSync(join(folder, name));
  chmodSync(upper, 0o755);

  // To overlayfs, a character device 0:0 means that the lower layer's entry is not there.
  const whiteout = join(folder, "whiteout");
  await promisify(execFile)("mknod", [whiteout, "c", "0", "0"], { env: { PATH: systemPath } });
  for (const path of pathsToBlank(hide)) linkSync(whiteout, mirrorParents(upper, path));
  rmSync(whiteout);

  for (const [path, content] of Object.entries(files)) {
    const file = mirrorParents(upper, path);
    writeDurably(file, content);
    chmodSync(file, 0o644);
  }
}

export function identityFiles({ name, address, nonce }: MachineRecord): Strings {
  // The host's own entries are kept where a machine can reach them: a package mirror may be among them.
  const inherited = (readIfPresent("/etc/hosts") ?? "").split("\n").filter((line) => /^(?!127\.)\d+\./.test(line));
  return {
    "/etc/hostname": `${name}\n`,
    "/etc/hosts": ["127.0.0.1 localhost", "::1 ip6-localhost", `${address} ${name}`, ...inherited, ""].join("\n"),
    "/etc/resolv.conf": `nameserver ${nameServer}\n`,
    "/etc/machine-id": `${nonce.replaceAll("-", "")}\n`,
    "/etc/fstab": "",
    "/etc/crypttab": "",
    ...(existsSync("/etc/cloud") && { "/etc/cloud/cloud-init.disabled": "" }),
  };
}

function pathsToBlank(hide: readonly string[]): string[] {
  const entry = (path: string): string[] =>
    existsSync(dirname(path)) ? [join(realpathSync(dirname(path)), basename(path))] : [];
  const target = (path: string): string[] => (existsSync(path) ? [realpathSync(path)] : entry(path));
  const paths = [...new Set([...[...privateFolders, ...hide].flatMap(target), ...hostState.flatMap(entry)])];
  const needed = paths.find((path) => neededFolders.some((folder) => isWithin(folder, path)));
  if (needed !== undefined) {
    throw new GrigriError("cloud-refused", `cannot hide ${needed} from machines: they cannot run without it`, {
      hint: "keep grigri's data and your home in folders of their own",
    });
  }
  return paths.filter((path) => !paths.some((other) => other !== path && isWithin(path, other)));
}

/** A folder in the upper layer replaces the host's owner and mode, so it must copy them. Returns the upper path. */
function mirrorParents(upper: string, path: string): string {
  const parent = dirname(path);
  if (!existsSync(join(upper, parent))) {
    const mirror = mirrorParents(upper, parent);
    const { mode, uid, gid } = statSync(parent);
    mkdirSync(mirror);
    chownSync(mirror, uid, gid);
    chmodSync(mirror, mode & 0o7777);
  }
  return join(upper, path);
}
