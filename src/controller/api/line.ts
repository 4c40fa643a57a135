/** What every kind of WebSocket has in common: its opening, what a stranger may do on it, and its end. */
import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import { parseRequest } from "../../protocol/json.ts";
import type { Backend, Serving } from "./backend.ts";
import { type Beating, keepBeating } from "./heartbeat.ts";
import { vouchFor } from "./strangers.ts";

export interface Terms {
  readonly frameBytes: number;
  /** All that a caller may send before it is admitted, and how long that may take. */
  readonly greetingBytes: number;
  readonly greetingMs?: number;
  /** By default, three heartbeats. */
  readonly silentMs?: number;
}

export type Upgrade = [request: IncomingMessage, socket: Duplex, head: Buffer];

const mostMissedBeats = 3;
const upgraders = new WeakMap<Terms, WebSocketServer>();

export function refuseUpgrade(socket: Duplex, status: string): void {
  socket.end(`HTTP/1.1 ${status}\r\nconnection: close\r\ncontent-length: 0\r\n\r\n`, () => socket.destroy());
}

/** Never rejects. */
export async function openLine(
  backend: Backend,
  terms: Terms,
  [request, socket, head]: Upgrade,
  opened: (line: Line, serving: Serving) => void,
): Promise<void> {
  const serving = await backend.serving().catch(() => undefined);
  if (!serving || serving.ended.aborted) return refuseUpgrade(socket, "503 Service Unavailable");
  const upgrader =
    upgraders.get(terms) ??
    new WebSocketServer({ noServer: true, clientTracking: false, maxPayload: terms.frameBytes });
  upgraders.set(terms, upgrader);
  upgrader.handleUpgrade(request, socket, head, (webSocket) =>
    opened(new Line(webSocket, socket, terms, backend, serving.ended), serving),
  );
}

export class Line implements Beating {
  readonly webSocket: WebSocket;
  readonly socket: Duplex;
  onBeat: (() => void) | undefined;
  readonly #backend: Backend;
  readonly #mostMissed: number;
  readonly #deadline: NodeJS.Timeout | undefined;
  #missedBeats = 0;
  #isAdmitted = false;

  constructor(webSocket: WebSocket, socket: Duplex, terms: Terms, backend: Backend, ended: AbortSignal) {
    this.webSocket = webSocket;
    this.socket = socket;
    this.#backend = backend;
    this.#mostMissed = terms.silentMs ? terms.silentMs / backend.heartbeatMs : mostMissedBeats;
    const drop = (): void => this.drop();
    this.#deadline = terms.greetingMs ? setTimeout(drop, terms.greetingMs) : undefined;
    let received = 0;
    // Any byte is a sign of life: a pong can be stuck behind a large frame.
    socket.on("data", (chunk: Buffer) => {
      this.#missedBeats = 0;
      received += chunk.length;
      if (!this.#isAdmitted && received > terms.greetingBytes) drop();
    });
    const stopBeating = keepBeating(this, backend.heartbeatMs, ended);
    webSocket.on("error", drop).once("close", () => {
      clearTimeout(this.#deadline);
      stopBeating();
    });
  }

  get isOpen(): boolean {
    return this.webSocket.readyState === this.webSocket.OPEN;
  }

  /** Call once the caller is known. */
  admit(): void {
    if (this.#isAdmitted) return;
    this.#isAdmitted = true;
    clearTimeout(this.#deadline);
    vouchFor(this.socket);
  }

  /** A frame that is not JSON within the limits ends the line. So does a bug in `handle`, and it ends nothing else. */
  listen(handle: (message: unknown) => void): void {
    this.webSocket.on("message", (data) => {
      if (!this.isOpen) return;
      let message: unknown;
      try {
        message = parseRequest(data.toString());
      } catch (error) {
        return this.webSocket.close(1007, (error as Error).message);
      }
      try {
        handle(message);
      } catch (error) {
        this.#backend.bug(error);
        this.drop();
      }
    });
  }

  /** A caller that leaves `backlogBytes` unread is dropped instead. */
  send(message: unknown, backlogBytes: number): void {
    if (!this.isOpen) return;
    try {
      if (this.webSocket.bufferedAmount > backlogBytes) this.drop();
      else this.webSocket.send(JSON.stringify(message));
    } catch (error) {
      this.#backend.bug(error);
      this.drop();
    }
  }

  beat(): void {
    if (this.#missedBeats++ >= this.#mostMissed) this.drop();
    // Only after a silent beat, since pings are most of what an idle controller does.
    else if (this.#missedBeats > 1) this.webSocket.ping();
    this.onBeat?.();
  }

  drop(): void {
    this.webSocket.terminate();
  }
}
