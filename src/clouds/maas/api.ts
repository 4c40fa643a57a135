/** Calls to MAAS's API 2.0. Redirects are never followed, since the key would go with them. */
import { once } from "node:events";
import { type Agent, type IncomingHttpHeaders, type IncomingMessage, request } from "node:http";
import { request as requestTls } from "node:https";
import { setTimeout as pause } from "node:timers/promises";
import type { Place } from "../../base/cloud-definition.ts";
import { formatDuration } from "../../base/duration.ts";
import { describeError, GrigriError } from "../../base/errors.ts";
import { errnoOf } from "../../host/files.ts";
import { agentFor } from "../../host/http-agent.ts";
import type { Trace } from "../cloud.ts";
import { authorization, keyAttribute, maasUrl, readKey } from "./credentials.ts";
import { hideSecrets, Rejection } from "./faults.ts";

/** A list repeats its key, and what is undefined is left out. */
export type Fields = Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>;

export interface Call {
  /** Completes "cannot ...". */
  readonly doing: string;
  readonly path: readonly (string | number)[];
  readonly op?: string;
  readonly method?: "GET" | "POST" | "PUT" | "DELETE";
  /** The query of a GET, and the body of the others. */
  readonly fields?: Fields;
  /** Of the machine concerned, which explains one of MAAS's errors. */
  readonly powerType?: string;
  readonly isAnonymous?: boolean;
  readonly timeoutMs?: number;
}

export type Session = Readonly<{ identity: string; user: string; isAdmin: boolean }>;
type Reply = Readonly<{ status: number; headers: IncomingHttpHeaders; text: string }>;

export const patience = {
  atOnce: 8,
  /** For one whole exchange. MAAS gives up on a busy database after 90 s. */
  timeoutMs: 120_000,
  mostRepeats: 3,
};
/** There is no paging, and a machine takes about 15 kB. */
const mostBytes = 128 * 2 ** 20;
const longestPauseSeconds = 20;

function encode(fields: Fields): string {
  const pairs = Object.entries(fields).flatMap(([key, value]) => [value ?? []].flat().map((each) => [key, `${each}`]));
  return `${new URLSearchParams(pairs as [string, string][])}`;
}

export class Api {
  /** MAAS's clock, as of its latest reply. */
  now = Number.NaN;
  readonly #place: Place;
  readonly #trace: Trace | undefined;
  readonly #limits: typeof patience;
  #agent: Agent | undefined;
  #session: Promise<Session> | undefined;

  constructor(place: Place, trace?: Trace, limits = patience) {
    this.#place = place;
    this.#trace = trace;
    this.#limits = limits;
  }

  get url(): string {
    return maasUrl(this.#place.settings.endpoint ?? "");
  }

  /** Makes a text that came from MAAS fit to show. */
  scrub(text: string): string {
    return hideSecrets(text, this.#place.credential?.[keyAttribute]?.match(/[^\s:]{6,}/g) ?? []);
  }

  /** Rejects if this is not the place that was pinned. A user who is no admin sees only that user's machines. */
  session(): Promise<Session> {
    this.#session ??= this.#logIn().catch((error) => {
      this.#session = undefined;
      throw error;
    });
    return this.#session;
  }

  async list<T>(call: Call): Promise<T[]> {
    const found = await this.json<T[]>(call);
    if (Array.isArray(found)) return found;
    throw this.notMaas(call.doing);
  }

  async json<T>(call: Call): Promise<T> {
    const text = await this.text(call);
    try {
      return JSON.parse(text);
    } catch {
      // The parser's own message would quote the text.
      throw this.notMaas(call.doing);
    }
  }

  /** Repeats a call only if MAAS asks for that, and it cannot then take effect twice. */
  async text(call: Call): Promise<string> {
    for (let repeats = 0; ; repeats++) {
      const { status, headers, text } = await this.#exchange(call);
      if (status >= 200 && status < 300) return text;
      const seconds = Number(headers["retry-after"]);
      const isUndone = status === 409 || (status === 503 && (call.method ?? "GET") === "GET");
      if (!isUndone || !(seconds <= longestPauseSeconds) || repeats === this.#limits.mostRepeats) {
        const location = headers.location && URL.canParse(headers.location, this.url) ? headers.location : undefined;
        const target = location && this.scrub(new URL(location, this.url).href);
        throw new Rejection(call.doing, { status, text: this.scrub(text), location: target }, call.powerType);
      }
      await pause(seconds * 1000);
    }
  }

