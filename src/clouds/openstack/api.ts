/** Calls to the services of one project and region, with the token renewed and every page followed. */
import { setTimeout as pause } from "node:timers/promises";
import type { Place } from "../../base/cloud-definition.ts";
import { formatDuration } from "../../base/duration.ts";
import { GrigriError } from "../../base/errors.ts";
import type { Strings } from "../../base/records.ts";
import * as is from "../shape.ts";
import type { Transport } from "../transport.ts";
import { parseObject, recode, segment } from "../words.ts";
import { Rejection, readFault, unlessGone } from "./faults.ts";
import { jsonRequest } from "./http.ts";
import { logIn, type Service, type Session } from "./keystone.ts";
import { pageLinks, type Resource } from "./shapes.ts";
import { SharedReads } from "./shared-reads.ts";

export interface Call {
  /** Completes "cannot ...". */
  readonly doing: string;
  readonly service: Service;
  readonly method?: "POST" | "PUT" | "DELETE";
  /** Its segments. */
  readonly path: readonly string[];
  readonly query?: Strings;
  readonly headers?: Strings;
  readonly body?: object;
}

export interface Reply {
  readonly body: Readonly<Record<string, unknown>>;
  readonly requestId: string;
}

/** The first to say which volumes a delete takes with it. Ocata goes up to 2.42. */
const novaVersion = { "x-openstack-nova-api-version": "2.3" };
const mostPages = 10_000;
const mostListings = 6;

export class Api {
  readonly #transport: Transport;
  readonly #place: Place;
  readonly #listings = new SharedReads();
  #session: Session | undefined;
  #login: Promise<Session> | undefined;

  constructor(transport: Transport, place: Place) {
    this.#transport = transport;
    this.#place = place;
  }

  /** Costs nothing while the token lasts. Callers share one login. */
  async session(): Promise<Session> {
    if (this.#session && performance.now() < this.#session.renewAt) return this.#session;
    this.#login ??= logIn(this.#transport, this.#place).finally(() => {
      this.#login = undefined;
    });
    this.#session = await this.#login;
    return this.#session;
  }

  async send(call: Call): Promise<Reply> {
    const { doing, service, method = "GET", body } = call;
    const target = targetOf(call);
    for (let isRepeat = false; ; isRepeat = true) {
      const session = await this.session();
      const root = session.urls[service];
      if (!root) throw new GrigriError("cloud-refused", `cannot ${doing}: the cloud's catalog has no ${service}`);
      const headers = { "x-auth-token": session.token, ...(service === "nova" && novaVersion), ...call.headers };
      const reply = await this.#transport.exchange(jsonRequest(doing, method, `${root}/${target}`, headers, body));
      if (reply.status < 300) return { body: parseObject(reply.text) ?? {}, requestId: reply.requestId };
      if (reply.status !== 401 || isRepeat) throw new Rejection(doing, reply.status, readFault(reply, [session.token]));
      // The token was revoked. A 401 comes before the service sees the request, so a repeat is safe.
      if (this.#session === session) this.#session = undefined;
    }
  }

  /** The object under `key` in the reply. */
  async read<T>(key: string, shape: is.Shape<T>, call: Call): Promise<T> {
    return unwrap(key, shape, call, await this.send(call));
  }

  /** The resource whose id ends the path, or undefined if the service says that there is none. */
  async find<T extends Resource>(key: string, shape: is.Shape<T>, call: Call): Promise<T | undefined> {
    const found = await this.read(key, shape, call).catch(unlessGone);
    if (found && found.id !== call.path.at(-1)) throw strangeReply(call);
    return found;
  }

  /** A collection in full, each item once. `query` is only a hint: some clouds ignore filters. */
  async list<T extends Resource>(key: string, shape: is.Shape<T>, call: Call): Promise<T[]> {
    for (let listings = 1; listings <= mostListings; listings++) {
      const items = await this.#pages(key, shape, call);
      if (items) return items;
    }
    throw new GrigriError("cloud-failed", `cannot ${call.doing}: ${call.service} keeps losing its place in the list`);
  }

  /** One of Neutron's collections, without the other projects' items, which an administrator is shown too. */
  async listOwn<T extends Resource>(collection: string, shape: is.Shape<T>, query: Strings = {}): Promise<T[]> {
    const { project } = await this.session();
    const call: Call = {
      doing: `list the project's ${collection}`,
      service: "neutron",
      path: [collection],
      query: { project_id: project, ...query },
    };
    // Each removal lists every port, so a teardown would otherwise cost the square of its size.
    const items = await this.#listings.run(targetOf(call), () =>
      this.list(collection.replaceAll("-", "_"), shape, call),
    );
    return items.filter((item) => isIn(project, item));
  }

  /** Undefined if the item that ended a page was deleted before the next was asked for. */
  async #pages<T extends Resource>(key: string, shape: is.Shape<T>, call: Call): Promise<T[] | undefined> {
    const items = new Map<string, T>();
    const markers = new Set<string>();
    let page: Strings = {};
    while (markers.size < mostPages) {
      let reply: Reply;
      try {
        reply = await this.send({ ...call, query: { ...call.query, ...page } });
      } catch (error) {
        if (!(error instanceof Rejection) || ![400, 404].includes(error.status)) throw error;
        if (page.marker) return undefined;
        // No longer a Rejection, so that no caller can take it for a resource that is gone.
        throw recode("cloud-refused", error);
      }
      for (const item of unwrap(key, is.listOf(shape), call, reply)) items.set(item.id, item);
      const next = nextPage(key, call, reply);
      if (!next) return [...items.values()];
      if (!next.marker) throw strangeReply(call);
      // Neutron starts again from the top.
      if (markers.has(next.marker)) return undefined;
      markers.add(next.marker);
      page = next;
    }
    throw new GrigriError("too-large", `cannot ${call.doing}: the list has over ${mostPages} pages`);
  }
}

