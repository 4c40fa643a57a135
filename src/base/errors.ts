/** Stable: programs may match on these. */
export const errorCodes = [
  "invalid",
  "usage",
  "not-found",
  "already-exists",
  "conflict",
  "unsupported",
  "too-large",
  "unauthorized",
  "forbidden",
  "disabled",
  "consent-required",
  "cancelled",
  "unreachable",
  "unavailable",
  "timeout",
  "hook-failed",
  "newer-format",
  "storage-failed",
  "preflight-failed",
  "bootstrap-failed",
  "cloud-refused",
  "cloud-failed",
  "not-ours",
  "has-storage",
  "leftovers",
  "internal",
] as const;
export type ErrorCode = (typeof errorCodes)[number];

/** One of several faults reported together. `at` is `file:line:column`, or as much of that as is known. */
export interface Problem {
  readonly at?: string | undefined;
  readonly message: string;
  readonly hint?: string | undefined;
}

export interface Diagnosis {
  /** The other side's own words, unedited. */
  readonly detail?: string | undefined;
  /** The likely cause and what to do next. */
  readonly hint?: string | undefined;
  readonly problems?: readonly Problem[] | undefined;
}

export interface ErrorJson extends Diagnosis {
  readonly code: ErrorCode;
  readonly message: string;
}

/** The one error type. Its message says what could not be done, in lower case and without a full stop. */
export class GrigriError extends Error {
  readonly code: ErrorCode;
  readonly detail: string | undefined;
  readonly hint: string | undefined;
  readonly problems: readonly Problem[] | undefined;

  constructor(code: ErrorCode, message: string, options: Diagnosis & { cause?: unknown } = {}) {
    super(message, "cause" in options ? { cause: options.cause } : undefined);
    this.name = "GrigriError";
    this.code = code;
    this.detail = options.detail;
    this.hint = options.hint;
    this.problems = options.problems;
  }

  toJSON(): ErrorJson {
    return { code: this.code, message: this.message, detail: this.detail, hint: this.hint, problems: this.problems };
  }

  static fromJSON({ code, message, ...diagnosis }: ErrorJson): GrigriError {
    return new GrigriError(code, message, diagnosis);
  }
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is GrigriError {
  return error instanceof GrigriError && codes.includes(error.code);
}

/** One line for a log or a status: the message and the other side's words. */
export function describeError(error: unknown): string {
  if (error instanceof GrigriError && error.detail) return `${error.message}: ${error.detail}`;
  return error instanceof Error ? error.message : String(error);
}

/** Anything that is not already a diagnosis is a bug of ours. */
export function asGrigriError(error: unknown): GrigriError {
  if (error instanceof GrigriError) return error;
  return new GrigriError("internal", `unexpected failure: ${describeError(error)}`, {
    cause: error,
    hint: "this is a bug in grigri; please report it, with the command that you ran",
  });
}
