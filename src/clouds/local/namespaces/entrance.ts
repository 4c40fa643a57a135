import { readFileSync } from "node:fs";
import type { ProcessId } from "../../../host/processes.ts";
import { freshEnvironment, systemPath } from "../host.ts";
import enterScript from "./enter.sh";

function capabilitiesOf(pid: number): bigint {
  return BigInt(`0x${/^CapBnd:\s*(\w+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0}`);
}

/** A visitor gives up what the machine has given up, such as setting the host's clock. */
export function entranceTo({ pid }: ProcessId, user: string | undefined): string[] {
  // Entering a user namespace gives every capability, whatever the visitor had.
  const all = [...Array(Number(readFileSync("/proc/sys/kernel/cap_last_cap", "utf8")) + 1).keys()];
  const kept = capabilitiesOf(pid);
  const dropped = all.filter((bit) => !((kept >> BigInt(bit)) & 1n)).map((bit) => `-cap_${bit}`);
  return [
    ...freshEnvironment({ PATH: systemPath }),
    ...["nsenter", "--all", `--target=${pid}`],
    ...(dropped.length > 0 ? ["setpriv", `--bounding-set=${dropped.join(",")}`] : []),
    ...["sh", "-c", enterScript, "sh", user ?? ""],
  ];
}
