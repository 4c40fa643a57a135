import { asGrigriError, type Diagnosis } from "./errors.ts";

/** One finding of a pre-flight. What cannot be told is a `warning`. */
export interface Check extends Pick<Diagnosis, "detail" | "hint"> {
  /** As in `endpoint`, `tls`, `clock`, `credential`, `image`, `capacity` or `network`. */
  readonly name: string;
  readonly result: "ok" | "warning" | "failed";
  readonly message: string;
}

/** Runs one check, which resolves to what it found to be well, or to a finding. If it throws, it has failed. */
export async function check(name: string, look: () => Promise<string | Omit<Check, "name">>): Promise<Check> {
  try {
    const found = await look();
    return typeof found === "string" ? { name, result: "ok", message: found } : { name, ...found };
  } catch (error) {
    const { message, detail, hint } = asGrigriError(error);
    return { name, result: "failed", message, detail, hint };
  }
}

/** For a read whose failure says nothing about what was to be checked. */
export function cannotTell(error: unknown): Omit<Check, "name"> {
  const { message, detail, hint } = asGrigriError(error);
  return { result: "warning", message: `cannot tell: ${message}`, detail, hint };
}

export function anyFailed(checks: readonly Check[]): boolean {
  return checks.some(({ result }) => result === "failed");
}
