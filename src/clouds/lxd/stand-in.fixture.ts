/** A server that answers as newer LXD and Incus do, for the replies that the real lab's LXD 5.0 never sends. */
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export type Asked = Readonly<{ call: string; query: URLSearchParams; headers: IncomingHttpHeaders; body: string }>;
/** An object is sent as JSON. */
export type Route = object | ((asked: Asked, response: ServerResponse) => object | undefined);

export const sync = (metadata: unknown): object => ({ type: "sync", metadata });
export const started = (id: string): object => ({ type: "async", metadata: { id, status_code: 103 } });
export const failure = (error_code: number, error: string): object => ({ type: "error", error_code, error });

export function serverRecord(environment: object = {}, api_extensions = ["cloud_init"]): object {
  const usual = { server: "lxd", server_clustered: false, certificate_fingerprint: "f00d", architectures: ["aarch64"] };
  return sync({ auth: "trusted", api_extensions, environment: { ...usual, ...environment } });
}

/** Routes are keyed as "GET /1.0", and can be changed while it runs. It lasts until the test ends. */
export async function standIn(
  given: Record<string, Route>,
  tls?: { cert: string; key: string },
): Promise<{ endpoint: string; routes: Record<string, Route>; asked: Asked[] }> {
  const devices = { root: { type: "disk", path: "/", pool: "default" }, eth0: { type: "nic", network: "lxdbr0" } };
  const routes: Record<string, Route> = {
    "GET /1.0": serverRecord(),
    "GET /1.0/projects/default": sync({ config: null }),
    "GET /1.0/profiles/default": sync({ devices }),
    "GET /1.0/operations": sync({}),
    "GET /1.0/instances": sync([]),
    ...given,
  };
  const asked: Asked[] = [];
  const serve = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const { pathname, searchParams: query } = new URL(request.url ?? "", "http://lxd");
    const one = {
      call: `${request.method} ${pathname}`,
      query,
      headers: request.headers,
      body: `${await buffer(request)}`,
    };
    asked.push(one);
    const route = routes[one.call] ?? failure(404, "not found");
    const reply: { error_code?: number } | undefined = typeof route === "function" ? route(one, response) : route;
    // A wait sends its status before it knows the outcome.
    if (reply) response.writeHead((!pathname.endsWith("/wait") && reply.error_code) || 200).end(JSON.stringify(reply));
  };
  const folder = mkdtempSync(join(tmpdir(), "lxd-"));
  const socket = join(folder, "unix.socket");
  const server = tls ? createTlsServer(tls, serve).listen(0, "127.0.0.1") : createServer(serve).listen(socket);
  await once(server, "listening");
  onTestFinished(() => {
    server.close().closeAllConnections();
    rmSync(folder, { recursive: true, force: true });
  });
  return { endpoint: tls ? `127.0.0.1:${(server.address() as AddressInfo).port}` : socket, routes, asked };
}
