/** The HTTP routes. Each but the health check authenticates its caller before it reads a body. */

import { createReadStream, statSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { asGrigriError, GrigriError } from "../../base/errors.ts";
import { limits, membersHeader, routes, trustHeaders } from "../../protocol/wire.ts";
import { uploadPath } from "../juju-api/paths.ts";
import type { Caller } from "../ports.ts";
import type { Backend, Serving } from "./backend.ts";
import { sendEvents } from "./event-stream.ts";
import { basicCredentials, type Exchange, readBody, readJson, sendError, sendResult } from "./http.ts";
import { sendHealth, sendMetrics } from "./monitoring.ts";
import { isCrossSite } from "./origin.ts";
import { vouchFor } from "./strangers.ts";

interface Context extends Exchange, Serving {
  readonly backend: Backend;
  /** What follows the route's prefix. */
  readonly name: string;
}

type Kind = "charm" | "resource";

const table: readonly { method: string; prefix: string; handle(context: Context): Promise<void> }[] = [
  { method: "POST", prefix: routes.call, handle: call },
  { method: "POST", prefix: routes.stream, handle: stream },
  ...(["charm", "resource"] as const).flatMap((kind) => [
    { method: "HEAD", prefix: routes[kind], handle: (context: Context) => hasFile(context, kind) },
    { method: "PUT", prefix: routes[kind], handle: (context: Context) => uploadFile(context, kind) },
    { method: "GET", prefix: routes[kind], handle: (context: Context) => downloadFile(context, kind) },
  ]),
  { method: "GET", prefix: routes.runtime, handle: downloadRuntime },
  { method: "GET", prefix: routes.metrics, handle: metrics },
];

/** Never rejects. */
export async function handleRequest(backend: Backend, exchange: Exchange): Promise<void> {
  const { method, url = "" } = exchange.request;
  try {
    if (url === routes.health && (method === "GET" || method === "HEAD")) return await sendHealth(backend, exchange);
    if (method === "GET" && /^\/($|dashboard($|\/))/.test(url))
      return (await import("./dashboard-page.ts")).sendPage(exchange);
    // A browser that was once given a password for /metrics would add it for any site.
    if (isCrossSite(exchange.request)) throw new GrigriError("forbidden", "another site may not use this controller");
    if (uploadPath.test(url)) return await (await import("../juju-api/uploads.ts")).handleJujuUpload(backend, exchange);
    const route = table.find((route) => route.method === method && url.startsWith(route.prefix));
    if (!route) {
      throw new GrigriError("not-found", "the controller has no such route", {
        hint: "check that the client and the controller are the same release of grigri",
      });
    }
    await route.handle({ ...exchange, ...(await backend.serving()), backend, name: url.slice(route.prefix.length) });
  } catch (error) {
    sendError(exchange, diagnose(backend, error));
  }
}

async function call(context: Context): Promise<void> {
  const caller = await authenticateUser(context);
  const params = await readJson(context);
  context.ended.throwIfAborted();
  const members = context.backend.members?.();
  if (members) context.response.setHeader(membersHeader, members.join(" "));
  sendResult(context, await context.controller.call(caller, context.name, params));
}

async function stream(context: Context): Promise<void> {
  const { backend, controller, ended, name, response } = context;
  const caller = await authenticateUser(context);
  const params = await readJson(context);
  await sendEvents(response, {
    open: (signal) => controller.stream(caller, name, params, signal),
    ended,
    diagnose: (error) => diagnose(backend, error),
    heartbeatMs: backend.heartbeatMs,
  });
}

async function metrics(context: Context): Promise<void> {
  sendMetrics(context, String(await context.controller.call(await authenticateUser(context), "metrics", {})));
}

async function hasFile(context: Context, kind: Kind): Promise<void> {
  context.controller.permit(await authenticateUser(context), "upload");
  await storedPath(context, kind, "reserve");
  context.response.end();
}

async function uploadFile(context: Context, kind: Kind): Promise<void> {
  context.controller.permit(await authenticateUser(context), "upload");
  const sha256 = namedHash(context, kind);
  const most = kind === "charm" ? (await import("../../host/charm-archive.ts")).maxArchiveBytes : limits.resourceBytes;
  await context.backend[`${kind}s`].store(sha256, readBody(context, most));
  sendResult(context, null);
}

async function downloadFile(context: Context, kind: Kind): Promise<void> {
  const { model, machine, secret } = claimedMachine(context);
  if (!model || !context.controller.agentMayFetch(model, machine, secret, namedHash(context, kind))) {
    throw new GrigriError("unauthorized", `only the agent of a machine that uses this ${kind} may fetch it`);
  }
  await sendFile(context, await storedPath(context, kind, "find"));
}

async function downloadRuntime(context: Context): Promise<void> {
  const { model, machine, secret } = claimedMachine(context);
  if (!model || !context.controller.mayFetchRuntime(model, machine, secret)) {
    throw new GrigriError("unauthorized", "only a machine of this controller may fetch the agent");
  }
  const path = context.backend.runtime.find(context.name);
  if (path === undefined) throw new GrigriError("not-found", "the controller has no such runtime file");
  await sendFile(context, path);
}

/** To a machine that has proved who it is. */
async function sendFile({ request, response }: Context, path: string): Promise<void> {
  vouchFor(request.socket);
  response.writeHead(200, { "content-type": "application/octet-stream", "content-length": statSync(path).size });
  // On a failure the connection is closed, which the machine sees as a short download and tries again.
  await pipeline(createReadStream(path, { highWaterMark: 2 ** 18 }), response).catch(() => {});
}

/** The model is empty unless the caller says that it is a machine. */
function claimedMachine({ request }: Context): { model: string; machine: string; secret: string } {
  const { name = "", password = "" } = basicCredentials(request) ?? {};
  const [, machine = "", model = ""] = /^machine-([^@]+)@(.+)$/.exec(name) ?? [];
  return { model, machine, secret: password };
}

async function authenticateUser({ request, response, controller }: Context): Promise<Caller> {
  const credentials = basicCredentials(request);
  if (!credentials) throw new GrigriError("unauthorized", "the request has no user name and password");
  const caller = await controller.authenticateUser(
    credentials.name,
    credentials.password,
    request.socket.remoteAddress ?? "socket",
  );
  vouchFor(request.socket);
  const held = request.headers[trustHeaders.held];
  const offered = held !== undefined && controller.authoritiesFor(caller, `${held}`.split(","));
  if (offered) response.setHeader(trustHeaders.offered, Buffer.from(offered).toString("base64"));
  return caller;
}

function namedHash({ name }: Context, kind: Kind): string {
  if (/^[0-9a-f]{64}$/.test(name)) return name;
  throw new GrigriError("invalid", `a ${kind} is named by its SHA-256, in lower-case hex`);
}

async function storedPath(context: Context, kind: Kind, how: "find" | "reserve"): Promise<string> {
  const path = await context.backend[`${kind}s`][how](namedHash(context, kind));
  if (path === undefined) throw new GrigriError("not-found", `${kind} ${context.name} has not been uploaded`);
  return path;
}

function diagnose(backend: Backend, error: unknown): GrigriError {
  const diagnosis = asGrigriError(error);
  if (diagnosis.code === "internal") backend.bug(diagnosis.cause ?? diagnosis);
  return diagnosis;
}
