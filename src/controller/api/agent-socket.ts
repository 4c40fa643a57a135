/** The agents' WebSocket, adapted to a Channel. */

import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import type { Channel } from "../../base/ports.ts";
import { limits, routes } from "../../protocol/wire.ts";
import { socketPath } from "../juju-api/paths.ts";
import type { Backend } from "./backend.ts";
import { keepBeating } from "./heartbeat.ts";

/** All that a stranger may send before its hello is accepted. */
export const greetingBytes = 256 * 2 ** 10;
/** An agent that leaves this much unread is dropped; it gets its assignment anew when it returns. */
const backlogBytes = 4 * limits.requestBytes;
const mostMissedBeats = 3;

const upgrader = new WebSocketServer({ noServer: true, clientTracking: false, maxPayload: limits.requestBytes });

/** Never rejects. */
export async function handleUpgrade(
  backend: Backend,
  request: IncomingMessage,
  socket: Duplex,
  head: Buffer,
): Promise<void> {
  socket.on("error", () => socket.destroy());
  if (socketPath.test(request.url ?? ""))
    return (await import("../juju-api/sockets.ts")).handleJujuUpgrade(backend, request, socket, head);
  if (request.url !== routes.agent) return refuse(socket, "404 Not Found");
  const serving = await backend.serving().catch(() => undefined);
  if (!serving || serving.ended.aborted) return refuse(socket, "503 Service Unavailable");
  upgrader.handleUpgrade(request, socket, head, (webSocket) => {
    serving.controller.acceptAgent(new AgentChannel(webSocket, socket, serving.ended, backend));
  });
}

function refuse(socket: Duplex, status: string): void {
  socket.end(`HTTP/1.1 ${status}\r\nconnection: close\r\ncontent-length: 0\r\n\r\n`, () => socket.destroy());
}

class AgentChannel implements Channel {
  readonly #webSocket: WebSocket;
  readonly #socket: Duplex;
  readonly #backend: Backend;
  #authenticated = false;

  constructor(webSocket: WebSocket, socket: Duplex, ended: AbortSignal, backend: Backend) {
    this.#webSocket = webSocket;
    this.#socket = socket;
    this.#backend = backend;
    const drop = (): void => webSocket.terminate();
    let missedBeats = 0;
    let received = 0;
    // Any byte is a sign of life: a pong can be stuck behind a large frame.
    socket.on("data", (chunk: Buffer) => {
      missedBeats = 0;
      received += chunk.length;
      if (!this.#authenticated && received > greetingBytes) drop();
    });
    const beat = (): void => {
      if (missedBeats++ >= mostMissedBeats) drop();
      // Only after a silent beat, since pings are most of what an idle controller does.
      else if (missedBeats > 1) webSocket.ping();
    };
    webSocket.on("error", drop).once("close", keepBeating({ beat, drop }, backend.heartbeatMs, ended));
  }

  send(message: unknown): void {
    if (!this.#open) return;
    // The controller sends nothing but errors until it has accepted a hello.
    if (!Object.hasOwn(Object(message), "error")) this.#authenticated = true;
    if (this.#webSocket.bufferedAmount > backlogBytes) {
      this.#webSocket.terminate();
      return;
    }
    // The answer to one hook's report and the next hook follow the same commit, and so can share a write.
    this.#socket.cork();
    process.nextTick(() => this.#socket.uncork());
    this.#webSocket.send(JSON.stringify(message));
  }

  listen(handlers: { message(message: unknown): void; closed(): void }): void {
    this.#webSocket.once("close", () => handlers.closed());
    this.#webSocket.on("message", (data) => {
      if (!this.#open) return;
      const message = parse(data.toString());
      if (message === undefined) return this.#webSocket.close(1007, "not JSON");
      try {
        handlers.message(message);
      } catch (error) {
        this.#backend.bug(error);
        this.#webSocket.terminate();
      }
    });
  }

  /** Delivers what was already sent, such as the reason for a refusal. */
  close(): void {
    this.#webSocket.close();
  }

  get #open(): boolean {
    return this.#webSocket.readyState === this.#webSocket.OPEN;
  }
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
