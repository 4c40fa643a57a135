/** How a client gets into a machine. */
import type { Mark } from "../base/instances.ts";
import type { Strings } from "../base/records.ts";

/** A machine that is reached through its sshd. */
export interface SshHost {
  readonly machine: string;
  /** The account that has the model's keys. */
  readonly user: string;
  /** As its agent reported them. */
  readonly hostKeys: readonly string[];
  /** The best first. */
  readonly addresses: readonly string[];
  /** For a host that a user added: how they logged in to it. */
  readonly destination?: string | undefined;
  /** The model whose keys it admits, and their data. */
  readonly model: string;
  readonly admitted: readonly string[];
  readonly via?: SshHost | undefined;
}

export type SshRoute =
  | Readonly<{ kind: "ssh"; host: SshHost }>
  /** `settings` are the local cloud's. */
  | Readonly<{ kind: "local"; machine: string; settings: Strings; mark: Mark }>
  /** The machine, which may be one on the way, has no agent yet. */
  | Readonly<{ kind: "pending"; machine: string }>;