  notMaas(doing: string, detail?: string): GrigriError {
    return new GrigriError("cloud-failed", `cannot ${doing}: what answers at ${this.url}/api/2.0/ is not MAAS's API`, {
      detail,
      hint: this.addressHint(),
    });
  }

  addressHint(): string {
    const { hostname } = new URL(this.url);
    return `MAAS is usually at http://${hostname}:5240/MAAS, or with TLS at https://${hostname}:5443/MAAS: give the right address to "grigri update-cloud"`;
  }

  async #logIn(): Promise<Session> {
    const doing = `log in to ${this.url}`;
    const me = await this.json<{ username?: string; is_superuser?: boolean } | null>({
      doing,
      path: ["users"],
      op: "whoami",
    });
    if (!me?.username) throw this.notMaas(doing);
    // MAAS shows no id of its own. Turning on TLS moves it between its usual ports, and changes nothing else.
    const identity = `maas:${this.url.replace(/^\w+:\/\/|:(5240|5443)(?=\/)/g, "")}/${me.username}`;
    const pinned = this.#place.settings.identity;
    if (!pinned || pinned === identity) return { identity, user: me.username, isAdmin: me.is_superuser === true };
    throw new GrigriError("cloud-refused", `cloud "${this.#place.name}" is now another MAAS, or another user of it`, {
      detail: `expected ${pinned}, got ${identity}`,
      hint: "go back to the earlier host name, and to a key of the earlier user",
    });
  }

  async #exchange(call: Call): Promise<Reply> {
    const { doing, path, op, method = "GET", fields = {}, timeoutMs = this.#limits.timeoutMs } = call;
    const query = encode({ op, ...(method === "GET" && fields) });
    const url = `${this.url}/api/2.0/${path.map(encodeURIComponent).join("/")}/${query && `?${query}`}`;
    const body = method === "GET" ? undefined : encode(fields);
    const headers = {
      accept: "application/json",
      ...(!call.isAnonymous && { authorization: authorization(readKey(this.#place.credential)) }),
      ...(body !== undefined && { "content-type": "application/x-www-form-urlencoded" }),
    };
    const signal = AbortSignal.timeout(timeoutMs);
    const began = performance.now();
    let outcome = "no answer";
    try {
      const send = url.startsWith("https:") ? requestTls : request;
      const sent = send(url, { method, headers, signal, agent: this.#connections() });
      sent.on("error", () => undefined).end(body);
      const [reply] = (await once(sent, "response")) as [IncomingMessage];
      const text = await readBody(reply, doing);
      outcome = `${reply.statusCode}`;
      this.now = Date.parse(reply.headers.date ?? "");
      return { status: reply.statusCode ?? 0, headers: reply.headers, text };
    } catch (cause) {
      if (cause instanceof GrigriError) throw cause;
      if (!signal.aborted) throw this.#unreachable(doing, cause);
      throw new GrigriError(
        "timeout",
        `cannot ${doing}: ${this.url} did not answer within ${formatDuration(timeoutMs)}`,
        {
          hint: "check that no firewall drops traffic to it, and that MAAS is not overloaded",
        },
      );
    } finally {
      this.#trace?.(`${method} ${url}: ${outcome} in ${Math.round(performance.now() - began)} ms`);
    }
  }

  #connections(): Agent {
    const { "ca-certificates": authorities = "", "ssl-hostname-verification": verify } = this.#place.settings;
    this.#agent ??= agentFor(this.url, authorities, this.#limits.timeoutMs, verify !== "false");
    this.#agent.maxSockets = this.#limits.atOnce;
    return this.#agent;
  }

  #unreachable(doing: string, cause: unknown): GrigriError {
    const errno = errnoOf(cause) ?? "";
    const detail = describeError(cause) || errno;
    if (/CERT|SIGNATURE/.test(errno)) {
      const hint = 'check the address; put MAAS\'s CA certificate in ca-certificates with "grigri update-cloud"';
      const message = `cannot ${doing}: the certificate of ${this.url} is not trusted`;
      return new GrigriError("unauthorized", message, { detail, hint });
    }
    const hint = `check any firewall or proxy on the way. ${this.addressHint()}`;
    return new GrigriError("unreachable", `cannot ${doing}: no answer from ${this.url}`, { detail, hint });
  }
}

async function readBody(reply: AsyncIterable<Buffer>, doing: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of reply) {
    size += chunk.length;
    if (size > mostBytes) throw new GrigriError("too-large", `cannot ${doing}: MAAS sent over ${mostBytes} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
