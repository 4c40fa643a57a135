/** What the services say when they refuse. Each has a shape of its own, and may quote the request. */

import { GrigriError } from "../../base/errors.ts";
import { scrub } from "../../base/scrub.ts";
import type { HttpReply } from "../transport.ts";
import { oneLine, parseObject } from "../words.ts";

export interface Fault {
  /** As in `itemNotFound` or `OverQuota`. Empty unless the reply is one of OpenStack's own. */
  readonly type: string;
  readonly words: string;
}

export function readFault({ status, text, requestId }: HttpReply, secrets: readonly string[]): Fault {
  const [key = "", inner] = Object.entries(parseObject(text) ?? {})[0] ?? [];
  const { type, message } = (inner ?? {}) as { type?: unknown; message?: unknown };
  const kind = type ?? key;
  const isOwn = typeof message === "string";
  const said = oneLine(isOwn ? scrub(message, secrets) : scrub(text, secrets).replaceAll(/<[^<>]*>/g, " "));
  return {
    type: isOwn && typeof kind === "string" ? kind : "",
    words: `${said} (HTTP ${status}${requestId && `, ${requestId}`})`.trim(),
  };
}

/** A service answered a request with an error. */
export class Rejection extends GrigriError {
  readonly status: number;
  readonly type: string;

  constructor(doing: string, status: number, { type, words }: Fault) {
    const code = status === 401 ? "unauthorized" : status < 500 && status !== 408 ? "cloud-refused" : "cloud-failed";
    super(code, `cannot ${doing}`, { detail: words, hint: hintFor(status, words) });
    this.status = status;
    this.type = type;
  }

  /** A 404 from a proxy, or for a path that the service does not have, says nothing about the resource. */
  get meansGone(): boolean {
    return this.status === 404 && /NotFound$/.test(this.type) && this.type !== "HTTPNotFound";
  }
}

export const needsDisk =
  "servers boot from their flavor's disk: ask for one that has a disk, with the constraint root-disk";

function hintFor(status: number, words: string): string | undefined {
  if (status >= 500) return "if it goes on, give the request's id to the cloud's operator";
  if (/flavors with zero disk/.test(words)) return needsDisk;
  if (status === 401 || status === 403) return "check that the credential has the member role in its project";
  if (status === 429 || /rate-limited/.test(words)) return "the cloud limits the rate of requests: try again later";
  return status < 400 ? "the service has moved: check the cloud's endpoint and its catalog" : undefined;
}

/** For `catch`: a resource that the service itself says is not there becomes undefined. */
export function unlessGone(error: unknown): undefined {
  if (error instanceof Rejection && error.meansGone) return undefined;
  throw error;
}
