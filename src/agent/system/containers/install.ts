/** Installs LXD: the snap on Ubuntu, and the package on Debian. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdirSync, openSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { formatDuration } from "../../../base/duration.ts";
import { describeError, GrigriError } from "../../../base/errors.ts";
import { hideUrlPasswords } from "../../../base/scrub.ts";
import { cut } from "../../../base/text.ts";
import { readIfPresent } from "../../../host/files.ts";
import { provideMs } from "../../../host/lxd-errand.ts";
import type { Note } from "../../ports.ts";
import { bootingFor } from "../booting.ts";
import { findProgram } from "../hook-file.ts";
import type { Layout } from "../layout.ts";
import { chooseLxd } from "./home.ts";
import { reserveIds } from "./nested-ids.ts";
import { betweenHooks } from "./turns.ts";

export interface Installation {
  readonly layout: Layout;
  /** Where the package managers are looked for. */
  readonly path: string;
  readonly snapChannel: string;
  readonly note: Note;
  readonly lookEveryMs?: number;
}

/** For the boot to end, and again for a running hook. */
const patienceMs = provideMs / 4;
const looksForSocket = 30;
/** Another program is at work, and will finish. */
const busy = /could not get lock|unable to lock|change in progress|too early for operation|cannot communicate with/i;
const hints = {
  "apt-get":
    "check that the host reaches a mirror that has lxd, and the model's apt-mirror and apt-http-proxy settings",
  snap: "check that the host reaches the snap store, and the model's lxd-snap-channel and snap-https-proxy settings",
};

export async function installLxd(how: Installation): Promise<void> {
  const { layout, note, lookEveryMs = 2000 } = how;
  const release = readIfPresent(join(layout.root, "etc/os-release")) ?? "";
  const family = [...release.matchAll(/^ID(?:_LIKE)?=(.*)$/gm)].map(([, names]) => names).join(" ");
  if (!/ubuntu|debian/.test(family)) {
    throw new GrigriError("unsupported", "cannot install LXD: the host runs neither Ubuntu nor Debian", {
      hint: "install LXD on it yourself, and it will be used",
    });
  }
  const signal = AbortSignal.timeout(provideMs);
  note("INFO", "installing LXD, once the boot and any running hook are over; hooks wait meanwhile");
  // cloud-init may still be writing apt's sources, or seeding LXD's snap.
  const until = performance.now() + patienceMs;
  while (performance.now() < until && (await bootingFor(layout.root))) await pause(lookEveryMs);
  await betweenHooks(patienceMs, async () => {
    // A hook may have done it.
    if (chooseLxd(layout)) return;
    const run = runner(how, signal);
    if (!family.includes("ubuntu")) {
      reserveIds(layout.root);
      return aptInstall(run, "lxd", "dnsmasq-base", "nftables", "zstd");
    }
    if (!findProgram("snap", how.path)) await aptInstall(run, "snapd");
    await run("snap", "install", "lxd", `--channel=${how.snapChannel}`);
  });
  for (let looks = 1; !chooseLxd(layout); looks++) {
    if (looks === looksForSocket) {
      throw new GrigriError("unavailable", "LXD was installed, but has not started", {
        hint: 'see "journalctl -b --grep lxd" on the host',
      });
    }
    await pause(lookEveryMs);
  }
  note("INFO", "LXD is installed");
}

/** Resolves to the program's warnings. */
type Run = (program: "apt-get" | "dpkg" | "snap", ...args: string[]) => Promise<string>;

async function aptInstall(run: Run, ...packages: string[]): Promise<void> {
  // One broken source fails this, and need not be the one that has LXD.
  const warnings = await run("apt-get", "-q", "update").catch((error: GrigriError) => error.detail);
  const install = (): Promise<string> => run("apt-get", "-qy", "--no-install-recommends", "install", ...packages);
  await install().catch(async (error: GrigriError) => {
    const { code, message, detail = "", hint } = error;
    // As a power cut leaves it.
    if (detail.includes("dpkg was interrupted")) return run("dpkg", "--configure", "-a").then(install);
    // "Unable to locate package" is often only the result of a mirror that could not be reached.
    throw new GrigriError(code, message, { detail: [warnings, detail].filter(Boolean).join(" | "), hint });
  });
}

function runner({ layout, path, note, lookEveryMs = 2000 }: Installation, signal: AbortSignal): Run {
  const log = join(layout.logs, "lxd-install.log");
  const env = { PATH: path, LC_ALL: "C", DEBIAN_FRONTEND: "noninteractive" };
  mkdirSync(layout.logs, { recursive: true });
  return async (program, ...args) => {
    for (let tries = 1; ; tries++) {
      // A pipe would break with the agent's death, and leave dpkg half-way.
      const output = openSync(log, "w", 0o600);
      const child = spawn(program, args, { env, signal, stdio: ["ignore", output, output] });
      closeSync(output);
      const [status] = await once(child, "exit").catch((error) => [describeError(error)]);
      const text = readIfPresent(log) ?? "";
      if (status === 0) return gist(text, 0);
      const words = gist(text, 3) || (typeof status === "string" ? status : `exit status ${status}`);
      if (signal.aborted || !busy.test(words)) {
        const ending = signal.aborted ? `had not ended after ${formatDuration(provideMs)}` : "failed";
        throw new GrigriError("unavailable", `cannot install LXD: "${[program, ...args].join(" ")}" ${ending}`, {
          detail: words,
          hint: `${program === "snap" ? hints.snap : hints["apt-get"]}; its output is in ${log} on the host`,
        });
      }
      if (tries === 1) note("INFO", `the installation of LXD waits for another program: ${words}`);
      await pause(lookEveryMs);
    }
  };
}

/** The first warning and the first error, as apt and snap mark them. Failing that, the last `tail` lines. */
function gist(output: string, tail: number): string {
  const lines = output.split(/[\r\n]+/).map((line) => line.trim());
  const marked = [/^W: /, /^(E|error): /].flatMap((mark) => {
    const at = lines.findIndex((line) => mark.test(line));
    // snap gives the reason on the next line.
    return at < 0 ? [] : lines.slice(at, at + (lines[at]?.endsWith(":") ? 2 : 1));
  });
  const chosen = marked.length > 0 || tail === 0 ? marked : lines.filter(Boolean).slice(-tail);
  return cut(hideUrlPasswords(chosen.join(" | ")), 1000);
}
