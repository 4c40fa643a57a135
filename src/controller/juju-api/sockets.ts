/** The WebSockets of Juju's clients: who may open one, how much it may send, and when it ends. */
import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import { GrigriError } from "../../base/errors.ts";
import { limits } from "../../protocol/wire.ts";
import type { Backend } from "../api/backend.ts";
import type { Controller } from "../controller.ts";
import { jujuLimits } from "./limits.ts";
import { serveLog } from "./log-stream.ts";
import { socketPath } from "./paths.ts";
import { type Frame, frameSchema, type Peer, Session } from "./session.ts";

const upgrader = new WebSocketServer({ noServer: true, clientTracking: false, maxPayload: limits.requestBytes });
const pingMs = 30_000;
/** By user. */
const connections = new WeakMap<Controller, Map<string, number>>();

/** Never rejects. */
export async function handleJujuUpgrade(
  backend: Backend,
  request: IncomingMessage,
  socket: Duplex,
  head: Buffer,
): Promise<void> {
  const refuse = (status: string): void =>
    void socket.end(`HTTP/1.1 ${status}\r\nconnection: close\r\ncontent-length: 0\r\n\r\n`, () => socket.destroy());
  // Only a browser names an origin. A page could otherwise try passwords, or use one that the browser remembers.
  if (request.headers.origin !== undefined) return refuse("403 Forbidden");
  const serving = await backend.serving().catch(() => undefined);
  if (!serving || serving.ended.aborted) return refuse("503 Service Unavailable");
  const [, model = "", kind] = socketPath.exec(request.url ?? "") ?? [];
  const address = request.socket.remoteAddress ?? "socket";
  upgrader.handleUpgrade(request, socket, head, (webSocket) => {
    const { controller, ended } = serving;
    const admit = guard(webSocket, socket, controller, ended);
    const peer: Peer = { controller, model, address, admit, bug: (error) => backend.bug(error) };
    if (kind === "log") void serveLog(webSocket, request, peer);
    else serveRequests(webSocket, new Session(peer));
  });
}

/** Drops a connection that outstays its welcome. Returns what to call once its user is known. */
function guard(webSocket: WebSocket, socket: Duplex, controller: Controller, ended: AbortSignal): Peer["admit"] {
  const counts = connections.get(controller) ?? new Map<string, number>();
  connections.set(controller, counts);
  const drop = (): void => webSocket.terminate();
  const deadline = setTimeout(drop, jujuLimits.greetingMs);
  let user: string | undefined;
  let [received, silentMs] = [0, 0];
  socket.on("data", (chunk: Buffer) => {
    silentMs = 0;
    received += chunk.length;
    if (user === undefined && received > jujuLimits.greetingBytes) drop();
  });
  const heartbeat = setInterval(() => {
    silentMs += pingMs;
    if (silentMs > jujuLimits.silentMs) drop();
    else webSocket.ping();
  }, pingMs);
  ended.addEventListener("abort", drop);
  webSocket.on("error", drop).once("close", () => {
    clearTimeout(deadline);
    clearInterval(heartbeat);
    ended.removeEventListener("abort", drop);
    if (user === undefined) return;
    const left = (counts.get(user) ?? 1) - 1;
    if (left > 0) counts.set(user, left);
    else counts.delete(user);
  });
  return (name) => {
    if (webSocket.readyState !== webSocket.OPEN) throw new GrigriError("cancelled", "the connection has closed");
    const open = counts.get(name) ?? 0;
    if (open >= jujuLimits.connections)
      throw new GrigriError("too-large", `a user has at most ${jujuLimits.connections} connections`);
    counts.set(name, open + 1);
    user = name;
    clearTimeout(deadline);
  };
}

function serveRequests(webSocket: WebSocket, session: Session): void {
  const waiting: Frame[] = [];
  let serving = 0;
  // A request keeps its place until its reply has left, so a client that does not read is not read from.
  const advance = (): void => {
    while (serving < jujuLimits.requestsAtOnce && webSocket.readyState === webSocket.OPEN) {
      const frame = waiting.shift();
      if (!frame) break;
      serving++;
      void session.answer(frame).then((reply) =>
        webSocket.send(JSON.stringify(reply), () => {
          serving--;
          advance();
        }),
      );
    }
    if (waiting.length > 0) webSocket.pause();
    else if (webSocket.isPaused) webSocket.resume();
  };
  webSocket.on("message", (data) => {
    const frame = readFrame(data.toString());
    if (!frame) return webSocket.close(1007, "not a request");
    if (webSocket.readyState !== webSocket.OPEN) return;
    waiting.push(frame);
    advance();
  });
  webSocket.once("close", () => session.close());
}

function readFrame(text: string): Frame | undefined {
  try {
    return frameSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
