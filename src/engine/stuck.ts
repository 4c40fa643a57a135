import type { Clock } from "../base/ports.ts";
import type { Reason } from "../plan/explain.ts";

/** Long enough to ride out a cloud's restart. */
const patienceMs = 20_000;

/** Shown the reasons for a wait from time to time, says when nothing but trouble has been left for a while. */
export function stuckWatch(clock: Clock): (causes: readonly Reason[]) => boolean {
  let hopefulAt = clock.steady();
  return (causes) => {
    if (causes.length === 0 || causes.some(({ trouble }) => trouble !== "stuck")) hopefulAt = clock.steady();
    return clock.steady() - hopefulAt >= patienceMs;
  };
}
