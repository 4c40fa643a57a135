import { setTimeout as pause } from "node:timers/promises";
import { hasCode } from "../base/errors.ts";
import type { MemberStatus } from "../protocol/members.ts";
import type { Progress } from "../protocol/results.ts";
import type { Connection } from "./connection.ts";

const pollMs = 300;

/** None for a controller on SQLite, or of a release that had no members. */
export function membersOf(connection: Connection): Promise<readonly MemberStatus[]> {
  return connection.call("members", {}).catch((error) => (hasCode(error, "unsupported") ? [] : Promise.reject(error)));
}

export interface Awaited {
  ask(): Promise<readonly MemberStatus[]>;
  /** Why a member is still awaited, if it is. */
  pending(member: MemberStatus): string | undefined;
  progress(progress: Progress): void;
  /** There are at least this many. */
  readonly count?: number;
  /** By `performance.now()`. */
  readonly deadline: number;
}

/** Resolves to the members once none is awaited, one is stuck, or time is up. Sits out a failover. */
export async function awaitMembers({
  ask,
  pending,
  progress,
  count = 0,
  deadline,
}: Awaited): Promise<readonly MemberStatus[]> {
  for (; ; await pause(pollMs)) {
    const isLate = performance.now() >= deadline;
    const members = await ask().catch((error) => {
      if (isLate || !hasCode(error, "unreachable", "unavailable")) throw error;
    });
    if (!members) continue;
    const unmet = members.flatMap((member) => {
      const reason = pending(member);
      return reason ? { subject: `member ${member.name}`, reason } : [];
    });
    progress({ unmet, total: unmet.length });
    if ((unmet.length === 0 && members.length >= count) || isLate || members.some(({ stuck }) => stuck)) return members;
  }
}
