/** The rows of a model's firewall. See entities.ts for the conventions. */
import type { GroupMark } from "../base/firewall.ts";

/** One line of the ledger: a security group that was, or may have been, made. */
export type GroupRow = Readonly<{
  /** Its purpose. A spare, which is only waiting to be deleted, goes by its own name instead. */
  name: string;
  mark: GroupMark;
  groupId: string | null;
  /** It has had all its rules at some time, so machines may depend on it. */
  complete: boolean;
  /** The ids under which each wanted rule was seen. One of ours is taken out before it is deleted. */
  rules: Readonly<Record<string, readonly string[]>>;
  /** When `rules` was written. */
  since: number;
}>;

/** A change that grigri made to the firewall. */
export type FirewallChangeRow = Readonly<{
  id: number;
  since: number;
  change: string;
  reason: string;
  /** Null until the cloud has answered, and for good if it never did. */
  requestId: string | null;
}>;

export type Suspect = Readonly<{
  model: string;
  application: string;
  hooks: readonly Readonly<{ unit: string; hook: string; since: number }>[];
}>;

/** Something that went missing from the firewall, and that grigri did not remove. */
export type RepairRow = Readonly<{
  id: number;
  /** A group's purpose, or `machine` and an id. */
  subject: string;
  /** As in `3 rules vanished from group grigri-1a2b3c-baseline-9f8e7d`. */
  loss: string;
  missing: readonly string[];
  lastSeen: number;
  /** When it was found. */
  since: number;
  /** The trusted applications that held the cloud's credential, with the hooks that they ran in between. */
  suspects: readonly Suspect[];
  /** Null while the repair is under way. */
  outcome: Readonly<{ since: number; text: string }> | null;
}>;

/** A hook that ran with the cloud's credential in reach. */
export type TrustedRunRow = Readonly<{ id: number; unit: string; hook: string; since: number; until: number | null }>;
