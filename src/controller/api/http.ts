/** Reading requests and writing replies, within limits. */
import type { IncomingMessage, ServerResponse } from "node:http";
import { type ErrorCode, GrigriError } from "../../base/errors.ts";
import { parseRequest } from "../../protocol/json.ts";
import { limits } from "../../protocol/wire.ts";

export interface Exchange {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
}

const statuses: Partial<Record<ErrorCode, number>> = {
  unauthorized: 401,
  forbidden: 403,
  disabled: 403,
  "not-found": 404,
  "already-exists": 409,
  conflict: 409,
  "too-large": 413,
  internal: 500,
  "storage-failed": 500,
  "cloud-failed": 502,
  unavailable: 503,
  timeout: 504,
};

/** How long a refused caller may go on sending. */
const lingerMs = 2000;

export function basicCredentials(request: IncomingMessage): { name: string; password: string } | undefined {
  const [, encoded = ""] = /^Basic +(\S+)$/i.exec(request.headers.authorization ?? "") ?? [];
  const text = Buffer.from(encoded, "base64").toString();
  const colon = text.indexOf(":");
  return colon < 0 ? undefined : { name: text.slice(0, colon), password: text.slice(colon + 1) };
}

export async function* readBody({ request, response }: Exchange, maxBytes: number): AsyncGenerator<Buffer> {
  const refuseAbove = (bytes: number): void => {
    if (bytes > maxBytes) throw new GrigriError("too-large", `cannot accept more than ${maxBytes / 2 ** 20} MiB`);
  };
  refuseAbove(Number(request.headers["content-length"] ?? 0));
  if (request.headers.expect) response.writeContinue();
  let bytes = 0;
  try {
    // The connection must outlive a refusal, in order to carry it.
    for await (const chunk of request.iterator({ destroyOnReturn: false })) {
      bytes += chunk.length;
      refuseAbove(bytes);
      yield chunk;
    }
  } catch (cause) {
    throw cause instanceof GrigriError ? cause : new GrigriError("cancelled", "the request was cut short", { cause });
  }
}

export async function readJson(exchange: Exchange): Promise<unknown> {
  const chunks: Buffer[] = [];
  for await (const chunk of readBody(exchange, limits.requestBytes)) chunks.push(chunk);
  return parseRequest(Buffer.concat(chunks).toString() || "{}");
}

export function sendResult({ response }: Exchange, result: unknown): void {
  const body = JSON.stringify({ result: result ?? null });
  response.writeHead(200, jsonHeaders(body)).end(body);
}

export function sendError({ request, response }: Exchange, error: GrigriError): void {
  if (response.headersSent || request.socket.destroyed) {
    response.destroy();
    return;
  }
  const body = JSON.stringify({ error });
  if (error.code === "unauthorized") response.setHeader("www-authenticate", 'Basic realm="grigri"');
  response.writeHead(statuses[error.code] ?? 400, jsonHeaders(body));
  if (request.complete) {
    response.end(body);
    return;
  }
  // The refusal goes out now. Closing on unread data would reset the connection and could lose it, so that waits.
  response.write(body);
  const timer = setTimeout(() => response.destroy(), lingerMs);
  response.once("close", () => clearTimeout(timer));
  request.once("end", () => response.end()).resume();
}

function jsonHeaders(body: string): Record<string, string | number> {
  return { "content-type": "application/json", "content-length": Buffer.byteLength(body) };
}
