/** The HTTP routes. Each authenticates its caller before it reads a body. */
import { createReadStream, statSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { asGrigriError, GrigriError } from "../../base/errors.ts";
import { routes } from "../../protocol/wire.ts";
import type { Caller } from "../ports.ts";
import type { Backend, Serving } from "./backend.ts";
import { sendEvents } from "./event-stream.ts";
import { basicCredentials, type Exchange, readBody, readJson, sendError, sendResult } from "./http.ts";

interface Context extends Exchange, Serving {
  readonly backend: Backend;
  /** What follows the route's prefix. */
  readonly name: string;
}

const table: readonly { method: string; prefix: string; handle(context: Context): Promise<void> }[] = [
  { method: "POST", prefix: routes.call, handle: call },
  { method: "POST", prefix: routes.stream, handle: stream },
  { method: "HEAD", prefix: routes.charm, handle: hasCharm },
  { method: "PUT", prefix: routes.charm, handle: uploadCharm },
  { method: "GET", prefix: routes.charm, handle: downloadCharm },
  { method: "GET", prefix: routes.runtime, handle: downloadRuntime },
];

/** Never rejects. */
export async function handleRequest(backend: Backend, exchange: Exchange): Promise<void> {
  const { method, url = "" } = exchange.request;
  try {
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
  const caller = authenticateUser(context);
  const params = await readJson(context);
  context.ended.throwIfAborted();
  sendResult(context, await context.controller.call(caller, context.name, params));
}

async function stream(context: Context): Promise<void> {
  const { backend, controller, ended, name, response } = context;
  const caller = authenticateUser(context);
  const params = await readJson(context);
  await sendEvents(response, {
    open: (signal) => controller.stream(caller, name, params, signal),
    ended,
    diagnose: (error) => diagnose(backend, error),
    heartbeatMs: backend.heartbeatMs,
  });
}

async function hasCharm(context: Context): Promise<void> {
  authenticateUser(context);
  archivePath(context);
  context.response.end();
}

async function uploadCharm(context: Context): Promise<void> {
  authenticateUser(context);
  const sha256 = charmHash(context);
  const { maxArchiveBytes } = await import("../../host/charm-archive.ts");
  await context.backend.charms.store(sha256, readBody(context, maxArchiveBytes));
  sendResult(context, null);
}

async function downloadCharm(context: Context): Promise<void> {
  const { model, machine, secret } = claimedMachine(context);
  if (!model || !context.controller.agentMayFetch(model, machine, secret, charmHash(context))) {
    throw new GrigriError("unauthorized", "only the agent of a machine that runs this charm may fetch it");
  }
  await sendFile(context, archivePath(context), "application/zip");
}

async function downloadRuntime(context: Context): Promise<void> {
  const { model, machine, secret } = claimedMachine(context);
  if (!model || !context.controller.mayFetchRuntime(model, machine, secret)) {
    throw new GrigriError("unauthorized", "only a machine of this controller may fetch the agent");
  }
  const path = context.backend.runtime.find(context.name);
  if (path === undefined) throw new GrigriError("not-found", "the controller has no such runtime file");
  await sendFile(context, path, "application/octet-stream");
}

async function sendFile({ response }: Context, path: string, type: string): Promise<void> {
  response.writeHead(200, { "content-type": type, "content-length": statSync(path).size });
  // On a failure the connection is closed, which the machine sees as a short download and tries again.
  await pipeline(createReadStream(path, { highWaterMark: 2 ** 18 }), response).catch(() => {});
}

/** The model is empty unless the caller says that it is a machine. */
function claimedMachine({ request }: Context): { model: string; machine: string; secret: string } {
  const { name = "", password = "" } = basicCredentials(request) ?? {};
  const [, machine = "", model = ""] = /^machine-([^@]+)@(.+)$/.exec(name) ?? [];
  return { model, machine, secret: password };
}

function authenticateUser({ request, controller }: Context): Caller {
  const credentials = basicCredentials(request);
  const caller = credentials && controller.authenticateUser(credentials.name, credentials.password);
  if (caller) return caller;
  throw new GrigriError("unauthorized", "the controller did not accept the user name and password", {
    hint: "check this controller's entry in accounts.yaml",
  });
}

function charmHash({ name }: Context): string {
  if (/^[0-9a-f]{64}$/.test(name)) return name;
  throw new GrigriError("invalid", "a charm is named by its SHA-256, in lower-case hex");
}

function archivePath(context: Context): string {
  const path = context.backend.charms.find(charmHash(context));
  if (path === undefined) throw new GrigriError("not-found", `charm ${context.name} has not been uploaded`);
  return path;
}

function diagnose(backend: Backend, error: unknown): GrigriError {
  const diagnosis = asGrigriError(error);
  if (diagnosis.code === "internal") backend.bug(diagnosis.cause ?? diagnosis);
  return diagnosis;
}
