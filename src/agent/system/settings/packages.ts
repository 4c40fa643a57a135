/** `enable-os-refresh-update` and `enable-os-upgrade`, once in a machine's life, and the lists of a new mirror. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, mkdirSync, openSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { formatDuration } from "../../../base/duration.ts";
import { describeError } from "../../../base/errors.ts";
import { hideUrlPasswords } from "../../../base/scrub.ts";
import type { MachineSettings } from "../../../protocol/machine-settings.ts";
import type { Note } from "../../ports.ts";
import { systemPath } from "../commands.ts";
import type { SettingsRecord } from "./record.ts";

/** A machine whose packets vanish on the way to its archive loses only this much. */
const firstAnswerMs = 10_000;
const refreshMs = 300_000;
const upgradeMs = 1_800_000;

export async function updatePackages(
  root: string,
  { refresh, upgrade, apt: { mirror } }: MachineSettings,
  record: SettingsRecord,
  note: Note,
): Promise<void> {
  const { updated = false, listsFrom = "" } = record.done;
  const isFreshImage = existsSync(join(root, "run/cloud-init/result.json"));
  const [refreshes, upgrades] = [refresh, upgrade].map((wanted) => !updated && (wanted ?? isFreshImage));
  if (!existsSync(join(root, "usr/bin/apt-get"))) {
    if (!updated && (refresh || upgrade)) note("WARNING", "the system's packages are not updated: it has no apt");
    return;
  }
  const refreshLists = async (): Promise<void> => {
    const options = ["-o", "Acquire::Retries=0", "-o", "APT::Update::Error-Mode=any"];
    await run(root, "apt-get", ["update", ...options], { longestMs: refreshMs, isHarmless: true });
    record.save({ listsFrom: mirror });
  };
  if (!refreshes && !upgrades) {
    if (!updated) record.save({ updated: true });
    // apt files its lists under their address, so with another mirror it has none.
    if (mirror !== listsFrom) await refreshLists();
    return;
  }
  try {
    note("INFO", `hooks wait for apt to ${upgrades ? "upgrade the system" : "refresh its lists"}`);
    if (refreshes || mirror !== listsFrom) await refreshLists();
    if (upgrades) await upgradeAll(root);
    note("INFO", "apt has finished");
  } catch (error) {
    note("WARNING", `going on with the image's own packages: ${describeError(error)}`);
  }
  record.save({ updated: true });
}

async function upgradeAll(root: string): Promise<void> {
  const how = { longestMs: upgradeMs, isHarmless: false };
  // A power cut may have stopped the last try. If dpkg is only busy, apt waits for it below.
  await run(root, "dpkg", ["--configure", "--pending", "--force-confold"], how).catch(() => undefined);
  const options = ["-o", "Dpkg::Options::=--force-confold", "-o", "DPkg::Lock::Timeout=600"];
  await run(root, "apt-get", ["upgrade", "--yes", ...options], how);
}

/** Only what `isHarmless` is killed when it is late. Output goes to a file: a pipe would break if the agent died. */
async function run(
  root: string,
  program: string,
  args: string[],
  how: { longestMs: number; isHarmless: boolean },
): Promise<void> {
  const log = join(root, "var/log/juju/apt.log");
  mkdirSync(dirname(log), { recursive: true });
  const output = openSync(log, "w", 0o600);
  // needrestart would restart the agent.
  const env = { PATH: systemPath, LANG: "C", DEBIAN_FRONTEND: "noninteractive", NEEDRESTART_SUSPEND: "1" };
  const child = spawn(join(root, "usr/bin", program), args, { env, stdio: ["ignore", output, output] });
  closeSync(output);
  const late = new AbortController();
  const timers = [
    setTimeout(() => late.abort(`it has not finished in ${formatDuration(how.longestMs)}`), how.longestMs),
    setTimeout(() => {
      const hasAnswered = !how.isHarmless || /^(Get|Hit):/m.test(readFileSync(log, "utf8"));
      if (!hasAnswered) late.abort(`no archive answered in ${formatDuration(firstAnswerMs)}`);
    }, firstAnswerMs),
  ];
  try {
    const [code] = await once(child, "exit", { signal: late.signal });
    if (code !== 0)
      throw new Error(/^E: (.{1,300})/m.exec(hideUrlPasswords(readFileSync(log, "utf8")))?.[1] ?? `see ${log}`);
  } catch (error) {
    if (how.isHarmless) child.kill();
    throw new Error(`${program} ${args[0]} failed: ${late.signal.reason ?? describeError(error)}`);
  } finally {
    for (const timer of timers) clearTimeout(timer);
  }
}
