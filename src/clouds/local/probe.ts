/** Decides how this host can run machines, by trying. */
import { existsSync, readFileSync } from "node:fs";
import { describeError, GrigriError } from "../../base/errors.ts";
import { hasProgram } from "./host.ts";
import { tryEnclosure } from "./namespaces/trial.ts";
import type { LocalSettings } from "./settings.ts";

export interface Probe {
  readonly isolation: LocalSettings["isolation"];
  /** What is missing or given up, each with its fix. */
  readonly notes: string[];
}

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

const givenUp =
  "charms run as you, on your own files: they cannot use apt or systemctl, and two units cannot listen on one port";

/** `folder` exists, and is on the disk that will hold the machines: not every file system can carry an overlay. */
export async function probeLocal(folder = "/var/tmp"): Promise<Probe> {
  const obstacle = findObstacle() ?? (await tryEnclosure(folder).then(() => undefined, trialFailure));
  if (obstacle === undefined) return { isolation: "namespaces", notes: outboundNotes() };
  const notes = [`machines are plain processes with a folder each, because ${obstacle}`, givenUp];
  if (!hasProgram("perl", process.env.PATH)) notes.push("no machine can start without Perl: install the perl package");
  return { isolation: "processes", notes };
}

function findObstacle(): string | undefined {
  const forced = process.env.GRIGRI_LOCAL_ISOLATION;
  if (forced === "processes") return "GRIGRI_LOCAL_ISOLATION says so; unset it for isolated machines";
  if (forced) {
    throw new GrigriError("invalid", `GRIGRI_LOCAL_ISOLATION cannot be ${JSON.stringify(forced)}`, {
      hint: 'set it to "processes", or unset it to get namespaces where the host allows them',
    });
  }
  if (process.platform !== "linux") return "only Linux has namespaces; use a Linux VM for isolated machines";
  if (process.getuid?.() !== 0) return "namespaces need root; bootstrap as root for isolated machines";

  const packages = new Set(Object.entries(neededPrograms).flatMap(([name, from]) => (hasProgram(name) ? [] : [from])));
  if (!existsSync("/lib/systemd/systemd")) packages.add("systemd");
  if (packages.size > 0) return `packages are missing; install ${[...packages].join(", ")} for isolated machines`;

  const apart = /^(?:\S+ ){4}(\/usr|\/etc|\/var|\/var\/lib) /m.exec(readFileSync("/proc/self/mountinfo", "utf8"))?.[1];
  return apart && `${apart} is mounted apart from /, so an overlay would miss it; use a VM for isolated machines`;
}

function trialFailure(error: unknown): string {
  const words = describeError(error).replaceAll(/\s+/g, " ");
  return `namespaces do not work here (${words}); use a VM or a privileged container for isolated machines`;
}

function outboundNotes(): string[] {
  const loss = "machines have no outbound network, so apt-get cannot download";
  if (!hasProgram("slirp4netns")) return [`${loss}: install the slirp4netns package`];
  return existsSync("/dev/net/tun") ? [] : [`${loss}: /dev/net/tun is missing; run "modprobe tun"`];
}
