/**
 * A MAAS with state, behind API 2.0. It follows MAAS's documented and recorded behaviour, and knows nothing of our client.
 *
 *   const maas = await MaasSimulator.start({ nodes: [{ memory: 4096, tags: ["ssd"] }, { zone: "east" }] });
 *   maas.url; maas.key(); maas.key("user1");      // http://127.0.0.1:PORT/MAAS; an administrator's key; a plain user's
 *   maas.fault("intel-rsd");                      // breaks the whole site: see faults.ts
 *   maas.node("node0").trouble = "no-pxe";        // or one node. All of `maas.site` may be changed: see site.ts
 *   maas.timeOut("node0");                        // a stalled node is silent until this, or the layout's `silenceMs`
 *   maas.intercept("allocate", "lose-reply");     // once; a third argument is the number of times
 *   maas.intercept("GET machines/", new Reply(503, "", undefined, { "Retry-After": "1" }), 2);
 *   maas.requests; maas.held();                   // the log; the host names of the nodes that have an owner
 *   await maas.close();
 *
 * By default there are four equal nodes, node0 to node3, with images of jammy and noble. Each has eth0 in the space
 * "public" (127.20.0.0/24) and eth1 in "internal" (127.20.1.0/24). A deployment takes twelve steps of `stepMs`.
 */
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { deviceRoutes } from "./devices.ts";
import { faults } from "./faults.ts";
import { historyRoutes } from "./history.ts";
import { apiRoot, html, json, pythonRepr, Reply } from "./http.ts";
import { inventoryRoutes, versionOf } from "./inventory.ts";
import { advance, timeOut } from "./lifecycle.ts";
import { machineRoutes } from "./machines.ts";
import { authenticate } from "./oauth.ts";
import { type Layout, type Node, named, Site } from "./site.ts";

export { Reply };

export interface SimulatorOptions extends Layout {
  readonly host?: string;
  readonly port?: number;
  readonly tls?: { readonly key: string; readonly cert: string };
}

export interface Request {
  readonly method: string;
  /** From the API's root if it is under it, and without the query. */
  readonly path: string;
  readonly op: string | null;
  /** The body of a POST or PUT, or else the query, without `op`. */
  readonly form: URLSearchParams;
  /** Unset until it is answered. */
  status?: number;
}

/**
 * `lose-reply` and `withhold-reply` do the work, then cut the connection or keep it waiting. `lose-request` and `hang`
 * do the same without the work. `time-out` does the work, and answers as a proxy that has given up. `echo` refuses with
 * all that was sent, key included. A function runs first, and may wait; the call goes ahead unless it returns a Reply.
 */
export type Interception =
  | "lose-reply"
  | "withhold-reply"
  | "time-out"
  | "lose-request"
  | "hang"
  | "echo"
  | Reply
  | ((request: Request) => unknown);

const routes = Object.entries({ ...machineRoutes, ...deviceRoutes, ...historyRoutes, ...inventoryRoutes }).map(
  ([path, resource]) => ({ pattern: new RegExp(`^${path.replaceAll("*", "([^/]+)")}$`), resource }),
);

async function formOf(incoming: IncomingMessage, body: Buffer): Promise<URLSearchParams> {
  const type = incoming.headers["content-type"] ?? "";
  if (!type.startsWith("multipart/form-data")) return new URLSearchParams(`${body}`);
  const parts = await new Response(body, { headers: { "Content-Type": type } }).formData();
  return new URLSearchParams([...parts].map(([key, value]): [string, string] => [key, `${value}`]));
}

/** What the web server in front of the API answers. */
function outsideApi(path: string): Reply {
  if (["/", "/MAAS", "/MAAS/"].includes(path)) return new Reply(301, "", html, { Location: "/MAAS/r/" });
  if (path.startsWith("/MAAS/r/")) return new Reply(200, "<!doctype html><html><title>MAAS</title></html>", html);
  if (path === "/MAAS/api/version/") return new Reply(200, "2.0", "text/plain");
  if (path.startsWith("/MAAS/api/1.0/")) {
    return new Reply(410, "The 1.0 API is no longer available. Please use API version 2.0.", "text/plain");
  }
  return new Reply(404, "<html><head><title>404 Not Found</title></head><body>nginx</body></html>", html);
}

export class MaasSimulator {
  readonly requests: Request[] = [];
  /** As in `https://HOST:5443`. While it is set, all but `machines` is redirected there, as when TLS is on. */
  redirectTo: string | undefined;
  readonly #site: Site;
  readonly #server: Server;
  readonly #nonces = new Set<string>();
  readonly #interceptions: { readonly call: string; readonly what: Interception; times: number }[] = [];
  #url = "";

