import { once } from "node:events";
import type { Socket } from "node:net";
import { WebSocket } from "ws";
import type { Channel } from "../../base/ports.ts";
import { heartbeatMs, routes, serverName } from "../../protocol/wire.ts";

/** The controller pings a silent agent at every second beat. */
const mostMissedBeats = 4;
/** About when another member takes over from a frozen one. */
const mostMissedWithOthers = 1.75;
const looksPerBeat = 4;

/**
 * Opens the agents' WebSocket over a connection that is already authenticated and encrypted.
 * `hasOthers` says whether the controller has other members to try.
 */
export async function openChannel(socket: Socket, hasOthers = (): boolean => false): Promise<Channel> {
  const webSocket = new WebSocket(`ws://${serverName}${routes.agent}`, {
    createConnection: () => socket,
    handshakeTimeout: heartbeatMs * mostMissedBeats,
    perMessageDeflate: false,
  });
  // Every error is followed by a close, which is all that the listener needs to know.
  webSocket.on("error", () => {});
  const closed = new Promise((resolve) => webSocket.once("close", resolve));
  await once(webSocket, "open");

  // Any bytes count as life, so that a large message on a slow line is not taken for silence.
  let [bytesRead, missed] = [socket.bytesRead, 0];
  const heartbeat = setInterval(() => {
    [bytesRead, missed] = [socket.bytesRead, socket.bytesRead === bytesRead ? missed + 1 : 0];
    const beats = missed / looksPerBeat;
    if (beats >= (hasOthers() ? mostMissedWithOthers : mostMissedBeats)) webSocket.terminate();
    // The controller's own pings usually suffice, and answering ours too would double its work.
    else if (beats >= (hasOthers() ? 1 : 2.5)) webSocket.ping();
  }, heartbeatMs / looksPerBeat);
  void closed.then(() => clearInterval(heartbeat));

  return {
    send(message) {
      if (webSocket.readyState === WebSocket.OPEN) webSocket.send(JSON.stringify(message));
    },
    listen(handlers) {
      void closed.then(() => handlers.closed());
      webSocket.on("message", (data) => {
        let message: unknown;
        try {
          message = JSON.parse(data.toString());
        } catch {
          return webSocket.terminate();
        }
        handlers.message(message);
      });
    },
    close: () => webSocket.terminate(),
  };
}
