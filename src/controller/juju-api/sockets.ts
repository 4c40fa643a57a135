/** The WebSockets of Juju's clients: who may open one, how much it may send, and when it ends. */
import { GrigriError } from "../../base/errors.ts";
import { limits } from "../../protocol/wire.ts";
import type { Backend } from "../api/backend.ts";
import { type Line, openLine, refuseUpgrade, type Terms, type Upgrade } from "../api/line.ts";
import type { Controller } from "../controller.ts";
import { jujuLimits } from "./limits.ts";
import { serveLog } from "./log-stream.ts";
import { socketPath } from "./paths.ts";
import { type Frame, frameSchema, type Peer, Session } from "./session.ts";

const terms: Terms = { ...jujuLimits, frameBytes: limits.requestBytes };
/** By user. */
const connections = new WeakMap<Controller, Map<string, number>>();

/** Never rejects. */
export async function handleJujuUpgrade(backend: Backend, ...upgrade: Upgrade): Promise<void> {
  const [request, socket] = upgrade;
  // Only a browser names an origin. A page could otherwise try passwords, or use one that the browser remembers.
  if (request.headers.origin !== undefined) return refuseUpgrade(socket, "403 Forbidden");
  const [, model = "", kind] = socketPath.exec(request.url ?? "") ?? [];
  const address = request.socket.remoteAddress ?? "socket";
  await openLine(backend, terms, upgrade, (line, { controller }) => {
    const admit = (user: string): void => admitAs(user, line, controller);
    const peer: Peer = { controller, model, address, admit, bug: (error) => backend.bug(error) };
    if (kind === "log") void serveLog(line.webSocket, request, peer);
    else serveRequests(line, new Session(peer));
  });
}

function admitAs(user: string, line: Line, controller: Controller): void {
  if (!line.isOpen) throw new GrigriError("cancelled", "the connection has closed");
  const counts = connections.get(controller) ?? new Map<string, number>();
  const open = counts.get(user) ?? 0;
  if (open >= jujuLimits.connections)
    throw new GrigriError("too-large", `a user has at most ${jujuLimits.connections} connections`);
  connections.set(controller, counts.set(user, open + 1));
  line.admit();
  line.webSocket.once("close", () => {
    const left = (counts.get(user) ?? 1) - 1;
    if (left > 0) counts.set(user, left);
    else counts.delete(user);
  });
}

function serveRequests(line: Line, session: Session): void {
  const { webSocket } = line;
  const waiting: Frame[] = [];
  let serving = 0;
  // A request keeps its place until its reply has left, so a client that does not read is not read from.
  const advance = (): void => {
    while (serving < jujuLimits.requestsAtOnce && line.isOpen) {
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
  line.listen((message) => {
    const frame = frameSchema.safeParse(message).data;
    if (!frame) return webSocket.close(1007, "not a request");
    waiting.push(frame);
    advance();
  });
  webSocket.once("close", () => session.close());
}