  static async start(options: SimulatorOptions = {}): Promise<MaasSimulator> {
    const { host = "127.0.0.1", port = 0, tls } = options;
    const self = new MaasSimulator(options);
    await once(self.#server.listen(port, host), "listening");
    self.#url = `${tls ? "https" : "http"}://${host}:${(self.#server.address() as AddressInfo).port}/MAAS`;
    return self;
  }

  private constructor(options: SimulatorOptions) {
    this.#site = new Site(options);
    const serve = (incoming: IncomingMessage, response: ServerResponse) => void this.#serve(incoming, response);
    this.#server = options.tls ? createTlsServer(options.tls, serve) : createServer(serve);
  }

  get url(): string {
    return this.#url;
  }

  /** As it is now: nodes move on only when it is read. */
  get site(): Site {
    advance(this.#site);
    return this.#site;
  }

  key(user = "admin"): string {
    return named(this.#site.users, user).key;
  }

  /** By host name or system id. */
  node(name: string): Node {
    const node = this.site.nodes.find(({ hostname, systemId }) => name === hostname || name === systemId);
    if (!node) throw new Error(`the simulated MAAS has no node ${name}`);
    return node;
  }

  held(): string[] {
    return this.site.nodes.filter(({ owner }) => owner !== null).map(({ hostname }) => hostname);
  }

  fault(...names: (keyof typeof faults)[]): void {
    for (const name of names) faults[name](this.site);
  }

  /** Fails a deploying node, as MAAS does after half an hour of silence. */
  timeOut(name: string): void {
    timeOut(this.site, this.node(name));
  }

  /** `call` is an operation's name, or a method and a path, as in `GET machines/`, or `*`. */
  intercept(call: string, what: Interception, times = 1): void {
    this.#interceptions.push({ call, what, times });
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.#server.closeAllConnections();
    await closed;
  }

  async #serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = await buffer(incoming).catch(() => undefined);
    if (!body) return;
    const url = new URL(`http://maas${incoming.url}`);
    const method = incoming.method ?? "";
    const form = ["POST", "PUT"].includes(method) ? await formOf(incoming, body) : new URLSearchParams(url.search);
    const [, path = "", opInPath] = /^(.*?)(?:(?<=\/)op-(\w+))?$/.exec(url.pathname.replace(apiRoot, "")) ?? [];
    const request: Request = { method, path, op: opInPath ?? url.searchParams.get("op") ?? form.get("op"), form };
    form.delete("op");
    this.requests.push(request);

    const names = ["*", request.op, `${method} ${path}`];
    const interception = this.#interceptions.find(({ call, times }) => times > 0 && names.includes(call));
    if (interception) interception.times--;
    const what = typeof interception?.what === "function" ? await interception.what(request) : interception?.what;
    if (what === "hang") return;
    if (what === "lose-request") return void response.destroy();
    const sent = `${pythonRepr(form)} ${incoming.headers.authorization}`;
    const given = what === "echo" ? new Reply(400, `Failed to render preseed: ${sent}`) : what;
    const answer = given instanceof Reply ? given : this.#answer(incoming, url, request);
    const reply =
      what === "time-out" ? new Reply(504, "<html><title>504 Gateway Time-out</title></html>", html) : answer;
    if (what === "withhold-reply") return;
    if (what === "lose-reply") return void response.destroy();
    request.status = reply.status;
    response.writeHead(reply.status, { ...reply.headers, Date: new Date(this.#site.now()).toUTCString() });
    response.end(reply.body);
  }

  /** A mistake of the simulator's own is left unhandled, so that it fails the test run. */
  #answer(incoming: IncomingMessage, url: URL, request: Request): Reply {
    try {
      const result = this.#dispatch(incoming, url, request);
      return result instanceof Reply ? result : json(result);
    } catch (thrown) {
      if (thrown instanceof Reply) return thrown;
      throw thrown;
    }
  }

  #dispatch({ headers }: IncomingMessage, url: URL, { method, path, op, form }: Request): unknown {
    const { site } = this;
    if (this.redirectTo && !path.startsWith("machines")) {
      return new Reply(301, "", html, { Location: this.redirectTo + url.pathname + url.search });
    }
    if (!url.pathname.startsWith(apiRoot)) return outsideApi(url.pathname);
    if (path === "version/") return versionOf(site);
    const route = routes.find(({ pattern }) => pattern.test(path));
    if (!route) return new Reply(404, `Unknown API endpoint: ${url.pathname}.`);
    const unrecognised = new Reply(400, `Unrecognised signature: method=${method} op=${op ?? "None"}`);
    const user = authenticate(site, this.#nonces, headers.authorization);
    if (!user) return path === "machines/" ? unrecognised : new Reply(401, "Forbidden", "text/plain");
    const handler = route.resource[op ? `${method} ${op}` : method];
    if (!handler) return unrecognised;
    if (method === "POST" && headers["content-type"]?.startsWith("application/json")) {
      return new Reply(500, "'dict' object has no attribute 'lists'");
    }
    return handler({ site, user, form, query: url.searchParams, ids: route.pattern.exec(path)?.slice(1) ?? [] });
  }
}
