/** Whether a host can become a machine. Pure. */
import type { Check } from "../../base/checks.ts";
import { formatDuration } from "../../base/duration.ts";
import { asGrigriError } from "../../base/errors.ts";
import { removalScript } from "../../host/ssh-host-paths.ts";
import { SudoError } from "../../host/ssh-user.ts";
import type { Survey } from "./survey.ts";

type Finding = Omit<Check, "name" | "result">;

/** Node, the agent and the controller, and room to begin. */
const leastDisk = 256;
const notableSkewMs = 60_000;
/** Certificates are dated a week back, so a clock that is further behind finds them not yet valid. */
const fatalSkewMs = 7 * 86_400_000;
export const oldestGlibc = 28;

const ok = (name: string, message: string): Check => ({ name, result: "ok", message });
const failed = (name: string, message: string, hint: string): Check => ({ name, result: "failed", message, hint });

/** `occupant` is a kind and a path, as prelude.sh prints them. */
export function occupied(host: string, occupant: string): Finding {
  const [kind, path] = occupant.split(" ");
  const detail = `it has ${path}`;
  if (kind === "juju") {
    const hint = 'remove it from its Juju model first, or run "sudo /sbin/remove-juju-services" on it';
    return { message: `${host} runs Juju's agent, whose paths grigri shares`, detail, hint };
  }
  if (kind === "claimed") {
    const hint = `remove it from its model first; if that is gone, run "sudo ${removalScript}" on it`;
    return { message: `${host} already belongs to a grigri controller`, detail, hint };
  }
  if (kind === "agent")
    return { message: `${host} is already a machine that grigri made`, detail, hint: "choose another host" };
  return {
    message: `${host} has files in ${path}, which grigri would use and later delete`,
    hint: "move them away, or delete them if an earlier Juju left them",
  };
}

export function checksOfFailedLogin(host: string, error: unknown): Check[] {
  const { message, detail, hint } = asGrigriError(error);
  const failure = { result: "failed", message, detail, hint } as const;
  if (error instanceof SudoError) return [ok("ssh", `logged in to ${host}`), { name: "sudo", ...failure }];
  return [{ name: "ssh", ...failure }];
}

export function checksOfHost(
  host: string,
  survey: Survey,
  wanted: { base?: string; arch?: string | undefined },
): Check[] {
  const { occupant, systemd } = survey;
  return [
    ok("ssh", `logged in to ${host}`),
    ok("sudo", "can run commands as root"),
    occupant
      ? { name: "owner", result: "failed", ...occupied(host, occupant) }
      : ok("owner", "neither Juju nor grigri is on it"),
    systemd
      ? ok("systemd", systemd)
      : failed("systemd", `${host} does not run systemd`, "the agent is a systemd service: choose another host"),
    checkBase(host, survey, wanted),
    checkDisk(host, survey),
    checkClock(host, survey),
  ];
}

/** A controller's host needs none: the client sends it everything. */
export function checkFetcher(host: string, { fetcher }: Survey): Check {
  if (fetcher) return ok("download", fetcher);
  return failed("download", `${host} has neither curl nor python3`, "install one: it fetches the agent with it");
}

function checkBase(host: string, survey: Survey, wanted: { base?: string; arch?: string | undefined }): Check {
  const { base, architecture, glibc } = survey;
  if (!(Number(glibc.split(".")[1]) >= oldestGlibc)) {
    const has = glibc ? `glibc ${glibc}` : "no glibc";
    return failed("image", `${host} runs ${base}, which has ${has}`, `the agent needs glibc 2.${oldestGlibc} or newer`);
  }
  const [has, asked] = [`${base} on ${architecture}`, `${wanted.base || base} on ${wanted.arch ?? architecture}`];
  if (has === asked) return ok("image", has);
  return failed(
    "image",
    `${host} runs ${has}, and not ${asked}`,
    "ask for no base or architecture: the host has its own",
  );
}

function checkDisk(host: string, { freeDisk }: Survey): Check {
  if (Number.isNaN(freeDisk))
    return { name: "disk", result: "warning", message: `cannot tell the free space in /var/lib on ${host}` };
  if (freeDisk >= leastDisk) return ok("disk", `${freeDisk} MiB free in /var/lib`);
  return failed("disk", `${host} has ${freeDisk} MiB free in /var/lib`, `make room for ${leastDisk} MiB or more`);
}

function checkClock(host: string, { skewMs }: Survey): Check {
  if (Math.abs(skewMs) < notableSkewMs) return ok("clock", "agrees with this computer's");
  const way = skewMs > 0 ? "ahead of" : "behind";
  return {
    name: "clock",
    result: Math.abs(skewMs) < fatalSkewMs ? "warning" : "failed",
    message: `the clock of ${host} is ${formatDuration(Math.abs(skewMs))} ${way} this computer's`,
    hint: 'certificates depend on it: run "timedatectl set-ntp true" on whichever is wrong',
  };
}
