import type { Mark } from "../../base/instances.ts";
import type { MemberKit } from "../../protocol/members.ts";

export interface Peer {
  /** Random, and never used again. */
  readonly id: string;
  readonly name: string;
  readonly addresses: readonly string[];
  readonly release: Readonly<{ version: string; id: string; serial?: number | undefined }>;
  /** Since it last reached the database. */
  readonly silentMs: number;
}

/** A member's instance. */
export type Berth = Readonly<{ mark: Mark; instanceId: string | null; addresses: readonly string[] }>;

/** The controllers that share one database, as the owner sees them. */
export interface Cluster {
  /** This member's id. */
  readonly self: string;
  /** Its URL, without the password. */
  readonly database: string;
  /** As last read, this one included. */
  peers(): readonly Peer[];
  /** Called when the members' addresses have changed. It replaces the listener of an earlier load. */
  onMove(listener: () => void): void;
  retire(id: string): Promise<void>;
  /** It holds the controller's keys. */
  kit(berth: Berth): MemberKit;
}

/** A member that has been silent for this long counts as lost. */
export const lostAfterMs = 10_000;
