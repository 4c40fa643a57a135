/**
 * Lays out a new machine's overlay. What the machine must not inherit from the host is covered in the upper layer
 * before anything is mounted, so no step ever deletes or edits a path that also exists on the host.
 */
import {
  chmodSync,
  chownSync,
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  realpathSync,
  rmSync,
  statSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { GrigriError } from "../../../base/errors.ts";
import type { Strings } from "../../../base/records.ts";
import { readIfPresent, writeDurably } from "../../../host/files.ts";
import { runProgram } from "../host.ts";
import type { MachineRecord } from "../inventory.ts";
import { asRoot, isRootless } from "../user-namespace.ts";
import { nameServer } from "./network.ts";

const privateFolders = ["/root", "/home", "/tmp", "/var/tmp"];
/** The lower layer's identity and enabled services, and the ban on starting services that container images carry. */
const systemState = [
  "/var/lib/juju",
  "/var/lib/dbus/machine-id",
  "/var/log/journal",
  "/etc/systemd/system",
  "/usr/sbin/policy-rc.d",
  ...[..."0123456S"].map((level) => `/etc/rc${level}.d`),
];
const neededFolders = ["/etc", "/usr/bin", "/usr/lib", "/var/lib", "/run", "/dev", "/proc", "/sys"];

const isWithin = (path: string, folder: string): boolean => join(path, "/").startsWith(join(folder, "/"));

/** Makes `upper`, `work` and `root` in `folder`, which is new and private. An `image` is a folder, and has nothing to `hide`. */
export async function layOutDisk(
  folder: string,
  hide: readonly string[],
  files: Strings,
  image?: string,
): Promise<void> {
  const upper = join(folder, "upper");
  for (const name of ["upper", "work", "root"]) mkdirSync(join(folder, name));
  chmodSync(upper, 0o755);

  // To overlayfs, a character device 0:0 means that the lower layer's entry is not there.
  const whiteout = join(folder, "whiteout");
  await runProgram(`lay out ${folder}`, ["mknod", whiteout, "c", "0", "0"]);
  const blanked = image ? systemState.filter((path) => isPlainFolder(image, dirname(path))) : pathsToBlank(hide);
  const parents = new Set<string>();
  const inUpper = (path: string): string => {
    for (let parent = dirname(path); parent !== "/"; parent = dirname(parent)) parents.add(parent);
    mkdirSync(join(upper, dirname(path)), { recursive: true });
    return join(upper, path);
  };
  for (const path of blanked) linkSync(whiteout, inUpper(path));
  rmSync(whiteout);

  for (const [path, content] of Object.entries(files)) {
    const file = inUpper(path);
    writeDurably(file, content);
    chmodSync(file, 0o644);
  }
  // Last, and the deepest first, since a folder that has been given away may be closed to us.
  for (const path of [...parents].sort().reverse()) await mirror(upper, image ?? "/", path);
}

export function identityFiles({ name, address, nonce }: MachineRecord, lower = "/"): Strings {
  // The host's own entries are kept where a machine can reach them: a package mirror may be among them.
  const inherited = (readIfPresent("/etc/hosts") ?? "").split("\n").filter((line) => /^(?!127\.)\d+\./.test(line));
  return {
    "/etc/hostname": `${name}\n`,
    "/etc/hosts": ["127.0.0.1 localhost", "::1 ip6-localhost", `${address} ${name}`, ...inherited, ""].join("\n"),
    "/etc/resolv.conf": `nameserver ${nameServer}\n`,
    "/etc/machine-id": `${nonce.replaceAll("-", "")}\n`,
    "/etc/fstab": "",
    "/etc/crypttab": "",
    ...(existsSync(join(lower, "etc/cloud")) && { "/etc/cloud/cloud-init.disabled": "" }),
  };
}

/** With no link on the way to it, which the host would resolve among its own files. */
function isPlainFolder(image: string, path: string): boolean {
  if (path === "/") return true;
  return (
    isPlainFolder(image, dirname(path)) &&
    lstatSync(join(image, path), { throwIfNoEntry: false })?.isDirectory() === true
  );
}

function pathsToBlank(hide: readonly string[]): string[] {
  const entry = (path: string): string[] =>
    existsSync(dirname(path)) ? [join(realpathSync(dirname(path)), basename(path))] : [];
  const target = (path: string): string[] => (existsSync(path) ? [realpathSync(path)] : entry(path));
  const paths = [...new Set([...[...privateFolders, ...hide].flatMap(target), ...systemState.flatMap(entry)])];
  const needed = paths.find((path) => neededFolders.some((folder) => isWithin(folder, path)));
  if (needed !== undefined) {
    throw new GrigriError("cloud-refused", `cannot hide ${needed} from machines: they cannot run without it`, {
      hint: "keep grigri's data and your home in folders of their own",
    });
  }
  return paths.filter((path) => !paths.some((other) => other !== path && isWithin(path, other)));
}

/** A folder in the upper layer replaces the lower one's owner and mode, so it must copy them. */
async function mirror(upper: string, lower: string, path: string): Promise<void> {
  const [model, copy] = [join(lower, path), join(upper, path)];
  const { mode, uid, gid } = statSync(model);
  chmodSync(copy, mode & 0o7777);
  if (!isRootless() || (uid === process.getuid?.() && gid === process.getgid?.())) return chownSync(copy, uid, gid);
  // Only in a user namespace can a user give a file to a subordinate id, such as the group of Ubuntu's /var/log.
  await runProgram(`lay out ${copy}`, asRoot(["chown", `--reference=${model}`, copy]));
}
