/** What `bootstrap` makes of a pre-flight. */
import type { Check } from "../base/checks.ts";
import { GrigriError } from "../base/errors.ts";
import { count } from "../base/names.ts";

export function warningsOf(checks: readonly Check[]): string[] {
  return checks
    .filter(({ result }) => result === "warning")
    .map(
      ({ name, message, detail, hint }) =>
        `${name}: ${message}${detail ? `: ${detail}` : ""}${hint ? `; ${hint}` : ""}`,
    );
}

/** All the failures together. */
export function refusalOf(cloud: string, checks: readonly Check[]): GrigriError {
  const problems = checks
    .filter(({ result }) => result === "failed")
    .map(({ name, message, detail, hint }) => ({
      at: name,
      message: detail ? `${message}\n${detail}` : message,
      hint,
    }));
  const message = `cannot bootstrap on cloud "${cloud}": ${count(problems.length, "check")} failed, so nothing was made`;
  return new GrigriError("preflight-failed", message, { problems });
}