/** An empty id turns a read into a listing, and old Neutron drops an empty filter: either would match everything. */
function targetOf({ doing, path, query = {} }: Call): string {
  if (path.some((part) => /^\.{0,2}$/.test(part ?? "")) || Object.values(query).some((value) => !value)) {
    throw new GrigriError("cloud-refused", `cannot ${doing}: an id or a filter is empty`);
  }
  const search = `${new URLSearchParams(query)}`;
  return `${path.map(segment).join("/")}${search && `?${search}`}`;
}

/** Only the position is taken from the link. Behind a proxy its host is often wrong, and must not be sent the token. */
function nextPage(key: string, call: Call, reply: Reply): Strings | undefined {
  const link = unwrap(`${key}_links`, pageLinks, call, reply).find(({ rel }) => rel === "next");
  const href = link?.href ?? unwrap("next", is.optional(is.text), call, reply);
  if (href === undefined) return undefined;
  const search = [...new URLSearchParams(href.replace(/^[^?]*/, ""))];
  return Object.fromEntries(search.filter(([name]) => name === "marker" || name === "limit"));
}

export function unwrap<T>(key: string, shape: is.Shape<T>, call: Call, { body }: Reply): T {
  return is.conform(is.field(key, shape), body, (detail) => strangeReply(call, detail));
}

function strangeReply({ doing, service }: Call, detail?: string): GrigriError {
  return new GrigriError("cloud-failed", `cannot ${doing}: the reply is not one that ${service} would give`, {
    detail,
    hint: "check the service's address in the cloud's catalog, and any proxy on the way",
  });
}

/** Some of Neutron's back ends write a project's id with hyphens. */
export function isIn(project: string, { project_id, tenant_id }: Omit<Resource, "id">): boolean {
  return (project_id || tenant_id || project).replaceAll("-", "") === project.replaceAll("-", "");
}

/** Looks, less and less often, until `isDone`. */
export async function waitFor<T>(
  what: string,
  deadlineMs: number,
  look: () => Promise<T>,
  isDone: (seen: T) => boolean,
): Promise<T> {
  const began = performance.now();
  for (;;) {
    const seen = await look();
    if (isDone(seen)) return seen;
    const waitedMs = performance.now() - began;
    if (waitedMs > deadlineMs) {
      throw new GrigriError("timeout", `waited ${formatDuration(deadlineMs)} in vain for ${what}`, {
        hint: "the cloud may still finish; if it does not, ask its operator",
      });
    }
    await pause(Math.min(5000, 250 + waitedMs / 5));
  }
}
