/** Each unit's copies of its resources, at Juju's paths. */
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { hasCode } from "../../base/errors.ts";
import { backOff } from "../../base/ports.ts";
import type { ResourceFile } from "../../protocol/resources.ts";
import { type Download, ensureFile } from "./archives.ts";
import type { Layout } from "./layout.ts";

/** Like any tool that needs the controller, it waits while that is away. */
export async function fetchResource(
  layout: Layout,
  unit: string,
  file: ResourceFile,
  download: Download,
): Promise<string> {
  const path = join(layout.unit(unit), "resources", file.name, file.filename);
  for (let failures = 1; ; failures++) {
    try {
      await ensureFile("resource", path, file.sha256, download);
      return path;
    } catch (error) {
      if (!hasCode(error, "unreachable", "unavailable")) throw error;
      await pause(backOff(failures, { firstMs: 200, capMs: 5000 }, Math.random()), undefined, download);
    }
  }
}
