/** What isolated machines need of the host. Each thing that is missing is found apart, so that one look lists all. */
import { accessSync, constants, existsSync, readFileSync } from "node:fs";
import { userInfo } from "node:os";
import type { Check } from "../../base/checks.ts";
import { asGrigriError } from "../../base/errors.ts";
import { errnoOf, readIfPresent } from "../../host/files.ts";
import { hasProgram, runProgram } from "./host.ts";
import { findRecipe, findRelease } from "./namespaces/image-maker.ts";
import { findCgroups } from "./namespaces/user-cgroups.ts";
import { asRoot, isRootless } from "./user-namespace.ts";

/** Something missing, with its fix. */
export type Lack = Omit<Check, "name" | "result">;

/** Where the machines' system files come from. */
export type Lower = "host" | "image" | "image to be made";

/** Each with its Debian package. */
const neededPrograms = {
  unshare: "util-linux",
  nsenter: "util-linux",
  setpriv: "util-linux",
  pivot_root: "util-linux",
  mount: "mount",
  ip: "iproute2",
  perl: "perl-base",
};
/** Up to `nobody`, and a range as useradd gives it. */
const idsNeeded = 65_536;
/** The kernel's settings that keep user namespaces from ordinary users, each with the values that ban and allow. */
const userNamespaceSettings = [
  ["kernel.unprivileged_userns_clone", "0", "1"],
  ["user.max_user_namespaces", "0", "10000"],
  ["kernel.apparmor_restrict_unprivileged_userns", "1", "0"],
] as const;

export function lackOf(error: unknown): Lack {
  const { message, detail, hint } = asGrigriError(error);
  return { message, detail, hint };
}

/** None if `attempt` works. */
async function lacksOf(attempt: () => unknown): Promise<Lack[]> {
  try {
    await attempt();
    return [];
  } catch (error) {
    return [lackOf(error)];
  }
}

export async function isolationLacks(lower: Lower): Promise<Lack[]> {
  const found = await Promise.all([
    packageLacks(lower),
    isRootless() ? userLacks() : [],
    lacksOf(findCgroups),
    lower === "host" ? mountLacks() : [],
    // Installing mmdebstrap will fetch apt's lists in any case.
    lower === "image to be made" ? lacksOf(hasProgram("mmdebstrap") ? findRecipe : findRelease) : [],
  ]);
  return found.flat();
}

export function outboundLacks(): Lack[] {
  const lack = (cause: string, fix: string): Lack => ({
    message: `isolated machines have no outbound network, so apt-get cannot download: ${cause}`,
    hint: `run "${sudo(fix)}"`,
  });
  const lacks = hasProgram("slirp4netns") ? [] : [lack("slirp4netns is missing", "apt-get install slirp4netns")];
  try {
    accessSync("/dev/net/tun", constants.R_OK | constants.W_OK);
    return lacks;
  } catch (error) {
    return errnoOf(error) === "ENOENT"
      ? [...lacks, lack("/dev/net/tun is missing", "modprobe tun")]
      : [...lacks, lack("/dev/net/tun is closed to you", "chmod 666 /dev/net/tun")];
  }
}

const sudo = (command: string): string => (isRootless() ? `sudo ${command}` : command);

function packageLacks(lower: Lower): Lack[] {
  const programs = {
    ...neededPrograms,
    ...(isRootless() && { newuidmap: "uidmap", newgidmap: "uidmap" }),
    ...(lower === "image to be made" && hasProgram("apt-get") && { mmdebstrap: "mmdebstrap" }),
  };
  const missing = new Set(Object.entries(programs).flatMap(([name, from]) => (hasProgram(name) ? [] : [from])));
  if (lower === "host" && !existsSync("/lib/systemd/systemd")) missing.add("systemd");
  if (missing.size === 0) return [];
  const hint = `run "${sudo(`apt-get install ${[...missing].join(" ")}`)}"`;
  return [{ message: `packages are missing: ${[...missing].join(", ")}`, hint }];
}

function mountLacks(): Lack[] {
  const apart = /^(?:\S+ ){4}(\/usr|\/etc|\/var|\/var\/lib) /m.exec(readFileSync("/proc/self/mountinfo", "utf8"))?.[1];
  if (!apart) return [];
  const hint = "set GRIGRI_LOCAL_IMAGE to a tarball of a root file system, or use a VM";
  return [{ message: `${apart} is mounted apart from /, so an overlay would miss it`, hint }];
}

async function userLacks(): Promise<Lack[]> {
  let user: User;
  try {
    user = userInfo();
  } catch {
    return [{ message: `user ${process.getuid?.()} has no account`, hint: "run as a user that /etc/passwd lists" }];
  }
  const lacks = rangeLacks(user, readIfPresent("/etc/subuid") ?? "", readIfPresent("/etc/subgid") ?? "");
  if (!hasProgram("unshare")) return lacks;
  const [help] = await Promise.all([
    runProgram("run unshare", ["unshare", "--help"]),
    runProgram("make a user namespace", ["unshare", "--map-root-user", "--mount", "true"]).catch((error) =>
      lacks.push({ ...lackOf(error), hint: userNamespaceFix() }),
    ),
  ]);
  if (!help.includes("--map-auto")) {
    lacks.push({ message: "util-linux is older than 2.38", hint: "upgrade the host, or bootstrap as root" });
  }
  if (lacks.length > 0 || !hasProgram("newuidmap") || !hasProgram("newgidmap")) return lacks;
  const hint = "newuidmap must be setuid root, and your primary group the one that /etc/passwd gives";
  const failed = await lacksOf(() => runProgram("use your subordinate ids", asRoot(["true"])));
  return failed.map((lack) => ({ ...lack, hint }));
}

function userNamespaceFix(): string {
  const current = (key: string): string | undefined => readIfPresent(`/proc/sys/${key.replace(".", "/")}`)?.trim();
  const changes = userNamespaceSettings.flatMap(([key, bans, allows]) =>
    current(key) === bans ? `${key}=${allows}` : [],
  );
  return changes.length > 0
    ? `run "sudo sysctl ${changes.join(" ")}", which allows them to every user`
    : "a container or a security policy may forbid them; use a VM";
}

type User = Readonly<{ username: string; uid: number }>;

/** Takes the texts of /etc/subuid and /etc/subgid. As for unshare, a user's first line is the one that counts. */
export function rangeLacks({ username, uid }: User, subuid: string, subgid: string): Lack[] {
  return Object.entries({ subuid, subgid }).flatMap(([kind, text]) => {
    const ranges = [...text.matchAll(/^([^:\n]+):(\d+):(\d+)$/gm)];
    const own = ranges.find(([, owner]) => owner === username || owner === `${uid}`);
    if (Number(own?.[3]) >= idsNeeded) return [];
    const first = Math.max(100_000, ...ranges.map(([, , start, count]) => Number(start) + Number(count)));
    return {
      message: `/etc/${kind} gives ${username} ${own?.[3] ?? "no"} ids, and machines need ${idsNeeded}`,
      hint: own
        ? `have root make ${username}'s first line there "${username}:${first}:${idsNeeded}"`
        : `run "sudo usermod --add-${kind}s ${first}-${first + idsNeeded - 1} ${username}"`,
    };
  });
}
