import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer, type Server } from "node:https";
import type { AddressInfo, Socket } from "node:net";
import type { KeyPair } from "../../host/certificates.ts";
import { dashboardRoutes } from "../../protocol/dashboard-wire.ts";
import { handleUpgrade } from "./agent-socket.ts";
import type { Backend } from "./backend.ts";
import { connectionCap } from "./connection-cap.ts";
import { handleRequest } from "./requests.ts";
import { mostStrangers, Strangers } from "./strangers.ts";

/** Without a host, every address of this machine. */
export type Endpoint = { readonly host?: string; readonly port: number } | { readonly path: string };

const serverOptions = {
  noDelay: true,
  handshakeTimeout: 10_000,
  headersTimeout: 20_000,
  /** For receiving a request, which may be a large charm. A reply can take any time. */
  requestTimeout: 1_800_000,
} as const;
const warnEveryMs = 60_000;
/** How long a new connection that has sent no request counts as a caller. */
const awaitedMs = 100;

/** The same API over TLS on any number of endpoints. */
export class ApiServer {
  readonly #backend: Backend;
  readonly #servers: Server[] = [];
  readonly #sockets = new Set<Socket>();
  readonly #strangers = new Strangers();
  readonly #mostSockets: number;
  #identity: KeyPair;
  #warnedAt = Number.NEGATIVE_INFINITY;
  #unheard = { count: 0, until: 0 };

  constructor(backend: Backend, identity: KeyPair, mostSockets = connectionCap()) {
    this.#mostSockets = mostSockets;
    this.#backend = backend;
    this.#identity = identity;
  }

  /** Rejects with the system's own error. Port 0 takes any free port. */
  async listen(endpoint: Endpoint): Promise<void> {
    const handle = (request: IncomingMessage, response: ServerResponse): void =>
      void handleRequest(this.#backend, { request, response });
    const server = createServer({ ...serverOptions, ...this.#identity }, handle)
      .on("checkContinue", handle)
      .on("upgrade", (request, socket, head) => {
        if (request.url !== dashboardRoutes.socket) return void handleUpgrade(this.#backend, request, socket, head);
        socket.on("error", () => socket.destroy());
        void import("./dashboard-socket.ts").then(({ acceptPage }) => acceptPage(this.#backend, request, socket, head));
      })
      .on("connection", (socket: Socket) => this.#accept(socket))
      .prependListener("secureConnection", (socket: Socket) => this.#strangers.follow(socket));
    this.#backend.cover?.(server);
    this.#countCallers(server);
    await once(server.listen(endpoint), "listening");
    this.#servers.push(server.on("error", this.#backend.bug));
  }

  /** Whether someone has just connected, and has yet to send a request. */
  hasCallers(): boolean {
    return this.#unheard.count > 0 && performance.now() < this.#unheard.until;
  }

  /** The TCP endpoints, in the order in which they were added. */
  bound(): AddressInfo[] {
    return this.#servers.map((server) => server.address()).filter((at) => at !== null && typeof at !== "string");
  }

  /** For new connections; those that are open carry on. */
  present(identity: KeyPair): void {
    if (identity.cert === this.#identity.cert) return;
    this.#identity = identity;
    for (const server of this.#servers) server.setSecureContext(identity);
  }

  async close(): Promise<void> {
    const closed = this.#servers.splice(0).map((server) => once(server.close(), "close"));
    for (const socket of this.#sockets) socket.destroy();
    await Promise.all(closed);
  }

  #accept(socket: Socket): void {
    if (this.#sockets.size >= this.#mostSockets || this.#strangers.size >= mostStrangers) {
      const displaced = this.#strangers.displace(socket);
      this.#turnAway(displaced ?? socket);
      if (!displaced) return;
    }
    this.#sockets.add(socket);
    this.#strangers.add(socket);
    socket.once("close", () => this.#sockets.delete(socket));
  }

  #countCallers(server: Server): void {
    server.on("connection", () => {
      this.#unheard = {
        count: 1 + (this.hasCallers() ? this.#unheard.count : 0),
        until: performance.now() + awaitedMs,
      };
    });
    // The last is for a probe that only opens the port.
    for (const event of ["request", "checkContinue", "upgrade", "tlsClientError"])
      server.on(event, () => this.#unheard.count--);
  }

  #turnAway(socket: Socket): void {
    socket.destroy();
    if (performance.now() - this.#warnedAt < warnEveryMs) return;
    this.#warnedAt = performance.now();
    const open = `${this.#sockets.size} are open, ${this.#strangers.size} of them not yet authenticated`;
    this.#backend.warn?.(`refusing new connections: ${open}`);
  }
}
