/** Calls to MAAS's API 2.0. */
import type { Place } from "../../base/cloud-definition.ts";
import { GrigriError } from "../../base/errors.ts";
import { retryAfterMs } from "../../host/retry-after.ts";
import type { Trace } from "../cloud.ts";
import { conform, listOf, type Shape } from "../shape.ts";
import { type HttpLimits, type HttpReply, Transport } from "../transport.ts";
import { segment } from "../words.ts";
import { authorization, keyAttribute, maasUrl, readKey } from "./credentials.ts";
import { hideSecrets, Rejection } from "./faults.ts";
import { userRecord } from "./shapes.ts";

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

export const patience: HttpLimits = {
  atOnce: 8,
  // MAAS gives up on a busy database after 90 s.
  timeoutMs: 120_000,
  // There is no paging, and a machine takes about 15 kB.
  mostBytes: 128 * 2 ** 20,
  mostRepeats: 3,
};

function encode(fields: Fields): string {
  const pairs = Object.entries(fields).flatMap(([key, value]) => [value ?? []].flat().map((each) => [key, `${each}`]));
  return `${new URLSearchParams(pairs as [string, string][])}`;
}

export class Api {
  /** MAAS's clock, as of its latest reply. */
  now = Number.NaN;
  readonly #place: Place;
  readonly #transport: Transport;
  #session: Promise<Session> | undefined;

  constructor(place: Place, trace?: Trace, limits = patience) {
    this.#place = place;
    this.#transport = new Transport(place.settings, limits, trace);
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

  list<T>(item: Shape<T>, call: Call): Promise<T[]> {
    return this.json(listOf(item), call);
  }

  async json<T>(shape: Shape<T>, call: Call): Promise<T> {
    const text = await this.text(call);
    let value: unknown;
    try {
      value = JSON.parse(text);
    } catch {
      // The parser's own message would quote the text.
      throw this.notMaas(call.doing);
    }
    return conform(shape, value, (detail) => this.notMaas(call.doing, detail));
  }

  async text(call: Call): Promise<string> {
    const { status, headers, text } = await this.#exchange(call);
    this.now = Date.parse(headers.date ?? "");
    if (status >= 200 && status < 300) return text;
    const location = headers.location && URL.canParse(headers.location, this.url) ? headers.location : undefined;
    const target = location && this.scrub(new URL(location, this.url).href);
    throw new Rejection(call.doing, { status, text: this.scrub(text), location: target }, call.powerType);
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
    const me = await this.json(userRecord, { doing, path: ["users"], op: "whoami" });
    // MAAS shows no id of its own. Turning on TLS moves it between its usual ports, and changes nothing else.
    const identity = `maas:${this.url.replace(/^\w+:\/\/|:(5240|5443)(?=\/)/g, "")}/${me.username}`;
    const pinned = this.#place.settings.identity;
    if (!pinned || pinned === identity) return { identity, user: me.username, isAdmin: me.is_superuser === true };
    throw new GrigriError("cloud-refused", `cloud "${this.#place.name}" is now another MAAS, or another user of it`, {
      detail: `expected ${pinned}, got ${identity}`,
      hint: "go back to the earlier host name, and to a key of the earlier user",
    });
  }

  #exchange({ doing, path, op, method = "GET", fields = {}, isAnonymous, timeoutMs }: Call): Promise<HttpReply> {
    const query = encode({ op, ...(method === "GET" && fields) });
    const url = `${this.url}/api/2.0/${path.map(segment).join("/")}/${query && `?${query}`}`;
    const body = method === "GET" ? undefined : encode(fields);
    const key = isAnonymous ? undefined : readKey(this.#place.credential);
    return this.#transport.exchange({
      ...{ doing, method, url, body, timeoutMs },
      headers: () => ({
        ...(key && { authorization: authorization(key) }),
        ...(body !== undefined && { "content-type": "application/x-www-form-urlencoded" }),
      }),
      // A conflict in MAAS's database has been undone. A 503 may come after its commit.
      repeatAfterMs: ({ status, headers }) =>
        status === 409 || (status === 503 && method === "GET") ? retryAfterMs(headers) : undefined,
      hint: `check any firewall or proxy on the way. ${this.addressHint()}`,
    });
  }
}
