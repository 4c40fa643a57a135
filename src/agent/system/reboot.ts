/** Reboots a machine, and never the host of a local one. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { localRebootFile } from "../../base/tasks.ts";
import type { AgentSeed } from "../../protocol/agent.ts";
import { isOnLocalCloud } from "../link.ts";
import { command } from "./commands.ts";
import type { Layout } from "./layout.ts";

/** Any one of these signs is enough, so that losing one cannot bring a host down. */
function sharesItsHost(layout: Layout, seed: AgentSeed): boolean {
  const startedByLocalCloud = process.env.GRIGRI_BOOT_ID !== undefined;
  return !layout.isWholeMachine || startedByLocalCloud || isOnLocalCloud(seed);
}

/** A local machine runs no program and sends no signal. It leaves a file, and its cloud restarts it from outside. */
export async function reboot(layout: Layout, seed: AgentSeed): Promise<void> {
  if (sharesItsHost(layout, seed)) writeFileSync(join(layout.root, localRebootFile), "");
  else await command("shutdown", "-r", "now");
}
