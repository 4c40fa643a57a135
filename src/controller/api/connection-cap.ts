/** How many connections a daemon takes. Without a cap they could use up the open files that its own work needs. */
import { readIfPresent } from "../../host/files.ts";

const mostConnections = 100_000;
/** For the databases, uploads and calls to clouds. */
const filesKept = 500;

export function connectionCap(processLimits = readIfPresent("/proc/self/limits") ?? ""): number {
  const files = Number(/^Max open files +(\d+)/m.exec(processLimits)?.[1] ?? Number.POSITIVE_INFINITY);
  return Math.min(mostConnections, Math.max(files - filesKept, Math.floor(files / 2)));
}
