/** A server that answers as an empty OpenStack project does, for the replies that the real lab never sends. */

import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import type { Credential } from "../../base/cloud-definition.ts";
import type { Strings } from "../../base/records.ts";
import { httpLimits } from "./http.ts";
import { OpenStackCloud } from "./openstack-cloud.ts";

export type Asked = Readonly<{ call: string; query: Strings; headers: IncomingHttpHeaders; body: string }>;
/** An object is sent as JSON. A function that returns nothing deals with the response itself. */
export type Route = object | ((asked: Asked, response: ServerResponse) => object | undefined);

export interface StandIn {
  readonly port: number;
  /** Keyed as "GET /nova/v2.1/limits". They can be changed while it runs. */
  readonly routes: Record<string, Route>;
  readonly asked: Asked[];
  readonly trace: string[];
  open(settings?: Strings, limits?: Partial<typeof httpLimits>, credential?: Credential): OpenStackCloud;
}

export const password = "correct horse";
export const login = "POST /v3/auth/tokens";
export const [nova, neutron] = ["/nova/v2.1", "/neutron/v2.0"];

export function answer(status: number, body: object | string = "", headers: Strings = {}): Route {
  return (_, response) =>
    void response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
}

/** Each in turn, and then the last for ever. */
export function inTurn(...routes: Route[]): Route {
  return (asked, response) => {
    const route = routes.length > 1 ? routes.shift() : routes[0];
    return typeof route === "function" ? route(asked, response) : route;
  };
}

export function token(change: object = {}): Route {
  return ({ headers }, response) => {
    const origin = `${"encrypted" in (response.socket ?? {}) ? "https" : "http"}://${headers.host}`;
    const paths = { identity: "/v3", compute: nova, network: "/neutron/", image: "/glance" };
    const catalog = Object.entries(paths).map(([type, path]) => ({
      id: type,
      type,
      endpoints: ["east", "west"].flatMap((region) => [
        { interface: "internal", region, url: `${origin}/internal${path}` },
        { interface: "public", region, url: `${origin}${region === "west" ? "/west" : ""}${path}` },
      ]),
    }));
    const times = { issued_at: "2017-02-22T10:00:00.000000Z", expires_at: "2017-02-22T11:00:00.000000Z" };
    response.setHeader("x-subject-token", "gAAAA-token");
    return { token: { ...times, project: { id: "p", name: "shop" }, catalog, ...change } };
  };
}

/** It lasts until the test ends. */
export async function standIn(
  given: Record<string, Route> = {},
  tls?: { cert: string; key: string },
): Promise<StandIn> {
  const image = { id: "i", name: "Debian 12", status: "active", visibility: "public" };
  const routes: Record<string, Route> = {
    [login]: token(),
    [`GET ${nova}/servers/detail`]: { servers: [] },
    [`GET ${nova}/flavors/detail`]: { flavors: [{ id: "f", name: "small", vcpus: 1, ram: 2048, disk: 10 }] },
    [`GET ${nova}/os-availability-zone`]: { availabilityZoneInfo: [] },
    [`GET ${neutron}/networks`]: { networks: [{ id: "n", name: "net", tenant_id: "p", subnets: ["s"] }] },
    [`GET ${neutron}/ports`]: { ports: [] },
    [`GET ${neutron}/floatingips`]: { floatingips: [] },
    [`GET ${neutron}/security-groups`]: { security_groups: [] },
    "GET /glance/v2/images": { images: [image] },
    ...given,
  };
  const [asked, trace]: [Asked[], string[]] = [[], []];
  const serve = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const { pathname, searchParams } = new URL(request.url ?? "", "http://stand-in");
    const { method, headers } = request;
    const one = {
      call: `${method} ${pathname}`,
      query: Object.fromEntries(searchParams),
      headers,
      body: await text(request),
    };
    asked.push(one);
    const route = routes[one.call] ?? answer(404, { NeutronError: { type: "HTTPNotFound", message: "no such path" } });
    const reply = typeof route === "function" ? route(one, response) : route;
    if (reply) response.setHeader("x-openstack-request-id", `req-${asked.length}`).end(JSON.stringify(reply));
  };
  const server = (tls ? createTlsServer(tls, serve) : createServer(serve)).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  const usual = { "auth-type": "userpass", username: "ann", password, "tenant-name": "shop" };
  const open: StandIn["open"] = (change, limits, credential = usual) => {
    const settings = { endpoint: `${tls ? "https" : "http"}://127.0.0.1:${port}`, region: "east", ...change };
    const place = { name: "os", type: "openstack", settings, credential };
    return new OpenStackCloud(place, (line) => trace.push(line), { ...httpLimits, ...limits });
  };
  return { port, routes, asked, trace, open };
}
