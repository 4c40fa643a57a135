import { GrigriError } from "./errors.ts";

/**
 * How full the controller's disk is. At `low` it takes no additions, at `scarce` it also starts no hook that a removal
 * does not need, and at `none` it can save nothing.
 */
export type Shortage = "low" | "scarce" | "none";

export const makeRoomHint = "free some space on it, or enlarge it; the controller then goes on by itself";

export function diskFull(doing: string, shortage: Shortage): GrigriError {
  const meanwhile = shortage === "none" ? "status still works" : "status and removals still work";
  return new GrigriError("storage-failed", `cannot ${doing}: the controller's disk is full`, {
    hint: `nothing was changed, and ${meanwhile}; ${makeRoomHint}`,
  });
}
