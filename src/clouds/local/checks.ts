/** The pre-flight of this host. It comes before the cloud has settings, since it decides them. */
import { accessSync, constants, existsSync, statfsSync } from "node:fs";
import { dirname } from "node:path";
import { type Check, check } from "../../base/checks.ts";
import { describeError } from "../../base/errors.ts";
import { hostBase } from "../../host/os-release.ts";
import { hostArchitecture, hostCapacity } from "./host.ts";
import { type Probe, probeLocal } from "./probe.ts";

/** In MiB: about what the controller and one machine take. */
const leastMemory = 256;
const leastDisk = 256;

/** `folder` is where the controller's own will be made, and need not exist. */
export async function checkLocal(folder: string): Promise<{ isolation: Probe["isolation"]; checks: Check[] }> {
  let nearest = folder;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  const [{ isolation, notes }, capacity] = await Promise.all([
    probeLocal(nearest),
    check("capacity", async () => checkRoom(nearest)),
  ]);
  const warnings = (name: string): Check[] => notes.map((message) => ({ name, result: "warning", message }));
  const isolated: Check[] = [
    { name: "isolation", result: "ok", message: "each machine gets namespaces of its own" },
    ...(notes.length > 0
      ? warnings("network")
      : [{ name: "network", result: "ok", message: "machines get an outbound network" } as const]),
  ];
  const image: Check = { name: "image", result: "ok", message: `this host's ${hostBase()}, on ${hostArchitecture()}` };
  return { isolation, checks: [...(isolation === "namespaces" ? isolated : warnings("isolation")), image, capacity] };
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
