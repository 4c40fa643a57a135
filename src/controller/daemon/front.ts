/** Stands before every route of a member: the owner serves a request, and a standby forwards it there, whatever it is. */
import { type IncomingMessage, type ServerResponse, request as send } from "node:http";
import type { Server } from "node:https";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { setTimeout as pause } from "node:timers/promises";
import type { TLSSocket } from "node:tls";
import { describeError, GrigriError } from "../../base/errors.ts";
import { routes } from "../../protocol/wire.ts";
import { sendError, sendResult } from "../api/http.ts";
import { memberHeader, type PeerLink } from "./peer-link.ts";

/** GET, for members only: the release that this one runs. */
export const releaseRoute = "/grigri/v1/member/release";

/** A request waits out a failover, but no longer than callers put up with silence. */
const holdMs = 13_000;
const retryMs = 100;
/** Callers race the members' handshakes, so this sends them to another. If there is none, they still hear why. */
const reluctanceMs = 800;

export interface Standing {
  /** This member holds the lease, and its service is there. */
  isServing(): boolean;
  /** Another member, when last seen. `over` fires once it is known not to be the owner. */
  owner(): Readonly<{ addresses: readonly string[]; over: AbortSignal }> | undefined;
  /** Why the database cannot be reached, and for how long it has not been. */
  trouble(): Readonly<{ error: GrigriError; forMs: number }> | undefined;
  release(): unknown;
}

type Onward = Readonly<{ upstream: TLSSocket; headers: string[] }>;
type Way = "here" | "gone" | GrigriError | Onward;
type Listener = (...args: unknown[]) => void;

export class Front {
  readonly #standing: Standing;
  readonly #link: PeerLink;

  constructor(standing: Standing, link: PeerLink) {
    this.#standing = standing;
    this.#link = link;
  }

  /** Takes the place of the listeners that the server has, and calls them for what is to be served here. */
  cover(server: Server): void {
    const before = <Args extends unknown[]>(
      event: string,
      decide: (serve: () => void, ...args: Args) => unknown,
    ): void => {
      const listeners = server.listeners(event) as Listener[];
      server.removeAllListeners(event).on(event, (...args: Args) => {
        decide(() => listeners.map((listener) => listener.apply(server, args)), ...args);
      });
    };
    for (const event of ["request", "checkContinue"]) before(event, this.#request.bind(this));
    before("upgrade", this.#upgrade.bind(this));
    before("connection", (serve, socket: Socket) => {
      if (!this.#standing.trouble()) return serve();
      socket.on("error", () => {});
      return setTimeout(() => socket.destroyed || serve(), reluctanceMs);
    });
  }

  async #request(serve: () => void, request: IncomingMessage, response: ServerResponse): Promise<void> {
    const exchange = { request, response };
    if (request.url === releaseRoute && this.#link.callerIn(request.headers[memberHeader]) !== undefined)
      return sendResult(exchange, this.#standing.release());
    if (request.url?.split("?")[0] === routes.health) return this.#health(serve, request, response);
    const way = await this.#find(request);
    if (way === "here") return serve();
    if (way === "gone") return;
    if (way instanceof GrigriError) return sendError(exchange, way);
    response.once("close", () => way.upstream.destroy());
    try {
      forward(request, response, way);
    } catch (error) {
      // Node reads some requests that it will not send, such as one that announces a trailer and has no chunks.
      sendError(exchange, new GrigriError("invalid", "cannot forward the request", { detail: describeError(error) }));
    }
  }

  async #upgrade(serve: () => void, request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    socket.on("error", () => socket.destroy());
    // An agent dials again by itself, and may then reach a member that has the database.
    const way = await this.#find(request, 0);
    if (way === "here") return serve();
    if (way === "gone" || way instanceof GrigriError) {
      socket.end("HTTP/1.1 503 Service Unavailable\r\nconnection: close\r\ncontent-length: 0\r\n\r\n", () =>
        socket.destroy(),
      );
      return;
    }
    const { upstream, headers } = way;
    const lines = headers.map((text, index) => (index % 2 === 0 ? `${text}: ` : `${text}\r\n`));
    upstream.write(`${request.method} ${request.url} HTTP/1.1\r\n${lines.join("")}\r\n`, "latin1");
    upstream.write(head);
    socket.once("close", () => upstream.destroy());
    upstream.once("close", () => (upstream.readableEnded ? socket.end(() => socket.destroy()) : socket.destroy()));
    socket.pipe(upstream).pipe(socket);
  }

  /** `?owner` is for a load balancer that should pick the owner alone. */
  #health(serve: () => void, request: IncomingMessage, response: ServerResponse): void {
    const standing = this.#standing;
    const wantsOwner = request.url === `${routes.health}?owner`;
    response.setHeader("grigri-role", standing.isServing() ? "owner" : "standby");
    request.url = routes.health;
    if (standing.isServing()) {
      serve();
      return;
    }
    const isWell = standing.owner() !== undefined && !standing.trouble();
    response.writeHead(isWell && !wantsOwner ? 200 : 503, {
      "content-type": "text/plain; charset=utf-8",
      "cache-control": "no-store",
    });
    response.end(isWell ? "standby\n" : "unavailable\n");
  }

  /** Nothing has been sent on until this resolves, so it can wait for a successor, and a refusal changes nothing. */
  async #find({ socket, headers, rawHeaders }: IncomingMessage, holdInTroubleMs = holdMs): Promise<Way> {
    const standing = this.#standing;
    const vouched = this.#link.callerIn(headers[memberHeader]);
    // Every limit and record of callers reads this.
    if (vouched !== undefined)
      Object.defineProperty(socket, "remoteAddress", { value: vouched || undefined, configurable: true });
    for (const until = performance.now() + holdMs; !socket.destroyed; await pause(retryMs)) {
      if (standing.isServing()) return "here";
      const owner = standing.owner();
      const upstream = vouched === undefined && owner ? await this.#link.dial(owner.addresses) : undefined;
      if (upstream && owner && !owner.over.aborted && !socket.destroyed) {
        const cut = (): void => void upstream.destroy();
        owner.over.addEventListener("abort", cut);
        upstream.once("close", () => owner.over.removeEventListener("abort", cut));
        const kept = rawHeaders.filter((_, index) => rawHeaders[index - (index % 2)]?.toLowerCase() !== memberHeader);
        return { upstream, headers: [...kept, memberHeader, `${this.#link.proof} ${socket.remoteAddress ?? ""}`] };
      }
      upstream?.destroy();
      const trouble = standing.trouble();
      if (
        performance.now() >= until ||
        (trouble && trouble.forMs >= holdInTroubleMs) ||
        (vouched !== undefined && owner)
      ) {
        const { message = "it cannot reach the member that owns the state", detail, hint } = trouble?.error ?? {};
        return new GrigriError("unavailable", `the controller is not serving: ${message}`, {
          detail,
          hint: hint ?? "try again in a moment; if it lasts, check that the members can reach each other's API port",
        });
      }
    }
    return "gone";
  }
}

function forward(request: IncomingMessage, response: ServerResponse, { upstream, headers }: Onward): void {
  const { method, url: path } = request;
  const onward = send({ createConnection: () => upstream, method, path, headers }, (reply) => {
    response.writeHead(reply.statusCode ?? 502, reply.rawHeaders).flushHeaders();
    reply.on("error", () => response.destroy()).pipe(response);
  });
  // It may have been carried out, so the caller must not be told that it was refused.
  onward.on("error", () => response.writableEnded || response.destroy());
  onward.on("continue", () => response.writeContinue());
  request.pipe(onward);
}
