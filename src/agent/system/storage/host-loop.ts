/**
 * Loop devices on a local machine, whose kernel is the host's. Each is set to detach at its last close, and is kept open
 * by a process of the machine. So however the machine ends, the kernel leaves none behind.
 */
import { spawn } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { text } from "node:stream/consumers";
import { endProcess, identify } from "../../../host/processes.ts";
import { pathsHeldBy, processIds, procFile } from "../proc.ts";
import keeperScript from "./keep-loop.pl";
import { refusal } from "./medium.ts";
import { programEnvironment, runProgram } from "./programs.ts";

const endMs = 10_000;

const titleOf = (file: string): string => `grigri-loop ${file}`;

export async function attachHostLoop(file: string, hostDevices: string, readOnly: boolean): Promise<string> {
  const args = ["-e", keeperScript, titleOf(file), file, hostDevices, readOnly ? "1" : "0"];
  const keeper = spawn("perl", args, {
    cwd: "/",
    env: programEnvironment,
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  let trouble = "";
  keeper.on("error", (error) => {
    trouble = error.message;
  });
  keeper.unref();
  // It closes both once the device is ready.
  const [device, complaint] = await Promise.all([text(keeper.stdout), text(keeper.stderr)]);
  if (device === "") throw refusal(`cannot set up a loop device: ${complaint.trim() || trouble}`);
  return device;
}

const keepersOf = (file: string): number[] =>
  processIds().filter((pid) => procFile(pid, "cmdline").startsWith(titleOf(file)));

export function keeperOf(file: string): number | undefined {
  return keepersOf(file)[0];
}

/** A keeper that is killed leaves its node in /dev, though the host may give that number to another. */
export async function hideIfUnkept(device: string): Promise<void> {
  if (!existsSync(device) || keepersOf("").some((pid) => pathsHeldBy(pid).includes(device))) return;
  await runProgram(["umount", "--no-mtab", "--lazy", device]);
  rmSync(device);
}

export async function detachHostLoop(file: string): Promise<void> {
  const pid = keeperOf(file);
  const keeper = pid === undefined ? undefined : identify(pid);
  if (keeper && !(await endProcess(keeper, "SIGTERM", endMs))) {
    throw refusal(`process ${pid}, which keeps its loop device, does not end`);
  }
}
