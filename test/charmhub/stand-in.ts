/** A stand-in for Charmhub on loopback, written from its API documentation. Knows nothing of the test runner. */
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { find, info, type Reply, refresh, refusal } from "./api.ts";
import { Catalogue } from "./catalogue.ts";

export type Route = "refresh" | "info" | "find" | "download";

/** A number is an HTTP status. `cut` and `stall` send half of the reply first; `page` sends HTML. */
export type Fault = number | "drop" | "cut" | "stall" | "corrupt" | "longer" | "page" | { retryAfter: string };

export class StandInStore extends Catalogue {
  /** `url` is as it was sent, so it is whole when the stand-in was used as a proxy. */
  readonly requests: { route: Route; url: string; body?: unknown }[] = [];
  readonly #faults = new Map<Route, Fault[]>();
  readonly #server = createServer((request, response) => {
    this.#serve(request, response).catch((error) => response.destroy(error));
  });

  static async start(): Promise<StandInStore> {
    const store = new StandInStore();
    await once(store.#server.listen(0, "127.0.0.1"), "listening");
    store.url = `http://127.0.0.1:${(store.#server.address() as AddressInfo).port}`;
    return store;
  }

  /** The next requests on that route meet these faults, in order. */
  inject(route: Route, ...faults: Fault[]): void {
    this.#faults.set(route, faults);
  }

  count(route: Route): number {
    return this.requests.filter((each) => each.route === route).length;
  }

  async close(): Promise<void> {
    this.#server.close().closeAllConnections();
    await once(this.#server, "close");
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname, searchParams } = new URL(request.url ?? "", this.url);
    const name = decodeURIComponent(pathname.split("/").at(-1) ?? "");
    const send = (route: Route, [status, content]: Reply, body?: unknown): void => {
      this.requests.push({ route, url: request.url ?? "", body });
      const bytes = Buffer.isBuffer(content) ? content : Buffer.from(JSON.stringify(content));
      answer(response, status, bytes, this.#faults.get(route)?.shift());
    };
    const call = `${request.method} ${pathname}`;
    if (call === "POST /v2/charms/refresh" && request.headers["content-type"] === "application/json") {
      const body = await json(request);
      send("refresh", refresh(this, body), body);
    } else if (call.startsWith("GET /v2/charms/info/")) send("info", info(this, name, searchParams));
    else if (call === "GET /v2/charms/find") send("find", find(this, searchParams));
    // The real one sends each download on to a content network.
    else if (call.startsWith("GET /api/v1/charms/download/"))
      response.writeHead(302, { location: `/cdn/${name}` }).end();
    else if (call.startsWith("GET /cdn/")) {
      const blob = this.blobs.get(name);
      send("download", blob ? [200, blob] : refusal(404, "not-found", "No such file."));
    } else response.writeHead(404).end("Not Found");
  }
}

function answer(response: ServerResponse, status: number, bytes: Buffer, fault: Fault | undefined): void {
  if (typeof fault === "number") response.writeHead(fault).end();
  else if (typeof fault === "object") response.writeHead(429, { "retry-after": fault.retryAfter }).end();
  else if (fault === "drop") response.destroy();
  else if (fault === "page") response.end("<html>Log in to use this network</html>");
  else if (fault === "corrupt") response.end(bytes.map((byte, index) => (index === 0 ? byte ^ 1 : byte)));
  else if (fault === "longer") response.end(Buffer.concat([bytes, bytes]));
  else {
    response.writeHead(status, { "content-length": bytes.length });
    if (!fault) response.end(bytes);
    else response.write(bytes.subarray(0, bytes.length >> 1), () => fault === "cut" && response.destroy());
  }
}
