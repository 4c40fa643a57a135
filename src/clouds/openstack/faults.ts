/** What the services say when they refuse. Each has a shape of its own, and may quote the request. */
import { asGrigriError, type ErrorCode, GrigriError } from "../../base/errors.ts";
import { scrub } from "../../base/scrub.ts";
import type { HttpReply } from "./http.ts";

export interface Fault {
  /** As in `itemNotFound` or `OverQuota`. Empty unless the reply is one of OpenStack's own. */
  readonly type: string;
  readonly words: string;
}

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

export function readFault({ status, text, requestId }: HttpReply, secrets: readonly string[]): Fault {
  const [key = "", inner] = Object.entries(parseObject(text) ?? {})[0] ?? [];
  const { type, message } = (inner ?? {}) as { type?: unknown; message?: unknown };
  const isOwn = typeof message === "string";
  const said = oneLine(isOwn ? scrub(message, secrets) : scrub(text, secrets).replaceAll(/<[^<>]*>/g, " "));
  return {
    type: isOwn ? `${type ?? key}` : "",
    words: `${said} (HTTP ${status}${requestId && `, ${requestId}`})`.trim(),
  };
}

/** A service answered a request with an error. */
export class Rejection extends GrigriError {
  readonly status: number;
  readonly type: string;

  constructor(doing: string, status: number, { type, words }: Fault) {
    const code = status === 401 ? "unauthorized" : status < 500 && status !== 408 ? "cloud-refused" : "cloud-failed";
    super(code, `cannot ${doing}`, { detail: words, hint: hintFor(status) });
    this.status = status;
    this.type = type;
  }

  /** A 404 from a proxy, or for a path that the service does not have, says nothing about the resource. */
  get meansGone(): boolean {
    return this.status === 404 && /NotFound$/.test(this.type) && this.type !== "HTTPNotFound";
  }
}

function hintFor(status: number): string | undefined {
  if (status >= 500) return "if it goes on, give the request's id to the cloud's operator";
  if (status === 401 || status === 403) return "check that the credential has the member role in its project";
  if (status === 429) return "the cloud limits the rate of requests: try again later";
  return status < 400 ? "the service has moved: check the cloud's endpoint and its catalog" : undefined;
}

/** For `catch`: a resource that the service itself says is not there becomes undefined. */
export function unlessGone(error: unknown): undefined {
  if (error instanceof Rejection && error.meansGone) return undefined;
  throw error;
}

/** The same diagnosis under another code, for a step whose outcome is not that of the whole call. */
export function recode(code: ErrorCode, cause: unknown, prefix = ""): GrigriError {
  const { message, detail, hint } = asGrigriError(cause);
  return new GrigriError(code, `${prefix}${message}`, { cause, detail, hint });
}

export function notOurs(what: string, why: string): GrigriError {
  return new GrigriError("not-ours", `${what} was left alone: ${why}`);
}
