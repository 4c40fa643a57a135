import * as z from "zod";

export const upgradeCalls = {
  /**
   * Tries the release on a copy of the database and, unless it is a dry run, begins the move to it, which
   * `upgrade-status` follows. If the controller runs it already, the agents that went back try again.
   */
  "upgrade-controller": z.object({
    version: z.string().regex(/^\d{1,6}\.\d{1,6}\.\d{1,6}$/),
    program: z.object({ controller: z.string(), agent: z.string() }),
    dryRun: z.boolean().default(false),
  }),
  "upgrade-status": z.object({}),
};

/** `id` is a hash of the programs, which tells two builds of one version apart. */
export type Release = Readonly<{ version: string; id: string }>;

export interface UpgradePlan {
  readonly from: Release;
  readonly to: Release;
  /** How many the copy needed. */
  readonly migrations: number;
}

export interface UpgradeState {
  readonly release: Release;
  /** It is trying another release, or about to hand over to it. */
  readonly upgrading: boolean;
  /** Why the last upgrade was undone, if it was. */
  readonly failure?: string | undefined;
}

export interface LaggingAgent {
  readonly model: string;
  readonly machine: string;
  readonly version: string;
  readonly state: "waiting" | "away" | "failed";
  readonly reason?: string | undefined;
}

export interface UpgradeResults {
  "upgrade-controller": UpgradePlan;
  "upgrade-status": UpgradeState & { readonly agents: number; readonly lagging: readonly LaggingAgent[] };
}
