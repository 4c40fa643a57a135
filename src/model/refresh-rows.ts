/** An application's latest refresh. See entities.ts for the conventions. */
import type { Config } from "../charm/definition.ts";
import type { ApplicationRow } from "./entities.ts";
import type { ResourceContent } from "./resource-rows.ts";
import { spec } from "./table.ts";

/** What an application had before a refresh. */
export type Release = Pick<ApplicationRow, "charm" | "origin" | "charmRevision" | "charmVersion" | "base" | "config"> &
  Readonly<{ resources: Readonly<Record<string, ResourceContent>> }>;

export type Pace = Readonly<{ batch: number /** For each batch to return to active. */; timeoutMs: number }>;

/** A staged refresh that has not finished. */
export type Rollout = Pace &
  Readonly<{
    /** A unit with a lower `charmVersion` keeps its charm until it is in `moving`. */
    version: number;
    moving: readonly string[];
    /** When those were let go, or a user last resumed. */
    startedAt: number;
    /** Units that a user has chosen to go on without. They take the charm when they can, and halt nothing. */
    excused: readonly string[];
    /** Why it has halted. Only a user clears this. */
    halt: string | null;
  }>;

export type RefreshRow = Readonly<{
  application: string;
  previous: Release;
  /** The configuration as the refresh left it, which tells its changes from a user's later ones. */
  config: Config;
  isRollback: boolean;
  rollout: Rollout | null;
}>;

export const refreshSpecs = {
  refreshes: spec<RefreshRow, "charm">((row) => row.application, { charm: (row) => [row.previous.charm] }),
};
