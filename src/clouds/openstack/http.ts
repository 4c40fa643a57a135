/** One HTTP exchange with a service. Each has its own connection, so that none can fail by finding an old one closed. */
import { once } from "node:events";
import { type Agent, type IncomingHttpHeaders, type IncomingMessage, request } from "node:http";
import { setTimeout as pause } from "node:timers/promises";
import { formatDuration } from "../../base/duration.ts";
import { describeError, GrigriError } from "../../base/errors.ts";
import type { Strings } from "../../base/records.ts";
import { errnoOf } from "../../host/files.ts";
import { agentFor } from "../../host/http-agent.ts";
import type { Trace } from "../cloud.ts";

export interface HttpRequest {
  /** Completes "cannot ...". */
  readonly doing: string;
  readonly method: string;
  readonly url: string;
  readonly headers: Strings;
  readonly body?: object | undefined;
}

export interface HttpReply {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly text: string;
  /** What the cloud's own log calls this request. Empty if it gave no name. */
  readonly requestId: string;
}

export const httpLimits = {
  atOnce: 8,
  /** For one whole exchange. */
  timeoutMs: 60_000,
  mostBytes: 64 * 2 ** 20,
  mostRepeats: 3,
  longestPauseMs: 20_000,
};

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
  readonly #trace: Trace | undefined;
  readonly #limits: typeof httpLimits;
  readonly #queue: (() => void)[] = [];
  #underWay = 0;
  /** By scheme. Shared, so that TLS sessions are resumed. */
  readonly #agents = new Map<string, Agent>();

  constructor(trust: Trust, trace?: Trace, limits = httpLimits) {
    this.#trust = trust;
    this.#trace = trace;
    this.#limits = limits;
  }

  /** Repeats a request only if the service asked for that, and it cannot then take effect twice. */
  async exchange(call: HttpRequest): Promise<HttpReply> {
    for (let repeats = 0; ; repeats++) {
      const reply = await this.#inTurn(call);
      const waitMs = pauseAskedFor(call, reply);
      if (waitMs === undefined || waitMs > this.#limits.longestPauseMs || repeats === this.#limits.mostRepeats) {
        return reply;
      }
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

  async #send({ doing, method, url, headers, body }: HttpRequest): Promise<HttpReply> {
    const { timeoutMs, mostBytes } = this.#limits;
    const { origin } = new URL(url);
    const signal = AbortSignal.timeout(timeoutMs);
    const options = {
      method,
      signal,
      headers: { accept: "application/json", ...(body && { "content-type": "application/json" }), ...headers },
    };
    try {
      const call = request(url, { ...options, agent: this.#agentFor(url) });
      call.on("error", () => undefined).end(JSON.stringify(body));
      const [reply] = (await once(call, "response")) as [IncomingMessage];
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
      return {
        status: reply.statusCode ?? 0,
        headers: reply.headers,
        text: Buffer.concat(chunks).toString(),
        requestId,
      };
    } catch (cause) {
      if (cause instanceof GrigriError) throw cause;
      if (!signal.aborted) throw unreachable(doing, origin, cause);
      throw new GrigriError(
        "timeout",
        `cannot ${doing}: ${origin} did not answer within ${formatDuration(timeoutMs)}`,
        {
          hint: "check that no firewall drops traffic to it, and that the service is not overloaded",
        },
      );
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

function pauseAskedFor({ method }: HttpRequest, { status, headers }: HttpReply): number | undefined {
  const asked = headers["retry-after"];
  // A 503 may come from a proxy that has already passed the request on.
  if (status !== 429 && !(status === 503 && asked !== undefined && method === "GET")) return undefined;
  const ms = /^\d+$/.test(asked ?? "") ? Number(asked) * 1000 : Date.parse(asked ?? "") - Date.now();
  return Number.isNaN(ms) ? 1000 : Math.max(0, ms);
}

function unreachable(doing: string, origin: string, cause: unknown): GrigriError {
  const errno = errnoOf(cause) ?? "";
  const detail = describeError(cause) || errno;
  if (/CERT|SIGNATURE/.test(errno)) {
    return new GrigriError("unauthorized", `cannot ${doing}: the certificate of ${origin} is not trusted`, {
      detail,
      hint: 'check the address; if the cloud has an authority of its own, put it in ca-certificates with "grigri update-cloud"',
    });
  }
  return new GrigriError("unreachable", `cannot ${doing}: no answer from ${origin}`, {
    detail,
    hint: "check the address, with its http or https, and any firewall or proxy on the way",
  });
}
