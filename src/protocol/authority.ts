import * as z from "zod";
import { flag } from "./fields.ts";

export const authorityCalls = {
  "ca-status": z.strictObject({}),
  /** Changes nothing if a rotation is under way. */
  "rotate-ca": z.strictObject({}),
  /** With `force`, no earlier authority leads to the controller any more. */
  "finish-ca-rotation": z.strictObject({ force: flag }),
};

/**
 * `waiting`: connected, and about to be told. `away`: is told when it next connects. `locked-out`: trusts nothing that
 * leads to the controller, until someone repairs it.
 */
export type Lag = "waiting" | "away" | "locked-out";

export interface AuthorityStatus {
  /** Newest first. Times are in RFC 3339. */
  readonly authorities: readonly Readonly<{ fingerprint: string; stage: string; expires: string }>[];
  readonly "ca-cert": string;
  /** How many there are. */
  readonly machines: number;
  /** Those that trust anything other than `ca-cert`. */
  readonly "lagging-machines": readonly Readonly<{ model: string; machine: string; state: Lag }>[];
  /** Those who have not called from a client that has the newest authority. */
  readonly "lagging-users": readonly Readonly<{ user: string; state: Exclude<Lag, "waiting"> }>[];
  /** To run on a machine that is locked out, if any is. */
  readonly repair?: string;
}

export type AuthorityResults = Record<keyof typeof authorityCalls, AuthorityStatus>;
