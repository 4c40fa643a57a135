/** Our errors, with the codes by which Juju's clients know them. */
import { asGrigriError, type ErrorCode, GrigriError } from "../../base/errors.ts";

export interface WireError {
  readonly message: string;
  readonly code: string;
  readonly info: Readonly<Record<string, unknown>>;
}

const codes: Partial<Record<ErrorCode, string>> = {
  invalid: "not valid",
  usage: "not valid",
  "not-found": "not found",
  "already-exists": "already exists",
  unsupported: "not supported",
  "too-large": "quota limit exceeded",
  unauthorized: "unauthorized access",
  forbidden: "unauthorized access",
  disabled: "operation is blocked",
  unavailable: "try again",
  "has-storage": "model has persistent storage",
};

/** One for which Juju has a code that none of ours leads to. */
export class JujuError extends GrigriError {
  readonly jujuCode: string;

  constructor(code: ErrorCode, jujuCode: string, message: string) {
    super(code, message);
    this.jujuCode = jujuCode;
  }
}

export function notImplemented(message: string): JujuError {
  return new JujuError("unsupported", "not implemented", message);
}

/** For a parameter that would otherwise be accepted and do nothing. */
export function refuse(what: string, hint?: string): never {
  throw new GrigriError("unsupported", `${what} not supported`, { hint });
}

const consentHint = 'if you trust it, add "allow-unisolated": true to the config of the deploy';

/** Clients show only the message, so the whole diagnosis goes there. They match a failed login's word for word. */
export function wireError(thrown: unknown, bug: (error: unknown) => void): WireError {
  const error = asGrigriError(thrown);
  if (error.code === "internal") bug(error.cause ?? error);
  const problems = (error.problems ?? []).map(({ at, message }) => (at ? `${at}: ${message}` : message));
  const hint = error.code === "consent-required" ? consentHint : error.code !== "unauthorized" && error.hint;
  const message = [error.message, error.detail, problems.join("; ")].filter(Boolean).join(": ");
  return {
    message: hint ? `${message} (${hint})` : message,
    code: error instanceof JujuError ? error.jujuCode : (codes[error.code] ?? ""),
    info: { "grigri-code": error.code },
  };
}
