/**
 * `lxc` learns of an operation's end from the event stream alone, and LXD opens that stream before it subscribes it.
 * On a busy host the operation can end in between, and `lxc` then waits for ever. LXD pings a stream once it is
 * subscribed, so this relay keeps the handshake's answer until then. A hold of more than 5 s makes `lxc` fail.
 */
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";

async function* onceSubscribed(reply: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let held: Buffer | undefined = Buffer.alloc(0);
  for await (const chunk of reply) {
    const due: Buffer = held ? Buffer.concat([held, chunk]) : chunk;
    // Whatever follows the headers will do: the ping, or the body of a refusal.
    held = held && !/\r\n\r\n./s.test(due.toString("latin1")) ? due : undefined;
    if (!held) yield due;
  }
  if (held) yield held;
}

async function relay(client: Socket, serverPath: string): Promise<void> {
  // LXD 5.0 accepts nobody else while a connection is silent.
  const [request] = await once(client, "data");
  client.pause().unshift(request);
  const server = connect({ path: serverPath, allowHalfOpen: true });
  const isForEvents = request.toString("latin1").startsWith("GET /1.0/events");
  await Promise.all([
    pipeline(client, server),
    isForEvents ? pipeline(server, onceSubscribed, client) : pipeline(server, client),
  ]);
}

/** `work` gets the path of a socket that leads to the server's. */
export async function throughRelay<T>(serverPath: string, work: (path: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "grigri-lxc-"));
  const path = join(folder, "socket");
  const clients: Socket[] = [];
  const listener = createServer({ allowHalfOpen: true }, (client) => {
    clients.push(client);
    relay(client, serverPath).catch(() => client.destroy());
  });
  try {
    await once(listener.listen(path), "listening");
    return await work(path);
  } finally {
    listener.close();
    for (const client of clients) client.destroy();
    rmSync(folder, { recursive: true });
  }
}
