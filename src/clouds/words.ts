/** What the HTTP clouds share in reading and passing on a refusal. */
import { asGrigriError, type ErrorCode, GrigriError } from "../base/errors.ts";

const longestWords = 600;

/** Undefined if it is not an object. The parser's own message would quote the text. */
export function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    const value = JSON.parse(text);
    return typeof value === "object" && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

export function oneLine(text: string): string {
  const line = text.replaceAll(/[\s\p{Cc}]+/gu, " ").trim();
  return line.length > longestWords ? `${line.slice(0, longestWords)}...` : line;
}

/** One part of a URL's path. JSON can hold half of a surrogate pair, which `encodeURIComponent` throws on. */
export function segment(value: string | number): string {
  return encodeURIComponent(`${value}`.replaceAll(/\p{Cs}/gu, "\ufffd"));
}

/** The same diagnosis under another code, for a step whose outcome is not that of the whole call. */
export function recode(code: ErrorCode, cause: unknown, prefix = ""): GrigriError {
  const { message, detail, hint } = asGrigriError(cause);
  return new GrigriError(code, `${prefix}${message}`, { cause, detail, hint });
}

export function notOurs(what: string, why: string): GrigriError {
  return new GrigriError("not-ours", `${what} was left alone: ${why}`);
}
