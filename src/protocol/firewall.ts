/** What `firewall` and `firewall --history` print. Times are wall time in ms. */

export interface FirewallReport {
  /** The model's `firewall-mode`, or `unsupported` on a cloud that filters nothing. */
  readonly mode: "instance" | "global" | "none" | "unsupported";
  /** Of the read that this compares with. Null if there is none, and then `error` may say why. */
  readonly checkedAt: number | null;
  readonly error?: string | undefined;
  readonly groups: readonly GroupReport[];
  /** Only those that differ from what is wanted. The groups are named, or if they are not ours, given by id. */
  readonly ports: readonly Readonly<{ machine: string; missing: readonly string[]; foreign: readonly string[] }>[];
}

export interface GroupReport {
  /** `baseline`, `global`, or `app-` and an application's name. */
  readonly purpose: string;
  /** Null while it does not exist. */
  readonly name: string | null;
  readonly id: string | null;
  /** Why it is not as wanted yet. */
  readonly waiting?: string | undefined;
  /** `unwanted` is ours and about to go. `foreign` is someone else's, and stays. */
  readonly rules: readonly Readonly<{ rule: string; state: "ok" | "missing" | "unwanted" | "foreign" | "unknown" }>[];
}

/** Each list is oldest first. Ids give the order across the two. */
export interface FirewallHistory {
  /** Made by grigri. `requestId` is the cloud's, or null if its answer never came. */
  readonly changes: readonly Readonly<{
    id: number;
    since: number;
    change: string;
    reason: string;
    requestId: string | null;
  }>[];
  /** Of what went missing, and that grigri did not remove. `since` is when it was found. */
  readonly repairs: readonly Readonly<{
    id: number;
    since: number;
    loss: string;
    missing: readonly string[];
    lastSeen: number;
    /** The applications trusted with the cloud's credential, with the hooks that they ran in between. */
    suspects: readonly Readonly<{
      model: string;
      application: string;
      hooks: readonly Readonly<{ unit: string; hook: string; since: number }>[];
    }>[];
    /** Null while the repair is under way. */
    outcome: Readonly<{ since: number; text: string }> | null;
  }>[];
}
