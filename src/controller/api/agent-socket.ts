/** The agents' WebSocket, adapted to a Channel. */
import type { Channel } from "../../base/ports.ts";
import { limits, routes } from "../../protocol/wire.ts";
import { socketPath } from "../juju-api/paths.ts";
import type { Backend } from "./backend.ts";
import { type Line, openLine, refuseUpgrade, type Terms, type Upgrade } from "./line.ts";

/** All that a stranger may send before its hello is accepted. Its session keeps the deadline. */
export const greetingBytes = 256 * 2 ** 10;
/** An agent that leaves this much unread is dropped; it gets its assignment anew when it returns. */
const backlogBytes = 4 * limits.requestBytes;
const terms: Terms = { frameBytes: limits.requestBytes, greetingBytes };

/** Never rejects. */
export async function handleUpgrade(backend: Backend, ...upgrade: Upgrade): Promise<void> {
  const [{ url = "" }, socket] = upgrade;
  socket.on("error", () => socket.destroy());
  if (socketPath.test(url)) return (await import("../juju-api/sockets.ts")).handleJujuUpgrade(backend, ...upgrade);
  if (url !== routes.agent) return refuseUpgrade(socket, "404 Not Found");
  await openLine(backend, terms, upgrade, (line, { controller }) => controller.acceptAgent(new AgentChannel(line)));
}

class AgentChannel implements Channel {
  readonly #line: Line;

  constructor(line: Line) {
    this.#line = line;
  }

  send(message: unknown): void {
    const line = this.#line;
    // The controller sends nothing but errors until it has accepted a hello.
    if (!Object.hasOwn(Object(message), "error")) line.admit();
    // The answer to one hook's report and the next hook follow the same commit, and so can share a write.
    line.socket.cork();
    process.nextTick(() => line.socket.uncork());
    line.send(message, backlogBytes);
  }

  listen(handlers: { message(message: unknown): void; closed(): void }): void {
    this.#line.webSocket.once("close", () => handlers.closed());
    this.#line.listen((message) => handlers.message(message));
  }

  /** Delivers what was already sent, such as the reason for a refusal. */
  close(): void {
    this.#line.webSocket.close();
  }
}
