/** The pre-flight of this host. It comes before the cloud has settings, since it decides them. */
import { accessSync, constants, existsSync, statfsSync } from "node:fs";
import { dirname } from "node:path";
import { type Check, check } from "../../base/checks.ts";
import { describeError } from "../../base/errors.ts";
import { hostBase } from "../../host/os-release.ts";
import { hasProgram, hostArchitecture, hostCapacity } from "./host.ts";
import type { Lack } from "./needs.ts";
import { type Probe, probeLocal } from "./probe.ts";

/** In MiB: about what the controller and one machine take. */
const leastMemory = 256;
const leastDisk = 256;

const processMode =
  "machines are plain processes with a folder each, so charms run as you, on your own files: " +
  "they cannot use apt or systemctl, and two units cannot listen on one port";

/** `dataFolder` is where the controller's own will be made, and need not exist. */
export async function checkLocal(dataFolder: string): Promise<{ probe: Probe; checks: Check[] }> {
  let nearest = dataFolder;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  const [probe, capacity] = await Promise.all([
    probeLocal(nearest, dataFolder),
    check("capacity", async () => checkRoom(nearest)),
  ]);
  const ok = (name: string, message: string): Check => ({ name, result: "ok", message });
  const outbound = warnings("network", probe.outbound);
  const mode =
    probe.isolation === "namespaces"
      ? [
          ok("isolation", "each machine gets namespaces of its own"),
          ...(outbound.length > 0 ? outbound : [ok("network", "machines get an outbound network")]),
        ]
      : [...processModeWarnings(probe.obstacles), ...outbound];
  return { probe, checks: [...mode, ok("image", describeImage(probe)), capacity, ...pathFaults(dataFolder, probe)] };
}

export function processModeWarnings(obstacles: readonly Lack[]): Check[] {
  const noPerl = { message: "no machine can start without Perl", hint: "install the perl package" };
  const lacks = [{ message: processMode }, ...obstacles, ...(hasProgram("perl", process.env.PATH) ? [] : [noPerl])];
  return warnings("isolation", lacks);
}

function warnings(name: string, lacks: readonly Lack[]): Check[] {
  return lacks.map((lack) => ({ name, result: "warning", ...lack }));
}

/** Node.js loads no module from a path with a backslash, and a process machine's tools are found through PATH. */
function pathFaults(dataFolder: string, { isolation }: Probe): Check[] {
  const [mark] = (isolation === "processes" ? /[\\:]/ : /\\/).exec(dataFolder) ?? [];
  const message = `programs cannot be run from ${dataFolder}, whose path has a "${mark}"`;
  return mark ? [{ name: "folder", result: "failed", message, hint: "set GRIGRI_DATA to another folder" }] : [];
}

function describeImage({ isolation, image }: Probe): string {
  if (isolation === "processes" || !image) return `this host's ${hostBase()}, on ${hostArchitecture()}`;
  return existsSync(image.path) ? image.path : `bootstrap will make one of ${hostBase()}, from this host's apt sources`;
}

function checkRoom(folder: string): string | Omit<Check, "name"> {
  try {
    accessSync(folder, constants.W_OK);
  } catch (error) {
    const hint = "set GRIGRI_DATA to a folder that you can write to";
    return { result: "failed", message: `cannot write to ${folder}`, detail: describeError(error), hint };
  }
  const { bavail, bsize } = statfsSync(folder);
  const disk = Math.floor((bavail * bsize) / 2 ** 20);
  const { freeMemory } = hostCapacity();
  const message = `${freeMemory} MiB of memory are free, and ${disk} MiB of disk in ${folder}`;
  if (disk < leastDisk) return { result: "warning", message, hint: "free some, or set GRIGRI_DATA to another disk" };
  return freeMemory < leastMemory ? { result: "warning", message, hint: "machines wait until more is free" } : message;
}
