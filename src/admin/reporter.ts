import type { GrigriError } from "../base/errors.ts";
import type { Progress } from "../protocol/results.ts";

/** How an admin command tells its caller what it is doing. It prints nothing itself. */
export interface Reporter {
  step(text: string): void;
  warn(text: string): void;
  progress(progress: Progress): void;
  /** The very error that the command will reject with, told now because a long clean-up comes first. */
  failure?(error: GrigriError): void;
}
