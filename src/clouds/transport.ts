/**
 * HTTP exchanges with OpenStack or MAAS. Each has its own connection, so that none can fail by finding an old one closed.
 * Redirects are never followed, since the credential would go with them.
 */
import { once } from "node:events";
import { type Agent, type IncomingHttpHeaders, type IncomingMessage, request } from "node:http";
import { setTimeout as pause } from "node:timers/promises";
import { formatDuration } from "../base/duration.ts";
import { describeError, GrigriError } from "../base/errors.ts";
import type { Strings } from "../base/records.ts";
import { errnoOf } from "../host/files.ts";
import { agentFor } from "../host/http-agent.ts";
import type { Trace } from "./cloud.ts";

export interface HttpRequest {
  /** Completes "cannot ...". */
  readonly doing: string;
  readonly method: string;
  readonly url: string;
  /** Called as each try is sent, since MAAS takes a signature once, and only while it is fresh. */
  headers(): Strings;
  readonly body?: string | undefined;
  readonly timeoutMs?: number | undefined;
  /** The pause before a repeat. Undefined unless the server asks for one, and the request cannot take effect twice. */
  repeatAfterMs(reply: HttpReply): number | undefined;
  /** What to check if nothing answers. */
  readonly hint: string;
}

export interface HttpReply {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly text: string;
  /** What the cloud's own log calls this request. Empty if it gave no name. */
  readonly requestId: string;
}

export interface HttpLimits {
  readonly atOnce: number;
  /** For one whole exchange, from when its turn comes. */
  readonly timeoutMs: number;
  readonly mostBytes: number;
  readonly mostRepeats: number;
}

const longestPauseMs = 20_000;

export interface Trust {
  /** With any, no other authority is trusted. */
  readonly caCertificates: string;
  readonly verify: boolean;
}

export function trustOf(settings: Strings): Trust {
  return {
    caCertificates: settings["ca-certificates"] ?? "",
    verify: settings["ssl-hostname-verification"] !== "false",
  };
}

export class Transport {
  readonly #trust: Trust;
  readonly #limits: HttpLimits;
  readonly #trace: Trace | undefined;
  readonly #queue: (() => void)[] = [];
  #underWay = 0;
  /** By scheme. Shared, so that TLS sessions are resumed. */
  readonly #agents = new Map<string, Agent>();

  constructor(settings: Strings, limits: HttpLimits, trace: Trace | undefined) {
    this.#trust = trustOf(settings);
    this.#limits = limits;
    this.#trace = trace;
  }

  async exchange(call: HttpRequest): Promise<HttpReply> {
    for (let repeats = 0; ; repeats++) {
      const reply = await this.#inTurn(call);
      const waitMs = call.repeatAfterMs(reply);
      if (waitMs === undefined || waitMs > longestPauseMs || repeats === this.#limits.mostRepeats) return reply;
      await pause(waitMs);
    }
  }

  async #inTurn(call: HttpRequest): Promise<HttpReply> {
    if (this.#underWay < this.#limits.atOnce) this.#underWay++;
    else await new Promise<void>((resolve) => this.#queue.push(resolve));
    const began = performance.now();
    let outcome = "no answer";
    try {
      const reply = await this.#send(call);
      outcome = `${reply.status}${reply.requestId && ` ${reply.requestId}`}`;
      return reply;
    } finally {
      const next = this.#queue.shift();
      if (next) next();
      else this.#underWay--;
      this.#trace?.(`${call.method} ${call.url}: ${outcome} in ${Math.round(performance.now() - began)} ms`);
    }
  }

  async #send(call: HttpRequest): Promise<HttpReply> {
    const { doing, method, url, body, timeoutMs = this.#limits.timeoutMs } = call;
    const { mostBytes } = this.#limits;
    const { origin } = new URL(url);
    const signal = AbortSignal.timeout(timeoutMs);
    const headers = { accept: "application/json", "user-agent": "grigri", ...call.headers() };
    try {
      const sent = request(url, { method, signal, headers, agent: this.#agentFor(url) });
      sent.on("error", () => undefined).end(body);
      const [reply] = (await once(sent, "response")) as [IncomingMessage];
      const chunks: Buffer[] = [];
      let size = 0;
      for await (const chunk of reply as AsyncIterable<Buffer>) {
        size += chunk.length;
        if (size > mostBytes)
          throw new GrigriError("too-large", `cannot ${doing}: ${origin} sent over ${mostBytes} bytes`);
        chunks.push(chunk);
      }
      const { "x-openstack-request-id": id, "x-compute-request-id": olderId } = reply.headers;
      const requestId = /^[\w-]{1,80}/.exec(`${id ?? olderId ?? ""}`)?.[0] ?? "";
      const text = Buffer.concat(chunks).toString();
      return { status: reply.statusCode ?? 0, headers: reply.headers, text, requestId };
    } catch (cause) {
      if (cause instanceof GrigriError) throw cause;
      if (!signal.aborted) throw unreachable(call, origin, cause);
      const message = `cannot ${doing}: ${origin} did not answer within ${formatDuration(timeoutMs)}`;
      const hint = "check that no firewall drops traffic to it, and that the service is not overloaded";
      throw new GrigriError("timeout", message, { hint });
    }
  }

  #agentFor(url: string): Agent {
    const { protocol } = new URL(url);
    const { caCertificates, verify } = this.#trust;
    const agent = this.#agents.get(protocol) ?? agentFor(url, caCertificates, this.#limits.timeoutMs, verify);
    this.#agents.set(protocol, agent);
    return agent;
  }
}

function unreachable({ doing, hint }: HttpRequest, origin: string, cause: unknown): GrigriError {
  const errno = errnoOf(cause) ?? "";
  const detail = describeError(cause) || errno;
  if (/CERT|SIGNATURE/.test(errno)) {
    return new GrigriError("unauthorized", `cannot ${doing}: the certificate of ${origin} is not trusted`, {
      detail,
      hint: 'check the address; if the cloud has an authority of its own, put it in ca-certificates with "grigri update-cloud"',
    });
  }
  return new GrigriError("unreachable", `cannot ${doing}: no answer from ${origin}`, { detail, hint });
}
