/**
 * The dashboard on a loopback port. A browser trusts loopback without a certificate, and the controller's certificate
 * is checked here as for any command, so nobody has to click through a warning. It adds no credential of its own.
 */
import { once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import { describeError, GrigriError } from "../base/errors.ts";
import { dashboardRoutes } from "../protocol/dashboard-wire.ts";
import { dial } from "./dial.ts";
import type { ControllerRecord } from "./state.ts";

const loopback = "127.0.0.1";
const dialMs = 5000;
const replyMs = 15_000;

export interface Relay {
  readonly origin: string;
  close(): void;
}

export interface RelayTarget {
  readonly controller: string;
  /** Asked for each connection, since a controller's addresses can change. */
  record(): Promise<ControllerRecord>;
}

type Reply = Readonly<{ response: IncomingMessage; socket: Socket }>;

/**
 * By default on any free port. Every user of this host can listen on a well-known one between two runs, and a page or
 * service worker that they left in the browser would share the next session's origin, and so its token.
 */
export async function openRelay(target: RelayTarget, port = 0): Promise<Relay> {
  const sockets = new Set<Duplex>();
  const track = (socket: Duplex): void => {
    sockets.add(socket.once("close", () => sockets.delete(socket)));
  };
  const server = createServer((incoming, outgoing) => void servePage(target, incoming, outgoing))
    .on("upgrade", (incoming, socket) => void serveSocket(target, incoming, socket))
    .on("connection", track);
  await once(server.listen(port, loopback), "listening").catch((cause) => {
    const diagnosis = { cause, detail: describeError(cause), hint: "give another --port, or none" };
    throw new GrigriError("unavailable", `cannot listen on ${loopback}:${port}`, diagnosis);
  });
  return {
    origin: `http://${loopback}:${(server.address() as AddressInfo).port}`,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** The rest of the API stays behind TLS, and a site that points its own name at loopback gets nothing. */
function isRelayed({ method, url = "", headers }: IncomingMessage): boolean {
  const isLocal = /^(127\.0\.0\.1|localhost)(:\d+)?$/.test(headers.host ?? "");
  return isLocal && method === "GET" && (url === "/" || url.startsWith(dashboardRoutes.page));
}

async function servePage(target: RelayTarget, incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
  const plain = { "content-type": "text/plain; charset=utf-8", "x-content-type-options": "nosniff" };
  if (!isRelayed(incoming)) return void outgoing.writeHead(404, plain).end("Only the dashboard is served here.\n");
  try {
    const { response, socket } = await forward(target, incoming);
    const { connection: _, "keep-alive": __, ...headers } = response.headers;
    pipeline(response, outgoing.writeHead(response.statusCode ?? 502, headers), () => socket.destroy());
  } catch (error) {
    outgoing.writeHead(502, { ...plain, refresh: "3" }).end(`${describeError(error)}\n\nThis page keeps trying.\n`);
  }
}

async function serveSocket(target: RelayTarget, incoming: IncomingMessage, near: Duplex): Promise<void> {
  near.on("error", () => near.destroy());
  const reply = isRelayed(incoming) ? await forward(target, incoming).catch(() => undefined) : undefined;
  if (!reply) return void near.destroy();
  const { response, socket: far } = reply;
  const headers = Object.entries(response.headers).map(([name, value]) => `${name}: ${value}\r\n`);
  near.write(`HTTP/1.1 ${response.statusCode} ${response.statusMessage}\r\n${headers.join("")}\r\n`);
  const hangUp = (): void => {
    near.destroy();
    far.destroy();
  };
  if (response.statusCode !== 101) return void near.end(hangUp);
  pipeline(near, far.setTimeout(0), hangUp);
  pipeline(far, near, hangUp);
}

/** Goes on to the other addresses if the first to answer is of a controller that is not serving. */
async function forward({ controller, record }: RelayTarget, incoming: IncomingMessage): Promise<Reply> {
  const known = await record();
  for (const addresses of [known.addresses, ...known.addresses.map((address) => [address])]) {
    const isRace = addresses === known.addresses;
    const socket = await dial({ ...known, addresses }, controller, dialMs).catch((error) => {
      if (isRace) throw error;
    });
    const response = socket && (await ask(socket, incoming).catch(() => undefined));
    if (socket && response && response.statusCode !== 503) return { response, socket };
    socket?.destroy();
  }
  throw new GrigriError("unavailable", `controller "${controller}" is not serving`);
}

function ask(socket: Socket, { url: path, headers }: IncomingMessage): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    socket.setTimeout(replyMs, () => socket.destroy());
    request({ createConnection: () => socket, path, headers }, resolve)
      .on("upgrade", (response, upgraded, head) => {
        upgraded.unshift(head);
        resolve(response);
      })
      .on("error", reject)
      .end();
  });
}
