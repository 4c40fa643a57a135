import type { Diagnosis } from "./errors.ts";

/** One finding of a pre-flight. What cannot be told is a `warning`. */
export interface Check extends Pick<Diagnosis, "detail" | "hint"> {
  /** As in `endpoint`, `tls`, `clock`, `credential`, `image`, `capacity` or `network`. */
  readonly name: string;
  readonly result: "ok" | "warning" | "failed";
  readonly message: string;
}
