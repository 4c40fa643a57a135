/** All that the controller's logic needs from the outside. The daemon supplies real ones, the simulator its own. */
import type { LogEntry, LogLevel } from "../base/log.ts";
import type { Clock, Random } from "../base/ports.ts";
import type { CharmDefinition } from "../charm/definition.ts";
import type { Cloud } from "../clouds/cloud.ts";
import type { Journal } from "../engine/journal.ts";
import type { CloudRow } from "../model/entities.ts";

/** Charm archives, by their SHA-256. */
export interface CharmLibrary {
  /** Rejects with `not-found` if it was not uploaded. */
  definition(sha256: string): Promise<CharmDefinition>;
}

export interface LogQuery {
  readonly model: string;
  /** Start this many matching entries from the end, or with null, at the beginning. */
  readonly backlog: number | null;
  readonly follow: boolean;
  readonly level?: LogLevel | undefined;
}

/** Bounded, and kept apart from the model: losing logs never loses state. */
export interface LogBook {
  /** Never throws. */
  append(model: string, entries: readonly LogEntry[]): void;
  /** Batches in order, without gaps or repeats, until the log ends or, when following, until the signal fires. */
  read(query: LogQuery, signal: AbortSignal): AsyncIterable<readonly LogEntry[]>;
  forget(model: string): void;
}

export interface ControllerPorts {
  readonly clock: Clock;
  readonly random: Random;
  readonly journal: Journal;
  readonly charms: CharmLibrary;
  readonly logs: LogBook;
  openCloud(cloud: Pick<CloudRow, "name" | "type" | "settings" | "credential">): Cloud;
  /** Where clients reach the API, as `host:port`. */
  addresses(): readonly string[];
  /** A commit failed, so memory may be ahead of the disk. This controller has stopped; start another from the disk. */
  failed(error: unknown): void;
}

/** What bootstrap decides, and a controller needs to make its first rows. */
export interface ControllerSeed {
  readonly uuid: string;
  readonly name: string;
  readonly caCert: string;
  /** The SHA-256, in hex, of the admin's password, which is long and random. */
  readonly adminPasswordSha256: string;
  readonly cloud: { readonly name: string; readonly type: string; readonly settings: Readonly<Record<string, string>> };
  /** Settings of the `controller` model, as text. */
  readonly config: Readonly<Record<string, string>>;
}

export interface Caller {
  readonly user: string;
}
