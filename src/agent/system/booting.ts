import { existsSync } from "node:fs";
import { join } from "node:path";
import { command } from "./commands.ts";

/** Reads cloud-init's own state files, since `cloud-init status` would start Python at each look. */
export async function bootingFor(root: string): Promise<string | undefined> {
  const has = (path: string): boolean => existsSync(join(root, path));
  const isEnabled = has("run/cloud-init/enabled") || has("run/cloud-init/status.json");
  // Its last stage writes the result, whether that is success or failure.
  if (isEnabled && !has("run/cloud-init/result.json")) return "cloud-init";
  if (!has("usr/bin/snap")) return undefined;
  // That unit's job lasts from the start of the boot until the seeding is over.
  const jobs = await command("systemctl", "list-jobs", "--no-legend", "snapd.seeded.service").catch(() => "");
  return jobs.includes("snapd.seeded") ? "snap seeding" : undefined;
}
