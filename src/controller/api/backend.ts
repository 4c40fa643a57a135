import type { Server } from "node:https";
import type { Controller } from "../controller.ts";

/** One run of the controller's logic. A failed commit ends it, and another takes its place. */
export interface Serving {
  readonly controller: Controller;
  /** Fires when the run ends, with an `unavailable` error as its reason. */
  readonly ended: AbortSignal;
}

export interface StoredFiles {
  /** The file's path, if it is stored. */
  find(sha256: string): string | undefined | Promise<string | undefined>;
  /** Undefined unless it is stored. Keeps it from being swept before it can be deployed. */
  reserve(sha256: string): string | undefined;
  /** Resolves to its SHA-256 once the file has been checked and is on disk. Juju's clients name none beforehand. */
  store(expected: string | null, content: AsyncIterable<Uint8Array>): Promise<string>;
}

/** What the API serves. */
export interface Backend {
  /** Rejects with `unavailable` between two runs. */
  serving(): Promise<Serving>;
  readonly charms: StoredFiles;
  readonly resources: StoredFiles;
  readonly runtime: { find(sha256: string): string | undefined };
  /** Told of failures that are our own bugs. */
  bug(error: unknown): void;
  warn?(message: string): void;
  readonly heartbeatMs: number;
  /** Lets a standby put itself before all of a server's listeners. */
  cover?(server: Server): void;
  /** The addresses of every member. Undefined for a controller that cannot have several. */
  members?(): readonly string[] | undefined;
}
