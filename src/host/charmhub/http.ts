/** Requests to the store, tried again while their failure may pass. */
import type { IncomingMessage } from "node:http";
import { setTimeout as pause } from "node:timers/promises";
import type * as z from "zod";
import { describeError, GrigriError } from "../../base/errors.ts";
import { scrub } from "../../base/scrub.ts";
import { traced } from "../debug.ts";
import { errnoOf } from "../files.ts";
import { askUrl } from "../http-get.ts";
import { retryAfterMs } from "../retry-after.ts";
import { faultsReply } from "./shapes.ts";
import type { StoreLink } from "./store.ts";

const mostTries = 4;
const longestPauseMs = 30_000;
const mostReplyBytes = 32 * 2 ** 20;
/** The codes of OpenSSL and Node for a certificate that does not check out, which no second try will mend. */
const untrusted = /CERT|^UNABLE_TO_VERIFY_LEAF_SIGNATURE$/;

export type Reader<T> = (status: number, body: AsyncIterable<Buffer>) => Promise<T>;

class Busy extends Error {
  readonly askedMs: number;

  constructor({ statusCode, headers }: IncomingMessage) {
    super(`HTTP ${statusCode}`);
    this.askedMs = retryAfterMs(headers) ?? 0;
  }
}

async function tryOnce<T>(store: StoreLink, url: string, json: unknown, read: Reader<T>): Promise<T> {
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(new Error(`nothing came for ${store.silenceMs / 1000}s`)), store.silenceMs);
  async function* watched(body: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    try {
      for await (const chunk of body) {
        timer.refresh();
        yield chunk;
      }
    } catch (cause) {
      throw new Error("the connection broke off", { cause });
    }
  }
  try {
    // A download's query may hold a token.
    const shown = `${json ? "POST" : "GET"} ${url.split("?")[0]}`;
    const reply = await traced(
      shown,
      askUrl(url, stop.signal, { json, proxies: store.proxies }),
      (it) => it.statusCode,
    );
    const status = reply.statusCode ?? 0;
    if (status >= 500 || status === 408 || status === 429) throw new Busy(reply);
    return await read(status, watched(reply));
  } catch (error) {
    throw stop.signal.reason ?? error;
  } finally {
    clearTimeout(timer);
    stop.abort();
  }
}

/** A GrigriError from `read` is final, and anything else is tried again. `what` is as in "download x". */
export async function request<T>(
  store: StoreLink,
  what: string,
  url: string,
  json: unknown,
  read: Reader<T>,
): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await tryOnce(store, url, json, read);
    } catch (cause) {
      if (cause instanceof GrigriError) throw cause;
      // Node reports the failures of a host's several addresses together, under no message.
      const detail = scrub(describeError(cause instanceof AggregateError ? cause.errors[0] : cause));
      if (untrusted.test(errnoOf(cause) ?? "")) {
        throw new GrigriError(
          "unavailable",
          `cannot ${what}: the certificate at ${new URL(url).origin} is not trusted`,
          {
            cause,
            detail,
            hint: "for a private store, or a proxy that reads HTTPS, set NODE_EXTRA_CA_CERTS to its authority's PEM file",
          },
        );
      }
      if (tries === mostTries) {
        throw new GrigriError("unavailable", `cannot ${what}: ${mostTries} tries at ${new URL(url).origin} failed`, {
          cause,
          detail,
          hint: "check the network, https_proxy and charmhub-url, or try again later",
        });
      }
      store.progress?.retrying(`Cannot ${what} (${detail}); trying again`);
      const ownMs = store.pauseMs * 2 ** (tries - 1) * (1 + Math.random() / 2);
      await pause(Math.min(Math.max(ownMs, cause instanceof Busy ? cause.askedMs : 0), longestPauseMs));
    }
  }
}

/** One call of the API, under `/v2/charms/`. With `json` it is a POST. */
export function call<T>(store: StoreLink, what: string, path: string, shape: z.ZodType<T>, json?: unknown): Promise<T> {
  const strange = (detail: string): GrigriError =>
    new GrigriError("unavailable", `cannot ${what}: ${scrub(store.url)} does not answer as a charm store`, {
      detail,
      hint: "check charmhub-url, and any proxy",
    });
  return request(store, what, `${store.url}/v2/charms/${path}`, json, async (status, body) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of body) {
      bytes += chunk.length;
      if (bytes > mostReplyBytes) throw strange(`its reply is larger than ${mostReplyBytes / 2 ** 20} MiB`);
      chunks.push(chunk);
    }
    let value: unknown;
    try {
      value = JSON.parse(Buffer.concat(chunks).toString());
    } catch {
      throw strange(`HTTP ${status}, and not JSON`);
    }
    const faults = faultsReply.safeParse(value).data?.["error-list"] ?? [];
    if (faults.length > 0) {
      throw new GrigriError(status === 404 ? "not-found" : "invalid", `cannot ${what}: the store refused`, {
        detail: faults.map(({ message, code }) => message || code).join("; "),
      });
    }
    if (status !== 200) throw strange(`HTTP ${status}`);
    const parsed = shape.safeParse(value);
    if (parsed.success) return parsed.data;
    throw strange(parsed.error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`)[0] ?? "");
  });
}
