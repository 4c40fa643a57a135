import type { Reporter } from "../admin/reporter.ts";
import type { Connection } from "../client/connection.ts";
import type { ClientFiles } from "../client/files.ts";

/** What a controller's handle shares with its models'. */
export interface Context {
  readonly files: ClientFiles;
  readonly connection: Connection;
  readonly reporter: Reporter;
}

/** The library prints nothing: what nobody listens for is dropped. */
export function completeReporter(given: Partial<Reporter> = {}): Reporter {
  return {
    step: (text) => given.step?.(text),
    warn: (text) => given.warn?.(text),
    progress: (progress) => given.progress?.(progress),
    failure: (error) => given.failure?.(error),
  };
}
